"""The plan and its tasks, as the hub parsed them. Each of these first waits for planning to end."""

from hubspec.checks.amounts import Amount
from hubspec.checks.queries import Quantifier
from hubspec.checks.subjects import Subject
from hubspec.conversation import TaskStatus
from hubspec.scene import Scene
from hubspec.vocabulary import Check, choice, subject, then
from hubspec_steps.needs import TEAMWORK

choice("status", {status.value: status for status in TaskStatus}, reads="STATUS")


@then("the plan has {amount} task(s)", negation="the plan does not have {amount} task(s)", needs=TEAMWORK)
def has_tasks(scene: Scene, amount: Amount) -> Check:
    """Count the tasks that the hub found in the plan. Even `at most` needs one task.

    Then the plan has at least 2 tasks
    Then the plan does not have 1 task
    """
    return scene.plan.size(amount)


@then("the plan is at version {int}", negation="the plan is not at version {int}", needs=TEAMWORK)
def is_at_version(scene: Scene, version: int) -> Check:
    """Each new plan that an agent proposes is a new version.

    Then the plan is at version 2
    Then the plan is not at version 1
    """
    return scene.plan.version(version)


@then(
    "{quantifier} task has an owner",
    negation=("{quantifier} task does not have an owner", "{quantifier} task has no owner"),
    needs=TEAMWORK,
)
def has_owners(scene: Scene, quantifier: Quantifier) -> Check:
    """Whether tasks are assigned to an agent. There must be at least one task.

    Then every task has an owner
    Then some task does not have an owner
    """
    return scene.plan.owned(quantifier)


@then("task {int} belongs to {agent}", negation="task {int} does not belong to {agent}", needs=TEAMWORK)
def belongs_to(scene: Scene, task: int, agent: str) -> Check:
    """Who the task is assigned to. Tasks are numbered from 1, in the plan's order.

    Then task 2 belongs to Backend
    Then task 1 does not belong to Backend
    """
    return scene.plan.owner(task, agent)


@then("{agent} owns {amount} task(s)", negation="{agent} does not own {amount} task(s)", needs=TEAMWORK)
def owns(scene: Scene, agent: str, amount: Amount) -> Check:
    """Count the tasks that are assigned to that agent.

    Then Backend owns at least 1 task
    Then Backend does not own 2 tasks
    """
    return scene.plan.share(agent, amount)


@then(
    "task {int} depends on task {int}",
    negation="task {int} does not depend on task {int}",
    needs=TEAMWORK,
    negation_waits=True,
)
def depends(scene: Scene, task: int, other: int) -> Check:
    """Whether the one must wait for the other directly, and not by way of a third task.

    Then task 2 depends on task 1
    Then task 1 does not depend on task 2
    """
    return scene.plan.dependency(task, other)


@then("task {int} is {status}", negation="task {int} is not {status}", needs=TEAMWORK)
def has_status(scene: Scene, task: int, status: TaskStatus) -> Check:
    """The status of one task, as the hub reports it.

    Then task 1 is blocked
    Then task 1 is not completed
    """
    return scene.plan.status(task, status)


@then("{quantifier} task is {status}", negation="{quantifier} task is not {status}", needs=TEAMWORK)
def all_have_status(scene: Scene, quantifier: Quantifier, status: TaskStatus) -> Check:
    """The tasks' status, as the hub reports it. Completed does not prove that a file exists.

    Then every task is completed
    Then no task is blocked
    Then some task is not completed
    """
    return scene.plan.status(quantifier, status)


@then("{amount} task(s) is/are {status}", negation="not {amount} task(s) is/are {status}", needs=TEAMWORK)
def have_status(scene: Scene, amount: Amount, status: TaskStatus) -> Check:
    """Count the tasks that the hub reports with this status.

    Then at least 1 task is completed
    Then not exactly 1 task is blocked
    """
    return scene.plan.with_status(amount, status)


@then("task {int} has been handed out", negation="task {int} has not been handed out", needs=TEAMWORK)
def is_handed_out(scene: Scene, task: int) -> Check:
    """Whether the hub has sent the task to its owner.

    Then task 1 has been handed out
    Then task 2 has not been handed out
    """
    return scene.plan.handed_out(task)


@then(
    "task {int} has been handed out {amount} time(s)",
    negation="task {int} has not been handed out {amount} time(s)",
    needs=TEAMWORK,
)
def is_handed_out_so_often(scene: Scene, task: int, amount: Amount) -> Check:
    """Count how often the hub has sent it.

    Then task 1 has been handed out 1 time
    Then task 1 has not been handed out 2 times
    """
    return scene.plan.times_handed_out(task, amount)


@then(
    "{quantifier} task has been handed out",
    negation="{quantifier} task has not been handed out",
    needs=TEAMWORK,
)
def are_handed_out(scene: Scene, quantifier: Quantifier) -> Check:
    """Whether the hub has sent the tasks to their owners. There must be at least one task.

    Then some task has been handed out
    Then no task has been handed out
    Then some task has not been handed out
    """
    return scene.plan.handed_out(quantifier)


@subject("the plan", needs=TEAMWORK)
def plan(scene: Scene) -> Subject:
    """The plan's text.

    Then the plan contains "encrypt"
    """
    return scene.plan.text()


@subject("{quantifier} task title", needs=TEAMWORK)
def titles(scene: Scene, quantifier: Quantifier) -> Subject:
    """Each task's title, checked separately. There must be at least one.

    Then every task title is at most 120 characters long
    Then no task title contains "depends on"
    """
    return scene.plan.titles(quantifier)


@subject("the title of task {int}", needs=TEAMWORK)
def title(scene: Scene, task: int) -> Subject:
    """One task's title.

    Then the title of task 2 contains "findings.md"
    """
    return scene.plan.titles(task)


@subject("{quantifier} task text", needs=TEAMWORK)
def tasks(scene: Scene, quantifier: Quantifier) -> Subject:
    """Each task's title and description, checked separately. There must be at least one.

    Then no task text contains "depends on task"
    """
    return scene.plan.task_texts(quantifier)
