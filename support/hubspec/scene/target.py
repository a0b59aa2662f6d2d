"""One scenario's connection to the target, and the timeline on which its sources write."""

import os
from collections.abc import Callable, Set
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, TypeVar, cast

from hubspec.conversation import ASSISTANT, ME, Kind, Message, Sight, Timeline, TurnState
from hubspec.conversation.pulse import Pulse
from hubspec.errors import BadInput, Broken, Unseen
from hubspec.scene.abilities import Abilities, witnessed_sights
from hubspec.standin import ScenarioCalls, StandIn
from hubspec.standin.witness import Witness
from hubspec.targets import Driver, ScenarioContext, Session, User
from hubspec.targets.capabilities import Room
from hubspec.targets.driver import BY_PROTOCOL
from hubspec.text.wording import suggest

T = TypeVar("T")


class Target:
    def __init__(self, driver: Driver[Any], stand_in: StandIn | None, key: str, abilities: Abilities) -> None:
        self.driver, self.profile, self.abilities = driver, driver.profile, abilities
        self.timeline = Timeline()
        self.pulse = Pulse(poll=min(0.1, max(0.01, self.profile.timeouts.quiet / 4)))
        self.witness = Witness(self.timeline)
        self.rests_on_the_witness = False
        """Whether a check has looked at something that only the stand-in can see."""
        self.model: ScenarioCalls | None = None
        if stand_in:
            self.model = stand_in.begin(
                key, on_activity=self.pulse.beat, witness=self.witness, timeline=self.timeline
            )
        own = self.model.own if self.model else lambda marker: None
        self.context = ScenarioContext(_fresh_name(), self.profile.timeouts, self.pulse, self.timeline, own)
        """The current user's."""
        self.context.hang_up, self.context.sees = driver.hang_up, driver.seen(driver.settings)
        own(self.context.name)
        self.user = ""
        self.agents: list[str] = []
        """Those who answer as one, once the session has begun."""
        self.followed: dict[str, Room] = {}
        """The rooms that `read` keeps up to date. The key says why each is followed."""
        self._contexts = {self.user: self.context}
        self._sessions: dict[str, Session] = {}

    @property
    def session(self) -> Session:
        """The current user's."""
        if self.user not in self._sessions:
            self.context.conventions = self.driver.conventions
            self.witness.expect(self.context.conventions, driver_sees_tools=self.shows(Sight.TOOL_CALLS))
            self._sessions[self.user] = self.driver.begin(self.context)
            if self._sessions[self.user].answers_as_one:
                self.agents[:] = self.context.conventions.agents
        return self._sessions[self.user]

    @property
    def has_begun(self) -> bool:
        return bool(self._sessions)

    @property
    def has_unfinished_request(self) -> bool:
        """Whether a bot may still be working on a message of mine. Hanging up does not stop every bot."""
        if not self.has_begun or self.session.speaks_unasked:
            return False
        messages = self.timeline.select(Message)
        answered = {each.reply_to for each in messages if each.whole}
        states = {turn.number: turn.state for turn in self.timeline.turns}
        return any(
            states.get(each.turn) in (TurnState.RUNNING, TurnState.FAILED) and each.id not in answered
            for each in messages
            if each.speaker == ME or each.kind is Kind.TOOL_RESULT
        )

    def capability(self, protocol: Callable[..., T], of: object = None) -> T:
        """The part of the target that implements `protocol`. If `of` is given, only that is considered."""
        self.abilities.require(set(BY_PROTOCOL.get(cast(type, protocol), ())[:1]))
        for candidate in self.session.capabilities if of is None else [of]:
            if isinstance(candidate, cast(type, protocol)):
                return cast(T, candidate)
        self.abilities.require_live()
        raise Unseen(f'A target of kind "{self.profile.target.kind}" cannot do this ({protocol.__name__}).')

    def become(self, user: str) -> None:
        """A profile that names no users has no logins, so there a user is just a name."""
        if self.profile.users and user not in self.profile.users:
            known = suggest(user, self.profile.users)
            raise BadInput(f'The profile "{self.profile.name}" has no user "{user}". {known}')
        if user not in self._contexts:
            name = _fresh_name() if self.has_begun or self.user else self.context.name
            self.context.own(name)
            who = User(user, self.profile.users[user]) if self.profile.users else User(name, {})
            self._contexts[user] = replace(self.context, name=name, user=who)
            if not self.profile.users:
                self.context.notes.append(
                    f'The profile names no users, so "{user}" had no login of their own.'
                )
        self.user, self.context = user, self._contexts[user]

    def close(self, *, keep: bool) -> list[str]:
        """Every user's session, whichever of them raises. Returns the lines that say what was kept."""
        kept: list[str] = []

        def close(session: Session) -> None:
            kept.extend(session.close(keep=keep))

        with ExitStack() as sessions:
            for session in self._sessions.values():
                sessions.callback(close, session)
        return kept

    def shows(self, sight: Sight) -> bool:
        """Whether the driver itself sees it."""
        return sight in self.context.sees and sight not in self.context.blind_spots

    def require_sight(self, sights: Set[Sight]) -> None:
        """Raise Broken if the driver has turned out not to see one of these, unless the stand-in does."""
        has_team = len(self.context.conventions.agents) > 1
        witnessed = witnessed_sights(has_team=has_team) if self.model else frozenset()
        for sight in sorted(sights):
            if sight in witnessed and not self.shows(sight):
                self.rests_on_the_witness = True
            elif error := self.context.blind_spots.get(sight):
                raise error
            elif sight not in witnessed and (doubt := self.driver.unproven.get(sight)):
                self.driver.doubts.setdefault(doubt, True)

    def gap_in(self, sights: Set[Sight]) -> Broken | None:
        """Why the timeline may hold only part of one of these. The stand-in fills such a gap."""
        gap = next(filter(None, map(self.context.gaps.get, sorted(sights))), None)
        self.rests_on_the_witness |= bool(gap and self.model)
        return None if self.model else gap

    def sights(self, *, is_wired: bool) -> list[Sight]:
        """What was really seen. `is_wired` says whether the target has called the stand-in."""
        shown = self.abilities.shown - self.context.blind_spots.keys() - self.context.gaps.keys()
        has_team = len(self.context.conventions.agents) > 1
        witnessed = {Sight.TOKENS, *witnessed_sights(has_team=has_team)} if is_wired else set()
        return sorted(self.abilities.sights & {Sight.TIMES, *shown, *witnessed})

    def is_by(self, agent: str | None, actual: str) -> bool:
        """Whether what `actual` did counts as `agent`'s. None means anyone, and so may "Assistant"."""
        return agent in (None, actual) or (agent == ASSISTANT and self.session.answers_as_one)

    def may_be(self, agent: str | None, actual: str) -> bool:
        """Likewise, or else nothing shows who did it."""
        is_unknown = actual in ("", ASSISTANT) and ASSISTANT not in self.context.conventions.agents
        return self.is_by(agent, actual) or is_unknown or (not actual and self.session.answers_as_one)

    def unknown_agent(self) -> Broken:
        """For a check that hangs on who did something, where nothing shows that."""
        return Broken(
            "Nothing shows which agent did that, so this check on one agent cannot be decided.",
            details=self.witness.notes,
            cure='Write "Assistant" for whoever answers, or run `hubspec doctor` for how to see more.',
        )

    def read(self) -> None:
        """Bring the timeline up to date."""
        for room in list(self.followed.values()):
            room.read()

    def messages_in(self, room: Room) -> list[Message]:
        ids = {message.id for message in room.read()}
        return [message for message in self.timeline.select(Message) if message.id in ids]

    def raise_model_problems(self) -> None:
        if self.model:
            self.model.raise_problems()


def _fresh_name() -> str:
    return f"hubspec-{os.urandom(4).hex()}"
