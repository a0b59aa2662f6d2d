"""Everything that one attempt at a scenario saw."""

from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import Discriminator

from hubspec.conversation.collaboration import Collaboration
from hubspec.conversation.events import AnyEvent, Message, ModelCall, Sight, ToolCall
from hubspec.conversation.timeline import Turn


@dataclass(frozen=True, slots=True)
class Judgement:
    """One vote of the judge."""

    claim: str
    text: str
    agrees: bool | None
    """None when the answer was not a verdict."""
    reason: str
    raw: str


@dataclass(frozen=True, slots=True)
class Action:
    """A step that is no check, and how things stood after it. With these, checks can be run again."""

    words: str
    turn: int
    members: tuple[str, ...] = ()
    """Of the conversation that I was in."""
    has_moved: bool = False
    """I had not spoken there yet."""
    waited: bool = True
    """For the reply to my previous message."""
    conversation: int = 0


@dataclass(slots=True)
class Transcript:
    events: list[Annotated[AnyEvent, Discriminator("type")]] = field(default_factory=list)
    """The timeline, from every channel of the scenario, oldest first."""
    turns: list[Turn] = field(default_factory=list)
    sights: list[Sight] = field(default_factory=list)
    """What its sources could see."""
    collaborations: list[Collaboration] = field(default_factory=list)
    """The last reading of each, before clean-up."""
    judgements: list[Judgement] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    """What the target delivered, by path inside the workspace."""
    artifacts: dict[str, str] = field(default_factory=dict)
    """What the scenario saved, by the name that it gave."""
    notes: list[str] = field(default_factory=list)
    """For the person who ran it: what was kept and where, prompts that drifted."""
    agents: list[str] = field(default_factory=list)
    """Those behind a target that answers as one, as its profile or protocol lists them."""
    system: str = ""
    """The system prompt, where it is known."""
    tools: list[str] = field(default_factory=list)
    """The names of those known to exist."""
    actions: list[Action] = field(default_factory=list)
    answers_as_one: bool = True
    """False on a hub, where each agent answers for itself and one of them may be called Assistant."""

    @property
    def messages(self) -> list[Message]:
        """Each with the tool calls that came with it."""
        calls: dict[str, tuple[ToolCall, ...]] = {}
        for event in self.events:
            if isinstance(event, ToolCall) and event.message:
                calls[event.message] = (*calls.get(event.message, ()), event)
        messages = (each for each in self.events if isinstance(each, Message))
        return [replace(each, tool_calls=calls[each.id]) if each.id in calls else each for each in messages]

    @property
    def model_calls(self) -> list[ModelCall]:
        return [each for each in self.events if isinstance(each, ModelCall)]
