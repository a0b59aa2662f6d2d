"""Recorded trials have a pass^k, and reports stay short however many rows there are."""

import json
import math

import pytest

from harness import Project
from hubspec.recordings import entries
from hubspec.results import Outcome
from hubspec.results.significance import Score, fisher
from hubspec.results.trials import decide_rows

FEATURE = """
@conversations=many.jsonl
Scenario: Each
  Then every reply contains "good"

@conversations=many.jsonl @rows_must_pass=1
Scenario: Many together
  Then every reply contains "good"

@conversations=four.jsonl @rows_must_pass=1
Scenario: Four together
  Then every reply contains "good"
"""


def log(good, bad):
    replies = ["good"] * good + ["bad"] * bad
    talks = ([{"role": "user", "content": "Hi"}, {"role": "assistant", "content": each}] for each in replies)
    return "\n".join(map(json.dumps, talks))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.feature("log", FEATURE)
    return project


def run(project, many, four):
    project.write("fixtures/many.jsonl", log(*many))
    project.write("fixtures/four.jsonl", log(*four))
    return project.behave()


@pytest.fixture(scope="module")
def ran(project):
    return run(project, many=(120, 30), four=(3, 1))


def test_recorded_trials_have_a_pass_k_and_the_run_a_mean(ran):
    assert "3/4 rows passed" in ran.stdout
    assert "pass^2 50%; pass^3 25%; pass^4 0%" in ran.stdout
    means = [
        (math.comb(120, k) / math.comb(150, k) + math.comb(3, k) / math.comb(4, k)) / 2 for k in range(1, 5)
    ]
    line = "Mean over 2 scenarios with trials: " + ", ".join(
        f"pass^{k} {m:.1%}" for k, m in enumerate(means, 1)
    )
    assert line in ran.stdout.splitlines()
    assert line in (ran.folder / "transcripts/index.html").read_text(encoding="utf-8")


def test_the_console_and_the_index_count_rows_and_name_the_first(ran):
    assert "150 conversations: 120 passed, 30 failed" in ran.stdout
    assert "... and 27 more rows" in ran.stdout
    assert ran.stdout.count("Each -- ") == 2 * 3
    index = (ran.folder / "transcripts/index.html").read_text(encoding="utf-8")
    assert index.count("Each -- ") == 100 + 30
    assert "And 20 more rows" in index


def test_junit_has_every_row_and_allure_those_with_a_transcript(ran):
    assert (ran.folder / "junit.xml").read_text(encoding="utf-8").count("<testcase ") == 152
    results = [json.loads(path.read_bytes()) for path in ran.folder.glob("allure-results/*-result.json")]
    assert len(results) == 20 + 30 + 1 + 2
    assert [each["status"] for each in results if each["name"] == "Each -- 100 more conversations"] == [
        "passed"
    ]


def test_a_formatter_is_told_the_steps_of_rows_that_were_reported_before(tmp_path):
    project = Project(tmp_path)
    project.feature("log", FEATURE)
    project.write("fixtures/many.jsonl", log(2, 1))
    project.write("fixtures/four.jsonl", log(4, 0))

    project.behave("-f", "json", "-o", "behave.json")

    (feature,) = json.loads((tmp_path / "behave.json").read_text())
    statuses = [each["steps"][0]["result"]["status"] for each in feature["elements"]]
    assert statuses == ["failed", "passed", "passed"]


def test_compare_takes_a_group_as_a_sample_and_a_row_as_it_is(project, ran):
    after = run(project, many=(90, 60), four=(2, 2))
    compared = project.hubspec("compare", ran.folder, after.folder, "--html", "c.html", "--markdown", "c.md")
    lines = [" ".join(line.split()) for line in compared.stdout.splitlines()]
    assert compared.code == 1
    assert "31 worse, 1 cannot tell, 120 same" in lines
    assert any(line.startswith("worse Many together") and "p = " in line for line in lines)
    assert any(line.startswith("cannot tell Four together") for line in lines)
    assert "pass^1 77.5% 55.0%" in lines
    assert "... and 130 more rows on recorded conversations." in lines
    assert all("pass^4" in (project.root / name).read_text(encoding="utf-8") for name in ("c.html", "c.md"))


def test_a_run_of_recorded_rows_is_a_recording_of_those_that_were_kept(project, ran, tmp_path):
    again = Project(tmp_path)
    again.feature("again", f'@conversations={ran.folder}\nScenario: Again\n  Then no reply contains "x"')
    outcomes = [each["verdict"]["outcome"] for each in again.behave().run["scenarios"]]
    assert outcomes == ["passed"] * (50 + 50 + 4)


def test_a_lost_worker_breaks_its_conversation_for_every_scenario_and_a_group_keeps_few_transcripts(tmp_path):
    project = Project(tmp_path)
    project.write("fixtures/log.jsonl", log(1, 120))
    project.write(
        "steps/own.py",
        """
        import os
        from behave import then

        @then("the worker survives a bad reply")
        def survives(context):
            if context.scene.transcript.messages[-1].text == "good":
                os._exit(3)
        """,
    )
    project.feature(
        "log",
        """
        @conversations=log.jsonl
        Feature: Log
          Scenario: Deadly
            Then the worker survives a bad reply

          @rows_must_pass=121
          Scenario: Together
            Then every reply contains "good"
        """,
    )
    ran = project.behave("-j", "2")
    assert "121 conversations: 120 passed, 1 broken" in ran.stdout
    assert "0 of 121 rows passed and 1 was broken" in ran.message("Together")
    assert sum(bool(each["events"]) for each in ran.transcript("Together")["transcripts"]) in (99, 100)
    assert len(entries(ran.folder)) in (19 + 99, 19 + 100)


def test_statistics_cope_with_fifty_thousand_rows():
    tally = decide_rows(1, [Outcome.PASSED] * 40_000 + [Outcome.FAILED] * 10_000, are_trials=True).tally
    assert tally.interval == pytest.approx((0.7965, 0.8035), abs=1e-4)
    assert tally.pass_k[10] == pytest.approx(0.8**10, rel=1e-3)
    assert fisher(Score(40_000, 50_000), Score(39_750, 50_000)) == pytest.approx(0.05, abs=0.002)
