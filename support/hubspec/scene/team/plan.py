"""The plan, the tasks that the hub parsed from it, and how far each has got."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from hamcrest import equal_to, has_property

from hubspec.checks.amounts import Amount
from hubspec.checks.matchers import NOT_EMPTY, Where
from hubspec.checks.queries import Evidence, Quantifier, Query
from hubspec.checks.subjects import Passage, Subject
from hubspec.checks.verifying import Check
from hubspec.checks.worded import Worded
from hubspec.conversation import Task, TaskStatus
from hubspec.errors import Failed
from hubspec.scene.cast import Cast
from hubspec.scene.collaborations import Started
from hubspec.scene.scopes import Scopes
from hubspec.text.wording import count, join, shorten

Which = int | Quantifier
"""One task by its number, or the tasks in general."""
_DELIVERS_A_FILE = re.compile(r"write |\.md|collabs/", re.IGNORECASE)


class Plan:
    def __init__(self, scopes: Scopes, cast: Cast, started: Started) -> None:
        self._cast, self._started = cast, started
        self._under_way, self._as_planned = scopes.plan, scopes.plan.at_once()

    def text(self, *, with_titles: bool = False) -> Subject:
        def read() -> str:
            state = self._started.state()
            return "\n".join([state.plan, *(task.title for task in state.tasks if with_titles)])

        return Subject.one("The plan", read, self._as_planned)

    def titles(self, which: Which) -> Subject:
        return self._subject(which, lambda task: Passage(f"The title of task {task.number}", task.title))

    def task_texts(self, which: Which) -> Subject:
        return self._subject(which, lambda task: Passage(f"Task {task.number}", _text(task)))

    def size(self, amount: Amount) -> Check:
        def read() -> Sequence[Task]:
            return self._tasks() if amount.most else self._started.state().tasks

        return self._count("The plan", read, amount, lambda found: f"has {count(found, 'task')}")

    def share(self, name: str, amount: Amount) -> Check:
        agent = self._cast.agent(name)
        return self._count(
            name,
            lambda: [task for task in self._tasks() if task.owner == agent],
            amount,
            lambda found: f"owns {count(found, 'task')}",
        )

    def file_tasks(self, amount: Amount) -> Check:
        def read() -> list[Task]:
            return [task for task in self._tasks() if _DELIVERS_A_FILE.search(_text(task))]

        return self._count(
            "The plan", read, amount, lambda found: f"has {count(found, 'task')} with a file to deliver"
        )

    def with_status(self, amount: Amount, status: TaskStatus) -> Check:
        query = Query.one(
            "The plan", lambda: [task for task in self._tasks() if task.status is status], self._under_way
        )
        return Check(query, amount.of(lambda found: f"has {count(found, f'{status} task')}"), amount.is_open)

    def version(self, version: int) -> Check:
        matcher = Worded(
            equal_to(version),
            f"is at version {version}",
            lambda found: f"is at version {found}, not {version}",
        )
        is_ahead = version > self._started.state().plan_version  # a version that is past never comes back
        return Check(
            Query.one(
                "The plan",
                lambda: self._started.state().plan_version,
                self._under_way if is_ahead else self._as_planned,
            ),
            matcher,
            awaited=True,
        )

    def owned(self, which: Which) -> Check:
        return self._each(which, Worded(has_property("owner", NOT_EMPTY), "has an owner", "has no owner"))

    def owner(self, number: int, name: str) -> Check:
        is_theirs = has_property("owner", self._cast.agent(name))
        return self._each(
            number,
            Worded(
                is_theirs,
                f"belongs to {name}",
                lambda task: f"belongs to {task.owner or 'nobody'}, not to {name}",
            ),
        )

    def dependency(self, number: int, on: int) -> Check:
        depends = Where(lambda task: self._tasks(on)[0].number in task.after, equal_to(True))
        return self._each(number, Worded(depends, f"depends on task {on}", f"does not depend on task {on}"))

    def status(self, which: Which, status: TaskStatus) -> Check:
        matcher = Worded(
            has_property("status", status),
            f"is {status}",
            lambda task: f"is {task.status}, and did not become {status}",
        )
        return self._each(which, matcher, awaited=True)

    def handed_out(self, which: Which) -> Check:
        was_sent = Where(lambda task: task.id in self._started.latest.handed_out(), equal_to(True))
        return self._each(
            which, Worded(was_sent, "has been handed out", "was not handed out", lasting=True), awaited=True
        )

    def _tasks(self, which: Which = Quantifier.EVERY) -> Sequence[Task]:
        """There is at least one."""
        state = self._started.state()
        if not state.tasks:
            raise Failed(
                "The hub found no tasks in the plan.",
                details=[f"Its text: {shorten(state.plan)}"] if state.plan.strip() else [],
            )
        if isinstance(which, Quantifier):
            return state.tasks
        if not 1 <= which <= len(state.tasks):
            raise Failed(
                f"There is no task {which}: the plan has {count(len(state.tasks), 'task')}.",
                details=self._listing(),
            )
        return [state.tasks[which - 1]]

    def _subject(self, which: Which, passage: Callable[[Task], Passage]) -> Subject:
        return Subject(lambda: list(map(passage, self._tasks(which))), self._as_planned, _quantifier(which))

    def _each(self, which: Which, matcher: Worded, *, awaited: bool = False) -> Check:
        def read() -> list[Evidence[Task]]:
            return [Evidence(f"Task {task.number}", task) for task in self._tasks(which)]

        query = Query(read, self._under_way if awaited else self._as_planned, _quantifier(which))
        return Check(query, replace(matcher, details=self._listing), awaited)

    def _count(
        self, name: str, read: Callable[[], Sequence[Task]], amount: Amount, says: Callable[[int], str]
    ) -> Check:
        return Check(Query.one(name, read, self._as_planned), amount.of(says, self._listing))

    def _listing(self, _: object = None) -> list[str]:
        return list(map(_describe, self._started.state().tasks))


def _quantifier(which: Which) -> Quantifier | None:
    return which if isinstance(which, Quantifier) else None


def _text(task: Task) -> str:
    return f"{task.title} {task.description}"


def _describe(task: Task) -> str:
    after = f", after {join(map(str, task.after))}" if task.after else ""
    return f"{task.number}. {shorten(task.title, 80)} ({task.owner or 'no owner'}, {task.status}{after})"
