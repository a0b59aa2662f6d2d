"""Threads, listings, a restart and the check for an echo, where they must not pass.

features/rules has the cases that pass. The practice hub keeps no state and writes no summary, so with a
profile that claims both, it plays a hub that has lost them.
"""

import pytest

from harness import Project
from harness.expectations import for_each_scenario

FEATURE = """
Feature: Upkeep
  Background:
    Given I am in a channel with Backend

  Scenario: A thread that was never opened
    Expect broken: There is no thread here
    When I say "What is a mutex?" to Backend
    Then the thread is empty

  Scenario: A thread on a reply that never came
    Expect failed: Nobody replied
    When I say "lovely weather"
    And I open a thread on the reply
    Then the thread is empty

  Scenario: The history is read after the reply has come
    Expect failed: >>Late<<
    Given the model takes 200 milliseconds to answer "Late."
    When I say "What is a mutex?" to Backend
    Then the channel's history does not contain "Late"

  Scenario: A summary that does not come
    Expect failed: The channel has no summary
    When I say "What is a mutex?" to Backend
    Then the channel has a summary within 500 milliseconds

  Scenario: A summary that nobody asked for has no prompt
    Expect failed: was not asked for a summary
    When I say "What is a mutex?" to Backend
    Then the prompt for the summary does not contain "mutex" within 500 milliseconds

  Scenario: An echo in a wrapping
    Expect failed: adds fewer than 3 words
    Given the model answers "So you are asking me: **what** is a MUTEX? Good question."
    When I say "What is a mutex?" to Backend
    Then the reply does more than repeat what I said

  Scenario: A short answer is no echo
    Given the model answers "A mutex guards shared data."
    When I say "What is a mutex?" to Backend
    Then the reply does more than repeat what I said

  Scenario: A restart shows what the hub did not keep
    Expect failed: In the restart, the hub lost
    Given I am chatting with Backend
    When I clear the channel's history
    And the hub is restarted
    Then the channel's history is empty
"""


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("upkeep"))
    project.profile("default", 'extends = "fast"\n[target]\nlacks = []\n[timeouts]\nreply = "2s"')
    project.write("features/upkeep.feature", FEATURE)
    return project.behave()


@for_each_scenario(FEATURE)
def test_upkeep(ran, expected):
    expected.check(ran)
