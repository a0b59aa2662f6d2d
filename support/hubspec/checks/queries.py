"""What a check looks at: its scope, what must be visible there, and the evidence that it finds."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Generic, Self, TypeVar

from hubspec.conversation import Message, Sight
from hubspec.errors import Broken

T = TypeVar("T")
Condition = Callable[[], bool]
Missing = str | Callable[[], str]
"""What to say when a query finds nothing."""
NOTHING = "There is nothing to check"


class Quantifier(Enum):
    EVERY = auto()
    NO = auto()
    SOME = auto()


@dataclass(frozen=True)
class Scope:
    """A stretch of a conversation, and how to wait for it. The defaults suit evidence that cannot change."""

    sights: Set[Sight] = frozenset(Sight)
    """What its sources can see."""
    begin: Callable[[], object] = lambda: None
    """Waits for what must be over first, such as the reply to my last message."""
    expect: Callable[[Condition], str | None] = lambda found: None if found() else ""
    """Waits until something is found. If it gives up, it returns the end of a sentence: " within 10 s"."""
    settle: Callable[[Condition], None] = lambda enough: None
    """Waits until nothing more is on its way, or until the outcome can no longer change."""
    require: Callable[[Set[Sight]], None] = lambda sights: None
    """Raises Broken if the target's answers have shown that its sources miss one of these after all."""

    def at_once(self) -> Self:
        """The same scope, but it waits only for `begin`."""
        return replace(self, expect=Scope.expect, settle=Scope.settle)


@dataclass(frozen=True)
class Evidence(Generic[T]):
    name: str
    """For the start of a sentence: "Assistant's reply"."""
    value: T
    whole: bool = True
    """False if it comes from a message that was cut off."""
    messages: Sequence[Message] = ()
    """Those whose text it is."""
    doubt: Broken | None = None
    """Why it is not whole, if no message was cut off."""
    only_against: bool = False
    """It is no part of the subject, but a check against something must not find that here either."""


@dataclass(frozen=True)
class Query(Generic[T]):
    read: Callable[[], Sequence[Evidence[T]]]
    """What there is now. It does not wait."""
    scope: Scope = Scope()
    quantifier: Quantifier | None = None
    """For any number of things, each tested on its own."""
    may_be_empty: bool = False
    """Whether empty text is evidence, as it is for a file that exists, and is not for a reply."""
    may_be_none: bool = False
    """Whether finding nothing is evidence for `no`, as it is for a list that was read and is empty."""
    sees: Set[Sight] = frozenset({Sight.MESSAGES})
    missing: Missing = NOTHING

    @classmethod
    def one(cls, name: str, read: Callable[[], T | None], scope: Scope, missing: Missing = NOTHING) -> Self:
        """A query for a single value. `read` returns None while there is nothing to check."""
        return cls(
            lambda: [] if (value := read()) is None else [Evidence(name, value)], scope, missing=missing
        )
