"""Where each event of a conversation goes on its page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import NamedTuple

from hubspec.conversation import (
    ME,
    AnyEvent,
    Approval,
    Handover,
    Kind,
    Message,
    ModelCall,
    Role,
    Tokens,
    ToolCall,
    Transcript,
    Turn,
    TurnState,
    story,
)
from hubspec.reports import prose
from hubspec.text.wording import count, elapsed

_COLOURS = 6
"""How many the style sheet has for agents."""
_STATES = {TurnState.PAUSED: "paused for approval", TurnState.FAILED: "failed"}


class Heading(NamedTuple):
    """What a turn came to."""

    turn: Turn
    state: str
    facts: list[str]


@dataclass
class Row:
    event: AnyEvent
    who: str
    heading: Heading | None = None
    """Set on the first row of a turn."""
    user: str = ""
    """Who I am, on my own messages."""
    is_new_user: bool = False
    channel: str = ""
    """Set where the conversation moves to another channel."""
    approval: Approval | None = None
    """For a call: the request that it waited for."""
    call: ToolCall | None = None
    """For a request for approval: the call that waited."""


class Layout:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript, self._events = transcript, story.in_order(transcript.events)
        self._agents = list(dict.fromkeys(self._at_work()))
        # In a collaboration the agents write at length and in turn, which reads better as a chat.
        is_team = len(self._agents) > 1 or (len(transcript.agents) > 1 and bool(self._agents))
        self.lanes = [ME, *self._agents] if is_team and not transcript.collaborations else []
        self.rows = list(self._rows())

    @property
    def rests_on_the_stand_in(self) -> bool:
        acts = (each for each in self._events if isinstance(each, ToolCall | Handover))
        return any(map(story.only_the_stand_in_saw, acts))

    def lane(self, name: str) -> int:
        """From the left. What is no agent's is in my lane."""
        return self._agents.index(name) + 1 if name in self._agents else 0

    def colour(self, name: str) -> str:
        """Its class in the style sheet."""
        is_known = name in self._agents and name != story.UNKNOWN_AGENT
        return f"v{self._agents.index(name) % _COLOURS}" if is_known else "plain"

    def _who(self, event: AnyEvent) -> str:
        return story.who(event, self._transcript)

    def _at_work(self) -> Iterator[str]:
        for event in self._events:
            if isinstance(event, ToolCall | Handover | Approval) or (
                isinstance(event, Message) and event.agent
            ):
                yield self._who(event)
            if isinstance(event, Handover):
                yield event.to

    def _rows(self) -> Iterator[Row]:
        turns = {turn.number: turn for turn in self._transcript.turns}
        headings = self._headings()
        calls = {each.id: each for each in self._events if isinstance(each, ToolCall) and each.id}
        approvals = {each.call: each for each in self._events if isinstance(each, Approval) and each.call}
        several_channels = len({each.channel for each in self._events if isinstance(each, Message)}) > 1
        channel, user = "", None
        for event in self._shown():
            row = Row(event, self._who(event), headings.pop(event.turn, None))
            if isinstance(event, Message):
                if event.role is Role.USER and event.turn in turns:
                    row.user = turns[event.turn].user
                    row.is_new_user, user = user not in (None, row.user), row.user
                # Where each user has one conversation, the user's name says all that the channel's would.
                is_named = row.user and (row.is_new_user or not channel) and self._transcript.agents
                if several_channels and event.channel != channel and not is_named:
                    row.channel = event.channel
                channel = event.channel
            elif isinstance(event, ToolCall):
                row.approval = approvals.get(event.id)
            elif isinstance(event, Approval):
                row.call = calls.get(event.call)
            yield row

    def _shown(self) -> Iterator[AnyEvent]:
        """A tool's result is shown with its call. Of a model call, only the tokens are shown here."""
        calls = [each for each in self._events if isinstance(each, ToolCall)]
        with_results = {each.id for each in calls if each.result is not None}
        with_calls = {each.message for each in calls}
        for event in self._events:
            if isinstance(event, ModelCall):
                if event.tokens and not event.background and self._who(event) in self.lanes:
                    yield event
            elif not isinstance(event, Message) or not (
                (event.kind is Kind.TOOL_RESULT and event.reply_to in with_results)
                or (event.id in with_calls and not (event.text or event.thinking or event.buttons))
            ):
                yield event

    def _headings(self) -> dict[int, Heading]:
        """Without lanes there are none, unless there are tokens to tell of."""
        by_turn = defaultdict(list)
        for event in self._events:
            by_turn[event.turn].append(event)
        turns = self._transcript.turns
        has_tokens = any(
            [*(turn.tokens for turn in turns), *(call.tokens for call in self._transcript.model_calls)]
        )
        if not (self.lanes or has_tokens):
            return {}
        return {
            turn.number: Heading(turn, _STATES.get(turn.state, ""), list(self._facts(turn, events)))
            for turn in turns
            if (events := by_turn[turn.number])
        }

    def _facts(self, turn: Turn, events: Sequence[AnyEvent]) -> Iterator[str]:
        acts = [each for each in events if not isinstance(each, ModelCall)]
        if route := _route([each for each in acts if isinstance(each, Handover) and not each.failed]):
            yield route
        if made := sum(isinstance(each, ToolCall) and each.was_made for each in acts):
            yield count(made, "tool call")
        if len(acts) > 1 and turn.state is not TurnState.RUNNING:
            ends = (each.at + (getattr(each, "seconds", None) or 0) for each in acts)
            yield elapsed(max(ends) - acts[0].at)
        asked = [each for each in events if isinstance(each, ModelCall)]
        counts = [each.tokens for each in asked if each.tokens]
        total: Tokens | None = reduce(add, counts) if counts else None
        if total:
            some = "" if len(counts) == len(asked) else f"{len(counts)} of "
            yield f"{prose.tokens(total)} ({some}{count(len(asked), 'model call')})"
        if turn.tokens and turn.tokens != total:
            yield f"{prose.tokens(turn.tokens)} (as the target reports)"


def _route(handovers: Sequence[Handover]) -> str:
    """As in "Triage → Billing → Docs", or "Triage → Billing, Triage → Docs"."""
    chains: list[list[str]] = []
    for each in handovers:
        if not chains or chains[-1][-1] != each.agent:
            chains.append([each.agent or story.UNKNOWN_AGENT])
        chains[-1].append(each.to)
    return ", ".join(map(" → ".join, chains))
