"""Editing a runbook, steering its tasks, and the hub's records. Fields are named as in the hub's API."""

from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.scene.workspace.repository import commit_all
from hubspec.vocabulary import Check, choice, pairs, then, when

RECORDS = [Need.RECORDS]
CONTROLS = [Need.FULL_HUB]

choice("runbook_action", {"submit": "submit", "start": "start"})
choice("work_action", {"pause": "pause", "resume": "resume"})
choice("task_action", {"complete": "complete", "skip": "skip", "approve": "approve", "resend": "redispatch"})
choice("decision", {"approve": True, "reject": False})


@when("I edit the runbook with:", needs=CONTROLS, table=pairs)
def edit_runbook(scene: Scene, cells: dict[str, str]) -> None:
    """Set these fields, and leave the others. A value that is JSON is sent as JSON.

    When I edit the runbook with:
      | title            | The archive                 |
      | execution_policy | {"max_concurrent_tasks": 1} |
    """
    scene.runbooks.edit(cells)


@when("I edit task {int} with:", needs=CONTROLS, table=pairs)
def edit_task(scene: Scene, task: int, cells: dict[str, str]) -> None:
    """Likewise for one of its tasks. `{task 1}` stands for that task's id.

    When I edit task 2 with:
      | dependencies | ["{task 1}"] |
    """
    scene.runbooks.edit(cells, task)


@when("I {runbook_action} the runbook", needs=CONTROLS)
def act_on_runbook(scene: Scene, action: str) -> None:
    """As the runbook builder's buttons do. To start it is to approve it without a command.

    When I start the runbook
    """
    scene.runbooks.act_on_runbook(action)


@when("I {work_action} the work", needs=CONTROLS)
def act_on_work(scene: Scene, action: str) -> None:
    """While the work is paused, the hub hands out no task.

    When I pause the work
    """
    scene.runbooks.act_on_work(action)


@when("I {task_action} task {int}", needs=CONTROLS)
def act_on_task(scene: Scene, action: str, task: int) -> None:
    """As the task's buttons do.

    When I skip task 1
    """
    scene.runbooks.act_on_task(task, action)


@when("I give task {int} to {agent}", needs=CONTROLS)
def reassign(scene: Scene, task: int, agent: str) -> None:
    """Make that agent its owner.

    When I give task 1 to Architect
    """
    scene.runbooks.act_on_task(task, "reassign", agent)


@when("I confirm the workspace with a git repository of {string}", needs=[*CONTROLS, Need.SHARED_DISK])
def confirm_repository(scene: Scene, folder: str) -> None:
    """Like `with the source`, but the copy is first made a repository with one commit.

    When I confirm the workspace with a git repository of "fixtures/minimal-repo"
    """
    scene.team.confirm_workspace(commit_all(scene.workspace.copy_aside(folder)))


@when("I {decision} the last file change", needs=[Need.WORKSPACE, *RECORDS])
def decide_last_change(scene: Scene, approve: bool) -> None:
    """The one proposed last, even if it has been decided already.

    When I approve the last file change
    """
    scene.runbooks.decide_last_change(approve=approve)


@then(
    "the hub suggests {agent} for the task {string}",
    negation="the hub does not suggest {agent} for the task {string}",
    needs=CONTROLS,
    waits=False,
)
def suggests(scene: Scene, agent: str, title: str) -> Check:
    """Which of the runbook's agents the hub would give such a task.

    Then the hub suggests Backend for the task "Build the API"
    Then the hub does not suggest Backend for the task "Water the plants"
    """
    return scene.runbooks.suggestion(agent, title)


@then("the collaboration has:", negation="the collaboration does not have:", needs=RECORDS, table=pairs)
def collaboration_has(scene: Scene, cells: dict[str, str]) -> Check:
    """Fields of the hub's record of it, each named by a path or in JMESPath. Others may hold anything.

    Then the collaboration has:
      | plan.status     | approved |
      | tasks[0].status | pending  |
    Then the collaboration does not have:
      | plan.status | draft |
    """
    return scene.runbooks.collaboration_with(cells)


@then(
    "the last file change has:",
    negation="the last file change does not have:",
    needs=[Need.WORKSPACE, *RECORDS],
    table=pairs,
)
def last_change_has(scene: Scene, cells: dict[str, str]) -> Check:
    """Likewise for the change that was proposed last, with its `diff`.

    Then the last file change has:
      | status | rejected |
    Then the last file change does not have:
      | operation | delete |
    """
    return scene.runbooks.last_change_with(cells)


@then(
    "the collaboration is listed as open",
    negation="the collaboration is not listed as open",
    needs=RECORDS,
    waits=False,
)
def is_listed(scene: Scene) -> Check:
    """Whether the hub names it, and no other, when asked what is open in its channel.

    Then the collaboration is listed as open
    Then the collaboration is not listed as open
    """
    return scene.runbooks.listing()


@then(
    "the team's folder exists",
    negation="the team's folder does not exist",
    needs=[Need.COLLABORATION, Need.SHARED_DISK],
    waits=False,
)
def folder_exists(scene: Scene) -> Check:
    """Whether the sandbox or worktree that the hub names is on the disk now.

    Then the team's folder exists
    Then the team's folder does not exist
    """
    return scene.runbooks.working_folder()
