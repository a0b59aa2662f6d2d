"""Honcho's "unified" test format: its steps, in order."""

from collections.abc import Callable
from itertools import groupby

from hubspec.convert import gherkin
from hubspec.convert.draft import Draft
from hubspec.convert.fields import Fields
from hubspec.convert.honcho import messages, queries, setup
from hubspec.convert.honcho.state import State

USUAL_TIMEOUT = 60
"""Seconds to wait for the queue, in Honcho's runner and in the profile `honcho`."""

_WAIT_THEMSELVES = ("query", "save_artifact", "schedule_dream", "create_scope")


def convert(source: Fields, draft: Draft) -> None:
    state = State(draft)
    draft.name = source.text("name", default=draft.name)
    draft.description = source.text("description")
    draft.tags.append("memory")
    if source.flag("continue_on_failure"):
        draft.note("continue_on_failure is not carried over: the first check that fails ends the scenario.")
    setup.configure(source.child("workspace_config"), None, state)

    steps = source.children("steps")
    following = dict(zip(steps, map(_kind, steps[1:]), strict=False))
    for is_history, group in groupby(steps, key=lambda step: _kind(step) in messages.HISTORY):
        run = list(group)
        is_done = is_history and messages.post_as_one_file(run, state)
        for step in draft.each(run):
            draft.comment(step.text("description"))
            if _kind(step) == "wait":
                _wait(step, state, is_implied=following.get(step) in _WAIT_THEMSELVES)
            elif not is_done:
                _STEPS[_kind(step)](step, state)


def _kind(step: Fields) -> str:
    return step.required_choice("step_type", [*_STEPS, "wait"])


def _wait(step: Fields, state: State, *, is_implied: bool) -> None:
    step.choice("target", ["queue_empty"])
    step.flag("flush")  # Honcho's runner reads it and does nothing
    if pause := step.number("duration"):
        state.draft.when("the memory is left alone for {}", gherkin.duration(pause))
    timeout = step.number("timeout")
    if timeout == 0:
        raise step.wrong("timeout", "more than 0")
    if timeout and timeout != USUAL_TIMEOUT:
        state.draft.when("I wait up to {} for the queue", gherkin.duration(timeout))
    elif not is_implied:
        state.draft.when("I wait for the queue")
    state.is_queue_empty = True


def _dream(step: Fields, state: State) -> None:
    observer = step.required_text("observer")
    observed, session = step.text("observed", default=observer), step.text("session_id")
    if step.choice("dream_type", ["omni", "card_refresh"]) == "card_refresh":
        state.draft.note(
            'The dream_type is "card_refresh", but Honcho\'s runner always has a full dream, and so does '
            f"this step. For the card alone, write: When {observer}'s card of {observed} is refreshed"
        )
    state.before_read(peers=[observer, observed], session=session)
    who = gherkin.name(observer), gherkin.name(observed)
    if session:
        state.draft.when("{} dreams about {} in {}", *who, session)
    else:
        state.draft.when("{} dreams about {}", *who)
    state.dreams.add((observer, observed))
    state.is_queue_empty = False


_STEPS: dict[str, Callable[[Fields, State], None]] = {
    "set_workspace_config": setup.set_workspace_config,
    "set_session_config": setup.set_session_config,
    "create_session": setup.create_session,
    "create_scope": setup.create_scope,
    "add_message": messages.add_message,
    "add_messages": messages.add_messages,
    "add_messages_from_fixture": messages.add_from_fixture,
    "schedule_dream": _dream,
    "query": queries.query,
    "save_artifact": queries.save_artifact,
}
