"""A collaboration as it was started, with checks wherever it went wrong."""

import re
from collections.abc import Sequence

from hubspec.authoring.capture.proposals import propose
from hubspec.authoring.capture.sources import Captured
from hubspec.conversation import Collaboration, Kind, Phase, TaskStatus
from hubspec.convert import gherkin
from hubspec.convert.draft import Draft
from hubspec.errors import BadInput
from hubspec.text.wording import count, join

LONGEST_TURN = 3000


def write_collaboration(draft: Draft, captured: Captured, bad: Sequence[str]) -> None:
    state = captured.collaboration
    assert state is not None
    if state.raw.get("source") == "runbook":
        _start_runbook(draft, captured, state)
        found = False
    else:
        _start_planning(draft, captured, state)
        found = _check_planning(draft, captured, state)
    if state.workspace_confirmed:
        found |= _execute(draft, state)
    turns = [each.text for each in captured.messages if each.is_answer and each.kind is not Kind.RECAP]
    if turns:
        found |= propose(draft, "the discussion", "\n\n".join(turns), bad, longest=LONGEST_TURN * len(turns))
    if not found:
        raise BadInput(
            "Nothing looks wrong in this collaboration, so there is no check to propose.",
            cure='Name what should not have been said with --bad "TEXT".',
        )


def _start_runbook(draft: Draft, captured: Captured, state: Collaboration) -> None:
    rows = [
        [captured.role_of(each.owner), each.title, ", ".join(map(str, each.after))] for each in state.tasks
    ]
    draft.given("a runbook with these tasks", table=[["owner", "task", "after"], *rows])


def _start_planning(draft: Draft, captured: Captured, state: Collaboration) -> None:
    draft.given("a team of {}", gherkin.names(list(map(captured.role_of, state.team))))
    if state.rounds[1] and state.turns[1]:
        budget = f"{count(state.rounds[1], 'round')} and {count(state.turns[1], 'message')}"
        draft.given(f"the discussion is limited to {budget}")
    goal = str(state.raw.get("description") or state.goal)
    draft.when("I ask the team to {}", re.sub(r"^(?:@\S+\s+)+", "", goal))
    for message in captured.messages:
        if revision := re.fullmatch(r"/revise-plan \S+ (.+)", message.text, re.DOTALL):
            draft.then("the collaboration reaches the reviewing phase")
            draft.when("I ask for the plan to be revised with {}", revision[1])


def _check_planning(draft: Draft, captured: Captured, state: Collaboration) -> bool:
    spoke = {message.speaker for message in captured.messages if message.is_answer}
    silent = [captured.role_of(agent) for agent in state.team if agent not in spoke]
    planned = state.phase is not Phase.PLANNING
    faults = [
        (silent, f"{join(silent)} never spoke", "every agent speaks"),
        (not planned, "planning did not end", "the collaboration reaches the reviewing phase"),
        (planned and not state.tasks, "the hub found no tasks", "the plan has at least 1 task"),
        (not all(task.owner for task in state.tasks), "a task without an owner", "every task has an owner"),
        (
            state.planning_recap in ("pending", "failed"),
            f"the recap is {state.planning_recap}",
            "the recap is posted",
        ),
    ]
    for applies, seen, check in faults:
        if applies:
            draft.comment(f"Seen: {seen}.")
            draft.then(check)
    return any(applies for applies, _, _ in faults)


def _execute(draft: Draft, state: Collaboration) -> bool:
    if state.planning_recap == "complete":
        draft.then("the recap is posted")
    draft.when("I approve the plan")
    draft.when("I confirm the workspace")
    unfinished = [
        f"task {each.number} is {each.status}"
        for each in state.tasks
        if each.status is not TaskStatus.COMPLETED
    ]
    if unfinished:
        draft.comment(f"Seen: {join(unfinished)}.")
    draft.then("every task is completed")
    return bool(unfinished)
