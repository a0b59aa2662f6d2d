"""Everything that one attempt at a scenario saw."""

from dataclasses import dataclass, field

from hubspec.conversation.collaboration import Collaboration
from hubspec.conversation.messages import Message
from hubspec.conversation.model_calls import ModelCall


@dataclass(frozen=True, slots=True)
class Judgement:
    """One vote of the judge."""

    claim: str
    text: str
    agrees: bool | None
    """None when the answer was not a verdict."""
    reason: str
    raw: str


@dataclass(slots=True)
class Transcript:
    messages: list[Message] = field(default_factory=list)
    """From every channel of the scenario, oldest first."""
    collaborations: list[Collaboration] = field(default_factory=list)
    """The last reading of each, before clean-up."""
    model_calls: list[ModelCall] = field(default_factory=list)
    judgements: list[Judgement] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    """What the target delivered, by path inside the workspace."""
    artifacts: dict[str, str] = field(default_factory=dict)
    """What the scenario saved, by the name that it gave."""
    notes: list[str] = field(default_factory=list)
    """For the person who ran it: what was kept and where, prompts that drifted."""
