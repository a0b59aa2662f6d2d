"""Honcho's "unified" test format: its steps, in order."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import Any

from hubspec.convert import gherkin
from hubspec.convert.draft import Draft
from hubspec.convert.fields import Fields
from hubspec.convert.honcho import messages, queries, setup
from hubspec.convert.honcho.story import Story

USUAL_TIMEOUT = 60
"""For the queue. The profile `honcho` has the same."""

_WAIT_THEMSELVES = ("query", "save_artifact", "schedule_dream", "create_scope")


def recognises(document: Mapping[str, Any]) -> bool:
    steps = document.get("steps")
    return isinstance(steps, list) and any(isinstance(step, dict) and "step_type" in step for step in steps)


def convert(source: Fields, draft: Draft) -> None:
    story = Story(draft)
    draft.name = source.text("name", default=draft.name)
    draft.description = source.text("description")
    draft.tags.append("memory")
    if source.flag("continue_on_failure"):
        draft.note("continue_on_failure is not carried over: the first check that fails ends the scenario.")
    setup.configure(source.child("workspace_config"), None, story)

    steps = source.children("steps")
    following = dict(zip(steps, map(_kind, steps[1:]), strict=False))
    for is_history, group in groupby(steps, key=lambda step: _kind(step) in messages.HISTORY):
        run = list(group)
        is_done = is_history and messages.post_as_one_file(run, story)
        for step in draft.each(run):
            story.draft.comment(step.text("description"))
            if _kind(step) == "wait":
                _wait(step, story, is_implied=following.get(step) in _WAIT_THEMSELVES)
            elif not is_done:
                _STEPS[_kind(step)](step, story)


def _kind(step: Fields) -> str:
    step.required_text("step_type")
    return step.choice("step_type", _KINDS)


def _wait(step: Fields, story: Story, *, is_implied: bool) -> None:
    step.choice("target", ["queue_empty"])
    step.flag("flush")  # Honcho's runner reads it and does nothing
    if pause := step.number("duration"):
        story.draft.when("the memory is left alone for {}", gherkin.duration(pause))
    timeout = step.number("timeout")
    if timeout == 0:
        raise step.wrong("timeout", "more than 0")
    if timeout not in (None, USUAL_TIMEOUT):
        story.draft.when("I wait up to {} for the queue", gherkin.duration(timeout or 0))
    elif not is_implied:
        story.draft.when("I wait for the queue")
    story.is_settled = True


def _dream(step: Fields, story: Story) -> None:
    observer = step.required_text("observer")
    observed, session = step.text("observed", default=observer), step.text("session_id")
    if step.choice("dream_type", ["omni", "card_refresh"]) == "card_refresh":
        story.draft.note(
            'The dream_type is "card_refresh", but Honcho\'s runner always has a full dream, and so does '
            f"this step. For the card alone, write: When {observer}'s card of {observed} is refreshed"
        )
    story.read_from(peers=[observer, observed], session=session)
    who = gherkin.name(observer), gherkin.name(observed)
    if session:
        story.draft.when("{} dreams about {} in {}", *who, session)
    else:
        story.draft.when("{} dreams about {}", *who)
    story.dreams.add((observer, observed))
    story.is_settled = False


_STEPS: dict[str, Callable[[Fields, Story], None]] = {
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
_KINDS: Sequence[str] = (*_STEPS, "wait")
