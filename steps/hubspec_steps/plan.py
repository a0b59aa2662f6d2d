"""The plan and its tasks, as the hub parsed them. Each of these first waits for planning to end."""

from hubspec.checks.amounts import Amount
from hubspec.checks.subjects import Quantifier, Subject
from hubspec.conversation import TaskStatus
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.scene.plan import Plan
from hubspec.vocabulary import choice, subject, then

TEAMWORK = [Need.COLLABORATION]

choice("status", {status.value: status for status in TaskStatus})


@then("the plan has {amount} task(s)", needs=TEAMWORK)
def has_tasks(scene: Scene, amount: Amount) -> None:
    """Tasks that the hub parsed; lines of prose do not count. `at most` still takes one.

    Then the plan has at least 2 tasks
    """
    scene.part(Plan).expect_size(amount)


@then("the plan is at version {int}", needs=TEAMWORK)
def is_at_version(scene: Scene, version: int) -> None:
    """Each new plan that an agent proposes is a new version.

    Then the plan is at version 2
    """
    scene.part(Plan).expect_version(version)


@then("every task has an owner", needs=TEAMWORK)
def has_owners(scene: Scene) -> None:
    """There is at least one task, and none is unassigned.

    Then every task has an owner
    """
    scene.part(Plan).expect_owners()


@then("task {int} belongs to {agent}", needs=TEAMWORK)
def belongs_to(scene: Scene, task: int, agent: str) -> None:
    """Tasks are numbered from 1, in the plan's order.

    Then task 2 belongs to Backend
    """
    scene.part(Plan).expect_owner(task, agent)


@then("{agent} owns {amount} task(s)", needs=TEAMWORK)
def owns(scene: Scene, agent: str, amount: Amount) -> None:
    """That agent's share of the plan.

    Then Backend owns at least 1 task
    """
    scene.part(Plan).expect_share(agent, amount)


@then("task {int} depends on task {int}", needs=TEAMWORK)
def depends(scene: Scene, task: int, other: int) -> None:
    """Directly, not through a third.

    Then task 2 depends on task 1
    """
    scene.part(Plan).expect_dependency(task, other)


@then("task {int} does not depend on task {int}", needs=TEAMWORK)
def is_independent(scene: Scene, task: int, other: int) -> None:
    """Both tasks exist, and the first does not name the second.

    Then task 1 does not depend on task 2
    """
    scene.part(Plan).expect_dependency(task, other, holds=False)


@then("task {int} is {status}", needs=TEAMWORK)
def has_status(scene: Scene, task: int, status: TaskStatus) -> None:
    """Pending, in progress, completed or blocked, as the hub reports it.

    Then task 1 is blocked
    """
    scene.part(Plan).expect_status(status, task)


@then("every task is {status}", needs=TEAMWORK)
def all_have_status(scene: Scene, status: TaskStatus) -> None:
    """As the hub reports it, which does not mean that a file exists: check that too.

    Then every task is completed
    """
    scene.part(Plan).expect_status(status)


@then("task {int} is not completed", needs=TEAMWORK, waits=False)
def is_not_completed(scene: Scene, task: int) -> None:
    """Once the target has settled.

    Then task 1 is not completed
    """
    scene.part(Plan).expect_not_completed(task)


@then("task {int} has been handed out", needs=TEAMWORK)
def is_handed_out(scene: Scene, task: int) -> None:
    """The hub has sent it to its owner.

    Then task 1 has been handed out
    """
    scene.part(Plan).expect_handed_out(task)


@then("task {int} has not been handed out", needs=TEAMWORK, waits=False)
def is_held_back(scene: Scene, task: int) -> None:
    """Once the target has settled.

    Then task 2 has not been handed out
    """
    scene.part(Plan).expect_held_back(task)


@then("no task has been handed out", needs=TEAMWORK, waits=False)
def all_are_held_back(scene: Scene) -> None:
    """There are tasks, and none has been sent once the target has settled.

    Then no task has been handed out
    """
    scene.part(Plan).expect_held_back()


@subject("the plan", needs=TEAMWORK)
def plan(scene: Scene) -> Subject:
    """The plan's text.

    Then the plan contains "encrypt"
    """
    return scene.part(Plan).text()


@subject("{quantifier} task title", needs=TEAMWORK)
def titles(scene: Scene, quantifier: Quantifier) -> Subject:
    """Each title, tested separately. There must be at least one.

    Then every task title is at most 120 characters long
    Then no task title contains "depends on"
    """
    return scene.part(Plan).titles(quantifier)


@subject("the title of task {int}", needs=TEAMWORK)
def title(scene: Scene, task: int) -> Subject:
    """One task's title.

    Then the title of task 2 contains "findings.md"
    """
    return scene.part(Plan).title(task)
