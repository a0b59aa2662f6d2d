"""What can happen in a conversation, in the same words for every target."""

import re
import time
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, Self

from hubspec.text.reading import shows_nothing

ME = "Me"
"""The speaker of the scenario's own messages."""
ASSISTANT = "Assistant"
"""The name of a target's only agent. On a team it means whoever answers, or a speaker who is not known."""


class Source(StrEnum):
    DRIVER = "driver"
    STAND_IN = "stand-in"
    RECORDING = "recording"
    """A log. Its events have no times: `at` only keeps their order."""


class Sight(StrEnum):
    """What a source can see. If no source can see a thing, its absence from the timeline proves nothing."""

    MESSAGES = "messages"
    AGENTS = "who speaks"
    TOOL_CALLS = "tool calls"
    TOOL_ARGUMENTS = "the arguments of tool calls"
    TOOL_RESULTS = "the results of tool calls"
    HANDOVERS = "hand-overs"
    APPROVALS = "requests for approval"
    BUTTONS = "buttons"
    STREAM = "a reply as it arrives"
    TIMES = "when things happened"
    MODEL_CALLS = "model calls"
    SYSTEM_PROMPT = "the system prompt"
    TOKENS = "token counts"


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """Each kind of event also has `agent` and its time, `at`. The timeline fills in `turn` and `seen_by`."""

    id: str = field(default="", compare=False)
    turn: int = 0
    seen_by: tuple[Source, ...] = ()

    def completes(self, earlier: Self) -> bool:
        """Whether this is the outcome of an earlier event with the same id, and not a new event."""
        return False


class ToolState(StrEnum):
    ASKED = "asked"
    """No result has been seen."""
    WAITING = "waiting"
    """For my approval."""
    DECLINED = "declined"
    SUCCEEDED = "succeeded"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class ToolCall(Event):
    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    result: str | None = None
    state: ToolState = ToolState.ASKED
    agent: str = ""
    at: float = field(default_factory=time.time, compare=False)
    message: str = ""
    """The id of the message that it came with, if any."""
    seconds: float | None = field(default=None, compare=False)
    """From the call, or from my approval, to the result."""
    earlier_results: tuple[str, ...] = ()
    """Successes before `result`. They may have told of its progress, or the tool may have run again."""
    type: Literal["tool call"] = field(default="tool call", init=False)

    @property
    def was_made(self) -> bool:
        """False for a call that waits for my approval, or that I declined."""
        return self.state not in (ToolState.WAITING, ToolState.DECLINED)

    def completes(self, earlier: Self) -> bool:
        # Some servers give every call the same id, so a call that is only asked for is always a new one.
        return self.state is not ToolState.ASKED and earlier.state in (ToolState.ASKED, ToolState.WAITING)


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
    TOOL_RESULT = "tool result"
    """What I sent back for a tool that the agent left to me. `reply_to` is the id of the call."""
    DECISION = "decision"
    """My answer to a request for approval."""
    NOTICE = "notice"
    REFUSAL = "refusal"
    ERROR = "error"
    """An agent reporting that it could not answer. Never a reply."""


@dataclass(frozen=True, slots=True)
class Message(Event):
    id: str = field()
    speaker: str
    role: Role
    text: str
    """What the user would see."""
    kind: Kind = Kind.CHAT
    at: float = field(default_factory=time.time)
    """When it was complete."""
    channel: str = ""
    reply_to: str | None = None
    thinking: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    """Calls that arrive with it. On the timeline, each is an event of its own."""
    metadata: dict[str, Any] = field(default_factory=dict)
    """In the target's own words, so only its driver reads it."""
    raw: Any = None
    """The JSON that the target sent for it."""
    whole: bool = True
    """False if a token limit or a broken stream cut it off."""
    attachments: tuple[str, ...] = ()
    buttons: tuple[str, ...] = ()
    payload: str | None = None
    """If I pressed a button: what that sends in place of its label, which is `text`."""
    began_at: float | None = None
    """When its first word came."""
    cure: str = ""
    """For an error: what to try."""
    type: Literal["message"] = field(default="message", init=False)

    @property
    def agent(self) -> str:
        return self.speaker if self.role is Role.AGENT else ""

    @property
    def is_answer(self) -> bool:
        """Whether an agent said this, as opposed to reporting an error or proposing a file."""
        return self.role is Role.AGENT and self.kind in (Kind.CHAT, Kind.TURN, Kind.RECAP)

    @property
    def is_reply(self) -> bool:
        """Whether it is an answer with words in it."""
        return self.is_answer and not shows_nothing(self.text)


@dataclass(frozen=True, slots=True)
class Handover(Event):
    agent: str
    to: str
    at: float = field(default_factory=time.time)
    failed: bool = False
    """Whether the call that was to make it gave an error."""
    type: Literal["hand-over"] = field(default="hand-over", init=False)


@dataclass(frozen=True, slots=True)
class Approval(Event):
    asked: str
    approved: bool | None = None
    """None until I answer."""
    agent: str = ""
    at: float = field(default_factory=time.time)
    tool: str = ""
    call: str = ""
    """The id of the call that waits for it, if one does."""
    answered_at: float | None = None
    type: Literal["approval"] = field(default="approval", init=False)

    def is_about(self, tool: str) -> bool:
        """Where no call is known to wait, the request's own words tell."""
        if self.tool:
            return self.tool == tool
        return bool(re.search(rf"(?<!\w){re.escape(tool)}(?!\w)", self.asked, re.IGNORECASE))

    def completes(self, earlier: Self) -> bool:
        return earlier.approved is None and self.approved is not None


@dataclass(frozen=True, slots=True)
class PromptEntry:
    role: str
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    result_of: ToolCall | None = None


@dataclass(frozen=True, slots=True)
class Tokens:
    prompt: int
    answer: int

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(self.prompt + other.prompt, self.answer + other.answer)


@dataclass(frozen=True, slots=True)
class ModelCall(Event):
    """What a target asked its model, as the stand-in saw it."""

    at: float
    """When the request arrived."""
    model: str
    agent: str
    """The target's name for the agent; empty when the script cannot tell."""
    stage: str
    background: bool
    """Housekeeping, such as a summary, that answers nobody."""
    prompt: tuple[PromptEntry, ...]
    tools: tuple[str, ...] = ()
    """The names of the tools on offer."""
    reply: str | None = None
    """None until it is answered, and for an error."""
    tool_calls: tuple[ToolCall, ...] = ()
    error: str = ""
    tokens: Tokens | None = None
    """As a real model counted them."""
    type: Literal["model call"] = field(default="model call", init=False)

    @property
    def text(self) -> str:
        return "\n\n".join(entry.text for entry in self.prompt)

    def completes(self, earlier: Self) -> bool:
        return True


class Phase(StrEnum):
    DRAFT = "draft"
    PLANNING = "planning"
    REVIEWING = "reviewing"
    APPROVED = "approved"
    EXECUTING = "executing"
    COMPLETED = "completed"
    CANCELLED = "cancelled"

    @property
    def is_final(self) -> bool:
        return self in (Phase.COMPLETED, Phase.CANCELLED)


@dataclass(frozen=True, slots=True)
class PhaseChange(Event):
    phase: Phase
    at: float
    collaboration: str = ""
    agent: str = ""
    type: Literal["phase"] = field(default="phase", init=False)


AnyEvent = Message | ToolCall | Handover | Approval | ModelCall | PhaseChange
