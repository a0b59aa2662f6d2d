"""My side of a conversation."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from hubspec.conversation import ASSISTANT, Message
from hubspec.errors import BadInput
from hubspec.scene.cast import MENTION
from hubspec.scene.core import Core, Part
from hubspec.scene.turns import After
from hubspec.scene.workspace.editor import Editor
from hubspec.targets.capabilities import (
    Attachment,
    Chat,
    Commands,
    HeldResults,
    Interjections,
    NamedRooms,
    Room,
    ToolResults,
)
from hubspec.text.folding import fold


class Chatting(Part):
    def __init__(self, core: Core, editor: Editor) -> None:
        super().__init__(core)
        self.editor = editor
        self.private = False
        self._room: Room | None = None
        self._attached: list[Attachment] = []
        self._rooms: dict[Room, int] = {}
        self._left: dict[str, tuple[Room, tuple[str, ...], bool]] = {}
        """Where each of the other users was, and with whom."""

    @property
    def room(self) -> Room:
        return self._current()

    @property
    def members(self) -> tuple[str, ...]:
        return self._cast.in_conversation

    def open(self, names: Sequence[str], *, private: bool) -> Room:
        return self._open(tuple(map(self._cast.agent, names)), private)

    def enter(self, room: Room, members: tuple[str, ...], *, private: bool) -> Room:
        self._room = self._target.followed["my conversation"] = room
        self._cast.in_conversation, self.private = members, private
        self._turns.conversation = self._rooms.setdefault(room, len(self._rooms))
        return room

    def start_over(self) -> None:
        """A new conversation with the same agents."""
        self._current()
        self._turns.begin(After.QUIET)
        self._open(self.members, self.private)

    def become(self, user: str) -> None:
        if self._timeline.turn and user != self._target.user:
            raise BadInput(
                "Say who you are before anything else: the conversation has begun.",
                cure=f'To be someone else from here on, write: When I switch to the user "{user}"',
            )
        self.switch_to(user)

    def switch_to(self, user: str) -> None:
        """Back in that user's conversation, or else in a new one with the same agents."""
        if self._timeline.turn:
            self._turns.wait(After.QUIET, to_move_on=True)
        if self._room:
            self._left[self._target.user] = self._room, self.members, self.private
        self._target.become(user)
        self._turns.has_moved = True
        if user in self._left:
            room, members, private = self._left[user]
            self.enter(room, members, private=private)
        elif self._room:
            self._open(self.members, self.private)

    def remake_channel(self) -> None:
        if self._room is None or self.private or (self._started and self._room is self._started.latest.room):
            raise BadInput(
                "There is no channel of mine to delete.", cure="Begin with: Given I am in a channel with ..."
            )
        self._turns.begin(After.QUIET)
        self._target.followed.pop("my last message", None)
        room = self._target.capability(NamedRooms).remake(self._room, self.members)
        self.enter(room, self.members, private=False)
        self._turns.has_moved = True

    def attach(self, attachment: Attachment) -> None:
        self._attached.append(attachment)

    def refuse_unsent(self) -> None:
        if self._attached:
            raise BadInput(
                f'The attachment "{self._attached[0].name}" was never sent, because no message follows it.',
                cure='Put "I attach" before the "I say" that it goes with.',
            )

    def say(self, text: str, *, to: str | None = None, wait: bool = True) -> None:
        room, text = self._current(to or ASSISTANT), self._cast.fill(text)
        named, setting = [self._cast.member(to)] if to else [], self.editor.surroundings
        setting, self._attached = replace(setting, attachments=tuple(self._attached)), []
        send = partial(room.send, text, to=named, setting=setting)
        after = After.REPLIES if wait else After.NOTHING
        self._turns.send(room, self._addressed(text, named), send, after).setting = setting

    def command(self, line: str) -> None:
        room, messages = self._current(None), list[Message]()
        commands = self._target.capability(Commands, room)

        def send() -> Message:
            messages.extend(commands.command(self._cast.fill(line)))
            return messages[0]

        exchange = self._turns.send(room, (), send)
        exchange.responses = messages[1:]

    def return_from_tool(self, tool: str, result: str) -> None:
        tools = self._target.capability(ToolResults, self.room)
        send = partial(tools.return_from_tool, tool, result)
        if isinstance(tools, HeldResults) and tools.is_holding:
            self._turns.last.question = send()
        else:
            self._turns.send(self.room, self._turns.last.addressed, send)

    def hold(self) -> None:
        """A reply that is under way is called off, so nothing waits for it any more."""
        self._target.capability(Interjections, self.room).interject()
        self._target.session.refresh()
        self._turns.begin(After.NOTHING)
        self._turns.excuse(*self.members)

    def _open(self, members: tuple[str, ...], private: bool) -> Room:
        room = self._target.capability(Chat).open(members, private=private)
        self._turns.has_moved = True
        return self.enter(room, members, private=private)

    def _current(self, default: str | None = ASSISTANT) -> Room:
        """The room that I am in. If no step chose one, it is my team's, or a private one with `default`."""
        if self._room is None and self._started:
            self.enter(self._started.latest.room, self._started.team, private=False)
        return self._room or self.open([default] if default else [], private=bool(default))

    def _addressed(self, text: str, named: list[str]) -> Sequence[str]:
        mentioned = {fold(name) for name in MENTION.findall(text)}
        return [each for each in self.members if self.private or each in named or fold(each) in mentioned]
