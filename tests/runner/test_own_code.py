"""A user's hooks and steps work beside ours."""

import json

import pytest

HOOKS = """
def log(line):
    with open("notes.txt", "a") as file:
        print(line, file=file)

def before_all(context):
    context.owner = "all"
    context.add_cleanup(log, "clean-up all")
    log("before all")
def after_all(context): log("after all")
def before_feature(context, feature): log(f"before {feature.name}")
def after_feature(context, feature): log(f"after {feature.name} {context.owner}")
def before_rule(context, rule): log(f"before {rule.name}")
def after_rule(context, rule): log(f"after {rule.name}")
def before_tag(context, tag): log(f"before @{tag}")
def after_tag(context, tag): log(f"after @{tag}")
def before_scenario(context, scenario):
    log(f"before {scenario.name} {context.owner} {sorted(context.tags)}")
    context.owner = scenario.name
    context.add_cleanup(log, f"clean-up {scenario.name}")
def after_scenario(context, scenario): log(f"after {scenario.name} {scenario.status.name}")
def before_step(context, step): log(f"before {step.name}")
def after_step(context, step): log(f"after {step.name} {step.status.name}")
"""


def test_hooks_run_in_behaves_order_and_layers(project):
    project.hooks(HOOKS)
    project.feature(
        "order",
        """
        @f
        Feature: F
          @s
          Scenario: One
            Then all is well
          Rule: R
            Scenario: Two
              Then it fails
        """,
    )
    project.behave()
    assert project.notes() == [
        *("before all", "before @f", "before F"),
        *("before @s", "before One all ['f', 's']", "before all is well", "after all is well passed"),
        *("after One passed", "after @s", "clean-up One"),
        *("before R", "before Two all ['f']", "before it fails", "after it fails failed"),
        *("after Two failed", "clean-up Two", "after R"),
        *("after F all", "after @f", "after all", "clean-up all"),
    ]


STEPS = '''
import logging
from behave import step, then

@step("I greet")
def greet(context):
    context.execute_steps(\'\'\'
        When I say:
          """
          good morning
          """
        Then the reply contains all of:
          | good    |
          | morning |
        And all is well
    \'\'\')

@then('I delegate "{line}"')
def delegate(context, line):
    context.execute_steps(line)

@then("the scene has {number:d} messages")
def messages(context, number):
    assert len(context.scene.transcript.messages) == number

@then("my table and row are at hand")
def table(context):
    assert (context.table[0]["name"], context.active_outline["who"]) == ("Ada", "Ada")

@then("I chatter")
def chatter(context):
    print("printed")
    logging.getLogger("mine").warning("logged")

@then("I attach")
def attach(context):
    import allure
    with allure.step("inner"):
        allure.attach("a,b", name="sheet", attachment_type=allure.attachment_type.CSV)
    context.attach("text/plain", b"from behave")
'''


@pytest.fixture(scope="module", params=["1", "2"], ids=["serial", "parallel"])
def ran(request, new_project):
    project = new_project()
    project.write("steps/more.py", STEPS)
    project.hooks("""
        def after_scenario(context, scenario):
            if scenario.name == "Attaches":
                import allure
                allure.attach("goodbye", name="from the hook")
                with allure.step("tidying"):
                    pass
    """)
    project.feature(
        "own",
        """
        Scenario: Nested
          When I greet
          Then the scene has 2 messages
        Scenario: Nested broken
          Then I delegate "Then it breaks"
        Scenario: Nested undefined
          Then I delegate "Then pigs fly"
        Scenario Outline: Table
          Then my table and row are at hand
            | name  |
            | <who> |
          Examples:
            | who |
            | Ada |
        Scenario: Chatter
          Then I chatter
        Scenario: Attaches
          Then I attach
        """,
    )
    return project.behave("-j", request.param, "-D", "verbose=1")


def test_execute_steps_reaches_our_phrases_and_keeps_outcomes_apart(ran):
    assert ran.outcome("Nested") == "passed", ran.output
    assert len(ran.scenario("Nested")["attempts"][0]["steps"][0]["steps"]) == 3
    assert ran.outcome("Nested broken") == ran.outcome("Nested undefined") == "broken"
    assert 'There is no step "Then pigs fly"' in ran.message("Nested undefined")


def test_a_step_sees_its_table_and_row(ran):
    assert [outcome for name, outcome in ran.outcomes.items() if name.startswith("Table")] == ["passed"]


def test_output_is_captured_in_order(ran):
    assert ran.scenario("Chatter")["attempts"][0]["output"] == "printed\nLOG_WARNING:mine: logged\n"
    assert "printed" not in ran.output


def test_verbose_shows_messages(ran):
    assert "You said: good morning" in ran.stdout


def test_attachments_reach_allure(ran):
    folder = ran.folder / "allure-results"
    results = (json.loads(path.read_text()) for path in folder.glob("*-result.json"))
    (result,) = (each for each in results if each["name"] == "Attaches")

    def attached(holder):
        return {each["name"]: (folder / each["source"]).read_text() for each in holder["attachments"]}

    step, from_hook = result["steps"]
    assert attached(step) == {"attachment": "from behave"}
    assert [(inner["name"], attached(inner)) for inner in step["steps"]] == [("inner", {"sheet": "a,b"})]
    assert attached(result)["from the hook"] == "goodbye"
    assert from_hook["name"] == "tidying"


def test_code_that_does_not_load_runs_nothing(project):
    project.feature("fine", "Scenario: Fine\n  Then all is well")
    project.write("steps/quits.py", "raise SystemExit(0)")
    ran = project.behave()
    assert ran.code == 1
    assert "could not be loaded" in ran.stderr
    assert "quits.py" in ran.stderr


def test_a_hook_can_skip_a_feature_or_abort_the_run(project):
    project.hooks("""
        def before_feature(context, feature):
            if feature.name == "a":
                feature.skip("not today")
        def after_scenario(context, scenario):
            context.abort()
    """)
    for name in "abc":
        project.feature(name, f"Scenario: {name}\n  Then all is well")
    ran = project.behave()
    assert (ran.code, ran.outcomes) == (1, {"a": "skipped", "b": "passed", "c": "not run"})
    assert ran.message("a") == "not today"
