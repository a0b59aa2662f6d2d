"""One Allure result for each scenario, with its evidence."""

import json
import os

import pytest

from hubspec.results import Outcome, Problem
from hubspec.text.escaping import visible


def read_results(folder):
    tests = [json.loads(path.read_bytes()) for path in (folder / "allure-results").glob("*-result.json")]
    return {test["fullName"]: test for test in tests}


def attached(folder, item):
    return {
        each["name"]: (folder / "allure-results" / each["source"]).read_bytes()
        for each in item["attachments"]
    }


@pytest.fixture(scope="module")
def results(written):
    return read_results(written.folder)


def test_one_result_for_each_verdict(written, results):
    statuses = {"known": "skipped", "not run": "skipped"}
    expected = {
        visible(r.scenario.id): statuses.get(r.verdict.outcome, r.verdict.outcome)
        for r in written.run.scenarios
    }
    assert {name: test["status"] for name, test in results.items()} == expected
    assert results["Skipped one@8"]["statusDetails"]["message"] == "Skipped: The target lacks memory."


def test_equal_names_and_other_profiles_are_never_retries(samples, tmp_path, results):
    other = read_results(samples.write(tmp_path, [samples.result("Greeting")], profile="other").folder)
    again = read_results(samples.write(tmp_path, [samples.result("Greeting")]).folder)
    ids = [results["Greeting@8"], results["Greeting@20"], other["Greeting@8"]]
    assert len({test["historyId"] for test in ids}) == 3
    assert again["Greeting@8"]["historyId"] == results["Greeting@8"]["historyId"]
    assert results["Greeting@8"]["parameters"] == [
        {"name": "word", "value": "hello"},
        {"name": "profile", "value": "bot"},
    ]


def test_tags_become_labels_and_links(results):
    test = results["Teamwork@8"]
    labels = {label["name"]: label["value"] for label in test["labels"]}
    assert (
        labels.items() >= {"severity": "critical", "tag": "smoke", "owner": "ops", "story": "Plans"}.items()
    )
    assert [(link["type"], link["url"]) for link in test["links"]] == [("issue", "https://bugs.example/7")]


def test_the_evidence_is_attached(written, results):
    test = results["Teamwork@8"]
    files = attached(written.folder, test)
    assert files["Transcript"] == (written.folder / "transcripts/teamwork.html").read_bytes()
    assert json.loads(files["Raw transcript"])["format"] == 2
    assert b"2. Review the schema (Reviewer; in progress; after 1)" in files["Plan"]
    assert files["Delivered: docs/schema.html"] == b"<h1>Schema</h1>"
    assert files["From a hook"] == b"hooked"
    step = test["steps"][0]
    assert attached(written.folder, step) == {"Doc string or table": b"a doc string"}
    assert attached(written.folder, step["steps"][0]) == {"Picture": b"\x89PNG\xff"}


def test_a_disk_without_hard_links(samples, tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    folder = samples.write(tmp_path, [samples.result("One")]).folder
    assert b"Hi!" in attached(folder, read_results(folder)["One@8"])["Transcript"]


def test_trials_are_nested_steps(results):
    trials = results["Repeated@8"]["steps"]
    assert [(trial["name"], trial["status"]) for trial in trials] == [
        ("Trial 1", "passed"),
        ("Trial 2", "failed"),
        ("Trial 3", "passed"),
    ]
    assert "kubectl" in trials[1]["steps"][1]["statusDetails"]["message"]


def test_trouble_outside_the_steps_shows_as_a_step(samples, tmp_path):
    attempt = samples.attempt()
    attempt.outcome, attempt.problems = Outcome.BROKEN, [Problem("after_scenario", "It raised.")]
    test = read_results(samples.write(tmp_path, [samples.result("One", Outcome.BROKEN, attempt)]).folder)[
        "One@8"
    ]
    assert (test["status"], test["steps"][-1]["name"]) == ("broken", "after_scenario")


def test_the_environment(written):
    lines = (written.folder / "allure-results/environment.properties").read_text().splitlines()
    assert {"profile=bot", "suite.commit=abc123", r"agent.Zo\u00eb\ Smith.model=C:\\models\\\u00e9"} <= {
        *lines
    }
