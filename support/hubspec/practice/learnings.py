"""Things that a user has asked agents to remember. Nothing is saved without the user's confirmation."""

import re
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING

from hubspec.practice.agents import Speaker
from hubspec.practice.messages import Message, notice
from hubspec.practice.refusal import Refusal
from hubspec.practice.wire import Json, new_id, timestamp, unless_empty

if TYPE_CHECKING:
    from hubspec.practice.rules import Rules

PACK = "specialist-tuning"
SCOPES = ("agent", "global", "collaboration")
MOST_IN_A_PROMPT = 8

_REQUEST = re.compile(r"\b(?:remember that|remember this:|from now on,?)\s+(\S.*)", re.I | re.S)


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

    def reaches(self, agent: Speaker, collaboration_id: str) -> bool:
        if self.scope == "collaboration":
            return self.collaboration_id == collaboration_id
        return self.scope == "global" or self.belongs_to(agent)

    def repeats(self, other: "Learning") -> bool:
        fields = ("user_id", "agent_id", "scope", "collaboration_id", "content")
        return all(getattr(self, name) == getattr(other, name) for name in fields)

    def to_json(self) -> Json:
        return unless_empty(**asdict(self))


class Learnings:
    def __init__(self, rules: "Rules") -> None:
        self._rules = rules
        self.pack_enabled = False
        self.opted_in = False
        self._entries: dict[str, Learning] = {}

    @property
    def enabled(self) -> bool:
        return self._rules.allows_learning(self.pack_enabled, self.opted_in)

    def of(self, user: str) -> list[Learning]:
        """The user's own, and those saved without a login."""
        return [entry for entry in self._entries.values() if entry.user_id in (user, "")]

    def get(self, learning_id: str, user: str) -> Learning:
        for entry in self.of(user):
            if entry.id == learning_id:
                return entry
        raise Refusal(f"learning {learning_id} not found", 404)

    def add(self, learning: Learning) -> Learning:
        """The learning, or the earlier one that it repeats."""
        earlier = next((entry for entry in self._entries.values() if learning.repeats(entry)), None)
        return earlier or self.put(learning)

    def put(self, learning: Learning) -> Learning:
        self._entries[learning.id] = learning
        return learning

    def forget(self, learning: Learning) -> None:
        if self._rules.forgets(learning):
            del self._entries[learning.id]

    def for_prompt(self, user: str, agent: Speaker, topic: str, collaboration_id: str = "") -> list[str]:
        if not self.enabled:
            return []
        entries = [entry for entry in self.of(user) if self._rules.reaches(entry, agent, collaboration_id)]
        entries.sort(key=lambda entry: -_words_shared(entry, topic))
        return [entry.content for entry in entries[:MOST_IN_A_PROMPT]]

    def proposal(self, message: Message, agent: Speaker) -> Message | None:
        """A notice on which the client may offer to save, if the message asks to remember something."""
        request = _REQUEST.search(message.content)
        if not (self.enabled and request):
            return None
        if not self._rules.asks_before_learning():
            self.add(Learning(request[1].strip(), agent.id, message.sender.name))
        proposal = notice(
            message.channel, f"Shall {agent.name} remember this? Nothing is saved until you confirm."
        )
        proposal.metadata["client_action"] = {
            "type": "learning_proposal",
            "source": "trigger",
            "agent_id": agent.id,
            "agent_name": agent.name,
            "agent_type": agent.type,
            "draft": request[1].strip(),
            "category": "preference",
            "source_message_id": message.id,
            "source_channel": message.channel,
        }
        return proposal


def search(entries: list[Learning], query: str) -> list[Learning]:
    """Those that share a word with the query, best first; all of them for an empty query."""
    found = [entry for entry in entries if not query.strip() or _words_shared(entry, query)]
    return sorted(found, key=lambda entry: -_words_shared(entry, query))


def _words_shared(learning: Learning, text: str) -> int:
    ours, theirs = (set(re.findall(r"\w+", each.casefold())) for each in (learning.content, text))
    return len(ours & theirs)
