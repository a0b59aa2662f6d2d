"""From a paused thread to requests for approval, and from my answers to the request that resumes it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from hubspec.conversation import Approval, ToolCall
from hubspec.protocols.forms import Json
from hubspec.targets.runs import RunSettings


class Pause:
    """LangChain's middleware interrupts once for all the calls of a step, or once for each call."""

    def __init__(self, settings: RunSettings) -> None:
        self._settings = settings
        self._values: dict[str, Any] = {}
        """What each interrupt asks, by its id."""
        self._is_question = False

    def approvals_in(self, state: Json, open_calls: Mapping[str, ToolCall]) -> Iterator[Approval]:
        self._values = {each["id"]: each["value"] for task in state["tasks"] for each in task["interrupts"]}
        calls = list(open_calls.values())
        is_own = [not (_is_batch(each) or _is_one_call(each)) for each in self._values.values()]
        # Words must never resume a call: a tool may take any text for a yes.
        self._is_question = is_own == [True] and not calls and self._settings.approve is None
        for identifier, value in self._values.items():
            if _is_batch(value) or _is_one_call(value):
                for number, action in enumerate(value.get("action_requests", [value])):
                    yield replace(_about(action, calls), id=f"{identifier} {number}")
            else:
                asked = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
                yield Approval(asked, id=identifier)
        if state["next"] and not self._values:  # `interrupt_before`, which holds up every call
            asked = f"Go on to {', '.join(state['next'])}?"
            yield from [Approval(asked, tool=each.name, call=each.id) for each in calls] or [Approval(asked)]

    def answered_by(self, text: str) -> Json | None:
        """None unless the graph has stopped to ask me something, such as my e-mail address."""
        is_question, self._is_question = self._is_question, False
        return {"command": {"resume": dict.fromkeys(self._values, text)}} if is_question else None

    def resumed_by(self, answers: Sequence[Approval]) -> Json | None:
        """None if the thread is to stay where it is."""
        if not self._values:
            return {"input": None} if all(each.approved for each in answers) else None
        resume = {}
        for identifier, value in self._values.items():
            if own := [each for each in answers if each.id.partition(" ")[0] == identifier]:
                decisions = [{"type": "approve" if each.approved else "reject"} for each in own]
                usual = {"decisions": decisions} if _is_batch(value) else _is_one_call(value) and decisions[0]
                resume[identifier] = self._settings.answer_to(own[0], usual or None)
        return {"command": {"resume": resume}}


def _is_batch(value: Any) -> bool:
    return isinstance(value, dict) and "action_requests" in value


def _is_one_call(value: Any) -> bool:
    return isinstance(value, dict) and value.get("type") == "tool_approval"


def _about(action: Json, calls: list[ToolCall]) -> Approval:
    """Takes the call that waits out of `calls`, so that two alike are told apart."""
    name = action["name"]
    alike = (each for each in calls if (each.name, each.arguments) == (name, action.get("args")))
    if call := next(alike, None):
        calls.remove(call)
    identifier = action.get("tool_call_id") or (call.id if call else "")
    return Approval(str(action.get("description") or name), tool=name, call=identifier)
