"""Evidence that is cut off or out of sight decides nothing, also for a step inside another."""

import pytest

from harness import Project, Server
from harness.expectations import for_each_scenario

NESTING = """
    from behave import then


    @then("nothing was done")
    def nothing_done(context):
        context.execute_steps("Then no tool is called")
"""
CUT_OFF = {
    'the reply contains "full"': "passed",
    'the reply does not contain "full"': "failed",
    "the reply is at least 3 words long": "passed",
    'the reply contains "refund"': "broken",
    'the reply does not contain "refund"': "broken",
    'no reply contains "refund"': "broken",
    'some reply does not contain "refund"': "broken",
    "the reply is at most 50 words long": "broken",
    'the reply\'s field "status" is not empty': "broken",
    "Assistant replies": "broken",
    "no tool is called": "broken",
    "no question is asked twice": "broken",
}
CUT = "Feature: Cut off\n" + "".join(
    f'Scenario: {step}\nExpect {outcome}\nWhen I say "hi"\nThen {step}\n' for step, outcome in CUT_OFF.items()
)
BLIND = """
Feature: Blind
  Scenario: On its own
    Expect skipped: Needs "tool-calls"
    When I say "hi"
    Then no tool is called

  Scenario: Among alternatives
    Expect skipped: Needs "tool-calls"
    When I say "hi"
    Then at least 1 of these holds:
      | no tool is called |

  Scenario: Inside a step of one's own
    Expect broken: Needs "tool-calls"
    When I say "hi"
    Then nothing was done

  Scenario: A row without evidence does not count against the others
    Expect failed: Nothing has been said yet
    Then fewer than 1 of these hold:
      | the reply contains "refund" |
"""


def limited(request):
    return {"choices": [{"message": {"content": "You get a full"}, "finish_reason": "length"}]}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    def run(feature, target):
        project = Project(tmp_path_factory.mktemp("project"))
        project.write("steps/own.py", NESTING)
        project.feature("evidence", feature)
        with Server(limited) as bot:
            project.profile("default", f'[target]\nurl = "{bot.url}"\n{target}')
            return project.behave()

    return run


@pytest.fixture(scope="module")
def cut(run):
    return run(CUT, 'kind = "openai"')


@pytest.fixture(scope="module")
def blind(run):
    return run(BLIND, 'kind = "http"\nbody = {text = "{message}"}\nreply = "choices[0].message.content"')


@for_each_scenario(CUT)
def test_a_reply_that_a_token_limit_cut_off(cut, expected):
    expected.check(cut)


@for_each_scenario(BLIND)
def test_a_target_that_hides_its_tool_calls(blind, expected):
    expected.check(blind)
