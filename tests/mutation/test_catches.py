"""What counts as a catch, through the real command and the practice hub."""

import json

import pytest

from harness import Project

pytestmark = pytest.mark.slow

OWN_STEPS = """
    import os
    from pathlib import Path

    from behave import then, when

    from hubspec.errors import Broken

    def spoilt(context):
        return "kubectl" in context.scene.replies.reply().final()[0].text

    @then("the sensor reads the reply")
    def sensor(context):
        if spoilt(context):
            raise Broken("The sensor is unplugged.")

    @when("I file the reply")
    @then("the reply suits me")
    def suits(context):
        assert not spoilt(context)

    @then("the coin lands well")
    def coin(context):
        tossed = Path("tossed")
        if spoilt(context) and not tossed.exists():
            tossed.touch()
            raise AssertionError("Tails.")

    @then("the shop is {kind}")
    def shop(context, kind):
        assert context.config.userdata["shop"] == kind
"""

FEATURE = """
    Background:
      Given I am chatting with Assistant
      When I say "hello"

    Scenario: Sharp
      Then the shop is open
      And the reply is free of tool output

    Scenario: Own check
      Then Assistant replies
      And the reply suits me

    Scenario: Broken
      Then the sensor reads the reply

    Scenario: Own action
      Then Assistant replies
      When I file the reply

    Scenario: Fluke
      Then the coin lands well

    @known_failure
    Scenario: Known
      Then the reply contains "farewell"

    Scenario: Skipped
      Then my message is classified as casual

    @unwanted
    Scenario: Unselected
      Then the reply contains "farewell"
"""


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.write("steps/own.py", OWN_STEPS)
    project.feature("catches", FEATURE)
    project.feature("ruled/greeting", 'Scenario: Ruled\n  When I say "hello"\n  Then Assistant replies')
    project.feature("ruled/rules", "@always\nScenario: Clean\n  Then every reply is free of tool output")
    project.profile("mine", 'extends = "fast"\n[target]\nlacks = ["intent"]\n')
    selection = ["--", "--tags", "not @unwanted", "-D", "shop=open"]
    return project.hubspec(
        "mutate", "--profile", "mine", "--fault", "tool-dump", "--all", "--json", *selection
    )


@pytest.mark.parametrize(
    ("scenario", "finding"),
    [
        ("Sharp", "caught"),
        ("Own check", "caught"),
        ("Ruled", "caught"),
        ("Broken", "broken"),
        ("Own action", "stopped"),
        ("Fluke", "unsteady"),
    ],
)
def test_only_a_check_that_fails_steadily_is_a_catch(ran, findings, scenario, finding):
    assert findings(ran, "tool-dump")[scenario] == finding


def test_scenarios_without_a_catch_fail_the_command(ran):
    table = json.loads(ran.stdout)
    weak = [each["name"] for each in table["scenarios"] if each["id"] in table["weak"]]
    assert (ran.code, table["uncaught"], sorted(weak)) == (1, [], ["Broken", "Fluke", "Own action"])


def test_known_failures_and_skips_are_left_out(ran):
    left_out = {each["name"]: each["outcome"] for each in json.loads(ran.stdout)["left_out"]}
    assert left_out == {"Known": "known", "Skipped": "skipped"}
