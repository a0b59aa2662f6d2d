"""One conversation as one list of events. Every source writes to it, and every check reads it."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, TypeVar, cast

from hubspec.conversation.events import (
    AnyEvent,
    Approval,
    Handover,
    Kind,
    Message,
    Role,
    Source,
    Tokens,
    ToolCall,
    ToolState,
)
from hubspec.errors import OverLimit
from hubspec.text.limits import TRANSCRIPT_MESSAGES

E = TypeVar("E", bound=AnyEvent)


class TurnState(StrEnum):
    RUNNING = "running"
    PAUSED = "paused"
    """It waits for my approval."""
    DONE = "done"
    FAILED = "failed"


@dataclass(slots=True)
class Turn:
    """An action of mine, and all that it leads to, whoever speaks."""

    number: int
    """From 1. What happens before my first action is in turn 0."""
    state: TurnState = TurnState.RUNNING
    user: str = ""
    """Who I am, if the scenario has said so."""
    conversation: int = 0
    """Which of the scenario's it is in: a new one, or another user's, has a further number."""
    addressed: tuple[str, ...] = ()
    """Who owed me an answer."""
    tokens: Tokens | None = None
    """As the target reports them."""


class Timeline:
    """It only grows: an event may gain its outcome, but none is moved or taken away. Threads may share it."""

    def __init__(self) -> None:
        self.events: list[AnyEvent] = []
        self.turns: list[Turn] = []
        self.on_message: Callable[[Message], None] | None = None
        self.lock = threading.RLock()
        """Hold it from reading an event until amending it."""
        self._places: dict[tuple[str, str], int] = {}
        self._turn_of_mine: dict[str | None, int] = {}
        self._last_action = self._messages = 0
        self._is_closed = False

    @property
    def turn(self) -> int:
        return len(self.turns)

    def begin_turn(self, user: str = "", conversation: int = 0) -> None:
        with self.lock:
            self.turns.append(Turn(self.turn + 1, user=user, conversation=conversation))
            self._last_action = len(self.events)

    def end_turn(self, number: int, *, failed: bool = False) -> None:
        events = self.of_turn(number)
        failed |= any(isinstance(each, Message) and each.kind is Kind.ERROR for each in events)
        state = TurnState.PAUSED if any(map(_waits_for_me, events)) else TurnState.DONE
        for turn in self.turns[number - 1 : number]:
            turn.state = TurnState.FAILED if failed else state

    def append(self, event: AnyEvent, source: Source = Source.DRIVER) -> None:
        if self._is_closed:
            return
        with self.lock:
            if isinstance(event, Message):
                self._add_message(event, source)
            else:
                self._add(event, source, event.turn or self.turn)
        if self.on_message and isinstance(event, Message):
            self.on_message(event)

    def amend(self, event: E, **outcome: Any) -> E:
        """Give an outcome to an event that was read from this timeline."""
        amended = replace(event, **outcome)
        with self.lock:
            if not self._is_closed:
                place = next(i for i in reversed(range(len(self.events))) if self.events[i] is event)
                self.events[place] = amended
        return amended

    def restore(self, turns: Sequence[Turn], events: Sequence[AnyEvent]) -> None:
        """Hold a recording's turns and events, in place of any others. Nothing in it is running any more."""
        self.turns[:] = (
            replace(each, state=TurnState.FAILED) if each.state is TurnState.RUNNING else each
            for each in turns
        )
        self.events[:] = sorted(events, key=lambda each: each.turn)
        self._places = {(each.type, each.id): place for place, each in enumerate(self.events)}
        self._last_action = sum(each.turn < self.turn for each in self.events)

    def count(self, number: int, tokens: Tokens) -> None:
        for turn in self.turns[number - 1 : number]:
            turn.tokens = turn.tokens + tokens if turn.tokens else tokens

    def call(self, identifier: str) -> ToolCall | None:
        """The latest with that id, whichever source gave it."""
        place = self._places.get(("tool call", identifier)) if identifier else None
        return None if place is None else cast(ToolCall, self.events[place])

    def of_turn(self, number: int) -> list[AnyEvent]:
        return [each for each in self.events if each.turn == number]

    def select(self, kind: type[E], *, since_last_action: bool = False) -> list[E]:
        start = self._last_action if since_last_action else 0
        return [each for each in self.events[start:] if isinstance(each, kind)]

    def close(self) -> None:
        """Ignore later events: they come from clean-up, which is no part of the conversation."""
        self._is_closed = True

    def _add_message(self, message: Message, source: Source) -> None:
        if self._messages >= TRANSCRIPT_MESSAGES:
            raise OverLimit(f"The scenario went past the limit of {TRANSCRIPT_MESSAGES:,} messages.")
        self._messages += 1
        if message.role is Role.USER:
            self._turn_of_mine[message.id] = self.turn
        # A late answer belongs to the turn that asked for it.
        turn = self._turn_of_mine.get(message.reply_to, self.turn)
        self._add(replace(message, tool_calls=()) if message.tool_calls else message, source, turn)
        for call in message.tool_calls:
            self._add(replace(call, agent=message.speaker, at=message.at, message=message.id), source, turn)

    def _add(self, event: AnyEvent, source: Source, turn: int) -> None:
        place = self._places.get((event.type, event.id)) if event.id else None
        earlier: Any = None if place is None else self.events[place]
        if (twin := self._twin(event, source, turn)) is not None:
            self._places[event.type, event.id] = twin
            self.events[twin] = _merged(self.events[twin], event, source)
        elif place is not None and event.completes(earlier):
            seen_by = tuple(dict.fromkeys((*earlier.seen_by, source)))
            self.events[place] = replace(event, at=earlier.at, turn=earlier.turn, seen_by=seen_by)
        else:
            self._places[event.type, event.id] = len(self.events)
            self.events.append(replace(event, turn=turn, seen_by=(source,)))

    def _twin(self, event: AnyEvent, source: Source, turn: int) -> int | None:
        """The place of the same call or hand-over, as only the other source has seen it so far."""
        if not isinstance(event, ToolCall | Handover):
            return None
        unseen = ((place, each) for place, each in enumerate(self.events) if source not in each.seen_by)
        likeness = {place: _likeness(each, event, turn) for place, each in unseen}
        return max(filter(likeness.get, likeness), key=likeness.__getitem__, default=None)


