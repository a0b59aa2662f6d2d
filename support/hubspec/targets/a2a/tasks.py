"""From what an A2A agent sends in one turn to pieces. Version 0.3 differs only in spelling."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from hubspec.conversation import Approval
from hubspec.errors import Broken
from hubspec.protocols.forms import Json
from hubspec.protocols.parsing import table, tables, text_of
from hubspec.targets.adk.events import Run, inner
from hubspec.targets.pieces import Answer, Piece, unknown_event

_KINDS = {
    "task": "task",
    "message": "message",
    "status-update": "statusUpdate",
    "artifact-update": "artifactUpdate",
}
"""The `kind` in 0.3, and the key in 1.0."""
_UNDER_WAY = {"submitted", "working"}
_FAILURES = {
    "failed": "The task failed",
    "rejected": "The task was rejected",
    "canceled": "The task was cancelled",
}
_STATES = {*_UNDER_WAY, *_FAILURES, "completed", "input-required", "auth-required"}
_OF_ADK = {
    "function_call": "functionCall",
    "function_response": "functionResponse",
    "executable_code": "executableCode",
    "code_execution_result": "codeExecutionResult",
    "tool_call": "toolCall",
    "tool_response": "toolResponse",
}
_OF_ITS_EVENT = {
    "adk_event_id": "id",
    "adk_author": "author",
    "adk_actions": "actions",
    "adk_usage_metadata": "usageMetadata",
    "adk_grounding_metadata": "groundingMetadata",
    "adk_error_code": "errorCode",
}


@dataclass
class Context:
    """What lasts from turn to turn. A task that is continued comes back with all that it held before."""

    id: str = ""
    messages: list[Any] = field(default_factory=list)
    artifacts: dict[tuple[str, str], str] = field(default_factory=dict)
    """The text of each, by its task's id and its own."""
    status: Json = field(default_factory=dict)
    is_adk: bool = False
    """Whether ADK's metadata has been seen, which shows the agent's tools."""


