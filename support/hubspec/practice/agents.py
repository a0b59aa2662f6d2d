"""Who can speak: the agents, the hub itself and people; and how text mentions an agent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from hubspec.practice.wire import NEVER, Json, Refusal, new_id

# Not an e-mail address, and not the desktop's @file:PATH or @folder:PATH.
MENTION = re.compile(r"(?<![\w.@/])@(?!file:|folder:)(\w+)")
_EVERYONE = ("here", "channel", "everyone")

_LINEUP = (
    ("Assistant", "assistant", "General Assistance", ("Reminders", "Notes", "Scheduling", "Summaries")),
    ("ChatModerator", "moderator", "Help with the Hub", ("Commands", "Channels", "Mentions")),
    ("BackendEngineer", "backend", "Services and APIs", ("Golang", "Python", "REST", "Redis")),
    ("FrontendEngineer", "frontend", "User Interfaces", ("React", "TypeScript", "CSS", "Accessibility")),
    ("SoftwareArchitect", "architecture", "System Design", ("Architecture", "Interfaces", "Trade-offs")),
    ("SecurityReviewer", "security", "Security Review", ("Authentication", "Encryption", "Threats")),
    ("PlatformEngineer", "devops", "Builds and Releases", ("CI", "Containers", "Deployment")),
    ("DatabaseSpecialist", "database", "Data Modelling", ("SQL", "Indexes", "Redis")),
)


@dataclass(eq=False)
class Speaker:
    id: str
    name: str
    type: str
    role: str = ""
    expertise: tuple[str, ...] = ()
    model: str = ""
    paused: bool = False

    @classmethod
    def person(cls, name: str, type: str = "human") -> Self:
        return cls("human-user", name, type)

    @property
    def is_agent(self) -> bool:
        return bool(self.role)

    @property
    def is_specialist(self) -> bool:
        return self.is_agent and self.type not in ("assistant", "moderator")

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "name": self.name,
            "type": self.type,
            "expertise": list(self.expertise) or None,
            "status": ("paused" if self.paused else "active") if self.is_agent else "",
            "is_paused": self.paused,
            "model": self.model,
            "ai_model": self.model,
            "ai_provider": "ollama" if self.is_agent else "",
            # Features of the real hub that no agent here has.
            "supports_vision": False,
            "supports_image_generation": False,
            "indexing_status": "",
            "index_progress": 0,
            "repository_path": "",
            "knowledge_path": "",
            "confluence_space_key": "",
            "last_active_time": NEVER,
            "removed_from": None,
        }


SYSTEM = Speaker("system", "System", "general")


class Roster:
    def __init__(self, model: str) -> None:
        self.agents = [
            Speaker(new_id(), name, type, role, skills, model) for name, type, role, skills in _LINEUP
        ]

    def find(self, agent_id: str) -> Speaker | None:
        return next((agent for agent in self.agents if agent.id == agent_id), None)

    def get(self, agent_id: str) -> Speaker:
        if agent := self.find(agent_id):
            return agent
        raise Refusal(f"agent {agent_id} not found", 500)

    def named(self, name: str) -> Speaker | None:
        return next((agent for agent in self.agents if agent.name.lower() == name.lower()), None)

    def mentioned(self, text: str, present: Sequence[Speaker] = ()) -> list[Speaker]:
        """The agents that the text mentions, each once, in order. `@here` stands for all who are present."""
        agents = (
            agent
            for name in MENTION.findall(text.lower())
            for agent in (present if name in _EVERYONE else self._called(name))
        )
        return list(dict.fromkeys(agents))

    def strangers(self, text: str) -> list[str]:
        """The mentioned names that belong to no agent."""
        names = dict.fromkeys(MENTION.findall(text.lower()))
        return [name for name in names if name not in _EVERYONE and not self._called(name)]

    def not_found(self, name: str) -> str:
        available = ", ".join(f"@{agent.name}" for agent in self.agents)
        return f"Agent @{name} not found. Available agents: {available}"

    def _called(self, mention: str) -> list[Speaker]:
        """A mention holds an agent's name or its type, in lower case."""
        return [agent for agent in self.agents if mention in (agent.name.lower(), agent.type)]
