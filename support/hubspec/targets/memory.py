"""What a memory service can do: take in conversations, draw facts from them, and recall those facts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol, runtime_checkable

from hubspec.targets.capabilities import Room

SettingValue = bool | int | str | None
"""None takes the setting away, so that the wider one or the default applies."""


@dataclass(frozen=True)
class Member:
    """A peer's part in a session. None leaves the choice to the service."""

    peer: str
    observed: bool | None = None
    """Whether facts are drawn from what it says."""
    observes: bool | None = None
    """Whether it keeps its own memory of the others."""


@dataclass(frozen=True)
class Remark:
    """A message to be remembered."""

    peer: str
    text: str
    time: datetime | None = None
    reasoning: bool | None = None
    """Whether facts are drawn from it, whatever the session's setting."""
    instructions: str | None = None


@dataclass(frozen=True)
class MemoryView:
    """Whose memory of whom, and which part of it. A peer's view of itself is the service's own."""

    observer: str
    observed: str
    session: str | None = None
    scope: str | None = None
    """Read that scope's own memory, in place of the observer's."""
    scopes: tuple[str, ...] = ()
    """Confine the observer's memory to the sessions of these."""


@dataclass(frozen=True)
class Window:
    """What to put in a session's context."""

    session: str
    summary: bool = True
    tokens: int | None = None
    about: str | None = None
    """The peer whose facts and card to include."""
    scope: str | None = None


@dataclass(frozen=True)
class Context:
    text: str
    raw: Any
    """The JSON that the service sent."""


@runtime_checkable
class Memory(Protocol):
    """One scenario's own workspace. The caller names only peers, sessions and scopes that it has made."""

    def configure(self, settings: Mapping[str, SettingValue], session: str | None) -> None:
        """Change these settings of the session, or else of the workspace, and keep the others."""

    def add_peer(self, name: str) -> None: ...

    def open_session(self, name: str, members: Sequence[Member]) -> None:
        """Make the session if it is new, and give these members their parts."""

    def open_scope(self, name: str, sessions: Sequence[str]) -> None:
        """Make the scope if it is new, and add these sessions to it."""

    def post(self, session: str, remarks: Sequence[Remark]) -> None:
        """Any number of them, in order. A speaker who is not a member becomes one."""

    def dream(self, view: MemoryView, *, card_only: bool) -> None: ...

    def backlog(self) -> str | None:
        """What is still to be done for the writes so far, in words. None once a read would be complete."""

    def explain_backlog(self) -> str:
        """What to try when the backlog does not clear."""

    def require_some_fact(self) -> None:
        """Raises Broken if the lack of a fact would prove nothing, because drawing facts may have failed."""

    def recall(self, view: MemoryView, search: str | None) -> str:
        """Every fact of the view; with `search`, those that the service picks for it."""

    def card(self, view: MemoryView) -> Sequence[str]: ...

    def context(self, window: Window) -> Context: ...

    def summaries(self, session: str) -> Sequence[str]: ...

    def consult(self, view: MemoryView, *, reasoning: str | None, schema: Mapping[str, Any] | None) -> Room:
        """A conversation in which the observer answers from that view."""
