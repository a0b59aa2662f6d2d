"""How a collaboration stands: its phase, its workspace, and its tasks by number."""

import re
from collections.abc import Sequence

from hubspec.checks.amounts import Amount
from hubspec.checks.subjects import Quantifier, Subject
from hubspec.conversation import Phase, TaskStatus
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.scene.standing import Standing
from hubspec.vocabulary import choice, given, parameter, subject, then, when

TEAMWORK = [Need.COLLABORATION]

_PHASE = f"(?:{'|'.join(Phase)})"

choice("a_or_no", {"a": True, "no": False})
parameter(
    "phases",
    f"{_PHASE}(?: or {_PHASE})*",
    lambda words, _: [Phase(each) for each in re.findall(_PHASE, words.lower())],
)


@given("the collaboration is started with {string}", needs=TEAMWORK)
def start_with(scene: Scene, options: str) -> None:
    """Options of the hub's command for which there is no phrase.

    Given the collaboration is started with "--worktree"
    """
    scene.team.options = options
    scene.team.preparation.add("the collaboration's options")


@when("I confirm the workspace with the source {string}", needs=[*TEAMWORK, Need.SHARED_DISK])
def confirm_source(scene: Scene, folder: str) -> None:
    """For a worktree: the hub is given a fresh copy of that folder to branch from.

    When I confirm the workspace with the source "fixtures/minimal-repo"
    """
    scene.team.confirm_workspace(scene.workspace.copy_aside(folder))


@then("the collaboration is in the {phases} phase", needs=TEAMWORK, waits=False)
def is_in_phase(scene: Scene, phases: Sequence[Phase]) -> None:
    """At this moment. To wait for a phase, use `reaches`.

    Then the collaboration is in the executing or completed phase
    """
    scene.part(Standing).expect_phase(phases)


@then("the collaboration has {a_or_no} source folder", needs=[Need.BOUND_WORKSPACE], waits=False)
def has_source(scene: Scene, bound: bool) -> None:
    """Whether the hub has taken my workspace as the one to work in.

    Then the collaboration has no source folder
    """
    scene.part(Standing).expect_source(bound=bound)


@then("the workspace {is_or_not} confirmed", needs=TEAMWORK, waits=False)
def is_confirmed(scene: Scene, confirmed: bool) -> None:
    """By me, or by the hub itself on approval.

    Then the workspace is confirmed
    """
    scene.part(Standing).expect_confirmation(confirmed=confirmed)


@then("the team works in the folder {string}", needs=[*TEAMWORK, Need.SHARED_DISK], waits=False)
def works_in(scene: Scene, folder: str) -> None:
    """A folder of the workspace, as the hub reports it.

    Then the team works in the folder "collabs/{collaboration}"
    """
    scene.part(Standing).expect_working_folder(folder)


@then("some task has been handed out", needs=TEAMWORK)
def some_is_handed_out(scene: Scene) -> None:
    """Whichever it is.

    Then some task has been handed out
    """
    scene.part(Standing).expect_some_handed_out()


@then("{amount} task(s) is/are {status}", needs=TEAMWORK)
def have_status(scene: Scene, amount: Amount, status: TaskStatus) -> None:
    """As the hub reports it.

    Then at least 1 task is completed
    """
    scene.part(Standing).expect_tasks(amount, status)


@then("{amount} task(s) deliver(s) a file", needs=TEAMWORK)
def deliver_files(scene: Scene, amount: Amount) -> None:
    """Their text says "write", or names a Markdown file or one under collabs/.

    Then at least 1 task delivers a file
    """
    scene.part(Standing).expect_file_tasks(amount)


@subject("{quantifier} task text", needs=TEAMWORK)
def tasks(scene: Scene, quantifier: Quantifier) -> Subject:
    """Each task's title and description, tested separately. There must be at least one.

    Then no task text contains "depends on task"
    """
    return scene.part(Standing).tasks(quantifier)


@subject("the plan with its task titles", needs=TEAMWORK)
def plan_and_titles(scene: Scene) -> Subject:
    """The plan's text, and then the titles that the hub gave its tasks.

    Then the plan with its task titles does not contain "workstream"
    """
    return scene.part(Standing).plan_and_titles()
