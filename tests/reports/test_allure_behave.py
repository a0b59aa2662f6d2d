"""`allure.dynamic` and the options of allure-behave, through the real `behave` command."""

import json

import pytest

from harness import Project, Server, echo_bot
from hubspec.reports.allure.results import copy_results
from hubspec.results.record import read_run

SECRET = "sk-very\\secret'9"
STEPS = """
    import os
    import allure
    from behave import then

    @then("all is well")
    def passes(context):
        pass

    @allure.step("look up {order}")
    def look_up(order):
        pass

    @then("I describe myself")
    def describe(context):
        dynamic = allure.dynamic
        dynamic.title("A better title")
        dynamic.description("Some **bold** words")
        dynamic.severity(allure.severity_level.BLOCKER)
        dynamic.label("owner", "ann", "bob")
        dynamic.tag("late")
        dynamic.epic("Shop")
        dynamic.feature("Refunds")
        dynamic.story("By card")
        dynamic.suite("Nightly")
        dynamic.id(42)
        dynamic.manual()
        dynamic.issue("BUG-2")
        dynamic.issue("BUG-1")
        dynamic.issue("https://elsewhere.example/3")
        dynamic.link("faq", name="Questions")
        dynamic.testcase("https://cases.example/4")
        dynamic.parameter("order", 6)
        dynamic.parameter("order", 7, excluded=True)
        dynamic.parameter("pin", "pin-of-ann", mode=allure.parameter_mode.MASKED)
        dynamic.parameter("profile", "mine")
        look_up(7)

    @then("I leak")
    def leak(context):
        key = os.environ["BOT_KEY"]
        for call in ("title", "description", "description_html", "tag", "link"):
            getattr(allure.dynamic, call)(f"{key} \\ud83d")
        allure.dynamic.parameter("headers", {"key": key})
        look_up(key)

    @then("I count")
    def count(context):
        allure.dynamic.tag("counted")
        allure.dynamic.description_html("<b>Counted</b>")
        allure.dynamic.parameter("count", 1)
"""
HOOKS = """
    import os
    import allure

    def before_all(context):
        allure.global_attach(f"key: {os.environ['BOT_KEY']}", "Settings")

    def after_all(context):
        allure.global_attach.file("pyproject.toml")
        allure.global_error(ValueError("The database was slow"))

    def before_feature(context, feature):
        allure.dynamic.tag("of no scenario")

    def after_scenario(context, scenario):
        if scenario.name == "Described":
            allure.dynamic.tag("from a hook")
"""
FEATURE = """
    @minor @allure.issue:BUG-1 @allure.link.Home:start
    Scenario: Described
      Then I describe myself
    Scenario Outline: Plain
      Then all is well
      Examples:
        | word |
        |      |
    Scenario: Leaky
      Then I leak
    @trials=2
    Scenario: Repeated
      Then I count
"""
PLANNED = """
    Feature: Shop
      Scenario: By name
        Then all is well
      Scenario: Left out
        Then all is well
      Scenario: By full name
        Then all is well
      @allure.id:7
      Rule: Refunds
        Scenario: By id
          Then all is well
"""
PLAN = [{"selector": "Shop: By name"}, {"selector": "features/shop.feature::By full name"}, {"id": "7"}]
IN_THE_PLAN = {"By name": "passed", "By full name": "passed", "By id": "passed"}


@pytest.fixture(scope="module")
def bot():
    with Server(echo_bot) as server:
        yield server


def new_project(root, bot):
    project = Project(root)
    project.bot(bot.url, 'api_key = "${BOT_KEY}"')
    project.env["BOT_KEY"] = SECRET
    project.write("steps/mine.py", STEPS)
    return project


def results_in(folder):
    tests = (json.loads(path.read_bytes()) for path in folder.glob("*-result.json"))
    return {test["fullName"].split("::")[-1].split("[")[0]: test for test in tests}


def labels(test):
    return {(label["name"], label["value"]) for label in test["labels"]}


@pytest.fixture(scope="module", params=["1", "2"], ids=["serial", "parallel"])
def ran(request, tmp_path_factory, bot):
    project = new_project(tmp_path_factory.mktemp("dynamic"), bot)
    project.hooks(HOOKS)
    project.feature("shop", FEATURE)
    ran = project.behave(
        *("-j", request.param, "-f", "allure_behave.formatter:AllureFormatter", "-o", "mine"),
        *("-D", "AllureFormatter.issue_pattern=https://bugs.example/{}"),
        *("-D", "AllureFormatter.link_pattern=https://wiki.example/{}"),
    )
    assert ran.code == 0, ran.output
    return ran


@pytest.fixture(scope="module")
def results(ran):
    return results_in(ran.folder / "allure-results")


def test_global_attachments_and_errors_reach_the_report_and_fail_nothing(ran, tmp_path):
    copy_results(ran.folder, read_run(ran.folder), tmp_path)
    added = [json.loads(path.read_bytes()) for path in tmp_path.glob("*-globals.json")]
    files = [file for each in added for file in each.get("attachments", [])]
    assert {file["name"]: (tmp_path / file["source"]).read_text().split("\n")[0] for file in files} == {
        "Settings": "key: ***",
        "pyproject.toml": "[tool.behave]",
    }
    errors = {error["message"].strip() for each in added for error in each.get("errors", [])}
    assert (errors, ran.code) == ({"ValueError: The database was slow"}, 0)


