"""One attempt at one scenario: the object that every step is given."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from hubspec.conversation import Message, Transcript
from hubspec.conversation.waiting import Pulse
from hubspec.errors import BadInput, Broken, Failed, OverLimit, Unreachable
from hubspec.scene.cast import Cast
from hubspec.scene.chat import Chatting
from hubspec.scene.diagnosis import diagnose
from hubspec.scene.preparation import Preparation
from hubspec.scene.refusals import Refusals
from hubspec.scene.replies import Replies
from hubspec.scene.team import Team
from hubspec.scene.waiting import Waiting
from hubspec.scene.workspace import Workspace
from hubspec.targets import Driver, Session, User, Visit
from hubspec.text.limits import TRANSCRIPT_MESSAGES
from hubspec.text.wording import suggest

if TYPE_CHECKING:
    from hubspec.scene.stage import Stage

T = TypeVar("T")


class Scene:
    def __init__(self, stage: "Stage", driver: Driver[Any], key: str) -> None:
        self.stage, self.profile, self.project, self.options = (
            stage,
            stage.profile,
            stage.project,
            stage.options,
        )
        self.transcript = Transcript()
        self.on_message: Callable[[Message], None] | None = None
        self.cleanups = ExitStack()
        """Run when the scene closes, while the target can still be reached."""
        self.pulse = Pulse(poll=min(0.1, max(0.01, self.profile.timeouts.quiet / 4)))
        self.take = stage.stand_in.begin(key, on_activity=self.pulse.beat) if stage.stand_in else None
        own = self.take.own if self.take else lambda marker: None
        self.visit = Visit(
            f"hubspec-{os.urandom(4).hex()}", self.profile.timeouts, self.pulse, self._record, own
        )
        own(self.visit.name)
        self._driver = driver
        self._parts: dict[object, Any] = {}
        self._last_action = 0
        self._is_closing = False

        self.waiting = Waiting(self)
        self.cast = Cast(self)
        self.chat = Chatting(self)
        self.replies = Replies(self)
        self.team = Team(self)
        self.workspace = Workspace(self)
        self.refusals = Refusals()
        self.preparation = Preparation("the action that it is meant for")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_class: object, *_: object) -> None:
        try:
            if error_class is None:
                self.finish()
        finally:
            self.close()

    @cached_property
    def session(self) -> Session:
        return self._driver.begin(self.visit)

    def part(self, make: Callable[["Scene"], T]) -> T:
        """This scenario's one instance of a class built from the scene: a place for a topic's state."""
        if make not in self._parts:
            self._parts[make] = make(self)
        return cast(T, self._parts[make])

    def capability(self, protocol: Callable[..., T], of: object = None) -> T:
        """What implements `protocol` on this target, or the room or job `of`, if that does."""
        for candidate in self.session.capabilities if of is None else [of]:
            if isinstance(candidate, cast(type, protocol)):
                return cast(T, candidate)
        raise Broken(f'A target of kind "{self.profile.target.kind}" cannot do this ({protocol.__name__}).')

    def become(self, user: str) -> None:
        if user not in self.profile.users:
            known = suggest(user, self.profile.users) or f"Add a table [users.{user}] to it."
            raise BadInput(f'The profile "{self.profile.name}" has no user "{user}". {known}')
        if self._has_begun:
            raise BadInput("Say who you are before anything else: the conversation has begun.")
        self.visit.user = User(user, self.profile.users[user])

    def fill(self, text: str) -> str:
        """`text` with `{collaboration}` filled in, and with mentions as the target knows them."""
        if "{collaboration}" in text:
            text = text.replace("{collaboration}", self.team.state().id)
        return self.cast.translate_mentions(text)

    def begin_action(self, *, changes_phase: bool = False) -> None:
        """Call it before doing anything to the target: later checks count from here."""
        self.read()
        self.team.mark(changes_phase=changes_phase)
        self.refusals.forget()
        self.preparation.use()
        self._last_action = len(self.transcript.messages)
        self.pulse.beat()

    def since_last_action(self) -> list[Message]:
        self.read()
        return self.transcript.messages[self._last_action :]

    def read(self) -> None:
        """Take in whatever has been said."""
        self.chat.read()
        self.team.read()

    def run(self, step: Callable[[], None]) -> None:
        """Perform one step. Trouble at the model explains a failure, and spoils a pass."""
        try:
            step()
        except Unreachable as error:
            raise self.stage.explain(error) from None
        except Failed:
            self._raise_model_problems()
            raise
        self._raise_model_problems()

    def finish(self) -> None:
        """After the last step: nothing may have failed unseen, or have been set up in vain."""
        self.preparation.refuse_unused()
        self.team.preparation.refuse_unused()
        if self._has_begun and not self.session.speaks_unasked:
            self.run(self.replies.wait_for_previous)
        self.run(self.replies.refuse_overlooked_errors)

    def diagnosis(self) -> list[str]:
        return diagnose(self.transcript.messages, self.team.last_seen())

    def close(self) -> None:
        """Complete the transcript, then undo what the scenario made."""
        try:
            with ExitStack() as steps:  # all of them run, last first, whichever raises
                steps.callback(self._complete_transcript)
                steps.callback(self.workspace.close)
                steps.callback(self._close_session)
                steps.callback(self._end_take)
                steps.enter_context(self.cleanups)
                self.transcript.collaborations = self.team.last_seen()
                self.transcript.files = self.workspace.delivered()
                self._is_closing = True
        except Broken as error:
            self.stage.spoil()
            raise self.stage.explain(error) if isinstance(error, Unreachable) else error from None

    @property
    def _has_begun(self) -> bool:
        return "session" in vars(self)

    def _record(self, message: Message) -> None:
        if self._is_closing:  # clean-up is not part of the conversation
            return
        if len(self.transcript.messages) >= TRANSCRIPT_MESSAGES:
            raise OverLimit(f"The scenario went past the limit of {TRANSCRIPT_MESSAGES:,} messages.")
        self.transcript.messages.append(message)
        if self.on_message:
            self.on_message(message)

    def _raise_model_problems(self) -> None:
        if self.take:
            self.take.raise_problems()

    def _end_take(self) -> None:
        if self.take:
            self.take.end()
            self.transcript.model_calls = self.take.calls
            self.transcript.notes += self.take.notes

    def _close_session(self) -> None:
        if not self._has_begun:
            return
        kept = self.session.close(keep=self.options.keep)
        if kept and self.stage.program:
            self.stage.spoil()
            kept = [
                f"Kept the target's home, with its log, in {self.stage.program.scratch}. A launched target "
                "stops with the run; to look around in a live one, attach to it."
            ]
        self.transcript.notes += kept

    def _complete_transcript(self) -> None:
        self.transcript.messages.sort(key=lambda message: message.at)
        self.transcript.notes += self.refusals.notes
