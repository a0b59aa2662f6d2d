"""`-D recheck=RUN`: edited checks are run on that run's conversations, and no target is called."""

import shutil
from pathlib import Path

import pytest

from harness import CHECKOUT, Project, Server, echo_bot, team
from teams.test_phrases import FEATURE as TEAM

BEFORE = """
  Scenario: Mended
    When I say "one"
    Then the reply contains "two"

  Scenario: Stricter
    When I say "one"
    Then the reply contains "one"
    When I say "two"
    Then the reply contains "two"

  Scenario: Other words
    When I say "one"
    Then the reply contains "one"

  Scenario: One action more
    When I say "one"
    Then the reply contains "one"

  Scenario: One action fewer
    When I say "one"
    And I say "two"
    Then Assistant replies

  Scenario: Needs the target
    When I try to say "one"
    Then the target does not refuse

  @trials=2
  Scenario: Twice
    When I say "one"
    Then the reply contains "one"

  @rows_must_pass=1
  Scenario Outline: Rows
    When I say "<word>"
    Then the reply contains "one"
    Examples:
      | word |
      | one  |
      | two  |
"""
AFTER = """
  Scenario: Mended
    When I say "one"
    Then the reply contains "one"
    And the reply took at most 60 seconds

  Scenario: Stricter
    When I say "one"
    Then no reply contains "two"
    When I say "two"
    Then the reply contains "three"

  Scenario: Other words
    When I say "one more"
    Then the reply contains "one"

  Scenario: One action more
    When I say "one"
    And I say "one"
    Then the reply contains "one"

  Scenario: One action fewer
    When I say "one"
    Then Assistant replies

  Scenario: Needs the target
    When I try to say "one"
    Then the target does not refuse

  @trials=2
  Scenario: Twice
    When I say "one"
    Then the reply contains "one"

  @rows_must_pass=2
  Scenario Outline: Rows
    When I say "<word>"
    Then the reply contains "<word>"
    Examples:
      | word |
      | one  |
      | two  |

  Scenario: New
    When I say "one"
    Then the reply contains "one"
"""


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    with Server(echo_bot) as bot:
        project.bot(bot.url)
        project.feature("talk", BEFORE)
        first, asked = project.behave(), len(bot.requests)
        project.feature("talk", AFTER)
        again = project.behave("-j", "2", "-D", f"recheck={first.folder}")
        assert len(bot.requests) == asked
    return again


@pytest.mark.parametrize(
    ("name", "outcome", "said"),
    [
        ("Mended", "passed", ""),
        ("Stricter", "failed", 'does not contain "three"'),
        ("Other words", "broken", 'At this point it has: I say "one"'),
        ("One action more", "broken", "The recording ends before this action"),
        ("One action fewer", "broken", 'It goes on with: I say "two"'),
        ("Needs the target", "skipped", "needs the running target"),
        ("Twice", "passed", "2 of 2"),
        ("Rows", "passed", "2 of 2"),
        ("New", "broken", "has no conversation of this scenario"),
    ],
)
def test_outcome(ran, name, outcome, said):
    assert ran.outcome(name) == outcome, ran.output
    assert said in ran.message(name)


def test_the_report_says_that_nothing_was_called(ran):
    assert "No target was called" in ran.stdout


def test_a_teams_scenarios_end_as_they_did_live(tmp_path):
    project = Project(tmp_path)
    project.write("team.py", Path(team.__file__).read_text())
    project.profile("default", team.PROFILE)
    project.feature("team", TEAM)
    live = project.behave()
    again = project.behave("-D", f"recheck={live.folder}")
    differing = {name: each for name, each in again.outcomes.items() if each != live.outcomes[name]}
    # There an action failed, so the recording stops short of it.
    assert differing == dict.fromkeys(
        ["Nothing to approve", "A request that I have talked past waits no longer"], "broken"
    )


def test_the_hubs_chat_scenarios_pass_again_and_its_teamwork_is_skipped(tmp_path):
    project = Project(tmp_path)
    shutil.copy(CHECKOUT / "steps/desk.py", tmp_path / "steps")
    for folder in ("chat", "smoke", "desk"):
        shutil.copytree(CHECKOUT / "features" / folder, tmp_path / "features" / folder)
    live = project.behave("-j", "2")
    again = project.behave("-D", f"recheck={live.folder}")
    assert set(live.outcomes.values()) == {"passed", "skipped"}
    assert set(again.outcomes.values()) == {"passed", "skipped"}, again.output
    assert list(again.outcomes.values()).count("passed") > 10


def test_a_run_of_the_first_release_cannot_be_checked_again(tmp_path):
    project = Project(tmp_path)
    project.write("features/run.feature", (CHECKOUT / "tests/release/run.feature").read_bytes())
    ran = project.behave("-D", f"recheck={CHECKOUT / 'tests/release/run'}")
    assert ran.code == 1
    assert "passed" not in ran.outcomes.values()