def _likeness(earlier: AnyEvent, event: ToolCall | Handover, turn: int) -> int:
    """Frameworks may give a call another id, or change the types of its arguments."""
    if isinstance(earlier, Handover) and isinstance(event, Handover):
        is_same_giver = earlier.agent == event.agent or not (earlier.agent and event.agent)
        return int(earlier.turn == turn and earlier.to == event.to and is_same_giver)
    if not (isinstance(earlier, ToolCall) and isinstance(event, ToolCall) and earlier.name == event.name):
        return 0
    if event.id and earlier.id == event.id:
        return 3
    return int(earlier.turn == turn) * (2 if earlier.arguments == event.arguments else 1)


def _merged(earlier: Any, event: Any, source: Source) -> Any:
    """The driver knows best what the target did, and the stand-in supplies what it leaves out."""
    best, other = (event, earlier) if source is Source.DRIVER else (earlier, event)
    names = ("agent", "id", "arguments", "message") if isinstance(event, ToolCall) else ("agent",)
    changes = {name: getattr(best, name) or getattr(other, name) for name in names}
    if isinstance(event, ToolCall) and event.state is not ToolState.ASKED:
        changes |= {"state": event.state, "result": event.result}
    return replace(earlier, **changes, seen_by=(*earlier.seen_by, source))


def _waits_for_me(event: AnyEvent) -> bool:
    if isinstance(event, Approval):
        return event.approved is None
    return isinstance(event, ToolCall) and event.state is ToolState.WAITING
