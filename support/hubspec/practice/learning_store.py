"""The learnings that the hub holds, and its offers to save one."""

import re

from hubspec.practice.agents import Speaker
from hubspec.practice.learnings import Learning, words_shared
from hubspec.practice.messages import Message, notice
from hubspec.practice.rules import Rules
from hubspec.practice.wire import Refusal

MOST_IN_A_PROMPT = 8
_REQUEST = re.compile(r"\b(?:remember that|remember this:|from now on,?)\s+(\S.*)", re.I | re.S)


class Learnings:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.pack_enabled = False
        self.opted_in = False
        self.models_to_ensure: list[str] = []
        self._entries: dict[str, Learning] = {}

    @property
    def enabled(self) -> bool:
        return self._rules.allows_learning(self.pack_enabled, self.opted_in)

    def of(self, user: str) -> list[Learning]:
        """The user's own, and those saved without a login.

        As on the real hub, a user who has none is taken for the only user who has some.
        """
        owners = {entry.user_id for entry in self._entries.values()} - {""}
        user = owners.pop() if len(owners) == 1 else user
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
        entries.sort(key=lambda entry: -words_shared(entry, topic))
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
