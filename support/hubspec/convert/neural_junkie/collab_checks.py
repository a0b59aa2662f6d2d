"""A collaboration scenario's checks on its messages, its plan and how it stands."""

from hubspec.conversation import Phase
from hubspec.convert import gherkin
from hubspec.convert.draft import Draft
from hubspec.convert.fields import Fields
from hubspec.convert.gherkin import Items
from hubspec.convert.neural_junkie.patterns import Checks
from hubspec.convert.neural_junkie.steps import amount, drop
from hubspec.text.wording import join

_WITH_THE_HUB = ["collaboration_discussion", "answer", "command_output"]
_STACK_COMMANDS = (
    r"^(docker|docker-compose|compose|npm|yarn|pnpm|npx|kubectl|helm|terraform|make|mvn|gradle)\b"
)
_FORBIDDEN = {
    "deny_task_status_blocked": r"TASK_STATUS\s*:\s*blocked",
    "deny_json_discussion": r"\A\s*\{[\s\S]*\}\s*\Z",
}
_STANDING = {
    "source_repo_path_empty": "the collaboration has no source folder",
    "source_repo_path_nonempty": "the collaboration has a source folder",
    "tasks_dispatched": "some task has been handed out",
}


def messages(draft: Draft, step: Fields) -> None:
    which = _which_messages(step)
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
    drop(
        step,
        draft,
        "allow_recovered_generation_errors",
        why="any error that an agent reports fails the scenario",
    )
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


def plan(draft: Draft, step: Fields) -> None:
    least, most = step.integer("min_tasks") or None, step.integer("max_tasks") or None
    if least or most:
        draft.then("the plan has {}", amount(least, most, "task"))
    if step.flag("tasks_have_assignee"):
        draft.then("every task has an owner")
    shares = step.child("assignee_min_tasks")
    for agent in shares:
        if share := shares.integer(agent):
            draft.then("{} owns {}", gherkin.name(agent.removeprefix("@")), amount(share, None, "task"))
    file_tasks = step.integer("min_file_tasks") or 1
    if step.flag("tasks_have_file_deliverable"):
        draft.then(f"{{}} deliver{'s' if file_tasks == 1 else ''} a file", amount(file_tasks, None, "task"))
    if beginnings := [text.strip() for text in step.texts("title_none_match")]:
        draft.then(
            f"no task title starts with {'any of ' if len(beginnings) > 1 else ''}{{}}", Items(beginnings)
        )
    Checks(draft, "no task text", multi_line=False).any_of(step.texts("task_none_match"))
    content = Checks(draft, "the plan with its task titles", multi_line=False)
    content.all_of(step.texts("content_any_match"))
    content.none_of(step.texts("content_none_match"))


def standing(draft: Draft, step: Fields) -> None:
    if (confirmed := step.flag("workspace_acknowledged")) is not None:
        draft.then(f"the workspace {'is' if confirmed else 'is not'} confirmed")
    for flag, check in _STANDING.items():
        if step.flag(flag):
            draft.then(check)
    if step.flag("tasks_dispatched") is False:
        with draft.leaving_out("tasks_dispatched false, which was never checked"):
            draft.then("no task has been handed out")
    if step.flag("expect_workspace_warning"):
        Checks(draft, "some notice from the hub").any_of(["deliverables folder", r"Ignored\b.*workspace"])
