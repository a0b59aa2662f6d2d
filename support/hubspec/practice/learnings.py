"""Things that a user has asked agents to remember. Nothing is saved without the user's confirmation."""

import re
from dataclasses import asdict, dataclass, field

from hubspec.practice.agents import Speaker
from hubspec.practice.wire import Json, Refusal, new_id, timestamp, unless_empty

PACK = "specialist-tuning"
PACK_MODELS = ("llama3:8b", "mistral:7b", "llama3.2:3b")
SCOPES = ("agent", "global", "collaboration")


@dataclass(frozen=True)
class Learning:
    content: str
    agent_id: str
    user_id: str
    scope: str = "agent"
    category: str = "preference"
    agent_name: str = ""
    agent_type: str = ""
    collaboration_id: str = ""
    id: str = field(default_factory=new_id)
    created_at: str = field(default_factory=timestamp)

    def __post_init__(self) -> None:
        if not self.agent_id:
            raise Refusal("agent_id required")
        if not self.content.strip():
            raise Refusal("content required")
        if self.scope not in SCOPES:
            raise Refusal(f"scope must be one of {', '.join(SCOPES)}, not {self.scope!r}")
        if self.scope == "collaboration" and not self.collaboration_id:
            raise Refusal("collaboration_id required")

    def belongs_to(self, agent: Speaker) -> bool:
        # Ids change at every start, so an imported learning finds its agent by name.
        return self.agent_id == agent.id or bool(agent.name and self.agent_name == agent.name)

    def repeats(self, other: "Learning") -> bool:
        fields = ("user_id", "agent_id", "scope", "collaboration_id", "content")
        return all(getattr(self, name) == getattr(other, name) for name in fields)

    def to_json(self) -> Json:
        return unless_empty(**asdict(self))


def words_shared(learning: Learning, text: str) -> int:
    ours, theirs = (set(re.findall(r"\w+", each.casefold())) for each in (learning.content, text))
    return len(ours & theirs)
