"""Tasks, how they are read from a plan's text, and the graph that their dependencies form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from hubspec.practice.agents import MENTION, Speaker
from hubspec.practice.replies import TaskStatus
from hubspec.practice.wire import Json, new_id, timestamp, unless_empty

LONGEST_TITLE = 80
MOST_TASKS = 25

_BULLET = r"[ \t]*+(?:[-*+]|\d+[.)]|#+)?[ \t]*+"
_NUMBERED_TASK = re.compile(
    _BULLET + r"Task[ \t]+(?P<number>\d{1,4})[ \t]*(?:[:.)–—-]|(?=[(@]))(?P<text>.+)", re.I
)
_OWNED_TASK = re.compile(r"[ \t]*(?:[-*+]|\d+[.)])[ \t]+(?P<text>@\w+.+)")
_AFTER = r"(?:depends(?: on)?|dependencies|after|blocked[- ]by)[: \t]+(?P<after>(?:tasks? )?#?\d[^.()\n]*)"
_DEPENDENCY_LINE = re.compile(_BULLET + r"(?:Task (?P<number>\d{1,4}) )?" + _AFTER, re.I)
_DEPENDENCY_ASIDE = re.compile(r"\(" + _AFTER + r"\)", re.I)
_OWNER_LINE = re.compile(_BULLET + r"(?:owner|assigned to):", re.I)
_LEADING_OWNER = re.compile(r"^\(?@\w+\)?[ \t:–—-]*")
_HEADING = re.compile(r"^#+ .*\b(plan|tasks)\b", re.I | re.M)


@dataclass(eq=False)
class Task:
    title: str
    description: str
    owner: Speaker | None
    dependencies: list[str] = field(default_factory=list)
    id: str = field(default_factory=new_id)
    status: TaskStatus = "pending"
    dispatched: bool = False
    output: str = ""
    created_at: str = field(default_factory=timestamp)
    updated_at: str = field(default_factory=timestamp)

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "title": self.title,
            "description": self.description,
            "assigned_to": self.owner.id if self.owner else "",
            "assigned_name": self.owner.name if self.owner else "",
            "kind": "agent",
            "status": self.status,
            "created_at": self.created_at,
            "updated_at": self.updated_at,
        } | unless_empty(
            dependencies=self.dependencies, prompt_dispatched=self.dispatched, output=self.output
        )


def is_plan(text: str, tasks: Sequence[Task]) -> bool:
    """One task line in passing is not a plan; under a heading it is."""
    return len(tasks) >= (1 if _HEADING.search(text) else 2)


def read_tasks(text: str, team: Sequence[Speaker]) -> list[Task]:
    """A task is `- Task 1: @Owner - Title` or `- @Owner: Title`. A `depends: 1, 2` line may follow it."""
    lines = text.replace("**", "").splitlines()
    # Where tasks are numbered, a bullet that starts with a mention is a remark about them.
    task_line = _NUMBERED_TASK if any(map(_NUMBERED_TASK.match, lines)) else _OWNED_TASK
    tasks: dict[int, Task] = {}
    waits_for: list[tuple[int, str]] = []
    number = 0
    for line in lines:
        if note := _DEPENDENCY_LINE.match(line):
            waits_for.append((int(note["number"] or number), note["after"]))
        elif found := task_line.match(line):
            number = int(found.groupdict().get("number") or max(tasks, default=0) + 1)
            tasks[number] = _task(_DEPENDENCY_ASIDE.sub("", found["text"]).strip(), team)
            waits_for += [(number, after) for after in _DEPENDENCY_ASIDE.findall(line)]
        elif _OWNER_LINE.match(line) and number in tasks:
            tasks[number].owner = tasks[number].owner or _owner(line, team)
    tasks = dict(list(tasks.items())[:MOST_TASKS])
    for number, after in waits_for:
        if task := tasks.get(number):
            earlier = [tasks[n].id for n in map(int, re.findall(r"\d{1,4}", after)) if n in tasks]
            task.dependencies = list(dict.fromkeys(task.dependencies + earlier))
    return list(tasks.values())


def _task(text: str, team: Sequence[Speaker]) -> Task:
    description = _LEADING_OWNER.sub("", text) or text
    title = description if len(description) <= LONGEST_TITLE else f"{description[: LONGEST_TITLE - 3]}..."
    return Task(title, description, _owner(text, team))


def _owner(text: str, team: Sequence[Speaker]) -> Speaker | None:
    members = {agent.name.lower(): agent for agent in team}
    return next((members[name] for name in MENTION.findall(text.lower()) if name in members), None)


def find_cycle(tasks: Sequence[Task]) -> str:
    """A circle of tasks that wait for each other, as "Task 1 → Task 2 → Task 1"; or ""."""
    try:
        TopologicalSorter({task.id: task.dependencies for task in tasks}).prepare()
    except CycleError as error:
        numbers = {task.id: number for number, task in enumerate(tasks, 1)}
        return " → ".join(f"Task {numbers[task_id]}" for task_id in reversed(error.args[1]))
    return ""
