"""The plan, and the tasks that the hub parsed from it."""

from collections.abc import Sequence

from hubspec.checks.amounts import Amount
from hubspec.checks.subjects import Passage, Quantifier, Subject
from hubspec.conversation import Collaboration, Task, TaskStatus
from hubspec.errors import Failed
from hubspec.scene.progress import Progress
from hubspec.scene.scene import Scene
from hubspec.text.wording import count, join, shorten


class Plan:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._progress = scene, scene.part(Progress)

    def tasks(self) -> Sequence[Task]:
        """Once planning is over. There is at least one."""
        state = self._progress.after_planning()
        if not state.tasks:
            text = [f"Its text: {shorten(state.plan)}"] if state.plan.strip() else []
            raise Failed("The hub found no tasks in the plan.", details=text)
        return state.tasks

    def task(self, number: int) -> Task:
        tasks = self.tasks()
        if not 1 <= number <= len(tasks):
            raise self._failure(f"There is no task {number}: the plan has {count(len(tasks), 'task')}.")
        return tasks[number - 1]

    def text(self) -> Subject:
        return Subject(lambda: [Passage("The plan", self._progress.after_planning().plan)])

    def titles(self, quantifier: Quantifier) -> Subject:
        return Subject(lambda: [_title(task) for task in self.tasks()], quantifier=quantifier)

    def title(self, number: int) -> Subject:
        return Subject(lambda: [_title(self.task(number))])

    def expect_size(self, amount: Amount) -> None:
        size = len(self.tasks() if amount.most else self._progress.after_planning().tasks)
        if size not in amount:
            raise self._failure(f"The plan has {count(size, 'task')}, not {amount}.")

    def expect_version(self, version: int) -> None:
        def found() -> int:
            return self._progress.after_planning().plan_version

        self._progress.wait(
            lambda _: found() >= version, lambda: f"The plan is at version {found()}, not {version}"
        )
        if found() != version:
            raise Failed(f"The plan is at version {found()}, not {version}.")

    def expect_owners(self) -> None:
        if ownerless := [str(task.number) for task in self.tasks() if not task.owner]:
            raise self._failure(f"Task {join(ownerless)} has no owner.")

    def expect_owner(self, number: int, name: str) -> None:
        agent, task = self._scene.cast.agent(name), self.task(number)
        if task.owner != agent:
            raise self._failure(f"Task {number} belongs to {task.owner or 'nobody'}, not to {name}.")

    def expect_share(self, name: str, amount: Amount) -> None:
        agent = self._scene.cast.agent(name)
        if (owned := sum(task.owner == agent for task in self.tasks())) not in amount:
            raise self._failure(f"{name} owns {count(owned, 'task')}, not {amount}.")

    def expect_dependency(self, number: int, on: int, *, holds: bool = True) -> None:
        if (self.task(on).number in self.task(number).after) != holds:
            raise self._failure(f"Task {number} {'does not depend' if holds else 'depends'} on task {on}.")

    def expect_status(self, status: TaskStatus, number: int | None = None) -> None:
        """Of that task, or else of every task."""
        self.task(1 if number is None else number)

        def others(state: Collaboration) -> list[str]:
            chosen = [task for task in state.tasks if number in (None, task.number)]
            return [f"task {task.number} is {task.status}" for task in chosen if task.status is not status]

        def otherwise() -> str:
            return f"{join(others(self._scene.team.state())).capitalize()}, and did not become {status}"

        self._progress.wait(lambda state: bool(state.tasks) and not others(state), otherwise)

    def expect_not_completed(self, number: int) -> None:
        self.task(number)
        self._scene.waiting.settle()
        if self.task(number).status is TaskStatus.COMPLETED:
            raise self._failure(f"Task {number} is completed.")

    def expect_handed_out(self, number: int) -> None:
        task = self.task(number)
        self._progress.wait(
            lambda _: task.id in self._handed_out(), lambda: f"Task {number} was not handed out"
        )

    def expect_held_back(self, number: int | None = None) -> None:
        """That task, or else every task."""
        chosen = self.tasks() if number is None else [self.task(number)]

        def sent() -> list[str]:
            return [str(task.number) for task in chosen if task.id in self._handed_out()]

        self._scene.waiting.settle(lambda: bool(sent()))
        if sent():
            raise self._failure(f"Task {join(sent())} has been handed out.")

    def _handed_out(self) -> list[str]:
        return self._scene.team.job.handed_out()

    def _failure(self, message: str) -> Failed:
        return Failed(message, details=[_describe(task) for task in self._scene.team.state().tasks])


def _title(task: Task) -> Passage:
    return Passage(f"The title of task {task.number}", task.title)


def _describe(task: Task) -> str:
    after = f", after {join(map(str, task.after))}" if task.after else ""
    return f"{task.number}. {shorten(task.title, 80)} ({task.owner or 'no owner'}, {task.status}{after})"
