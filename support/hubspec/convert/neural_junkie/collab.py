"""Collaboration scenarios: how one starts, and what is done, waited for and checked in it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from hubspec.conversation import Phase, TaskStatus
from hubspec.convert import gherkin
from hubspec.convert.draft import Draft
from hubspec.convert.fields import Fields
from hubspec.convert.gherkin import Items
from hubspec.convert.neural_junkie import steps, workspace
from hubspec.convert.neural_junkie.deliverables import Deliverables, with_id
from hubspec.convert.neural_junkie.patterns import Checks
from hubspec.convert.neural_junkie.steps import amount, at_least, drop, drop_unless, seconds
from hubspec.errors import BadInput
from hubspec.text.wording import count, join

USUAL_TEAM = ["Architect", "Backend"]

_NUDGES = ("retries", "nudge_agents", "retry_on_generation_error", "nudge_silent_agents")
_COMMANDS = {
    "/cancel-plan <collab-id>": "I cancel the collaboration",
    "/approve-plan <collab-id>": "I approve the plan",
}
_WITH_THE_HUB = ["collaboration_discussion", "answer", "command_output"]
_STACK_COMMANDS = (
    r"^(docker|docker-compose|compose|npm|yarn|pnpm|npx|kubectl|helm|terraform|make|mvn|gradle)\b"
)
_FORBIDDEN = {
    "deny_task_status_blocked": r"TASK_STATUS\s*:\s*blocked",
    "deny_json_discussion": r"\A\s*\{[\s\S]*\}\s*\Z",
}
_STATE = {
    "source_repo_path_empty": "the collaboration has no source folder",
    "source_repo_path_nonempty": "the collaboration has a source folder",
    "tasks_dispatched": "some task has been handed out",
}


@dataclass
class Collab:
    draft: Draft
    team: list[str]
    required: list[str]
    deliverables: Deliverables
    has_spoken: bool = False


def convert(source: Fields, draft: Draft) -> None:
    if "solo_leg" in source:
        why = "it is a second scenario, in which the runner may write the deliverable"
        raise steps.refusal("solo_leg", why)
    steps.begin(source, draft, "collab")
    drop_unless(source, draft, "channel", "collab-scenarios", why="each scenario has fresh channels")
    request, required = source.child("collaborate"), source.texts("required_agents")
    goal = request.required_text("goal") if request else ""
    team = _team(draft, _agents(source) or required, goal)
    steps.require_online(draft, required, team)
    draft.given("a team of {}" if request else "I am in a channel with {}", gherkin.names(team))
    _start_other_collaboration(draft, source.child("setup"), team)
    _set_options_and_workspace(draft, source.child("workspace"), request)
    if request:
        draft.when("I ask the team to {}", _without_leading(team, goal))
    collab = Collab(draft, team, required, Deliverables(source, draft))
    steps.run(source.children("steps"), ACTIONS, collab, draft)
    collab.deliverables.check_the_rest()
    steps.drop_cleanup(source, draft, "cancel")


def _agents(fields: Fields) -> list[str]:
    return [name.strip("@,") for name in " ".join(fields.texts("agents")).split()]


def _team(draft: Draft, listed: list[str], goal: str) -> list[str]:
    """In the order in which the hub met their names, which is the order in which they speak."""
    in_goal = steps.mentions(goal)
    named = listed or in_goal
    if not named:
        draft.note("The file names no agents. These two come from [roster] in the profile.")
    return sorted(
        dict.fromkeys(named or USUAL_TEAM), key=lambda name: in_goal.index(name) if name in in_goal else -1
    )


def _without_leading(team: list[str], goal: str) -> str:
    """hubspec mentions the team itself."""
    leading = "|".join(map(re.escape, team))
    return re.sub(rf"\A\s*(?:@(?:{leading})[ ,]+)+(?=\S)", "", goal).strip()


def _start_other_collaboration(draft: Draft, setup: Fields, team: list[str]) -> None:
    if not setup:
        return
    if steps.action_of(setup) != "executing_blocker":
        raise setup.wrong("action", '"executing_blocker"')
    setup.text("channel")  # read and ignored: the other collaboration always gets a channel of its own
    drop(
        setup, draft, "flags", "steps", why="the other collaboration is a runbook, which is executing at once"
    )
    busy = _agents(setup) or team
    goal = setup.text("goal", default="hold the executing slot")
    verb = "is" if len(busy) == 1 else "are"
    draft.given(f"{{}} {verb} busy with another collaboration about {{}}", gherkin.names(busy), goal)


def _set_options_and_workspace(draft: Draft, given: Fields, request: Fields) -> None:
    flags = _flags(request)
    limits = {noun: flags.pop(f"--{noun}s", None) for noun in ("round", "message")}
    if not all(limit is None or (limit.isdecimal() and int(limit)) for limit in limits.values()):
        raise request.wrong("flags", "flags in which --rounds and --messages each have a number above 0")
    if budget := join(count(int(limit), noun) for noun, limit in limits.items() if limit):
        draft.given(f"the discussion is limited to {budget}")
    if given:
        is_outline = any([given.flag("workspace_flag"), given.flag("outline") is not False])
        workspace.copy_for_collab(draft, given)
        if is_outline:
            drop(given, draft, "open_files", "active_file", "selection", why="an outline has no open files")
        workspace.show(draft, given, with_open_files=not is_outline)
        draft.given("the team works directly in the workspace")
        flags.pop("--workspace", None)
    if flags:
        options = " ".join(f"{flag} {value}".strip() for flag, value in flags.items())
        draft.given("the collaboration is started with {}", options)


def _flags(request: Fields) -> dict[str, str]:
    """Each flag with its value, if it has one."""
    given = request.value("flags") or []
    line = " ".join(map(str, given)) if isinstance(given, list) else request.text("flags")
    return {flag: value.strip() for flag, value in re.findall(r"(\S[^\s=]*)=?((?:\s*(?!-)\S+)?)", line)}


def _send(collab: Collab, step: Fields) -> None:
    draft, text = collab.draft, step.required_text("content").strip()
    drop(step, draft, "channel", why="it is said in the collaboration's channel")
    drop(step, draft, "timeout", why="the profile's timeouts.request limits a request")
    if text in _COMMANDS:
        draft.when(_COMMANDS[text])
    elif text.startswith("/"):
        draft.when("I send the command {}", with_id(text))
    else:
        draft.when("I interrupt with {}" if collab.has_spoken else "I say {}", with_id(text))
        collab.has_spoken = True


def _wait_phase(collab: Collab, step: Fields) -> None:
    phase = step.required_choice("phase", list(Phase))
    collab.draft.then(_reaches(phase), within=seconds(step, collab.draft))


def _reaches(phase: str) -> str:
    return f"the collaboration reaches the {phase} phase"


def _wait_discussion(collab: Collab, step: Fields) -> None:
    draft = collab.draft
    drop(step, draft, *_NUDGES, why="hubspec never nudges an agent, or tries again")
    within, total, each = seconds(step, draft), step.at_least("min_total"), step.integer("min_per_agent") or 0
    speakers = step.texts("required_agents") or collab.required
    if each and not speakers:
        draft.note("min_per_agent now holds for the whole team, not just for those who spoke.")
        speakers = collab.team
    often = f" {at_least(each, 'time')}" if each > 1 else ""
    if set(speakers) == set(collab.team) and len(speakers) > 1:
        draft.then(f"every agent speaks{often}", within=within)
    else:
        for speaker in speakers:
            draft.then(f"{{}} speaks{often}", gherkin.name(speaker), within=within)
    most = step.integer("max_total") or None
    least = total if total > len(speakers) * max(each, 1) else None
    if least or most:
        draft.then("the discussion has {}", amount(least, most, "turn"), within=within)
    elif not speakers:
        draft.note("Not carried over: a wait for at least 0 messages, which checks nothing.")
    if step.flag("accept_participation") is False:
        draft.then(_reaches(Phase.REVIEWING), within=within)


def _wait_tasks(collab: Collab, step: Fields) -> None:
    draft, statuses = collab.draft, [status.replace(" ", "_") for status in TaskStatus]
    status = step.choice("status", statuses, "completed").replace("_", " ")
    least = step.integer("min_completed")
    within, every = seconds(step, draft), step.flag("all_match") is not False
    some = f"{steps.counted(least, 'task')} completed" if least else ""
    if step.flag("settle_only"):
        draft.note("Not carried over: settle_only, a sleep that always passed. Checks wait by themselves.")
    elif some and every and status != "completed":
        draft.then("at least 1 of these holds", table=[[some], [f"every task is {status}"]], within=within)
    elif some or every:
        draft.then(some or f"every task is {status}", within=within)
    else:
        raise BadInput(f"{step.place('all_match')} is off and min_completed is 0, so it could never pass.")


def _confirm(collab: Collab, step: Fields) -> None:
    if path := step.text("source_repo_path"):
        collab.draft.when("I confirm the workspace with the source {}", workspace.folder(collab.draft, path))
    else:
        collab.draft.when("I confirm the workspace")


def _assert_collab(collab: Collab, step: Fields) -> None:
    draft, phases = collab.draft, step.texts("phase_in")
    if not set(phases) <= set(Phase):
        raise step.wrong("phase_in", f"a list of {join(Phase, 'or')}")
    # Straight after a wait for the same phase, this check is left out: a quick hub may have moved on.
    if (phase := step.choice("phase", list(Phase))) and not draft.last_step.startswith(_reaches(phase)):
        draft.then(f"the collaboration is in the {phase} phase")
    if phases:
        draft.then(f"the collaboration is in the {' or '.join(phases)} phase")
    if (confirmed := step.flag("workspace_acknowledged")) is not None:
        draft.then(f"the workspace {'is' if confirmed else 'is not'} confirmed")
    for flag, check in _STATE.items():
        if step.flag(flag):
            draft.then(check)
    if step.flag("tasks_dispatched") is False:
        with draft.leaving_out("tasks_dispatched false, which was never checked"):
            draft.then("no task has been handed out")
    if step.flag("expect_workspace_warning"):
        Checks(draft, "some notice from the hub").any_of(["deliverables folder", r"Ignored\b.*workspace"])


def _assert_messages(collab: Collab, step: Fields) -> None:
    draft, which = collab.draft, _which_messages(step)
    some, none = Checks(draft, "some {}", [which]), Checks(draft, "no {}", [which])
    if len(wanted := step.texts("any_match")) > 1:
        draft.note("One of any_match is enough, as in the newer collab runner. The older one needed all.")
    some.any_of(wanted)
    for pattern in step.texts("all_match"):
        some.any_of([pattern])
    if step.flag("require_task_status"):
        some.any_of([r"TASK_STATUS\s*:\s*completed"])
    none.any_of(step.texts("none_match"))
    none.any_of([pattern for flag, pattern in _FORBIDDEN.items() if step.flag(flag)])
    if step.flag("deny_suggested_stack_commands"):
        Checks(draft, "no suggested command").any_of([_STACK_COMMANDS])
    why = "any error that an agent reports fails the scenario"
    drop(step, draft, "allow_recovered_generation_errors", why=why)
    if step.flag("deny_generation_errors"):
        draft.then("no agent reports an error")
    if step.flag("deny_failed_command_output"):
        Checks(draft, "no message").all_of([r"findings\.md", "command not found"])
    if step.flag("deny_file_change_after_cancel"):
        draft.then("the collaboration stays in the cancelled phase")
        draft.then("no file change is proposed")


def _which_messages(step: Fields) -> gherkin.Words:
    with_the_hub = step.flag("include_system_discussion")
    types = step.texts("types") or (_WITH_THE_HUB if with_the_hub else [])
    phase = step.choice("phase" if "phase" in step else "since_phase", list(Phase))
    of_type = f" of type {join(map(gherkin.quote, types), 'or')}" if types else ""
    in_phase = f" in the {phase} phase" if phase else ""
    return gherkin.Words(f"{'message' if with_the_hub else 'agent message'}{of_type}{in_phase}")


def _assert_plan(collab: Collab, step: Fields) -> None:
    draft = collab.draft
    least, most = step.integer("min_tasks") or None, step.integer("max_tasks") or None
    if least or most:
        draft.then("the plan has {}", amount(least, most, "task"))
    if step.flag("tasks_have_assignee"):
        draft.then("every task has an owner")
    shares = step.child("assignee_min_tasks")
    for agent in shares:
        if share := shares.integer(agent):
            draft.then("{} owns {}", gherkin.name(agent.removeprefix("@")), at_least(share, "task"))
    file_tasks = step.integer("min_file_tasks") or 1
    if step.flag("tasks_have_file_deliverable"):
        draft.then(f"{{}} deliver{'s' if file_tasks == 1 else ''} a file", at_least(file_tasks, "task"))
    if beginnings := [text.strip() for text in step.texts("title_none_match")]:
        check = "starts with any of {}" if len(beginnings) > 1 else "starts with {}"
        draft.then(f"no task title {check}", Items(beginnings))
    Checks(draft, "no task text", multi_line=False).any_of(step.texts("task_none_match"))
    content = Checks(draft, "the plan with its task titles", multi_line=False)
    content.all_of(step.texts("content_any_match"))
    content.none_of(step.texts("content_none_match"))


ACTIONS: dict[str, Callable[[Collab, Fields], None]] = {
    "send": _send,
    "wait_phase": _wait_phase,
    "wait_discussion": _wait_discussion,
    "wait_planning_recap": lambda it, step: it.draft.then(
        "the recap is posted", within=seconds(step, it.draft)
    ),
    "wait_tasks": _wait_tasks,
    "approve_plan": lambda it, step: it.draft.when("I approve the plan"),
    "workspace_ack": _confirm,
    "setup_pack": lambda it, step: it.draft.arrange(
        "the pack {} is switched on", step.required_text("pack_id")
    ),
    "assert_collab": _assert_collab,
    "assert_messages": _assert_messages,
    "assert_plan": _assert_plan,
    "approve_file_changes": lambda it, step: it.deliverables.approve(step),
    "assert_files": lambda it, step: it.deliverables.check(step),
    "assert_deliverable": lambda it, step: it.deliverables.check(step),
    "assert_deliverable_stubs": lambda it, step: it.deliverables.check_stubs(step),
}
