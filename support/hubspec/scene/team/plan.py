"""The plan, the tasks that the hub parsed from it, and how far each has got."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from hamcrest import equal_to, has_property

from hubspec.checks import Amount, Check, Evidence, Passage, Quantifier, Query, Subject, Worded
from hubspec.conversation import Task, TaskStatus
from hubspec.errors import Failed
from hubspec.scene.core import Part
from hubspec.text.wording import count, join, shorten

Which = int | Quantifier
"""One task by its number, or the tasks in general."""
_DELIVERS_A_FILE = re.compile(r"write |\.md|collabs/", re.IGNORECASE)


class Plan(Part):
    def text(self, *, with_titles: bool = False) -> Subject:
        def read() -> str:
            state = self._started.state()
            return "\n".join([state.plan, *(task.title for task in state.tasks if with_titles)])

        return Subject.one("The plan", read, self._scopes.planned)

    def titles(self, which: Which) -> Subject:
        return self._subject(which, lambda task: Passage(f"The title of task {task.number}", task.title))

    def task_texts(self, which: Which) -> Subject:
        return self._subject(which, lambda task: Passage(f"Task {task.number}", _text(task)))

    def size(self, amount: Amount) -> Check:
        read = self._tasks if amount.most else lambda: self._started.state().tasks
        return self._count("The plan", read, amount.of("has", "task"))

    def share(self, name: str, amount: Amount) -> Check:
        agent = self._cast.agent(name)
        return self._count(name, self._those(lambda task: task.owner == agent), amount.of("owns", "task"))

    def file_tasks(self, amount: Amount) -> Check:
        read = self._those(lambda task: _DELIVERS_A_FILE.search(_text(task)))
        return self._count("The plan", read, amount.of("has", "task", " with a file to deliver"))

    def with_status(self, amount: Amount, status: TaskStatus) -> Check:
        read, matcher = self._those(lambda task: task.status is status), amount.of("has", f"{status} task")
        return Check.of("The plan", read, self._scopes.plan, matcher, awaited=amount.is_open)

    def version(self, version: int) -> Check:
        def read() -> int:
            return self._started.state().plan_version

        # Versions only go up, so only a later one is worth waiting for.
        scope = self._scopes.plan if version > read() else self._scopes.planned
        yes, no = f"is at version {version}", lambda found: f"is at version {found}, not {version}"
        return Check.of("The plan", read, scope, Worded(equal_to(version), yes, no), awaited=True)

    def owned(self, which: Which) -> Check:
        return self._each(which, Worded(lambda task: task.owner, "has an owner", "has no owner"))

    def owner(self, number: int, name: str) -> Check:
        def no(task: Task) -> str:
            return f"belongs to {task.owner or 'nobody'}, not to {name}"

        return self._each(
            number, Worded(has_property("owner", self._cast.agent(name)), f"belongs to {name}", no)
        )

    def dependency(self, number: int, on: int) -> Check:
        yes, no = f"depends on task {on}", f"does not depend on task {on}"
        return self._each(number, Worded(lambda task: self._tasks(on)[0].number in task.after, yes, no))

    def status(self, which: Which, status: TaskStatus) -> Check:
        def no(task: Task) -> str:
            return f"is {task.status}, and did not become {status}"

        return self._each(which, Worded(has_property("status", status), f"is {status}", no), awaited=True)

    def handed_out(self, which: Which) -> Check:
        def was_sent(task: Task) -> bool:
            return task.id in self._started.latest.handed_out()

        matcher = Worded(was_sent, "has been handed out", "was not handed out", lasting=True)
        return self._each(which, matcher, awaited=True)

    def times_handed_out(self, number: int, amount: Amount) -> Check:
        def read() -> list[str]:
            return [each for each in self._started.latest.handed_out() if each == self.task(number).id]

        matcher = amount.of("was handed out", "time")
        return Check.of(f"Task {number}", read, self._scopes.plan, matcher, awaited=amount.is_open)

    def task(self, number: int) -> Task:
        return self._tasks(number)[0]

    def _those(self, is_chosen: Callable[[Task], object]) -> Callable[[], Sequence[Task]]:
        return lambda: list(filter(is_chosen, self._tasks()))

    def _tasks(self, which: Which = Quantifier.EVERY) -> Sequence[Task]:
        """There is at least one."""
        state = self._started.state()
        if not state.tasks:
            text = [f"Its text: {shorten(state.plan)}"] if state.plan.strip() else []
            raise Failed("The hub found no tasks in the plan.", details=text)
        if isinstance(which, Quantifier):
            return state.tasks
        if not 1 <= which <= len(state.tasks):
            size = count(len(state.tasks), "task")
            raise Failed(f"There is no task {which}: the plan has {size}.", details=self._listing())
        return [state.tasks[which - 1]]

    def _subject(self, which: Which, passage: Callable[[Task], Passage]) -> Subject:
        return Subject(
            lambda: list(map(passage, self._tasks(which))), self._scopes.planned, _quantifier(which)
        )

    def _each(self, which: Which, matcher: Worded, *, awaited: bool = False) -> Check:
        def read() -> list[Evidence[Task]]:
            return [Evidence(f"Task {task.number}", task) for task in self._tasks(which)]

        query = Query(read, self._scopes.plan if awaited else self._scopes.planned, _quantifier(which))
        return Check(query, replace(matcher, details=self._listing), awaited)

    def _count(self, name: str, read: Callable[[], Sequence[Task]], matcher: Worded) -> Check:
        return Check.of(name, read, self._scopes.planned, replace(matcher, details=self._listing))

    def _listing(self, _: object = None) -> list[str]:
        return list(map(_describe, self._started.state().tasks))


def _quantifier(which: Which) -> Quantifier | None:
    return which if isinstance(which, Quantifier) else None


def _text(task: Task) -> str:
    return f"{task.title} {task.description}"


def _describe(task: Task) -> str:
    after = f", after {join(map(str, task.after))}" if task.after else ""
    return f"{task.number}. {shorten(task.title, 80)} ({task.owner or 'no owner'}, {task.status}{after})"
