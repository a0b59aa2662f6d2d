"""From AG-UI's events to pieces, and to the messages and the state that the next request carries."""

import re
import uuid
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import jsonpatch

from hubspec.conversation import Approval, Handover, ToolResult
from hubspec.protocols.forms import Json
from hubspec.protocols.parsing import text_of, token_counts, tool_call
from hubspec.targets.pieces import Answer, Piece, unknown_event

_UNUSED = {
    *("RUN_STARTED", "STEP_STARTED", "STEP_FINISHED", "ACTIVITY_SNAPSHOT", "ACTIVITY_DELTA", "RAW", "CUSTOM"),
    *("TEXT_MESSAGE_END", "REASONING_START", "REASONING_MESSAGE_END", "REASONING_END", "SUBAGENT_FINISHED"),
    *("THINKING_START", "THINKING_END", "THINKING_TEXT_MESSAGE_START", "THINKING_TEXT_MESSAGE_END"),
}
"""Before 1.0, reasoning was called thinking."""
_NOT_A_SUCCESS = re.compile(r'"outcome":\s*"(?!success")')
"""The protocol cannot mark a streamed result as failed, so Pydantic AI does that in the event after it."""


class Reader:
    """One for each thread. `parent` is the agent behind the events that name no sub-agent, if known."""

    def __init__(self, state: Any, parent: str, notes: list[str]) -> None:
        self.state = state
        self.messages: dict[str, Json] = {}
        self._notes = notes
        self._agents: dict[str | None, str] = {None: parent}
        self.begin_run()

    def begin_run(self) -> None:
        self.has_ended = False
        self.interrupts: list[Json] = []
        self._earlier = dict(self.messages)
        self._speakers: dict[str, str] = {}
        """By the id of each message that has had words in this run."""
        self._calls: dict[str, tuple[Json, str]] = {}
        """Those whose arguments are still coming, each with its agent."""
        self._latest: dict[tuple[str, str | None], str] = {}
        """What a chunk without an id continues, by the kind of thing and the sub-agent."""
        self._thinking = ""
        self._held: ToolResult | None = None

    def add(self, identifier: str, role: str, **fields: Any) -> Json:
        given = {name: value for name, value in fields.items() if value is not None}
        return self.messages.setdefault(identifier, {"id": identifier, "role": role, **given})

    def read(self, event: Json) -> Iterator[Piece]:
        kind = event["type"]
        if held := self._held:
            self._held = None
            yield replace(held, failed=self._marks_failure(event))
        if kind in ("TEXT_MESSAGE_START", "TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_CHUNK"):
            yield from self._text(event)
        elif kind in ("TOOL_CALL_START", "TOOL_CALL_ARGS", "TOOL_CALL_CHUNK", "TOOL_CALL_END"):
            yield from self._call(event)
        elif kind in ("TOOL_CALL_RESULT", "MESSAGES_SNAPSHOT", "RUN_FINISHED", "RUN_ERROR"):
            yield from self._finish_calls(event.get("toolCallId"))
            read = {"TOOL_CALL_RESULT": self._result, "MESSAGES_SNAPSHOT": self._snapshot}.get(
                kind, self._end
            )
            yield from read(event)
        elif kind not in _UNUSED:
            yield from self._other(event)

    def _other(self, event: Json) -> Iterator[Piece]:
        match event["type"]:
            case "REASONING_MESSAGE_START" | "REASONING_MESSAGE_CONTENT" | "REASONING_MESSAGE_CHUNK":
                message = self.add(self._id(event, "reasoning", "messageId"), "reasoning", content="")
                message["content"] += event.get("delta") or ""
                self._thinking += event.get("delta") or ""
            case "THINKING_TEXT_MESSAGE_CONTENT":
                self._thinking += event["delta"]
            case "REASONING_ENCRYPTED_VALUE":
                yield from self._attach(event)
            case "STATE_SNAPSHOT":
                self.state = event["snapshot"]
            case "STATE_DELTA":
                self._patch(event["delta"])
            case "SUBAGENT_STARTED":
                if event["subagentRunId"] not in self._agents:  # else it goes on after an interrupt
                    yield from self._finish_calls(event.get("parentToolCallId") or "")
                    self._agents[event["subagentRunId"]] = name = str(event["name"])
                    yield Handover(self._agents.get(event.get("parentSubagentRunId"), ""), name)
            case "SUBAGENT_ERROR":
                self._notes.append(f"{self._agent(event) or 'A sub-agent'} failed: {event['message']}")
            case kind:
                raise unknown_event(kind)

    def _text(self, event: Json) -> Iterator[Piece]:
        identifier, role = self._id(event, "text", "messageId"), event.get("role") or "assistant"
        message = self.add(identifier, role, name=event.get("name"), subagentRunId=event.get("subagentRunId"))
        if delta := event.get("delta"):
            message["content"] = (message.get("content") or "") + delta
            if message["role"] == "assistant":
                yield self._answer(message, delta, is_draft=True)

    def _answer(self, message: Json, text: str, *, is_draft: bool) -> Answer:
        """Streamed words are drafts, since a snapshot may replace them."""
        thinking, self._thinking = self._thinking, ""
        agent = self._speakers.setdefault(message["id"], self._agent(message))
        return Answer(text, thinking, is_draft=is_draft, agent=agent, key=message["id"])

    def _call(self, event: Json) -> Iterator[Piece]:
        identifier = self._id(event, "call", "toolCallId")
        if event.get("toolCallName") and identifier not in self._calls:
            function = {"name": event["toolCallName"], "arguments": ""}
            holder = event.get("parentMessageId") or str(uuid.uuid4())
            message = self.add(holder, "assistant", subagentRunId=event.get("subagentRunId"))
            call = {"id": identifier, "type": "function", "function": function}
            message["toolCalls"] = [*(message.get("toolCalls") or ()), call]
            self._calls[identifier] = (call, self._agent(message))
        if event["type"] == "TOOL_CALL_END":
            yield from self._finish_calls(identifier)
        else:
            self._calls[identifier][0]["function"]["arguments"] += event.get("delta") or ""

    def _finish_calls(self, only: str | None) -> Iterator[Piece]:
        """A call that comes in chunks has no end of its own."""
        for identifier in [each for each in self._calls if only in (each, None)]:
            yield _call_in(*self._calls.pop(identifier))

    def _result(self, event: Json) -> Iterator[Piece]:
        fields = {name: event.get(name) for name in ("toolCallId", "content", "subagentRunId")}
        # Some servers give a result the id of the message that made the call.
        identifier = str(uuid.uuid4()) if event["messageId"] in self.messages else event["messageId"]
        result = _result_in(self.add(identifier, "tool", **fields))
        if ("call", result.call) in _parts(self._earlier):
            self._held = result  # it has waited for me, so it must not look like a success even for a moment
        else:
            yield result

    def _snapshot(self, event: Json) -> Iterator[Piece]:
        """It may rename the messages, so those without a known id are recognised by what they hold."""
        known, parts = self.messages, Counter(_parts(self.messages))

        def is_new(*part: str) -> bool:
            parts[part] -= 1
            return parts[part] < 0

        self.messages = {each["id"]: each for each in event["messages"] if each["role"] != "activity"}
        for key, message in self.messages.items():
            if message["role"] == "assistant":
                text = text_of(message.get("content"))
                if text and is_new("text", text) and key not in self._earlier:
                    yield self._answer(message, text, is_draft=False)
                calls = (call for call in message.get("toolCalls") or () if is_new("call", call["id"]))
                yield from (_call_in(call, self._agent(message)) for call in calls)
            elif message["role"] == "tool" and (
                is_new("result", message["toolCallId"])
                or message.get("error") != known.get(key, message).get("error")
            ):
                yield _result_in(message)

    def _end(self, event: Json) -> Iterator[Piece]:
        self.has_ended = True
        counts = (token_counts(each, "inputTokens", "outputTokens") for each in event.get("usage") or ())
        yield from filter(None, counts)
        if self._thinking and not self._speakers:
            yield Answer("", self._thinking)
        match (
            "error" if event["type"] == "RUN_ERROR" else (event.get("outcome") or {"type": "success"})["type"]
        ):
            case "error":
                yield Answer(str(event["message"]), is_error=True, raw=event)
            case "cancelled":
                yield Answer("The run was cancelled before it was complete.", is_error=True, raw=event)
            case "interrupt":
                self.interrupts = event["outcome"]["interrupts"]
                for each in self.interrupts:
                    asked, call = str(each.get("message") or each["reason"]), each.get("toolCallId") or ""
                    yield Approval(asked, agent=self._agent(each), call=call, id=each["id"])
            case other if other != "success":
                raise unknown_event(f"RUN_FINISHED with the outcome {other}")

    def _patch(self, patch: list[Json]) -> None:
        try:
            self.state = jsonpatch.apply_patch(self.state, patch)
        except (jsonpatch.JsonPatchException, jsonpatch.JsonPointerException):
            self._notes.append('A STATE_DELTA did not fit the state. Give the first state as "body.state".')

    def _attach(self, event: Json) -> Iterator[Piece]:
        calls = [call for each in self.messages.values() for call in each.get("toolCalls") or ()]
        for each in (*self.messages.values(), *calls):
            if each["id"] == event["entityId"]:
                each["encryptedValue"] = event["encryptedValue"]
        if self._marks_failure(event):
            yield replace(_result_in(self.messages[event["entityId"]]), failed=True)

    def _marks_failure(self, event: Json) -> bool:
        is_result = self.messages.get(event.get("entityId", ""), {}).get("role") == "tool"
        return is_result and bool(_NOT_A_SUCCESS.search(event["encryptedValue"]))

    def _id(self, event: Json, kind: str, field: str) -> str:
        key = (kind, event.get("subagentRunId"))
        self._latest[key] = event.get(field) or self._latest[key]
        return self._latest[key]

    def _agent(self, holder: Json) -> str:
        name = holder.get("name") if holder.get("role") == "assistant" else None
        return str(name or self._agents.get(holder.get("subagentRunId"), ""))


def _parts(messages: dict[str, Json]) -> list[tuple[str, ...]]:
    said = [each for each in messages.values() if each["role"] == "assistant"]
    return [
        *(("text", text_of(each.get("content"))) for each in said),
        *(("call", call["id"]) for each in said for call in each.get("toolCalls") or ()),
        *(("result", each["toolCallId"]) for each in messages.values() if each["role"] == "tool"),
    ]


def _call_in(call: Json, agent: str) -> Piece:
    return replace(
        tool_call(call["function"]["name"], call["function"]["arguments"], call["id"]), agent=agent
    )


def _result_in(message: Json) -> ToolResult:
    error = message.get("error")
    return ToolResult(message["toolCallId"], text_of(message.get("content")) or str(error or ""), bool(error))
