"""A run that is stopped, killed or fed odd text leaves reports that are valid and tell the truth."""

import json
import math
import re
import signal
from xml.etree import ElementTree

import pytest

from harness import Project, Reply, Server, completion, wait_until
from harness.expectations import for_each_scenario
from hubspec.results import Outcome, stopping, stored
from hubspec.results.trials import Repetition, decide

ODD = "Look \x1b[31mhere \ud83d ##vso[task.complete]\n::error::planted"
STEPS = """
    import itertools
    import resource
    import time
    from collections import defaultdict
    from pathlib import Path

    from behave import step
    from behave.api.pending_step import StepNotImplementedError
    from hubspec.errors import Failed

    TRIALS = defaultdict(itertools.count)


    @step("the trials go {pattern}")
    def trials_go(context, pattern):
        letter = pattern[next(TRIALS[pattern])]
        if letter == "S":
            context.abort()
        assert letter == "P"


    @step("it hangs")
    def hangs(context):
        Path("hanging").touch()
        time.sleep(60)


    @step("no file may grow past {size:d} bytes")
    def limit(context, size):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


    @step("it is not written yet")
    def unwritten(context):
        raise StepNotImplementedError("later")


    @step("my own check fails")
    def own_check(context):
        raise Failed("It is not so.")
"""
SHORT = "the reply is at most 3 characters long"
LISTED = {"Too long": SHORT, "Down": SHORT, "Empty": SHORT, "Silent": "Assistant replies"}
FEATURE = f"""
Feature: Reports
  Scenario: Too long
    Expect known
    When I say "hello"
    Then {SHORT}

  Scenario: Down
    Expect failed: never ran
    When I say "down"
    Then {SHORT}

  Scenario: Empty
    Expect failed: never ran
    When I say "nothing"
    Then {SHORT}

  Scenario: Silent
    Expect known
    When I say "nothing"
    Then Assistant replies

  @known_failure
  Scenario: Down on the way to the check
    Expect failed: database is down
    When I say "down"
    And I say "hello"
    Then {SHORT}

  @known_failure
  Scenario: A reply that lacks a field
    Expect known
    When I say "hello"
    Then the reply's field "status" is exactly "ok"

  @known_failure
  Scenario: Down, among alternatives
    Expect failed: never ran
    When I say "down"
    Then at least 1 of these holds:
      | {SHORT} |

  @known_failure
  Scenario: A check of one's own
    Expect known
    Then my own check fails

  @wip
  Scenario: In progress
    When it is not written yet
    Then the trials go P

  @wip
  Scenario: In progress and wrong
    Expect failed
    When it is not written yet
    Then the trials go F

  Scenario: Not in progress
    When it is not written yet
    Then the trials go PP

  @trials=2 @must_pass=1
  Scenario: Unsteady
    Then the trials go FP

  Scenario: Odd
    Expect failed
    When I say "odd"
    Then the reply does not contain "here"

  Scenario Outline: Row
    When I say "<word>"
    Then the reply contains "<word>"
    Examples:
      | word |
      | yes  |
      | yes  |
"""


def answer(request):
    said = request.json["messages"][-1]["content"]
    if said == "down":
        return Reply({"error": {"message": "database is down"}}, status=200)
    if said == "deep":
        return Reply('{"choices": [{"message": {"content": "Hi", "x": ' + "[" * 900 + "]" * 900 + "}}]}")
    return completion(request, {"odd": ODD, "nothing": ""}.get(said, said))


@pytest.fixture(scope="module")
def new_project(tmp_path_factory):
    def make(feature, more=""):
        project = Project(tmp_path_factory.mktemp("project"))
        project.write("steps/own.py", STEPS)
        project.feature("all", feature)
        project.bot(bot.url, more)
        return project

    with Server(answer) as bot:
        yield make


@pytest.fixture(scope="module")
def ran(new_project):
    entry = "[[known_failures]]\nfile = 'features/all.feature'\nscenario = '{}'\nstep = '{}'\nwhy = 'Seen'\n"
    project = new_project(FEATURE, "".join(entry.format(*each) for each in LISTED.items()))
    return project.behave("-f", "plain", "-o", "plain.txt", "-f", "pretty", "--no-color", "-D", "verbose=1")


def junit(folder):
    """The first element of each test case, by its name."""
    cases = ElementTree.parse(folder / "junit.xml").iter("testcase")
    return {case.get("name"): case[0].tag for case in cases}


def allure(folder):
    results = (json.loads(path.read_bytes()) for path in folder.glob("allure-results/*-result.json"))
    return {result["name"]: result for result in results}


@for_each_scenario(FEATURE.replace("Scenario: Not in progress", ""))
def test_verdict(ran, expected):
    expected.check(ran)


def test_only_wip_excuses_an_unwritten_step_and_the_run_says_so(ran):
    assert ran.outcome("Not in progress") == "broken"
    assert "Not implemented, which @wip allows: When it is not written yet" in ran.output


def test_a_row_is_named_by_its_place_and_values(ran):
    for name in ("Row -- @1.1 (word: yes)", "Row -- @1.2 (word: yes)"):
        assert name in junit(ran.folder)
        assert name in allure(ran.folder)
        assert name in ran.output


