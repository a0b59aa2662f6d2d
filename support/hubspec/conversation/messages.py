"""One thing said."""

import time
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class Role(StrEnum):
    USER = "user"
    AGENT = "agent"
    SYSTEM = "system"


class Kind(StrEnum):
    CHAT = "chat"
    TURN = "turn"
    """An agent's part in a collaboration's discussion."""
    HANDOFF = "handoff"
    """The hub telling an agent that it is next."""
    TASK = "task"
    """The hub handing out a task."""
    RECAP = "recap"
    FILE_CHANGE = "file change"
    NOTICE = "notice"
    REFUSAL = "refusal"
    ERROR = "error"
    """An agent reporting that it could not answer. Never a reply."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Message:
    id: str
    speaker: str
    role: Role
    text: str
    """What the user would see."""
    kind: Kind = Kind.CHAT
    at: float = field(default_factory=time.time)
    """When it was complete, in seconds since the epoch."""
    channel: str = ""
    reply_to: str | None = None
    thinking: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    metadata: dict[str, Any] = field(default_factory=dict)
    raw: Any = None
    """The JSON that the target sent for it."""

    @property
    def is_answer(self) -> bool:
        """Whether an agent said this, as opposed to reporting an error or proposing a file."""
        return self.role is Role.AGENT and self.kind in (Kind.CHAT, Kind.TURN, Kind.RECAP)
