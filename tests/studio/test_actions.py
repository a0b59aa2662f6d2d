"""Checking, completing and running, with the project's own steps and the real `behave`."""

import json
import re
from textwrap import indent

import pytest

OWN_STEP = '''
    from behave import then

    @then('the shop sells "{thing}"')
    def sells(context, thing):
        """Looks in the stock list."""
'''


@pytest.fixture(scope="module", autouse=True)
def own_step(studio):
    studio.project.write("steps/shop.py", OWN_STEP)


def findings(studio, steps):
    text = f"Feature: x\n  Scenario: y\n{indent(steps, '    ')}\n"
    return studio.ask("check", name="unsaved.feature", text=text)["findings"]


def test_own_steps_are_suggested_and_in_the_phrase_book(studio):
    (finding,) = findings(studio, 'Then the shop sels "tea"')
    assert finding["replacement"] == '    Then the shop sells "tea"'
    (entry,) = studio.ask("phrases", words="shop sells")
    assert entry["summary"] == "Looks in the stock list."
    assert entry["completions"] == [
        {"label": 'the shop sells "text"', "snippet": 'the shop sells "${1:text}"'}
    ]


def test_every_completion_is_a_step_that_loads(studio):
    around = {"subject": "Then {} is not empty", "check": "Then the reply {}"}
    studio.project.write("fixtures/receipt.png", "the file that an example attaches")
    entries = studio.ask("phrases", words="")
    steps = [
        around.get(entry["keyword"], entry["keyword"] + " {}").format(
            re.sub(r"\$\{\d+:([^}]*)\}", r"\1", each["snippet"])
        )
        for entry in entries
        for each in entry["completions"]
    ]
    assert [entry["expression"] for entry in entries if not entry["completions"]] == ["{subject} {check}"]
    assert findings(studio, re.sub(r"\\([{}])", r"\1", "\n".join(steps))) == []


def test_completions_offer_a_negation_but_no_alias(studio):
    entry = studio.ask("phrases", words="hub refuses")[0]
    labels = [each["label"] for each in entry["completions"]]
    assert labels == ["the target refuses", "the target does not refuse"]


def test_a_run_gives_each_scenario_its_verdict_and_its_transcript(studio):
    studio.project.feature(
        "rows",
        """
        @rows_must_pass=2
        Scenario Outline: Rows
          When I say "<word>"
          Then the reply does not contain "bad"
          Examples:
            | word |
            | good |
            | BAD  |
        Scenario: Own step
          Then the shop sells "tea"
        Scenario: Team
          Given a team of Architect and Backend
          Then every agent speaks
        """,
    )
    run = studio.ask("run", name="rows.feature", profile="bot")
    events = studio.events(run)
    results = {each["scenario"]["name"]: each["result"] for each in events if each["event"] == "result"}
    outcomes = {name: result["outcome"] for name, result in results.items()}
    assert outcomes == {"Rows": "failed", "Own step": "passed", "Team": "skipped"}
    assert len({each["scenario"]["id"] for each in events if "scenario" in each}) == 3
    assert [message["text"] for message in results["Rows"]["messages"]] == ["BAD", "You said: BAD"]
    assert results["Rows"]["problems"][0]["offending"] == ["BAD"]
    assert (events[-1]["passed"], events[-1]["counts"]) == (False, "1 passed, 1 failed, 1 skipped")

    report = studio.ask("report", run=run["id"])
    assert "needs Node.js" in report["why"]
    assert "Own step" in studio.http.get(f"/runs/{run['id']}/{report['page']}").text
    for page in ("run.json", "transcripts/%2e%2e/run.json", "%2e%2e/%2e%2e/steps/shop.py"):
        assert studio.http.get(f"/runs/{run['id']}/{page}").status_code == 404


def test_a_faulty_profile_is_explained(studio):
    studio.project.profile("faulty", 'extends = "bot"\n[timeouts]\nrepyl = "1s"')
    (profile,) = (each for each in studio.ask("overview")["profiles"] if each["name"] == "faulty")
    assert '"reply"' in json.dumps(profile["fault"]).replace("\\", "")
    assert "no profile" in studio.post("run", name="rows.feature", profile="../x.toml").json()["message"]


def test_broken_steps_are_explained_until_they_are_mended(studio):
    studio.project.feature("plain", 'Scenario: x\n  Then the shop sells "tea"')
    studio.project.write("steps/shop.py", "import nonesuch\n")
    refusal = studio.post("check", name="plain.feature", text="").json()
    assert "could not be loaded" in refusal["message"]
    assert "shop.py" in refusal["details"][0]
    assert "nonesuch" in refusal["details"][-1]
    (trouble,) = studio.events(studio.ask("run", name="plain.feature", profile="bot"))
    assert "nonesuch" in trouble["details"][-1]
    studio.project.write("steps/shop.py", OWN_STEP)
    assert findings(studio, 'Then the shop sells "tea"') == []


def test_closing_the_studio_ends_its_run_tidily(studio):
    studio.project.feature("slow", 'Scenario: Slow\n  When I say "wait"\n  Then Assistant replies')
    studio.events(studio.ask("run", name="slow.feature", profile="bot"), until="message")
    assert "still going" in studio.post("run", name="slow.feature", profile="bot").json()["message"]
    ended = studio.close()
    assert (ended.code, ended.stderr) == (0, "")
    record = json.loads((studio.project.root / "reports/latest/run.json").read_text())
    assert "interrupted" in record["problems"][0]