def test_a_scenario_that_fails_and_then_passes_is_flaky(ran):
    flaky = [
        name for name, result in allure(ran.folder).items() if result.get("statusDetails", {}).get("flaky")
    ]
    assert flaky == ["Unsteady"]


def test_a_reply_gives_no_command_to_a_terminal_or_a_ci_server(ran):
    assert "task.complete" in ran.stdout and "planted" in ran.stderr
    assert not re.search(r"(?m)^\s*::error|##vso\[|\x1b\[31mhere", ran.output)
    assert "task.complete" in (ran.folder.parents[1] / "plain.txt").read_text()


def test_a_captured_feature_is_plain_text_and_still_fails(ran):
    project = Project(ran.folder.parents[1])
    bad = ("--bad", "Look \x1b[31mhere", "--bad", "##vso[task")
    captured = project.hubspec("capture", "--run", ran.folder, "--scenario", "Odd", *bad)
    quotes = re.findall(r'does not contain "(.+)"', captured.stdout)
    assert not re.search(r"\x1b|##vso\[", captured.stdout)
    assert len(quotes) >= 2 and all(quote in ODD for quote in quotes)


@pytest.mark.parametrize(
    ("scenario", "outcome"),
    [
        ("@trials=10\nScenario: Cut\nThen the trials go FFFFS", "failed"),
        ("@trials=10 @must_pass=3\nScenario: Cut\nThen the trials go FFFFS", "broken"),
        (
            "@rows_must_pass=3\nScenario Outline: Cut\nThen the trials go <x>\nExamples:\n|x|\n|F|\n|S|\n|P|",
            "failed",
        ),
    ],
    ids=["certain", "open", "rows"],
)
def test_trials_that_are_cut_short(new_project, scenario, outcome):
    ran = new_project(scenario).behave()
    assert ran.outcome("Cut") == allure(ran.folder)["Cut"]["status"] == outcome


HANGING = "Scenario: First\nThen the trials go P\nScenario: Second\nThen it hangs"


def hanging(project, *options):
    running = project.start_behave("-D", "out=out", *options)
    wait_until(
        lambda: (project.root / "hanging").exists() and "First" in (running.folder / "run.json").read_text()
    )
    return running


def test_a_folder_in_use_is_refused_and_a_killed_run_is_red_and_frees_it(new_project):
    project = new_project(HANGING)
    running = hanging(project, "-j", "2")
    second = project.behave("-D", "out=out", "--name", "First")
    running.kill()
    running.wait()
    assert (second.code, "Another run is writing" in second.stderr) == (1, True)
    assert junit(running.folder) == {"First": "system-out", "The run": "error"}
    assert allure(running.folder)["The run"]["status"] == "broken"
    assert project.behave("-D", "out=out", "--name", "First").code == 0
    assert list(junit(running.folder)) == list(allure(running.folder)) == ["First"]
    running.finish()


def test_a_reply_that_is_nested_too_deep_does_not_end_a_worker(new_project):
    ran = new_project('Scenario: Deep\nWhen I say "deep"\nThen Assistant replies\n' + HANGING).behave(
        "-j", "2", "--name", "Deep|First"
    )
    assert ran.outcomes == {"Deep": "broken", "First": "passed"}
    assert "more than 100 levels deep" in ran.message("Deep")


def test_a_hang_up_finishes_the_reports(new_project):
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under nohup, behave would inherit its ignoring
    try:
        running = hanging(new_project(HANGING))
    finally:
        signal.signal(signal.SIGHUP, before)
    running.send_signal(signal.SIGHUP)
    ran = running.finish()
    assert (ran.code, ran.outcomes) == (1, {"First": "passed", "Second": "broken"})


def test_a_full_disk_leaves_a_valid_record_and_an_error(new_project):
    ran = new_project("Scenario: One\nThen no file may grow past 20000 bytes\n" * 60).behave()
    assert (ran.code, "Cannot write" in ran.stderr) == (1, True)
    assert 0 < len(ran.run["scenarios"]) < 60
    assert junit(ran.folder)["The run"] == "error"
    assert len(junit(ran.folder)) == len(ran.run["scenarios"]) + 1  # scenarios of one name stay apart


def test_numbers_that_json_lacks_are_stored_as_strings():
    assert json.loads(stored.compact([math.nan, -math.inf, "NaN"])) == ["NaN", "-Infinity", "NaN"]


@pytest.mark.parametrize("percent", [1, 20, 30])
def test_the_interval_agrees_with_the_verdict_at_low_rates(percent):
    rule, bar = Repetition(pass_rate=percent).rule, percent / 100
    for ending in stopping.endings(rule):
        assert (stopping.interval(rule, ending, bar=bar)[0] >= bar) == ending.verdict, ending


def test_pass_k_is_shown_also_for_a_run_that_failed_in_fewer_trials():
    assert decide(Repetition(pass_rate=80), [Outcome.FAILED] * 3).tally.pass_k == dict.fromkeys(
        range(1, 11), 0
    )
