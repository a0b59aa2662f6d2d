"""Read an answer of OpenAI's chat completions protocol, as its many servers speak it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from hubspec.errors import Unreadable
from hubspec.models.completion import (
    Completion,
    ReportedError,
    assemble,
    checked,
    error_text,
    misshapen,
    table,
    tables,
    text_of,
    tool_call,
)
from hubspec.models.streams import Event, read_sse


def read_completion(body: Any) -> Completion:
    choices = tables(checked(body).get("choices"), '"choices"')
    if not choices or not isinstance(choices[0].get("message"), dict):
        raise misshapen("The answer", 'a chat completion with "choices[0].message"', body)
    message = choices[0]["message"]
    functions = map(_function, tables(message.get("tool_calls"), '"tool_calls"'))
    calls = [tool_call(function.get("name"), function.get("arguments")) for function in functions]
    return assemble(_said(message), _thought(message), calls, body, choices[0].get("finish_reason"))


def read_stream(chunks: Iterable[bytes]) -> Completion:
    """The whole answer. It ends with [DONE], or with a finish reason and then the close."""
    answer = _Answer()
    for event in read_sse(chunks):
        if event.name == "error":
            raise ReportedError(_reason(event))
        if event.data.strip() == "[DONE]":
            return answer.complete()
        if event.data.strip() and event.name != "ping":
            answer.add(checked(event.json()))
    if not answer.finish_reason:
        raise Unreadable(
            'The stream closed before its end marker, "data: [DONE]", so the answer is incomplete.'
        )
    return answer.complete()


@dataclass
class _CallInPieces:
    index: Any
    id: Any
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class _Answer:
    def __init__(self) -> None:
        self.finish_reason: Any = None
        self._raw: list[Any] = []
        self._deltas: list[dict[str, Any]] = []
        self._calls: list[_CallInPieces] = []

    def add(self, piece: dict[str, Any]) -> None:
        self._raw.append(piece)
        for choice in tables(piece.get("choices"), '"choices"'):
            if choice.get("index"):
                continue  # an alternative answer
            self.finish_reason = choice.get("finish_reason") or self.finish_reason
            delta = table(choice.get("delta") or choice.get("message") or {}, '"delta"')
            self._deltas.append(delta)
            for part in tables(delta.get("tool_calls"), '"tool_calls"'):
                self._add_to_call(part)

    def complete(self) -> Completion:
        if self._raw and not self._deltas:
            raise misshapen("The stream", 'chat completion chunks with "choices"', self._raw[0])
        calls = [tool_call(call.name, "".join(call.arguments)) for call in self._calls]
        text, thinking = "".join(map(_said, self._deltas)), "".join(map(_thought, self._deltas))
        return assemble(text, thinking, calls, self._raw, self.finish_reason)

    def _add_to_call(self, part: dict[str, Any]) -> None:
        index, call_id, function = part.get("index"), part.get("id"), _function(part)
        call = next((call for call in reversed(self._calls) if call.index == index), None)
        # Some servers give parallel calls one index, or none: a new id and name starts a new call.
        if call is None or (call.name and function.get("name") and call_id and call_id != call.id):
            self._calls.append(call := _CallInPieces(index, call_id))
        if (name := text_of(function.get("name"))) != call.name:
            call.name += name
        if (arguments := function.get("arguments")) is not None:
            call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))


def _function(call: dict[str, Any]) -> dict[str, Any]:
    return table(call.get("function") or {}, '"function"')


def _said(message: dict[str, Any]) -> str:
    return text_of(message.get("content")) or text_of(message.get("refusal"))


def _thought(message: dict[str, Any]) -> str:
    thought = message.get("reasoning_content") or message.get("reasoning")
    return thought if isinstance(thought, str) else ""


def _reason(event: Event) -> str:
    try:
        return error_text(event.json()) or event.data
    except Unreadable:
        return event.data