def test_title_and_description(results):
    test = results["Described"]
    assert (test["name"], test["description"]) == ("A better title", "Some **bold** words")
    assert "descriptionHtml" not in test


def test_labels_from_steps_and_hooks(results):
    assert labels(results["Described"]) == {
        *[
            ("severity", "blocker"),
            ("owner", "ann"),
            ("owner", "bob"),
            ("tag", "late"),
            ("tag", "from a hook"),
        ],
        *[("epic", "Shop"), ("feature", "shop"), ("feature", "Refunds"), ("story", "By card")],
        *[("suite", "Nightly"), ("as_id", "42"), ("ALLURE_MANUAL", "true")],
        *[("framework", "behave"), ("language", "cpython3")],
    }


def test_links_follow_the_patterns(results):
    assert [(link["type"], link["url"], link["name"]) for link in results["Described"]["links"]] == [
        ("issue", "https://bugs.example/BUG-1", "https://bugs.example/BUG-1"),
        ("link", "https://wiki.example/start", "Home"),
        ("issue", "https://bugs.example/BUG-2", "https://bugs.example/BUG-2"),
        ("issue", "https://elsewhere.example/3", "https://elsewhere.example/3"),
        ("link", "https://wiki.example/faq", "Questions"),
        ("tms", "https://cases.example/4", "https://cases.example/4"),
    ]


def test_parameters(results):
    assert results["Described"]["parameters"] == [
        {"name": "profile", "value": "bot"},
        {"name": "order", "value": "7", "excluded": True},
        {"name": "pin", "value": "***", "mode": "masked"},
        {"name": "profile", "value": "mine"},
    ]
    (inner,) = results["Described"]["steps"][0]["steps"]
    assert (inner["name"], inner["parameters"]) == ("look up 7", [{"name": "order", "value": "7"}])


def test_nothing_reaches_the_next_scenario_and_an_empty_cell_is_kept(results):
    test = results["Plain"]
    assert {name for name, _ in labels(test)} == {"severity", "feature", "framework", "language"}
    assert test["parameters"] == [{"name": "word", "value": ""}, {"name": "profile", "value": "bot"}]
    assert "links" not in test


def test_trials_add_each_thing_once_and_keep_their_tally(results):
    test, count = results["Repeated"], {"name": "count", "value": "1"}
    assert test["labels"].count({"name": "tag", "value": "counted"}) == test["parameters"].count(count) == 1
    assert [trial["parameters"] for trial in test["steps"]] == [[count], [count]]
    assert test["descriptionHtml"].startswith("<b>Counted</b><p>2/2")


def test_secrets_are_masked(ran, results):
    assert results["Leaky"]["name"] == "*** \\ud83d"
    stored = "".join(path.read_text() for path in ran.folder.rglob("*") if path.is_file())
    assert "sk-very" not in stored
    assert "pin-of-ann" not in stored


def test_the_run_record_holds_none_of_it(ran):
    (attempt,) = ran.scenario("Described")["attempts"]
    assert ran.run["format"] == 1
    assert "allure" not in attempt
    assert "parameters" not in attempt["steps"][0]["steps"][0]


def test_the_formatters_folder_gets_the_same_results(ran, results):
    assert results_in(ran.folder.parents[1] / "mine") == results


@pytest.fixture
def project(tmp_path, bot):
    project = new_project(tmp_path, bot)
    project.feature("shop", PLANNED)
    project.env["ALLURE_TESTPLAN_PATH"] = str(project.write("plan.json", json.dumps({"tests": PLAN})))
    return project


def statuses(ran):
    tests = (json.loads(path.read_bytes()) for path in ran.folder.glob("allure-results/*-result.json"))
    return {test["name"]: test["status"] for test in tests}


@pytest.mark.parametrize("options", [(), ("-j", "2", "-D", "AllureFormatter.hide_excluded=false")])
def test_what_the_test_plan_leaves_out_is_skipped(project, options):
    ran = project.behave(*options)
    assert ran.outcomes == statuses(ran) == {**IN_THE_PLAN, "Left out": "skipped"}
    assert (ran.code, ran.message("Left out")) == (0, "Not in allure test plan")


def test_hide_excluded_hides_what_the_plan_or_the_tags_leave_out(project):
    ran = project.behave("-D", "AllureFormatter.hide_excluded=true", "--tags", "not @allure.id:7")
    assert ran.outcomes == statuses(ran) == {"By name": "passed", "By full name": "passed"}


@pytest.mark.parametrize(
    ("plan", "option", "complaint"),
    [
        ('{"tests": [{"id": "8"}]}', "hide_excluded=false", "No scenario was executed"),
        ('{"tests": [{"id": "8"}]}', "hide_excluded=true", "with the test plan that ALLURE_TESTPLAN_PATH"),
        ('{"tests": ["7"]}', "hide_excluded=false", "Cannot read the test plan"),
        ("{}", "issue_pattern=https://bugs.example/{id}", "Write {} where the name goes"),
    ],
)
def test_a_plan_or_pattern_that_cannot_work_fails_the_run(project, plan, option, complaint):
    project.write("plan.json", plan)
    ran = project.behave("-D", f"AllureFormatter.{option}")
    assert ran.code == 1
    assert complaint in ran.output
    assert "Traceback" not in ran.output
