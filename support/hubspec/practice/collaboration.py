"""The state of collaborations, and their snapshots on the wire."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from hubspec.practice.agents import Speaker
from hubspec.practice.messages import Message
from hubspec.practice.plans import Task
from hubspec.practice.replies import Vote
from hubspec.practice.wire import Json, Refusal, new_id, timestamp, unless_empty
from hubspec.practice.workspace import Workspace

Phase = Literal["draft", "planning", "reviewing", "executing", "completed", "cancelled"]
RecapKind = Literal["planning", "final"]

OPEN_PHASES: tuple[Phase, ...] = ("draft", "planning", "reviewing", "executing")


@dataclass(frozen=True)
class Budget:
    rounds: int = 3
    messages: int = 20

    def to_json(self) -> Json:
        # A discussion has no time limit here (0), since each of its turns has one.
        return {
            "max_rounds": self.rounds,
            "turn_budget": 1,
            "max_total_messages": self.messages,
            "timeout": 0,
        }


@dataclass
class Plan:
    content: str = ""
    version: int = 0
    status: Literal["draft", "proposed", "approved"] = "draft"
    cycle: str = ""
    edits: list[Json] = field(default_factory=list)
    id: str = field(default_factory=new_id)
    created_at: str = field(default_factory=timestamp)
    updated_at: str = field(default_factory=timestamp)

    def rewrite(self, content: str, version: int, editor: Speaker) -> None:
        self.content, self.version, self.updated_at = content, version, timestamp()
        edit = {"content": content, "version": version, "timestamp": self.updated_at}
        self.edits = [*self.edits, {"editor_id": editor.id, "editor_name": editor.name, **edit}]

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "title": "Collaboration Plan",
            "content": self.content,
            "version": self.version,
            "status": self.status,
            "created_at": self.created_at,
            "updated_at": self.updated_at,
        } | unless_empty(edit_history=self.edits)


@dataclass
class Discussion:
    topic: str
    votes: dict[str, Vote] = field(default_factory=dict)
    status: Literal["active", "converged", "budget_exhausted", "cancelled"] = "active"
    round: int = 1
    turn_index: int = 0
    turns_this_round: Counter[str] = field(default_factory=Counter)
    messages: list[Message] = field(default_factory=list)
    id: str = field(default_factory=new_id)
    started_at: str = field(default_factory=timestamp)


@dataclass
class Recap:
    author: Speaker
    status: Literal["pending", "complete", "failed"] = "pending"
    text: str = ""


@dataclass(eq=False)
class Collaboration:
    goal: str
    description: str
    team: list[Speaker]
    origin: str
    """The channel in which it was asked for."""
    created_by: str
    budget: Budget = Budget()
    source: Literal["discussion", "runbook"] = "discussion"
    execution_mode: Literal["sandbox", "worktree"] = "sandbox"
    repository: Workspace | None = None
    """The user's own folder, when the collaboration is bound to one."""

    phase: Phase = "draft"
    plan: Plan = field(default_factory=Plan)
    tasks: list[Task] = field(default_factory=list)
    feedback: str = ""
    """A revision that no new plan has answered yet."""
    discussion: Discussion | None = None
    planning_discussion: Discussion | None = None
    recaps: dict[RecapKind, Recap] = field(default_factory=dict)
    workspace: Workspace | None = None
    acknowledged: bool = False
    id: str = field(default_factory=new_id)
    created_at: str = field(default_factory=timestamp)
    updated_at: str = field(default_factory=timestamp)

    @property
    def channel(self) -> str:
        return f"collab-{self.id}"

    @property
    def short_id(self) -> str:
        return self.id[:8]

    @property
    def is_open(self) -> bool:
        return self.phase in OPEN_PHASES

    @property
    def title(self) -> str:
        return self.goal.partition("\n")[0][:80]

    @property
    def unfinished_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.status != "completed"]

    def task(self, task_id: str) -> Task:
        for task in self.tasks:
            if task.id == task_id:
                return task
        raise Refusal(f"task {task_id} not found", 404)

    def stamp(self) -> Json:
        """The metadata of a message that belongs to this collaboration."""
        return {
            "collaboration_id": self.id,
            "collaboration_phase": self.phase,
            "collaboration_data": self.to_json(with_messages=False),
        }

    def to_json(self, *, with_messages: bool = True) -> Json:
        return {
            "id": self.id,
            "title": self.title,
            "description": self.description,
            "phase": self.phase,
            "source": self.source,
            "agents": [_member(agent) for agent in self.team],
            "plan": self.plan.to_json(),
            "channel": self.channel,
            "thread_id": "",
            "created_by": self.created_by,
            "created_at": self.created_at,
            "updated_at": self.updated_at,
            "config": self.budget.to_json(),
            "execution_mode": self.execution_mode,
            "execution_policy": {},
        } | unless_empty(
            tasks=[task.to_json() for task in self.tasks],
            discussion=self._discussion_json(self.discussion, with_messages),
            planning_discussion=self._discussion_json(self.planning_discussion, with_messages),
            source_repo_path=self.repository and str(self.repository.root),
            working_directory=self.workspace and str(self.workspace.root),
            workspace_acknowledged=self.acknowledged,
            tasks_dispatched=any(task.dispatched for task in self.tasks),
            **_recap_json("planning_recap", self.recaps.get("planning")),
            **_recap_json("session_recap", self.recaps.get("final")),
        )

    def _discussion_json(self, discussion: Discussion | None, with_messages: bool) -> Json:
        if discussion is None:
            return {}
        return {
            "id": discussion.id,
            "collaboration_id": self.id,
            "topic": discussion.topic,
            "participants": [agent.id for agent in self.team],
            "status": discussion.status,
            "started_at": discussion.started_at,
            "current_round": discussion.round,
            "current_turn_index": discussion.turn_index,
            "turns_this_round": dict(discussion.turns_this_round),
            "total_message_count": len(discussion.messages),
            "consensus": dict(discussion.votes),
            **self.budget.to_json(),
        } | unless_empty(messages=with_messages and [said.to_json() for said in discussion.messages])


class Collaborations:
    def __init__(self) -> None:
        self._by_id: dict[str, Collaboration] = {}

    def __iter__(self) -> Iterator[Collaboration]:
        return iter(self._by_id.values())

    def add(self, collaboration: Collaboration) -> None:
        self._by_id[collaboration.id] = collaboration

    def open(self) -> list[Collaboration]:
        return [collaboration for collaboration in self if collaboration.is_open]

    def get(self, collaboration_id: str, *, status: int = 404) -> Collaboration:
        if collaboration := self._by_id.get(collaboration_id):
            return collaboration
        raise Refusal(f"collaboration {collaboration_id} not found", status)

    def typed_as(self, text: str) -> Collaboration:
        """In a command, the first eight characters of its id also name an open collaboration."""
        for collaboration in self:
            if text == collaboration.id or (collaboration.is_open and text == collaboration.short_id):
                return collaboration
        raise Refusal("Collaboration not found. /collab-status lists the open ones.")

    def held_in(self, channel: str) -> Collaboration | None:
        return self._by_id.get(channel.removeprefix("collab-")) if channel.startswith("collab-") else None


def _member(agent: Speaker) -> Json:
    return {
        "agent_id": agent.id,
        "agent_name": agent.name,
        "agent_type": agent.type,
        "expertise": list(agent.expertise),
        "role": agent.role,
    }


def _recap_json(name: str, recap: Recap | None) -> Json:
    if recap is None:
        return {}
    return {name: recap.text, f"{name}_status": recap.status, f"{name}_agent_id": recap.author.id}
