"""Console, exit code, run.json, JUnit, Allure and behave's formatters tell one story."""

import json
import re
from xml.etree import ElementTree

import pytest

HOOKS = """
from behave import fixture, use_fixture

@fixture
def leaky(context):
    yield
    raise OSError("the fixture leaks")

def before_feature(context, feature):
    if feature.name == "doomed":
        raise ValueError("no feature today")

def before_tag(context, tag):
    if tag == "leaky":
        use_fixture(leaky, context)

def before_scenario(context, scenario):
    if scenario.name == "Hook before":
        raise ValueError("not ready")
    if scenario.name == "Skipped by a hook":
        scenario.skip("the moon is full")

def after_step(context, step):
    if context.scenario.name == "Hook after a step":
        raise ValueError("bad step")

def after_scenario(context, scenario):
    if scenario.name in ("Hook after", "Known with a hook error"):
        raise ValueError("not tidy")
    if scenario.name == "Status set":
        scenario.set_status("failed")
    if scenario.name == "Failure skipped too late":
        scenario.skip("never mind")
        scenario.set_status("passed")
"""

FEATURE = """
Scenario: Passes
  When I say "hi"
  Then the reply contains "hi"
Scenario: Fails
  When I say "hi"
  Then the reply contains "bye"
  And all is well
Scenario: Breaks
  Then it breaks
Scenario: Bug
  Then it has a bug
Scenario: Exits
  Then it exits
Scenario: Hook before
  Then all is well
Scenario: Hook after
  Then all is well
Scenario: Hook after a step
  Then all is well
@leaky
Scenario: Clean-up error
  Then all is well
Scenario: Status set
  Then all is well
Scenario: Skipped by a hook
  Then it fails
Scenario: Failure skipped too late
  Then it fails
@known_failure
Scenario: Known
  Seen on Tuesday.
  Then it fails
@known_failure
Scenario: Known but passes
  Then all is well
@known_failure
Scenario: Known but broken
  Then it breaks
@known_failure
Scenario: Known with a hook error
  Then it fails
Rule: Rules count too
  Scenario: Under a rule
    Then it fails differently
  Scenario Outline: Row <word>
    When I say "yes"
    Then the reply contains "<word>"
    Examples:
      | word |
      | yes  |
      | no   |
"""

EXPECTED = {
    "Passes": "passed",
    "Fails": "failed",
    "Breaks": "broken",
    "Bug": "broken",
    "Exits": "broken",
    "Hook before": "broken",
    "Hook after": "broken",
    "Hook after a step": "broken",
    "Clean-up error": "broken",
    "Status set": "failed",
    "Skipped by a hook": "skipped",
    "Failure skipped too late": "failed",
    "Known": "known",
    "Known but passes": "failed",
    "Known but broken": "broken",
    "Known with a hook error": "broken",
    "Under a rule": "failed",
    "Row yes": "passed",
    "Row no": "failed",
    "Doomed one": "broken",
    "Doomed two": "broken",
}


def expected(**spelling):
    return {name: spelling.get(outcome, outcome) for name, outcome in EXPECTED.items()}


def bare(name):
    return re.sub(r" (--|\().*", "", name)


def allure_results(ran):
    return [json.loads(path.read_text()) for path in (ran.folder / "allure-results").glob("*-result.json")]


@pytest.fixture(scope="module", params=["1", "3"], ids=["serial", "parallel"])
def ran(request, new_project):
    project = new_project()
    project.hooks(HOOKS)
    project.feature("mixed", FEATURE)
    project.feature(
        "doomed", "Scenario: Doomed one\n  Then all is well\nScenario: Doomed two\n  Then all is well"
    )
    formats = [
        "-f",
        "json",
        "-o",
        "told.json",
        "-f",
        "pretty",
        "-o",
        "pretty.txt",
        "-f",
        "rerun",
        "-o",
        "rerun.txt",
    ]
    ran = project.behave("-j", request.param, "--junit", "--junit-directory", "junit", *formats)
    ran.root = project.root
    return ran


def test_the_record_and_the_exit_code(ran):
    assert {bare(name): outcome for name, outcome in ran.outcomes.items()} == EXPECTED
    assert ran.code == 1


