"""What checks on tools, hand-overs and approvals share: the stretch of a conversation that a tense means."""

from collections.abc import Callable, Container, Sequence, Set
from dataclasses import replace
from enum import Enum, auto
from typing import Any, TypeVar

from hamcrest.core.matcher import Matcher

from hubspec.checks import Check, Evidence, Query, Scope
from hubspec.checks.verifying import Span
from hubspec.conversation import Approval, Handover, Message, Role, Sight, Source, ToolCall, ToolState
from hubspec.errors import Broken
from hubspec.scene.core import Part

Act = Message | ToolCall | Handover | Approval
A = TypeVar("A", bound=Act)


class Tense(Enum):
    PRESENT = auto()
    """What followed my last action."""
    PERFECT = auto()
    """The conversation that I am in, so far."""
    EVER = auto()
    """The whole scenario, later steps too."""


class Acts(Part):
    def _check(
        self,
        tense: Tense,
        read: Callable[[], Sequence[A]],
        matcher: Matcher[Any],
        sees: Set[Sight],
        agent: str | None = None,
        perhaps: Sequence[tuple[Callable[[A], Sequence[A]], Broken]] = (),
    ) -> Check:
        """On those of the events that are that agent's. It is broken if a doubtful one would decide it.

        Each of `perhaps` gives for an event what may really have happened, and comes with the doubt.
        """

        def evidence() -> list[Evidence[list[A]]]:
            heard = self._heard(tense, agent)
            if not any(not isinstance(each, Message) or each.is_reply for each in heard):
                return []
            found = [each for each in read() if self._target.may_be(agent, each.agent)]
            doubts = [self._doubt(each, agent) for each in found]
            sure = [each for each, doubt in zip(found, doubts, strict=True) if not doubt]
            holds = matcher.matches(sure)
            if any(doubts) and holds != matcher.matches(found):
                return [Evidence("", sure, whole=False, doubt=next(filter(None, reversed(doubts))))]
            for reading, doubt in perhaps:
                if holds != matcher.matches([read for each in found for read in reading(each)]):
                    return [Evidence("", sure, whole=False, doubt=doubt)]
            if gap := self._target.gap_in(sees):
                return [Evidence("", sure, whole=False, doubt=gap)]
            return [Evidence("", sure, all(each.whole for each in heard if isinstance(each, Message)))]

        is_now = tense is Tense.PRESENT
        missing = (
            "The reply is empty, so it shows nothing" if is_now else "No agent has said or done anything"
        )
        query = Query(evidence, self._scope(tense, agent), sees={Sight.MESSAGES, *sees}, missing=missing)
        return Check(query, matcher, span=Span.SOMETIME if tense is Tense.EVER else Span.NOW)

    def _events(self, kind: type[A], tense: Tense) -> list[A]:
        """In the order in which they happened, whichever source told of them first."""
        turns = self._turns_of(tense)
        events = (each for each in self._timeline.select(kind) if each.turn in turns)
        return sorted(events, key=lambda each: (each.turn, each.at))

    def _turns_of(self, tense: Tense) -> Container[int]:
        if tense is Tense.PRESENT:
            return range(self._turns.present, self._timeline.turn + 1)
        if tense is Tense.EVER or self._turns.is_for_a_rule:
            return range(self._timeline.turn + 1)
        return {
            0,
            *(each.number for each in self._timeline.turns if each.conversation == self._turns.conversation),
        }

    def _acts(self, tense: Tense) -> list[Act]:
        messages = self._turns.without_errors(self._events(Message, tense))
        return [
            *(each for each in messages if each.role is Role.AGENT),
            *self._events(ToolCall, tense),
            *self._events(Handover, tense),
            *self._events(Approval, tense),
        ]

    def _heard(self, tense: Tense, agent: str | None) -> list[Act]:
        """What shows that the target did anything at all. On a hub, each agent answers for itself."""
        who = self._answerer(agent) if tense is Tense.PRESENT else None
        return [each for each in self._acts(tense) if who in (None, each.agent)]

    def _answerer(self, agent: str | None) -> str | None:
        return None if self._target.session.answers_as_one else agent

    def _scope(self, tense: Tense, agent: str | None) -> Scope:
        if tense is Tense.PRESENT and (self._turns.exchange or not self._started):
            return self._scopes.reply(self._answerer(agent))
        return replace(self._scopes.activity, begin=lambda: self._turns.wait(to_move_on=True))

    def _doubt(self, event: Act, agent: str | None) -> Broken | None:
        if not self._target.is_by(agent, event.agent):
            return self._target.unknown_agent()
        if isinstance(event, Handover) and event.failed:
            return Broken(f"A hand-over to {event.to} was tried, but the call that makes it failed.")
        if not (isinstance(event, ToolCall) and event.state is ToolState.ASKED):
            return None
        if any(each.call == event.id for each in self._timeline.select(Approval)):
            if Sight.TOOL_RESULTS in self._target.abilities.sights:
                return Broken(f'I approved the tool "{event.name}", but no result shows that it then ran.')
        elif is_only_asked(event):
            return Broken(
                f'The model asked for the tool "{event.name}", but nothing shows whether it ran.',
                details=["Only the stand-in saw the call, and no result came back to the model."],
                cure="Let the profile show the target's own tool calls and approvals. "
                'If it only carries a structured answer, list the real ones under "tools".',
            )
        return None


def is_only_asked(call: ToolCall) -> bool:
    """The model asked for it, and no more is known."""
    return call.state is ToolState.ASKED and call.seen_by == (Source.STAND_IN,)