class Turn:
    def __init__(self, context: Context, *, streamed: bool) -> None:
        self.task = self.state = ""
        self.is_over = self.asks_approval = False
        self._context, self._streamed, self._run = context, streamed, Run()
        self._progress: list[str] = []
        self._texts: dict[tuple[str, str], str] = {}
        """Of each artifact and message. One often repeats another."""
        self._raw: Json = {}
        self._last_parts: object = None

    def read(self, result: Json) -> Iterator[Piece]:
        kind = _KINDS.get(str(result.get("kind"))) or next(
            (key for key in _KINDS.values() if key in result), ""
        )
        if not kind:
            raise unknown_event(result.get("kind") or ", ".join(result))
        event = _with_whole_numbers(result if "kind" in result else table(result[kind], f'"{kind}"'))
        self._raw, about = event, inner(event, "metadata")
        self._context.id = str(event.get("contextId") or self._context.id)
        self._context.is_adk |= "adk_app_name" in about or "adk_author" in about
        self.task = str(event.get("id" if kind == "task" else "taskId") or self.task)
        if kind == "task":
            pieces = self._snapshot(event, about)
        elif kind == "statusUpdate":
            pieces = self._status(inner(event, "status"), about, is_final=event.get("final") is not False)
        elif kind == "artifactUpdate":
            pieces = self._artifact(inner(event, "artifact"), about, event)
        else:
            self.is_over = self.state not in _UNDER_WAY
            pieces = self._message(event, {})
        for piece in pieces:
            self.asks_approval |= isinstance(piece, Approval)
            yield piece

    def finish(self) -> Iterator[Answer]:
        """Without ADK, a turn has one reply. Notes of progress are its thinking, or else all of it."""
        text = "\n\n".join(dict.fromkeys(filter(None, self._texts.values())))
        if (text or self._progress) and not self._run.has_failed:
            thinking = "\n".join(self._progress) if text else ""
            yield Answer(text or "".join(self._progress), thinking, raw=self._raw)

    def _snapshot(self, task: Json, about: Json) -> Iterator[Piece]:
        status, history = inner(task, "status"), tables(task.get("history"), "A task's history")
        if history[-1:] == [status.get("message")]:
            history.pop()
        mine = [place for place, each in enumerate(history) if _is_mine(each)]
        last = {"adk_author": about.get("adk_author", "")}  # a task names only the author of its last message
        for message in history[mine[-1] + 1 if mine else 0 :]:
            yield from self._message(message, last if message is history[-1] else {}, is_progress=True)
        for artifact in tables(task.get("artifacts"), "A task's artifacts"):
            yield from self._artifact(artifact, {}, None)
        # The stream of a task that is continued may begin with the task as the last turn left it.
        if not (self._streamed and not self.state and status == self._context.status and _is_pause(status)):
            yield from self._status(status, {})

    def _status(self, status: Json, about: Json, *, is_final: bool = True) -> Iterator[Piece]:
        self._context.status, self.state = status, _state(status)
        if self.state not in _STATES:
            raise unknown_event(status.get("state") or "a task without a state")
        self.is_over = is_final and self.state not in _UNDER_WAY
        message = inner(status, "message")
        if self.state == "auth-required":
            raise Broken(
                f"The agent asks me to log in before it goes on: {_words(message) or 'it does not say how'}",
                cure='Give it the credential under "headers" in the profile.',
            )
        if self.state in _FAILURES and "adk_error_code" not in inner(message, "metadata"):
            if not self._run.has_failed:  # ADK has given the cause, and now only says that it failed
                self._run.has_failed = True
                reason = f": {_words(message)}" if _words(message) else "."
                yield Answer(_FAILURES[self.state] + reason, is_error=True, raw=status)
        else:
            yield from self._message(message, about, is_progress=self.state in _UNDER_WAY)

    def _message(self, message: Json, about: Json, *, is_progress: bool = False) -> Iterator[Piece]:
        identity = (self.task, message.get("messageId"), message.get("parts"))
        if _is_mine(message) or (message and self.task and identity in self._context.messages):
            return
        self._context.messages.append(identity)
        text = _words(message)
        if self._context.is_adk:
            self._last_parts = message.get("parts") or self._last_parts
            yield from self._run.read(_adk_event(message, about))
        elif text and is_progress:
            self._progress.append(text)
            yield Answer("", f"{text}\n", is_draft=True)
        elif text:
            self._texts["message", str(message.get("messageId"))] = text
            yield Answer(text, is_draft=True)

    def _artifact(self, artifact: Json, about: Json, update: Json | None) -> Iterator[Piece]:
        """`update` is None for one that is part of a whole task."""
        name, chunk = str(artifact.get("artifactId")), _words(artifact)
        earlier = self._context.artifacts.get((self.task, name))
        is_added = bool(update and update.get("append"))
        text = self._context.artifacts[self.task, name] = (earlier or "") + chunk if is_added else chunk
        if update is None and text == earlier:
            return
        if self._context.is_adk:
            if artifact.get("parts") != self._last_parts:  # ADK repeats its last message as an artifact
                is_partial = bool(update and not update.get("lastChunk"))
                yield from self._run.read(_adk_event(artifact, about) | {"partial": is_partial})
        else:
            self._texts["artifact", name] = text
            yield Answer(chunk, is_draft=True)


def _state(status: Json) -> str:
    return str(status.get("state")).removeprefix("TASK_STATE_").lower().replace("_", "-")


def _is_pause(status: Json) -> bool:
    return _state(status) == "input-required"


def _is_mine(message: Json) -> bool:
    return message.get("role") in ("user", "ROLE_USER")


def _parts(holder: Json) -> Iterator[Json]:
    """As ADK has them. Other data counts as text, and a file has no words."""
    for part in tables(holder.get("parts"), "A message's parts"):
        about = inner(part, "metadata")
        if "text" in part:
            yield {"text": text_of(part["text"]), "thought": about.get("adk_thought")}
        elif marked := about.get("adk_type"):
            yield {_OF_ADK.get(str(marked), str(marked)): part.get("data")}
        elif "data" in part:
            yield {"text": json.dumps(part["data"], ensure_ascii=False)}
        elif not part.keys() & {"file", "raw", "url"}:
            raise unknown_event(part.get("kind") or ", ".join(part))


def _words(holder: Json) -> str:
    return text_of([part for part in _parts(holder) if "text" in part])


def _adk_event(holder: Json, about: Json) -> Json:
    """The event of ADK that this message or artifact was made from."""
    about = about | inner(holder, "metadata")
    event = {"author": ""} | {name: about[key] for key, name in _OF_ITS_EVENT.items() if key in about}
    if "errorCode" in event:
        return event | {"errorMessage": _words(holder), "content": {"parts": []}}
    return event | {"content": {"parts": list(_parts(holder))}}


def _with_whole_numbers(value: Any) -> Any:
    """Protobuf has only floats, so order 7 arrives as 7.0."""
    if isinstance(value, dict):
        return {key: _with_whole_numbers(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_whole_numbers(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
