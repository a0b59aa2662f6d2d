"""A team's plan and its progress, as the hub reports them."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from hubspec.conversation.events import Phase, PhaseChange


class TaskStatus(StrEnum):
    PENDING = "pending"
    IN_PROGRESS = "in progress"
    COMPLETED = "completed"
    BLOCKED = "blocked"


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    number: int
    """Its place in the plan, from 1."""
    title: str
    description: str
    owner: str
    """Empty when it has none."""
    status: TaskStatus
    after: tuple[int, ...] = ()
    """The numbers of the tasks that it depends on."""


@dataclass(frozen=True, slots=True)
class FileChange:
    id: str
    path: str
    agent: str


@dataclass(frozen=True, slots=True)
class Collaboration:
    id: str
    channel: str
    goal: str
    phase: Phase
    team: tuple[str, ...]
    plan: str = ""
    plan_version: int = 0
    tasks: tuple[Task, ...] = ()
    discussion: str = ""
    """How the planning discussion stands: active, converged, budget_exhausted or cancelled."""
    rounds: tuple[int, int] = (0, 0)
    """Used and allowed."""
    turns: tuple[int, int] = (0, 0)
    """Used and allowed."""
    planning_recap: str = ""
    """How the recap before approval stands: pending, complete or failed."""
    final_recap: str = ""
    """Likewise for the recap after the last task."""
    recap: str = ""
    """The latest recap's text."""
    working_directory: str = ""
    source_directory: str = ""
    workspace_confirmed: bool = False
    history: tuple[PhaseChange, ...] = ()
    raw: dict[str, Any] = field(default_factory=dict)
