"""A fault at one place of a conversation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from hubspec.conversation import AnyEvent, Transcript
from hubspec.convert.gherkin import Rows, Value


@dataclass(frozen=True)
class Idea:
    """A check that might catch a fault. Each `{}` of its wording takes one value."""

    wording: str
    values: Sequence[Value] = ()
    table: Rows = ()


@dataclass(frozen=True)
class Strike:
    recording: Transcript
    """With the fault in it."""
    turn: int
    change: str
    """A sentence that says what was changed."""
    ideas: Sequence[Idea]
    """The best first."""
    leaves_nothing_to_answer: bool = False
    """It took away what I answered in the next turn: a request for approval, or a call left to me."""


@dataclass(frozen=True)
class RecordedFault:
    description: str
    strikes: Callable[[Transcript], Iterator[Strike]]
    """One for each place where it could strike, in the order of the conversation."""


def swapped(recording: Transcript, old: AnyEvent, *new: AnyEvent) -> Transcript:
    """A copy that has any number of events in the place of one."""
    events = [event for each in recording.events for event in (new if each is old else [each])]
    return replace(recording, events=events)
