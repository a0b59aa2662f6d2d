"""From the events of one ADK run to pieces. ADK also sends them inside A2A's messages."""

import json
import uuid
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from hubspec.conversation import Approval, Handover, Sight, Tokens, ToolCall, ToolResult
from hubspec.conversation.handover_tools import ANY_TRANSFER
from hubspec.conversation.tool_outcomes import is_failure
from hubspec.errors import Broken
from hubspec.net.statuses import error_text
from hubspec.protocols.forms import Json
from hubspec.protocols.parsing import misshapen, table, tables, text_of, up_to_total
from hubspec.targets.driver import ScenarioContext
from hubspec.targets.pieces import Answer, Piece, unknown_event

_CONFIRMATION, _CREDENTIAL = "adk_request_confirmation", "adk_request_credential"
_READ = {
    *("text", "functionCall", "functionResponse"),
    *("executableCode", "codeExecutionResult", "toolCall", "toolResponse"),
}
_OF_NO_USE = {"inlineData", "fileData", "audioTranscription", "mediaProcessing"}
_REMARKS = {"thought", "thoughtSignature", "partMetadata"}
"""These say something about a part, and a part may consist of nothing else."""
_LAST_STEPS = ("skipSummarization", "escalate", "requestedToolConfirmations")
"""After a result with one of these actions, the model is not asked again."""


def confirmation(approval: Approval) -> Json:
    """The function response that answers a request for approval."""
    return {"id": approval.id, "name": _CONFIRMATION, "response": {"confirmed": approval.approved}}


def is_agent(tool: str, arguments: Json, plain_tools: Collection[str]) -> bool:
    """Only its usual argument gives an `AgentTool` away."""
    return arguments.keys() == {"request"} and tool not in plain_tools


def noting_gaps(
    pieces: Iterable[Piece], scenario: ScenarioContext, tools: Collection[str]
) -> Iterator[Piece]:
    """ADK sends no event of an agent that is used as a tool."""
    for piece in pieces:
        if isinstance(piece, ToolCall) and is_agent(piece.name, piece.arguments, tools):
            scenario.gaps[Sight.TOOL_CALLS] = scenario.gaps[Sight.HANDOVERS] = Broken(
                f'"{piece.name}" looks like an agent that is used as a tool, and ADK hides what that does.',
                cure='Send the model calls through the stand-in. If it hides nothing, list it under "tools".',
            )
        yield piece


