"""Starting a collaboration, steering it, and following its phases."""

import re
from collections.abc import Sequence

from hubspec.checks.amounts import Amount
from hubspec.conversation import Phase
from hubspec.errors import BadInput
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.scene.team.team import OTHER_GOAL
from hubspec.targets.capabilities import PlannedTask
from hubspec.vocabulary import Check, Table, columns, given, optional, parameter, then, when
from hubspec_steps.needs import TEAMWORK

A_SLOT = [Need.COLLABORATION, Need.EXCLUSIVE]

_PHASE = f"(?:{'|'.join(Phase)})"

parameter(
    "phases",
    f"{_PHASE}(?: or {_PHASE})*",
    lambda words, _: [Phase(each) for each in re.findall(_PHASE, words.lower())],
    reads="PHASE [or PHASE]",
)
optional("and_messages", "and {limit} message(s)")
optional("about_goal", "about {string}", absent=OTHER_GOAL)
optional("in_this_channel", "in this channel", absent=False)


def _runbook(table: Table) -> list[PlannedTask]:
    rows = columns("owner", "task", optional=["after"])(table)
    numbers = [str(number) for number in range(1, len(rows) + 1)]
    tasks = []
    for row in rows:
        after = re.findall(r"[^\s,]+", row["after"].replace(" and ", ","))
        if not set(after) <= set(numbers):
            raise BadInput(f'"after" should list task numbers from 1 to {len(rows)}, not "{row["after"]}".')
        tasks.append(PlannedTask(row["owner"].removeprefix("@"), row["task"], list(map(int, after))))
    return tasks


@given("a team of {agents}", needs=TEAMWORK)
def form_team(scene: Scene, agents: Sequence[str]) -> None:
    """Choose the agents who will work together.

    Given a team of Architect and Backend
    """
    scene.team.form(agents)


@given("the discussion is limited to {limit} round(s){and_messages}", needs=TEAMWORK)
def limit_discussion(scene: Scene, rounds: int, messages: int | None) -> None:
    """How long planning may go on. In a round, each agent may speak once. `-D rounds=` and `-D messages=`
    override it.

    Given the discussion is limited to 1 round
    Given the discussion is limited to 2 rounds and 4 messages
    """
    scene.team.limit(rounds=rounds, messages=messages)


@given("the discussion is limited to {limit} message(s)", needs=TEAMWORK)
def limit_messages(scene: Scene, messages: int) -> None:
    """How many messages planning may take.

    Given the discussion is limited to 3 messages
    """
    scene.team.limit(messages=messages)


@given("another collaboration{about_goal} is executing{in_this_channel}", needs=A_SLOT)
def another(scene: Scene, goal: str, here: bool) -> None:
    """The same team has other work that never finishes, started from another channel unless you say this one.

    Given another collaboration is executing
    Given another collaboration is executing in this channel
    Given another collaboration about "the payroll export" is executing
    """
    scene.team.start_another(goal, here=here)


@given("{agents} is/are busy with another collaboration about {string}", needs=A_SLOT)
def busy_elsewhere(scene: Scene, agents: Sequence[str], goal: str) -> None:
    """These agents are a team of their own, with other work that never finishes.

    Given Platform is busy with another collaboration about "the payroll export"
    """
    scene.team.start_another(goal, agents, here=False)


@given("{how_many} other collaboration(s) is/are executing", needs=A_SLOT)
def others(scene: Scene, number: int) -> None:
    """Like `another collaboration is executing`, each from a channel of its own.

    Given 2 other collaborations are executing
    """
    for _ in range(number):
        scene.team.start_another(here=False)


@given("a runbook with these tasks:", needs=TEAMWORK, waives=[Need.PLAN_APPROVAL], table=_runbook)
@when("I submit a runbook with these tasks:", needs=TEAMWORK, waives=[Need.PLAN_APPROVAL], table=_runbook)
def runbook(scene: Scene, tasks: Sequence[PlannedTask]) -> None:
    """A plan written by me, with no discussion. It starts in review, and its owners are the team.

    Given a runbook with these tasks:
      | owner     | task                        | after |
      | Architect | Inspect core/sample/main.go |       |
      | Backend   | Write findings.md           | 1     |
    """
    scene.team.write_runbook(tasks)


@when("I ask the team to {string}", needs=TEAMWORK)
def ask_team(scene: Scene, goal: str) -> None:
    """Start a collaboration, which begins by planning.

    When I ask the team to "design a CLI that encrypts files"
    """
    scene.team.ask(goal)


@when("I approve the plan", needs=[*TEAMWORK, Need.PLAN_APPROVAL])
def approve(scene: Scene) -> None:
    """Approve at once, without waiting for the team's recap. It fails if the hub refuses.

    When I approve the plan
    """
    scene.team.approve()


@when("I ask for the plan to be revised with {string}", needs=TEAMWORK)
def revise(scene: Scene, feedback: str) -> None:
    """Send the team back to planning, with this feedback.

    When I ask for the plan to be revised with "add tests"
    """
    scene.team.revise(feedback)


@when("I confirm the workspace", needs=TEAMWORK)
def confirm_workspace(scene: Scene) -> None:
    """Once the plan is approved, tell the hub that the work may begin.

    When I confirm the workspace
    """
    scene.team.confirm_workspace()


@when("I cancel the collaboration", needs=TEAMWORK)
def cancel(scene: Scene) -> None:
    """Cancel the collaboration that I started last.

    When I cancel the collaboration
    """
    scene.team.cancel()


@then(
    "the collaboration reaches the {phase} phase",
    negation="the collaboration does not reach the {phase} phase",
    needs=TEAMWORK,
)
def reaches(scene: Scene, phase: Phase) -> Check:
    """Whether it has been in that phase since my last action, however briefly.

    Then the collaboration reaches the reviewing phase
    Then the collaboration does not reach the executing phase
    """
    return scene.phases.reached(phase)


@then(
    "the collaboration stays in the {phase} phase",
    negation="the collaboration does not stay in the {phase} phase",
    needs=TEAMWORK,
    waits=False,
)
def stays(scene: Scene, phase: Phase) -> Check:
    """Whether it is in that phase now, and still is once the target has gone quiet.

    Then the collaboration stays in the reviewing phase
    Then the collaboration does not stay in the planning phase
    """
    return scene.phases.stay(phase)


@then(
    "the collaboration is in the {phases} phase",
    negation="the collaboration is not in the {phases} phase",
    needs=TEAMWORK,
    waits=False,
)
def is_in_phase(scene: Scene, phases: Sequence[Phase]) -> Check:
    """Its phase at this moment. To wait for a phase, use `reaches`.

    Then the collaboration is in the executing or completed phase
    Then the collaboration is not in the cancelled phase
    """
    return scene.phases.present(phases)


@then("the workspace is confirmed", negation="the workspace is not confirmed", needs=TEAMWORK, waits=False)
def is_confirmed(scene: Scene) -> Check:
    """Whether the work may begin: I confirmed the workspace, or the hub did so on approval.

    Then the workspace is confirmed
    Then the workspace is not confirmed
    """
    return scene.phases.confirmation()


@then(
    "{amount} collaboration(s) is/are executing",
    negation="not {amount} collaboration(s) is/are executing",
    needs=TEAMWORK,
    waits=False,
)
def are_executing(scene: Scene, amount: Amount) -> Check:
    """Count those that this scenario started, once the target has gone quiet.

    Then exactly 1 collaboration is executing
    Then not exactly 2 collaborations are executing
    """
    return scene.phases.executing(amount)
