"""My side of a conversation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from hubspec.conversation import Message
from hubspec.errors import Failed
from hubspec.scene.cast import MENTION
from hubspec.targets import Chat, Room, Setting
from hubspec.targets.capabilities import Commands, Intents, ToolResults
from hubspec.text.folding import fold

if TYPE_CHECKING:
    from hubspec.scene.scene import Scene

DEFAULT_AGENT = "Assistant"


@dataclass(frozen=True)
class Conversation:
    room: Room
    members: tuple[str, ...]
    private: bool


@dataclass
class Exchange:
    """One message of mine, and who owes it an answer."""

    conversation: Conversation
    question: Message
    addressed: Sequence[str]
    calls_before: int
    """How many model calls there had been."""
    setting: Setting = field(default_factory=Setting)
    responses: Sequence[Message] | None = None
    """For a command: what the target itself answered."""
    excused: set[str] = field(default_factory=set)
    """Those whose silence or error the scenario has said that it expects."""


class Chatting:
    def __init__(self, scene: "Scene") -> None:
        self.mode: str | None = None
        self.setting = Setting()
        """All but the mode and the workspace."""
        self.exchanges: list[Exchange] = []
        self.conversation: Conversation | None = None
        self._scene = scene
        self._undelivered = False

    @cached_property
    def service(self) -> Chat:
        return self._scene.capability(Chat)

    @property
    def room(self) -> Room:
        return self._current().room

    @property
    def surroundings(self) -> Setting:
        return replace(self.setting, mode=self.mode, workspace=self._scene.workspace.copy)

    @property
    def last(self) -> Exchange:
        if self._undelivered:
            raise Failed("My last message was refused, so there is no reply to check.")
        if not self.exchanges:
            raise Failed("Nothing has been said yet, so there is no reply to check.")
        return self.exchanges[-1]

    def open(self, names: Sequence[str], *, private: bool) -> Conversation:
        return self._open(tuple(map(self._scene.cast.agent, names)), private)

    def start_over(self) -> None:
        """A new conversation with the same agents."""
        old = self._current()
        self._scene.replies.wait_for_previous()
        self._scene.waiting.settle()
        self._open(old.members, old.private)

    def say(self, text: str, *, to: str | None = None, wait: bool = True) -> None:
        scene = self._scene
        if wait:
            scene.replies.wait_for_previous()
        conversation, text = self._current(to or DEFAULT_AGENT), scene.fill(text)
        named = [self.member(to)] if to else []
        addressed = self._addressed(conversation, text, named)
        setting = self.surroundings
        exchange = self._exchange(addressed, lambda: conversation.room.send(text, to=named, setting=setting))
        exchange.setting = setting

    def command(self, line: str) -> None:
        scene = self._scene
        scene.replies.wait_for_previous()
        commands = scene.capability(Commands, self._current(None).room)
        messages: list[Message] = []

        def send() -> Message:
            messages.extend(commands.command(scene.fill(line)))
            return messages[0]

        exchange = self._exchange((), send)
        exchange.responses = messages[1:]

    def return_from_tool(self, tool: str, result: str) -> None:
        self._scene.replies.wait_for_previous()
        tools = self._scene.capability(ToolResults, self._current().room)
        self._exchange(self.last.addressed, lambda: tools.return_from_tool(tool, result))

    def expect_intent(self, intent: str) -> None:
        exchange = self.last
        router = self._scene.capability(Intents, exchange.conversation.room)
        found = router.classify(exchange.question.text, exchange.setting)
        if found != intent:
            raise Failed(f'The hub classifies "{exchange.question.text}" as {found}, not as {intent}.')

    def member(self, name: str) -> str:
        """An agent who takes part. One who does not is no evidence of anything."""
        present = (*(self.conversation.members if self.conversation else ()), *self._scene.team.members)
        if name in present and name not in self._scene.profile.roster:
            return name  # perhaps a memory's peer, who is on no list of agents
        agent = self._scene.cast.agent(name)
        if agent not in present:
            raise Failed(f"{name} is not in this conversation, which has {', '.join(present) or 'no agent'}.")
        return agent

    def read(self) -> None:
        if self.conversation:
            self.conversation.room.read()

    def _open(self, members: tuple[str, ...], private: bool) -> Conversation:
        self.conversation = Conversation(self.service.open(members, private=private), members, private)
        return self.conversation

    def _current(self, default: str | None = DEFAULT_AGENT) -> Conversation:
        """Where I am. Unless I said so, that is with my team, or else alone with the `default` agent."""
        team = self._scene.team
        if self.conversation is None and team.has_job:
            self.conversation = Conversation(team.job.room, team.members, private=False)
        return self.conversation or self.open([default] if default else [], private=bool(default))

    def _addressed(self, conversation: Conversation, text: str, named: list[str]) -> Sequence[str]:
        if conversation.private:
            return conversation.members
        mentioned = {fold(name) for name in MENTION.findall(text)}
        return [member for member in conversation.members if member in named or fold(member) in mentioned]

    def _exchange(self, addressed: Sequence[str], send: Callable[[], Message]) -> Exchange:
        scene = self._scene
        scene.begin_action()
        calls_before = len(scene.take.calls) if scene.take else 0
        self._undelivered = True  # and stays so if `I try to` swallows a refusal
        self.exchanges.append(Exchange(self._current(), send(), addressed, calls_before))
        self._undelivered = False
        return self.exchanges[-1]