class Run:
    def __init__(self) -> None:
        self.has_failed = False
        self._awaits_more = True
        self._writing: dict[str, str] = {}
        """By author, the key of the message whose whole text is still to come."""
        self._waiting: set[str] = set()
        """The ids of the calls that wait for my approval."""
        self._counted: set[str] = set()
        self._code = ""

    @property
    def could_be_over(self) -> bool:
        """ADK has no end marker, but a run does not stop in mid-sentence or between a call and its answer."""
        return self.has_failed or not (self._awaits_more or self._writing)

    def read(self, event: Json) -> Iterator[Piece]:
        if reason := error_text(event):
            if not self.has_failed:  # the server repeats the error of the last event
                self.has_failed = True
                yield Answer(reason, is_error=True, raw=event)
            return
        if not isinstance(author := event.get("author"), str):
            raise unknown_event(", ".join(event))
        parts = tables(inner(event, "content").get("parts"), "An event's parts")
        for keys in ({key for key, value in part.items() if value is not None} - _REMARKS for part in parts):
            if keys and not keys & (_READ | _OF_NO_USE):
                raise unknown_event(", ".join(sorted(keys)))
        if author == "user":
            return
        if event.get("partial"):  # a whole event follows, with the same text and the same calls
            yield from self._words(event, parts, author)
            return
        yield from _searches(event, author)
        yield from self._words(event, parts, author)
        for part in parts:
            yield from self._work(part, event, author)
        yield from self._outcome(event, parts, author)

    def _words(self, event: Json, parts: list[Json], author: str) -> Iterator[Answer]:
        text = "".join(text_of(part.get("text")) for part in parts if not part.get("thought"))
        thinking = "".join(text_of(part.get("text")) for part in parts if part.get("thought"))
        if not (text or thinking):
            return
        if event.get("partial"):
            key = self._writing.setdefault(author, uuid.uuid4().hex)
            yield Answer(text, thinking, is_draft=True, agent=author, key=key)
        else:
            key = self._writing.pop(author, uuid.uuid4().hex)
            cut_off = "MAX_TOKENS" in (event.get("finishReason"), event.get("errorCode"))
            yield Answer(text, thinking, raw=event, cut_off=cut_off, agent=author, key=key)

    def _work(self, part: Json, event: Json, author: str) -> Iterator[Piece]:
        if call := inner(part, "functionCall"):
            yield self._call(call, author)
        if response := inner(part, "functionResponse"):
            # A call that waits for approval gets a response that says so, though the tool has not run.
            waiting = self._waiting.union(inner(inner(event, "actions"), "requestedToolConfirmations"))
            if (call_id := str(response.get("id") or "")) not in waiting:
                yield _result(call_id, response.get("response"), str(response.get("name") or ""))
        if code := inner(part, "executableCode"):
            self._code = uuid.uuid4().hex
            yield ToolCall("code_execution", code, id=self._code, agent=author)
        if ran := inner(part, "codeExecutionResult"):
            yield ToolResult(self._code, text_of(ran.get("output")), ran.get("outcome") != "OUTCOME_OK")
        if call := inner(part, "toolCall"):  # one of the model's own
            yield self._call(call | {"name": str(call.get("toolType", "tool")).lower()}, author)
        if response := inner(part, "toolResponse"):
            yield _result(str(response.get("id") or ""), response.get("response"))

    def _call(self, call: Json, author: str) -> ToolCall | Approval:
        name, arguments, call_id = call.get("name"), inner(call, "args"), str(call.get("id") or "")
        if not (name and isinstance(name, str)):
            raise misshapen("A function call's name", "text", name)
        if name == _CREDENTIAL:
            raise Broken(
                f"{author or 'The agent'} asks me to log in for one of its tools, which hubspec cannot do.",
                cure="Give the agent that credential beforehand.",
            )
        if name != _CONFIRMATION:
            return ToolCall(name, arguments, id=call_id, agent=author)
        original = inner(arguments, "originalFunctionCall")
        waiting, tool = str(original.get("id") or ""), str(original.get("name") or "")
        self._waiting.add(waiting)
        hint = text_of(inner(arguments, "toolConfirmation").get("hint"))
        return Approval(hint or tool, id=call_id, agent=author, tool=tool, call=waiting)

    def _outcome(self, event: Json, parts: list[Json], author: str) -> Iterator[Piece]:
        actions = inner(event, "actions")
        calls = [each for part in parts if (each := inner(part, "functionCall"))]
        answered = [each.get("name") for part in parts if (each := inner(part, "functionResponse"))]
        if (to := actions.get("transferToAgent")) and ANY_TRANSFER not in answered:  # by a tool, or by code
            yield Handover(author, str(to))
        if (usage := inner(event, "usageMetadata")) and (
            event_id := str(event.get("id"))
        ) not in self._counted:
            self._counted.add(event_id)  # an event that saves a file comes twice
            prompt = _total(usage, "promptTokenCount", "toolUsePromptTokenCount")
            answer = _total(usage, "candidatesTokenCount", "thoughtsTokenCount")
            yield up_to_total(Tokens(prompt, answer), usage)
        code, reason = event.get("errorCode"), event.get("errorMessage")
        if (code or reason) and not (code == "MAX_TOKENS" and parts):
            self.has_failed = True
            yield Answer(str(reason or code), is_error=True, raw=event, agent=author)
        if answered:
            self._awaits_more = not (self._waiting or any(map(actions.get, _LAST_STEPS)))
        else:
            self._awaits_more = bool(calls) and not event.get("longRunningToolIds")
        if parts:
            self._writing.pop(author, None)


def inner(outer: Json, key: str) -> Json:
    """The JSON object under that key, which may be missing."""
    return table(outer.get(key) or {}, f'"{key}"')


def _searches(event: Json, author: str) -> Iterator[ToolCall | ToolResult]:
    """Gemini runs its search itself, and only notes that it did."""
    grounding = inner(event, "groundingMetadata")
    if queries := grounding.get("webSearchQueries"):
        call_id = uuid.uuid4().hex
        yield ToolCall("google_search", {"queries": queries}, id=call_id, agent=author)
        yield _result(call_id, grounding.get("groundingChunks") or [])


def _result(call: str, response: Any, name: str = "") -> ToolResult:
    """ADK wraps a value that is no dict as `result`."""
    value = response["result"] if isinstance(response, dict) and response.keys() == {"result"} else response
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return ToolResult(call, text, isinstance(value, dict) and is_failure(value), name)


def _total(usage: Json, *keys: str) -> int:
    return sum(count for count in map(usage.get, keys) if isinstance(count, int))
