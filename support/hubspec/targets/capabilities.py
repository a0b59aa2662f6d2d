"""What a target can do. Steps talk to these, never to a kind of target."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from hubspec.conversation import Approval, Collaboration, FileChange, Message, Task


@dataclass(frozen=True)
class View:
    """How a workspace looks in my editor."""

    open_files: Sequence[str] = ()
    """The first is in front."""
    selected_lines: tuple[int, int] | None = None
    selected_text: str = ""
    outline: str = ""
    """In place of the true list of files."""
    unchanged: Sequence[str] = ()


@dataclass(frozen=True)
class Link:
    """A workspace beside my own."""

    folder: Path
    source: str
    view: View = View()


@dataclass(frozen=True)
class Attachment:
    name: str
    media_type: str
    data: bytes

    @property
    def base64(self) -> str:
        return b64encode(self.data).decode()

    @property
    def text(self) -> str | None:
        """None for a picture, a PDF or the like."""
        if not self.media_type.startswith(("text/", "application/json", "application/xml")):
            return None
        return self.data.decode("utf-8-sig", errors="replace")


@dataclass(frozen=True)
class Setting:
    """What surrounds a message, besides its text."""

    mode: str | None = None
    """chat, code or collab."""
    workspace: Path | None = None
    scope: str | None = None
    """How much of the workspace is shared: none, outline, focus, full, or auto to leave it to the target."""
    view: View = View()
    links: Mapping[str, Link] = field(default_factory=dict)
    extras: Mapping[str, object] = field(default_factory=dict)
    attachments: Sequence[Attachment] = ()


class Room(Protocol):
    """One conversation."""

    @property
    def sees_thinking(self) -> bool:
        """Whether an agent that is working on an answer would show as busy."""

    def send(self, text: str, *, to: Sequence[str], setting: Setting) -> Message:
        """Say something, once, and return without waiting for an answer. Raises Refused."""

    def read(self) -> Sequence[Message]:
        """Every message so far, oldest first. An answer's `reply_to` is the id that `send` returned."""

    def explain_silence(self) -> None:
        """Called when no answer came in time. Raises Broken if the target did not respond at all."""


@runtime_checkable
class Chat(Protocol):
    def agents(self) -> Sequence[str]:
        """The names of those who are online."""

    def open(self, agents: Sequence[str], *, private: bool) -> Room:
        """A new conversation, with no history, as the same user."""


@runtime_checkable
class NamedRooms(Protocol):
    def remake(self, room: Room, agents: Sequence[str]) -> Room:
        """Delete a channel, and make a new one under its name."""


class Listing(StrEnum):
    """Something that a hub shows of a channel."""

    NAME = "the channel's name"
    MEMBERS = "the channel's list of members"
    HISTORY = "the channel's history"
    THREAD = "the thread"
    HEADING = "the thread's heading"


@runtime_checkable
class Upkeep(Protocol):
    """Of a hub's channels. An action that the hub declines raises Refused."""

    def open_public(self, agents: Sequence[str]) -> Room: ...

    def reopen(self, room: Room, agents: Sequence[str], *, in_capitals: bool) -> Room:
        """The room that the hub gives me when I ask again, perhaps with my name in capitals."""

    def clear(self, room: Room) -> None: ...

    def add(self, room: Room, agent: str) -> None: ...

    def remove(self, room: Room, agent: str) -> None: ...

    def use_thread(self, room: Room, parent: Message | None) -> None:
        """My messages go into the thread under `parent` from now on, or with None into no thread."""

    def refer_to(self, room: Room, message: Message) -> None:
        """My next message is marked as an answer to this one."""

    def listing(self, room: Room, what: Listing) -> str:
        """As the hub has it now, whatever was seen before."""

    def summary_length(self, room: Room) -> int: ...

    def reconnect(self) -> None:
        """After the hub has been restarted."""


@runtime_checkable
class Commands(Protocol):
    """Of a room."""

    def command(self, line: str) -> list[Message]:
        """The line as typed, then the target's responses to it. Raises Refused."""


@runtime_checkable
class Intents(Protocol):
    """Of a room."""

    def classify(self, text: str, setting: Setting) -> str:
        """The intent that the target's router gives to `text`."""


@runtime_checkable
class Routing(Protocol):
    """Of a room."""

    def route(self, text: str, setting: Setting) -> Mapping[str, str]:
        """The `intent`, `mode` and `scope` that the target's router gives to `text`."""


@runtime_checkable
class Interjections(Protocol):
    """Of a room."""

    def interject(self) -> None:
        """Stop the agents until the user next speaks. Raises Refused."""


@runtime_checkable
class ToolResults(Protocol):
    """Of a room whose agent leaves the running of tools to its caller."""

    def return_from_tool(self, name: str, result: str) -> Message:
        """Like `send`, for what a tool that the agent has just called gives back."""


