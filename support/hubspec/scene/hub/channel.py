"""The channel that I am in: its members, threads, history and summary, and a restart of its hub."""

from collections.abc import Sequence
from dataclasses import replace

from hubspec.checks import Amount, Check, Subject, Worded
from hubspec.conversation import Message
from hubspec.errors import NothingToCheck
from hubspec.scene.chat.chat import Chatting
from hubspec.scene.core import Core, Part
from hubspec.scene.turns import After
from hubspec.targets.capabilities import Listing, Upkeep
from hubspec.targets.launcher import Program
from hubspec.text.wording import count


class MyChannel(Part):
    def __init__(self, core: Core, chat: Chatting) -> None:
        super().__init__(core)
        self._chat = chat

    @property
    def _hub(self) -> Upkeep:
        return self._target.capability(Upkeep)

    def open_public(self, names: Sequence[str]) -> None:
        members = tuple(map(self._cast.agent, names))
        self._chat.enter(self._hub.open_public(members), members, private=False)
        self._turns.has_moved = True

    def reopen(self, *, in_capitals: bool) -> None:
        room, members, private = self._chat.room, self._chat.members, self._chat.private
        self._turns.begin(After.QUIET)
        self._chat.enter(self._hub.reopen(room, members, in_capitals=in_capitals), members, private=private)

    def clear(self) -> None:
        self._turns.begin(After.QUIET)
        self._hub.clear(self._chat.room)

    def add(self, name: str) -> None:
        room, agent = self._chat.room, self._cast.agent(name)
        self._turns.begin(After.QUIET)
        self._hub.add(room, agent)
        self._cast.in_conversation = tuple(dict.fromkeys([*self._chat.members, agent]))

    def remove(self, name: str) -> None:
        """It stays among those whom a step may name, so that its silence can be checked."""
        self._turns.begin(After.QUIET)
        self._hub.remove(self._chat.room, self._cast.member(name))
        self._target.session.refresh()  # or its word that it has left would count as part of my next turn

    def open_thread(self, *, on_reply: bool) -> None:
        self._hub.use_thread(self._chat.room, self._last_reply() if on_reply else self._turns.last.question)

    def leave_thread(self) -> None:
        self._hub.use_thread(self._chat.room, None)

    def refer_to_reply(self) -> None:
        self._hub.refer_to(self._chat.room, self._last_reply())

    def restart(self, program: Program) -> None:
        self._turns.begin(After.QUIET)
        program.restart()
        self._hub.reconnect()

    def listing(self, what: Listing) -> Subject:
        """A list that was read and is empty is evidence too."""
        hub, room = self._hub, self._chat.room
        subject = Subject.one(what.capitalize(), lambda: hub.listing(room, what), self._scopes.finished)
        return replace(subject, may_be_empty=True)

    def summary(self, characters: Amount | None) -> Check:
        """The hub writes it in the background, and shows only how long it is."""
        hub, room = self._hub, self._chat.room

        def fits(length: int) -> bool:
            return length > 0 and (characters is None or length in characters)

        def fact(length: int) -> str:
            return f"has a summary of {count(length, 'character')}" if length else "has no summary"

        scope = replace(self._scopes.turn(), begin=self._turns.wait)
        matcher = Worded(fits, fact)
        return Check.of("The channel", lambda: hub.summary_length(room), scope, matcher, awaited=True)

    def _last_reply(self) -> Message:
        self._turns.wait_for_reply()
        if not (reply := self._turns.reply()):
            raise NothingToCheck("My last message has no reply.")
        return reply[-1]
