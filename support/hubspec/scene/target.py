"""One scenario's connection to the target, and the timeline on which its sources write."""

import os
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeVar, cast

from hubspec.conversation import ME, Kind, Message, Source, Timeline, TurnState
from hubspec.conversation.pulse import Pulse
from hubspec.errors import BadInput, Broken
from hubspec.scene.abilities import Abilities
from hubspec.standin import ScenarioCalls, StandIn
from hubspec.targets import Driver, ScenarioContext, Session, User
from hubspec.targets.capabilities import Room
from hubspec.targets.driver import BY_PROTOCOL
from hubspec.text.wording import suggest

T = TypeVar("T")


class Target:
    def __init__(self, driver: Driver[Any], stand_in: StandIn | None, key: str, abilities: Abilities) -> None:
        self.profile, self.abilities, self.timeline = driver.profile, abilities, Timeline()
        self.pulse = Pulse(poll=min(0.1, max(0.01, self.profile.timeouts.quiet / 4)))
        record = partial(self.timeline.append, source=Source.STAND_IN)
        self.model: ScenarioCalls | None = None
        if stand_in:
            self.model = stand_in.begin(
                key, on_activity=self.pulse.beat, on_call=record, timeline=self.timeline
            )
        own = self.model.own if self.model else lambda marker: None
        self.context = ScenarioContext(
            f"hubspec-{os.urandom(4).hex()}", self.profile.timeouts, self.pulse, self.timeline, own
        )
        self.context.hang_up = driver.hang_up
        own(self.context.name)
        self.followed: dict[str, Room] = {}
        """The rooms that `read` keeps up to date. The key says why each is followed."""
        self._driver = driver

    @cached_property
    def session(self) -> Session:
        self.context.sees = self._driver.seen(self._driver.settings)
        self.context.conventions = self._driver.conventions
        return self._driver.begin(self.context)

    @property
    def has_begun(self) -> bool:
        return "session" in vars(self)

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
        raise Broken(f'A target of kind "{self.profile.target.kind}" cannot do this ({protocol.__name__}).')

    def become(self, user: str) -> None:
        if user not in self.profile.users:
            known = suggest(user, self.profile.users) or f"Add a table [users.{user}] to it."
            raise BadInput(f'The profile "{self.profile.name}" has no user "{user}". {known}')
        if self.has_begun:
            raise BadInput("Say who you are before anything else: the conversation has begun.")
        self.context.user = User(user, self.profile.users[user])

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
