"""Which agent of a team is asking the model, from its system prompt and its tools."""

import re
from collections.abc import Iterator, Sequence

from hubspec.conversation import ToolCall
from hubspec.conversation.agent_names import letters
from hubspec.conversation.handover_tools import receiver
from hubspec.protocols.forms import Prompt
from hubspec.text.wording import join, shorten

_QUOTE = r"""[\s"'`*“‘]+"""
_ROLE = r"(?:agent|assistant|specialist|expert|bot|desk)"
_NAMINGS = (
    rf"\byour (?:internal )?name is{_QUOTE}NAME",
    rf"\b(?:you are|you're|you’re)(?: an?| the| our)?{_QUOTE}NAME",
    rf"\b(?:you are|you're|you’re) (?:an?|the|our) (?:[\w-]+,? ){{1,3}}NAME {_ROLE}",
)
"""How a system prompt names its agent, the surest first."""


class Askers:
    def __init__(self, agents: Sequence[str]) -> None:
        self._agents = agents
        self._by_system: dict[str, str] = {}
        self._unknown: dict[str, None] = {}

    @property
    def notes(self) -> list[str]:
        return [
            f"The stand-in could not tell which of {join(self._agents)} asks with this system prompt: "
            f'"{shorten(system, 80)}". Begin it with "You are NAME", or capture "agent" in the script.'
            for system in self._unknown
        ]

    def name(self, prompt: Prompt, just_handed_to: str) -> str:
        """Empty if nothing tells."""
        if agent := next(filter(None, self._clues(prompt, just_handed_to)), ""):
            self._by_system[prompt.system] = agent
        else:
            self._unknown[prompt.system] = None
        return agent

    def behind(self, tool: str) -> str:
        """The agent that a tool such as ask_billing is named after, if there is just one."""
        named = [
            agent for agent in self._agents if re.search(_spellings(agent), tool.replace("_", " "), re.I)
        ]
        return named[0] if len(named) == 1 else ""

    def _clues(self, prompt: Prompt, just_handed_to: str) -> Iterator[str]:
        # No agent is offered a way to hand over to itself.
        others = {receiver(ToolCall(tool), self._agents) for tool in prompt.tools}
        possible = [agent for agent in self._agents if agent not in others]
        for naming in _NAMINGS:
            found = {
                (match.start(), -len(agent)): agent
                for agent in possible
                if (match := re.search(naming.replace("NAME", _spellings(agent)), prompt.system, re.I))
            }
            yield found[min(found)] if found else ""
        yield possible[0] if len(possible) == 1 else ""
        yield self._by_system.get(prompt.system, "") if prompt.system else ""
        yield just_handed_to if just_handed_to in possible else ""


def _spellings(agent: str) -> str:
    """A pattern that finds billing_agent as "Billing Agent" or "billing", but not in "Billing's manager"."""
    name = letters(agent).removesuffix("agent") or letters(agent)
    return r"[\s_-]?".join(map(re.escape, name)) + r"(?:_?agent)?(?![\w-]|['’]s\b)"
