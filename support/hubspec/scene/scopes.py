"""Every stretch of a conversation that a check can look at, each with its way of waiting."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from hubspec.checks import Scope
from hubspec.checks.queries import Condition
from hubspec.conversation import Phase
from hubspec.errors import NothingToCheck
from hubspec.scene.collaborations import Started
from hubspec.scene.target import Target
from hubspec.scene.turns import After, Turns
from hubspec.scene.waiting import Waiting


class Scopes:
    def __init__(self, target: Target, waiting: Waiting, turns: Turns, started: Started) -> None:
        self._target, self._waiting, self._turns, self._started = target, waiting, turns, started
        self._timeouts = target.profile.timeouts

        self._scope = partial(Scope, target.abilities.sights, require=target.require_sight)
        self.now = self._scope(begin=lambda: target.session.refresh())
        self.conversation = self._scope(turns.wait, self._until_settled, waiting.settle)
        """All that has been said, up to the replies that I am owed."""
        self.finished = replace(self.now, begin=lambda: turns.wait(After.QUIET))
        """The conversation once the target has settled, for evidence that is read only once."""
        self.collaboration = self._scope(expect=self._until_at_rest, settle=waiting.settle)
        self.progress = replace(self.collaboration, settle=self._come_to_rest)
        """What a team may yet do. A lull does not rule that out, so it lasts until the team is at rest."""
        self.plan = replace(self.collaboration, begin=self._after_planning)
        self.planned = self.plan.at_once()
        """The plan as it is when planning ends."""
        self.discussion = replace(self.collaboration, settle=self._finish_planning)

    @property
    def activity(self) -> Scope:
        """The collaboration if there is one, which may go on after a lull; otherwise the conversation."""
        return replace(self.collaboration, begin=self._turns.wait) if self._started else self.conversation

    @property
    def model_calls(self) -> Scope:
        """A team calls its model at least until planning is over."""
        return replace(self.finished, begin=self._finish_model_calls, settle=self._wait_for_late_calls)

    def reply(self, agent: str | None = None, *, within: float | None = None) -> Scope:
        """What answers my last message: from that agent, or else from everyone addressed."""

        def begin() -> None:
            with self._waiting.at_most(None if self._waiting.within else within):
                self._turns.wait_for_reply(agent)
            self._turns.refuse_late(self._turns.reply(agent))

        return replace(self.conversation, begin=begin)

    def turn(self, at_rest: Callable[[], str | None] = lambda: None) -> Scope:
        """What follows my last action, where that need not be a reply."""
        expect = partial(self._waiting.expect, seconds=self._timeouts.reply, at_rest=at_rest)
        return self._scope(self._target.read, expect, self._waiting.settle)

    def moment(self) -> Scope:
        """Now, once the target has had one quiet window to show what my last action set off."""

        def pause(enough: Condition) -> None:
            self._waiting.expect(self._waiting.is_settled, self._timeouts.quiet)

        return replace(self.turn(), settle=pause)

    def watch(self, seconds: float | None = None) -> Scope:
        """What follows my last action, for that long or else until no answer can be on its way."""
        room = self._turns.exchange.room if self._turns.exchange else self._started.latest.room
        if seconds is None and not (self._target.model or room.sees_thinking):
            seconds = self._timeouts.reply  # nothing would show an answer that is on its way

        def keep_looking(enough: Condition) -> None:
            self._waiting.expect(enough, seconds or 0)

        return replace(self.turn(), settle=keep_looking) if seconds else self.turn()

    def answers(self, at_rest: Callable[[], str | None]) -> Scope:
        """Like `turn`, but it is complete only when everyone addressed has answered."""

        def settle(enough: Condition) -> None:
            if not enough():
                self._turns.wait()
            self._waiting.settle(enough)

        return replace(self.turn(at_rest), settle=settle)

    def _until_settled(self, found: Condition) -> str | None:
        return self._waiting.expect(found, self._waiting.patience, lambda: "")

    def _until_at_rest(self, found: Condition) -> str | None:
        self._started.state()
        self._started.was_followed = True
        return self._waiting.expect(found, self._timeouts.collaboration, self._started.at_rest)

    def _come_to_rest(self, enough: Condition) -> None:
        self._until_at_rest(enough)
        self._waiting.settle(enough)

    def _until_planned(self, enough: Condition = lambda: False) -> None:
        ending = self._until_at_rest(lambda: self._started.state().phase is not Phase.PLANNING or enough())
        if ending is not None:
            raise NothingToCheck(f"Planning did not end{ending}.")

    def _after_planning(self) -> None:
        self._until_planned()
        if self._started.before and self._started.before.phase is Phase.REVIEWING:
            # After a request for changes, a hub may go back to reviewing before the new plan has landed.
            self._waiting.settle()

    def _finish_planning(self, enough: Condition) -> None:
        self._until_planned(enough)
        self._waiting.settle(enough)

    def _wait_for_late_calls(self, enough: Condition) -> None:
        """A bot may call its model after it has replied."""
        pulse, quiet = self._target.pulse, self._timeouts.quiet
        self._waiting.expect(lambda: enough() or pulse.quiet_for >= quiet, quiet)

    def _finish_model_calls(self) -> None:
        if self._started:
            self._after_planning()
        self._turns.wait(After.QUIET)
