"""What a target can do that keeps learnings: things that a user has asked its agents to remember."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from hubspec.conversation import Message


@dataclass(frozen=True)
class Reach:
    """Whom a learning is for. In a listing or a search, what is left out does not narrow it."""

    agent: str | None = None
    scope: str | None = None
    """agent, global or collaboration."""
    collaboration: str | None = None


@dataclass(frozen=True)
class Learning:
    id: str
    text: str


@dataclass(frozen=True)
class Proposal:
    """The target's offer to save something that I said."""

    agent: str
    text: str


@dataclass(frozen=True)
class Imported:
    added: int
    skipped: int


@dataclass(frozen=True)
class Tuning:
    """Whether there is enough material to tune a model for an agent, and what it would be called."""

    ready: bool
    model: str


@runtime_checkable
class Switches(Protocol):
    """Settings of the whole target. Each is put back when the scenario ends."""

    def enable_pack(self, pack: str) -> None: ...

    def set_learning(self, *, on: bool) -> None: ...


@runtime_checkable
class Learnings(Protocol):
    """Learnings from before the scenario are neither shown nor touched. A declined action raises Refused."""

    def save(self, text: str, category: str | None, reach: Reach) -> None: ...

    def listed(self, reach: Reach) -> Sequence[Learning]: ...

    def search(self, words: str, reach: Reach) -> Sequence[Learning]: ...

    def forget(self, learning: Learning) -> None: ...

    def export(self) -> Sequence[Learning]: ...

    def import_again(self) -> Imported:
        """What was last exported."""

    def proposal_in(self, message: Message) -> Proposal | None: ...

    def tuning(self, agent: str) -> Tuning: ...
