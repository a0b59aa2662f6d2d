"""On a hub, a scenario's last turn counts, and a new conversation leaves the old one alone."""

import pytest

from harness import Project
from harness.expectations import for_each_scenario

FEATURE = """
Feature: Turns on a hub

  Scenario: A model failure after the last check
    Expect failed: reported an error
    When I say "What is a linker?"
    Then Assistant replies
    Given the model fails
    When I say "What is a mutex?"

  Scenario: A new conversation leaves the old one there
    When I say "Is the password swordfish?"
    And I remember the room
    And I start a new conversation
    And I say "What did I ask you?"
    Then the prompt does not contain "swordfish"
    And the hub still holds my old room
"""
STEPS = """
    from hubspec.vocabulary import when
    from behave import then

    rooms = []


    @when("I remember the room")
    def remember(scene):
        rooms.append(scene.chat.room)


    @then("the hub still holds my old room")
    def still_holds(context):
        stored = rooms[0]._api.get("/api/messages", channel=rooms[0].name)
        assert any("swordfish" in each["content"] for each in stored)
"""


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.write("steps/own.py", STEPS)
    project.feature("turns", FEATURE)
    return project.behave()


@for_each_scenario(FEATURE)
def test_scenario(ran, expected):
    expected.check(ran)