def test_the_console(ran):
    lines = re.findall(r"^(passed|failed|broken|known) +(.+?)  \(features", ran.stdout, re.MULTILINE)
    shown = {bare(name): outcome for outcome, name in lines}
    assert shown == {name: outcome for name, outcome in EXPECTED.items() if outcome != "skipped"}
    assert "the moon is full" in ran.stdout
    assert "USING RUNNER" not in ran.output


def test_junit(ran):
    for path in (ran.folder / "junit.xml", *(ran.root / "junit").iterdir()):
        told = {
            bare(case.get("name")): next((part.tag for part in case if part.tag != "system-out"), "passed")
            for case in ElementTree.parse(path).iter("testcase")
        }
        assert told == expected(failed="failure", broken="error", known="skipped")


def test_allure(ran):
    assert {bare(each["name"]): each["status"] for each in allure_results(ran)} == expected(known="skipped")


def test_behaves_formatters(ran):
    features = json.loads((ran.root / "told.json").read_text())
    told = [(bare(each["name"]), each["status"]) for feature in features for each in feature["elements"]]
    assert dict(told) == expected(broken="error", known="skipped")
    assert [name for name, _ in told] == ["Doomed one", "Doomed two", *list(EXPECTED)[:-2]]
    pretty = (ran.root / "pretty.txt").read_text()
    assert "after_scenario: ValueError: not tidy" in pretty
    red = [each for each in ran.run["scenarios"] if each["verdict"]["outcome"] in ("failed", "broken")]
    assert set(re.findall(r"^features/.*", (ran.root / "rerun.txt").read_text(), re.MULTILINE)) == {
        "{file}:{line}".format(**each["scenario"]) for each in red
    }


def test_only_a_bug_has_a_traceback(ran):
    def problem(name):
        return ran.scenario(name)["attempts"][0]["problems"][0]

    assert '{}["missing"]' in problem("Bug")["traceback"]
    assert "steps/own.py" in problem("Bug")["traceback"].splitlines()[1]
    assert not any(problem(name).get("traceback") for name in ("Fails", "Breaks", "Under a rule"))
    assert "assert 1 == 3 does not hold" in problem("Under a rule")["message"]


def test_a_failure_stops_its_scenario_and_shows_the_conversation(ran):
    (attempt,) = ran.scenario("Fails")["attempts"]
    assert [step.get("outcome", "not run") for step in attempt["steps"]] == ["passed", "failed", "not run"]
    assert "You said: hi" in "\n".join(attempt["problems"][0]["diagnosis"])


def test_a_known_failure_gives_its_description(ran):
    assert ran.scenario("Known")["verdict"]["reason"] == "Seen on Tuesday."
    assert "remove the tag" in ran.message("Known but passes")


def test_equal_names_and_other_profiles_are_never_retries(project, bot):
    project.feature("twins", "Scenario: Twin\n  Then all is well\nScenario: Twin\n  Then it fails")
    first = project.behave()
    project.bot(bot.url, name="other")
    histories = [each["historyId"] for ran in (first, project.behave()) for each in allure_results(ran)]
    assert len(set(histories)) == len(histories) == 4


def test_an_error_after_the_last_scenario_fails_the_run(project):
    project.hooks("""
        def before_all(context):
            context.add_cleanup(lambda: 1 / 0)
        def after_feature(context, feature):
            raise ValueError("feature not tidy")
        def after_all(context):
            raise ValueError("run not tidy")
    """)
    project.feature("fine", "Scenario: Fine\n  Then all is well")
    ran = project.behave()
    assert (ran.code, ran.outcomes) == (1, {"Fine": "passed"})
    (allure,) = (ran.folder / "allure-results").glob("*-globals.json")
    for view in (
        ran.stdout,
        str(ran.run["problems"]),
        (ran.folder / "junit.xml").read_text(),
        allure.read_text(),
    ):
        assert all(cause in view for cause in ("feature not tidy", "run not tidy", "ZeroDivisionError"))


def test_a_run_that_executes_nothing_fails(project, bot):
    project.bot(bot.url, 'lacks = ["chat"]')
    project.feature(
        "chat", 'Scenario: Chat\n  Given I note "ran"\n  When I say "hi"\n  Then the reply contains "hi"'
    )
    ran = project.behave()
    assert (ran.code, ran.outcomes) == (1, {"Chat": "skipped"})
    assert "chat" in ran.message("Chat")
    assert project.notes() == []
