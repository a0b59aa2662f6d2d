"""Repeated scenarios and rows that count together give one verdict."""

import json
import socket
from types import SimpleNamespace

import pytest

from hubspec.results import Attempt, Outcome
from hubspec.results.trials import Repetition
from hubspec.runner.schedule import Schedule, ScheduledCase

FEATURE = """
    @trials=3
    Scenario: All of three
      Then the trials of "a" go PFP
    @trials=10 @must_pass=2
    Scenario: Stops when certain
      Then the trials of "b" go PFP
    @trials=3
    Scenario: Broken is no pass
      Then the trials of "c" go PBP
    @pass_rate=80
    Scenario: Always
      Then all is well
    @pass_rate=80
    Scenario: Never
      Then it fails
    @known_failure @trials=3 @must_pass=2
    Scenario: Known in any trial
      Then the trials of "d" go PFP
    @trials=2
    Scenario: Each trial starts afresh
      When I say "again"
      Then the reply does not contain "again | again"
    @rows_must_pass=2
    Scenario Outline: Enough rows
      When I say "a b"
      Then the reply contains "<word>"
      Examples:
        | word |
        | a    |
        | zz   |
        | b    |
"""


@pytest.fixture(scope="module")
def ran(new_project):
    project = new_project()
    project.feature("trials", FEATURE)
    return project.behave("-f", "json")


@pytest.mark.parametrize(
    ("name", "outcome", "attempts"),
    [
        ("All of three", "failed", 3),
        ("Stops when certain", "passed", 3),
        ("Broken is no pass", "broken", 3),
        ("Always", "passed", 18),
        ("Never", "failed", 3),
        ("Known in any trial", "known", 3),
        ("Each trial starts afresh", "passed", 2),
        ("Enough rows", "passed", 3),
    ],
)
def test_one_verdict(ran, name, outcome, attempts):
    assert (ran.outcome(name), len(ran.scenario(name)["attempts"])) == (outcome, attempts)


def test_every_trial_keeps_its_transcript(ran):
    assert len(ran.transcript("Each trial starts afresh")["transcripts"]) == 2


def test_formatters_find_no_failure_in_a_group_that_passed(ran):
    rows = json.loads(ran.stdout)[0]["elements"][-3:]
    assert [row["status"] for row in rows] == ["passed", "skipped", "passed"]


def test_the_trials_of_one_scenario_run_side_by_side(project):
    project.write(
        "steps/meeting.py",
        """
        import os, pathlib, time
        from behave import then
        @then("three trials meet")
        def meet(context):
            pathlib.Path(f"here-{os.getpid()}").touch()
            deadline = time.monotonic() + 60
            while len(list(pathlib.Path().glob("here-*"))) < 3:
                assert time.monotonic() < deadline
                time.sleep(0.01)
        """,
    )
    project.feature("meeting", "Scenario: Meet\n  Then three trials meet")
    ran = project.behave("-j", "3", "-D", "trials=5")
    assert ran.scenario("Meet")["verdict"]["tally"]["passed"] == 5


def entry(name, repetition=None, *, takes_turns=False):
    return ScheduledCase(
        SimpleNamespace(info=SimpleNamespace(id=name)), repetition or Repetition(), takes_turns
    )


def test_trials_count_in_the_order_of_starting_not_of_finishing():
    schedule = Schedule([entry("a", Repetition(trials=3, must_pass=1))])
    first, second, third = (schedule.next_job() for _ in range(3))
    assert schedule.finish(third, Attempt(Outcome.PASSED, 0, 0)) is None
    assert schedule.finish(first, Attempt(Outcome.FAILED, 0, 0)) is None
    decided, verdict = schedule.finish(second, Attempt(Outcome.PASSED, 0, 0))
    assert [attempt.outcome for attempt in decided.attempts] == [Outcome.FAILED, Outcome.PASSED]
    assert (verdict.tally.passed, verdict.tally.trials) == (1, 2)


def test_scenarios_that_take_turns_never_overlap_and_hold_up_no_others():
    schedule = Schedule(
        [entry("a", Repetition(trials=2), takes_turns=True), entry("b", takes_turns=True), entry("c")]
    )
    running = list(iter(schedule.next_job, None))
    assert [job.scenario for job in running] == ["a", "c"]
    job = running[0]
    for following in ("a", "b"):
        schedule.finish(job, Attempt(Outcome.PASSED, 0, 0))
        (job,) = iter(schedule.next_job, None)
        assert job.scenario == following


def test_replayed_trials_are_said_not_to_be_independent(project, bot):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    model = f'[model]\nkind = "openai"\nurl = "{bot.url}/v1"\nmodel = "bot"\nport = {port}\n'
    project.feature("replayed", "@trials=2\nScenario: Replayed\n  Then all is well")
    caveats = {}
    for mode in ("record", "replay"):
        project.bot(bot.url, f'{model}mode = "{mode}"')
        caveats[mode] = " ".join(project.behave("-j", "2").run["caveats"])
    assert "not independent evidence" in caveats["replay"]
    assert "not independent evidence" not in caveats["record"]
    assert "Only 1 scenario ran at a time" in caveats["replay"]