@runtime_checkable
class HeldResults(Protocol):
    """Of such a room, if it sends the results of several calls together."""

    @property
    def is_holding(self) -> bool:
        """Whether results wait for those of the other calls. Reading the room sends them as they are."""


@runtime_checkable
class Approvals(Protocol):
    """Of a room whose turns can pause for my approval."""

    def resume(self, approvals: Sequence[Approval], *, approve: bool) -> Message:
        """Like `send`, for my answer to all that waits."""


@runtime_checkable
class Buttons(Protocol):
    """Of a room."""

    def press(self, label: str) -> Message:
        """Like `send`, for a button that a message of this room has."""


@runtime_checkable
class Drafts(Protocol):
    """Of a room."""

    @property
    def drafts(self) -> Sequence[Message]:
        """What has come so far of the messages that are still being written."""


@dataclass(frozen=True)
class Brief:
    """What a team is asked to do."""

    team: Sequence[str]
    goal: str
    rounds: int | None = None
    messages: int | None = None
    source: Path | None = None
    """The folder to work in, in place of a sandbox."""
    setting: Setting = field(default_factory=Setting)
    """How that folder is shown."""
    options: str = ""
    """In the target's own words."""


@dataclass(frozen=True)
class PlannedTask:
    owner: str
    title: str
    after: Sequence[int] = ()


class CollaborationHandle(Protocol):
    """One collaboration. An action that the target declines raises Refused."""

    @property
    def room(self) -> Room: ...

    def state(self) -> Collaboration:
        """How it stands, with every phase that it is known to have been in."""

    def handed_out(self) -> list[str]:
        """The ids of the tasks that were sent to their owners, in that order, with repeats."""

    def approve(self) -> None: ...

    def revise(self, feedback: str) -> None: ...

    def confirm_workspace(self, source: Path | None = None) -> None: ...

    def cancel(self) -> None: ...


@runtime_checkable
class Collaborations(Protocol):
    def collaborate(self, brief: Brief, *, elsewhere: bool = False) -> CollaborationHandle:
        """Start planning, from the scenario's own channel or, with `elsewhere`, from another."""

    def write_runbook(
        self, brief: Brief, tasks: Sequence[PlannedTask], *, elsewhere: bool = False
    ) -> CollaborationHandle:
        """A plan that needs no discussion, submitted for review."""


@runtime_checkable
class Records(Protocol):
    """What the target keeps, as JSON in its own words."""

    def record_of(self, collaboration: Collaboration) -> Any: ...

    def record_of_change(self, identifier: str) -> Any: ...

    def open_in(self, channel: str) -> list[str]:
        """The ids of the open collaborations that it lists for that channel."""


@runtime_checkable
class Controls(Protocol):
    """Steering by hand. Fields and actions are in the target's own words. Each raises Refused."""

    def edit(self, runbook: Collaboration, values: Mapping[str, Any], task: Task | None = None) -> None: ...

    def act_on_runbook(self, runbook: Collaboration, action: str) -> None: ...

    def act_on_work(self, collaboration: Collaboration, action: str) -> None: ...

    def act_on_task(self, collaboration: Collaboration, task: Task, action: str, agent: str = "") -> None: ...

    def suggested_owner(self, runbook: Collaboration, title: str) -> str:
        """An agent's name, or "" if none suits."""


@runtime_checkable
class Spectating(Protocol):
    def observe(self, identifier: str) -> CollaborationHandle:
        """Somebody's collaboration, by its id or the start of it. Reading it changes nothing."""

    def overhear(self, channel: str) -> Room:
        """Likewise somebody's channel, from as far back as the target shows it."""


@runtime_checkable
class FileChanges(Protocol):
    def pending(self) -> list[FileChange]:
        """This scenario's proposals that wait for a decision."""

    def decide(self, change: FileChange, *, approve: bool) -> None: ...


class RecordedAction(StrEnum):
    """Something done, of which the target keeps a record. An agent's word for it is not one."""

    IMAGE = "a generated image"
    TOOL = "a successful tool call"
    FILE_CHANGE = "an applied file change"
    COMMAND = "a successful command"
    REPORT = "an implementation report"
    IMPLEMENTATION = "a successful implementation"


@dataclass(frozen=True)
class SuggestedCommand:
    line: str
    is_safe: bool


@dataclass(frozen=True)
class Details:
    type: str
    """In the target's own words."""
    phase: str
    is_from_tool: bool
    commands: Sequence[SuggestedCommand]
    decision: Mapping[str, Any]
    """What the target resolved to do about a message of mine."""
    actions: frozenset[RecordedAction]
    metadata: Mapping[str, Any]


@runtime_checkable
class MessageDetails(Protocol):
    def details_of(self, message: Message) -> Details: ...


# As the first release named them.
Job, Teamwork = CollaborationHandle, Collaborations
