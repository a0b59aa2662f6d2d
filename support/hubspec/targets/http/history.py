"""What a conversation has come to, for a target that keeps nothing and is sent all of it each time."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from hubspec.conversation import Approval, ToolCall, ToolResult
from hubspec.targets.capabilities import Attachment
from hubspec.targets.pieces import Answer, Piece
from hubspec.text.thinking import split_thinking

Json = dict[str, Any]


@dataclass
class _Entry:
    """A message, and the calls that the agent made with it."""

    role: str
    text: str = ""
    attachments: Sequence[Attachment] = ()
    calls: list[Json] = field(default_factory=list)
    id: str = field(default_factory=lambda: str(uuid.uuid4()))

    def as_json(self) -> Json:
        return {
            "id": self.id,
            "role": self.role,
            "content": self.text if self.role == "user" else split_thinking(self.text)[0],
            "attachments": list(map(attachment_as_json, self.attachments)),
            "tool_calls": self.calls,
        }


class Exchange:
    """A message of mine and all that answers it, through any pauses for approval."""

    def __init__(self, text: str, attachments: Sequence[Attachment]) -> None:
        self._entries = [_Entry("user", text, attachments)]
        self._is_between_messages = True

    def entries(self) -> list[Json]:
        return [each.as_json() for each in self._entries]

    def add(self, piece: Piece) -> None:
        if isinstance(piece, Answer):
            if piece.text and not piece.is_error:
                self._entry().text += piece.text
        elif isinstance(piece, ToolCall):
            call = {"id": piece.id, "name": piece.name, "arguments": piece.arguments, "state": "asked"}
            self._entry().calls.append(call)
        elif isinstance(piece, ToolResult) and (open_call := self.open_call(piece.call, piece.name)):
            state = "failed" if piece.failed else "succeeded"
            is_declined = piece.failed and open_call.get("approval", {}).get("approved") is False
            outcome = {"error": piece.text} if piece.failed else {"result": _value(piece.text)}
            open_call |= {"state": "declined" if is_declined else state, **outcome}
            self._is_between_messages = True
        elif isinstance(piece, Approval) and (open_call := self.open_call(piece.call, piece.tool)):
            answer = {} if piece.approved is None else {"approved": piece.approved}
            open_call |= {
                "state": "answered" if answer else "waiting",
                "approval": {"id": piece.id, **answer},
            }

    def open_call(self, identifier: str, name: str = "") -> Json | None:
        """One without a result: by its id, or else by its name."""
        calls = [
            call for each in self._entries for call in each.calls if not call.keys() & {"result", "error"}
        ]
        found = [call for call in calls if identifier and call["id"] == identifier]
        return next(iter(found or [call for call in calls if call["name"] == name]), None)

    def _entry(self) -> _Entry:
        if self._is_between_messages:
            self._entries.append(_Entry("assistant"))
            self._is_between_messages = False
        return self._entries[-1]


def attachment_as_json(file: Attachment) -> Json:
    encoded = file.base64
    url = f"data:{file.media_type};base64,{encoded}"
    return {"name": file.name, "media_type": file.media_type, "base64": encoded, "url": url}


def _value(text: str) -> Any:
    """A result that came as an object or a list goes back as one."""
    try:
        return json.loads(text) if text.startswith(("{", "[")) else text
    except (ValueError, RecursionError):
        return text
