"""A team, its discussion and its phases. "Reaches" and "is posted" count from my last action."""

import math
import re
from collections.abc import Sequence

from hubspec.checks.amounts import Amount
from hubspec.checks.subjects import Subject
from hubspec.conversation import Phase
from hubspec.errors import BadInput
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.scene.progress import Progress
from hubspec.targets.capabilities import PlannedTask
from hubspec.vocabulary import Table, choice, columns, given, subject, then, when

TEAMWORK = [Need.COLLABORATION]
A_SLOT = [Need.COLLABORATION, Need.EXCLUSIVE]

choice("phase", {phase.value: phase for phase in Phase})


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
    """Who will work together.

    Given a team of Architect and Backend
    """
    scene.team.form(agents)


@given("the discussion is limited to {limit} round(s) and {limit} message(s)", needs=TEAMWORK)
def limit_discussion(scene: Scene, rounds: int, messages: int) -> None:
    """The budget for planning. `-D rounds=` and `-D messages=` override it.

    Given the discussion is limited to 2 rounds and 4 messages
    """
    scene.team.limit(rounds=rounds, messages=messages)


@given("the discussion is limited to {limit} round(s)", needs=TEAMWORK)
def limit_rounds(scene: Scene, rounds: int) -> None:
    """The budget in rounds alone.

    Given the discussion is limited to 1 round
    """
    scene.team.limit(rounds=rounds)


@given("the discussion is limited to {limit} message(s)", needs=TEAMWORK)
def limit_messages(scene: Scene, messages: int) -> None:
    """The budget in messages alone.

    Given the discussion is limited to 3 messages
    """
    scene.team.limit(messages=messages)


@given("another collaboration is executing", needs=A_SLOT)
def another(scene: Scene) -> None:
    """With the same team, started from another channel. It stays executing: its workspace is never confirmed.

    Given another collaboration is executing
    """
    scene.team.start_another(here=False)


@given("another collaboration is executing in this channel", needs=A_SLOT)
def another_here(scene: Scene) -> None:
    """Likewise, started from the channel that mine starts from.

    Given another collaboration is executing in this channel
    """
    scene.team.start_another(here=True)


@given("another collaboration about {string} is executing", needs=A_SLOT)
def another_about(scene: Scene, goal: str) -> None:
    """Likewise, with a goal of your choosing.

    Given another collaboration about "the payroll export" is executing
    """
    scene.team.start_another(goal, here=False)


@given("{agents} is/are busy with another collaboration about {string}", needs=A_SLOT)
def busy_elsewhere(scene: Scene, agents: Sequence[str], goal: str) -> None:
    """Likewise, with a team of its own.

    Given Platform is busy with another collaboration about "the payroll export"
    """
    scene.team.start_another(goal, agents, here=False)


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
    """At once, without waiting for the recap. It fails if the hub refuses.

    When I approve the plan
    """
    scene.team.approve()


@when("I ask for the plan to be revised with {string}", needs=TEAMWORK)
def revise(scene: Scene, feedback: str) -> None:
    """Send the team back to planning.

    When I ask for the plan to be revised with "add tests"
    """
    scene.team.revise(feedback)


@when("I confirm the workspace", needs=TEAMWORK)
def confirm_workspace(scene: Scene) -> None:
    """After approval, let the work begin.

    When I confirm the workspace
    """
    scene.team.confirm_workspace()


@when("I cancel the collaboration", needs=TEAMWORK)
def cancel(scene: Scene) -> None:
    """The one that I started last.

    When I cancel the collaboration
    """
    scene.team.cancel()


@then("every agent speaks", needs=TEAMWORK)
def all_speak(scene: Scene) -> None:
    """Each member of the team takes at least one turn.

    Then every agent speaks
    """
    scene.part(Progress).expect_to_speak(None, Amount(1, math.inf))


@then("every agent speaks {amount} time(s)", needs=TEAMWORK)
def all_speak_often(scene: Scene, amount: Amount) -> None:
    """Each member of the team takes that many turns. Recaps and error notices do not count.

    Then every agent speaks at least 2 times
    """
    scene.part(Progress).expect_to_speak(None, amount)


@then("{agent} speaks", needs=TEAMWORK)
def speaks(scene: Scene, agent: str) -> None:
    """That member of the team takes at least one turn.

    Then Backend speaks
    """
    scene.part(Progress).expect_to_speak(agent, Amount(1, math.inf))


@then("{agent} speaks {amount} time(s)", needs=TEAMWORK)
def speaks_often(scene: Scene, agent: str, amount: Amount) -> None:
    """That member of the team takes that many turns.

    Then Backend speaks at most 2 times
    """
    scene.part(Progress).expect_to_speak(agent, amount)


@then("the agents take turns", needs=TEAMWORK)
def take_turns(scene: Scene) -> None:
    """In planning, nobody speaks twice in a row, or twice in one round.

    Then the agents take turns
    """
    scene.part(Progress).expect_turn_taking()


@then("the discussion has {amount} turn(s)", needs=TEAMWORK)
def has_turns(scene: Scene, amount: Amount) -> None:
    """The agents' turns in planning, all together.

    Then the discussion has at most 4 turns
    """
    scene.part(Progress).expect_length(amount)


@then("the discussion ends in agreement", needs=TEAMWORK)
def agrees(scene: Scene) -> None:
    """Planning ends because everyone agrees.

    Then the discussion ends in agreement
    """
    scene.part(Progress).expect_ending("converged")


@then("the discussion ends without agreement", needs=TEAMWORK)
def disagrees(scene: Scene) -> None:
    """Planning ends because its rounds or messages are used up.

    Then the discussion ends without agreement
    """
    scene.part(Progress).expect_ending("budget_exhausted")


@then("the collaboration reaches the {phase} phase", needs=TEAMWORK)
def reaches(scene: Scene, phase: Phase) -> None:
    """Planning, reviewing, executing, completed or cancelled; however briefly, but since my last action.

    Then the collaboration reaches the reviewing phase
    """
    scene.part(Progress).expect_phase(phase)


@then("the collaboration stays in the {phase} phase", needs=TEAMWORK, waits=False)
def stays(scene: Scene, phase: Phase) -> None:
    """It is in that phase now, and still is once the target has settled.

    Then the collaboration stays in the reviewing phase
    """
    scene.part(Progress).expect_to_stay(phase)


@then("the recap is posted", needs=TEAMWORK)
def recap_is_posted(scene: Scene) -> None:
    """An agent sums up, after planning or after the last task. A recap that the hub gave up on fails.

    Then the recap is posted
    """
    scene.part(Progress).expect_recap()


@subject("the discussion", needs=TEAMWORK)
def discussion(scene: Scene) -> Subject:
    """The agents' turns, all together. An error notice among them fails the step.

    Then the discussion is free of grounding spam
    """
    return scene.part(Progress).discussion()


@subject("the recap", needs=TEAMWORK)
def recap(scene: Scene) -> Subject:
    """The latest recap.

    Then the recap contains "encrypt"
    """
    return scene.part(Progress).recap()
