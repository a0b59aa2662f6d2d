"""A negation does not pass before anything was said, or while what it denies may still be on its way."""

import json
import time

import pytest

from harness import Project, Server
from harness.expectations import for_each_scenario
from harness.hubs import RunningHub, attach

DELAY = 1
"""Seconds. Several times the quiet window."""

ON_TIME = """
Feature: A hub that shows everything at once
  Scenario: Nobody thinks before anything is said
    Expect failed: Nothing has been said yet
    Given I am in a channel with Backend
    Then Backend is not thinking

  Scenario: No error before anything is said
    Expect failed: Nothing has been said yet
    Given I am in a channel with Backend
    Then Backend does not report an error

  Scenario: No replies to an action that says nothing
    Expect failed: Nothing has been said yet
    Given I am in a channel with Backend
    When I delete the channel and make another with the same name
    Then Backend has replied 0 times

  Scenario: Thinking that has only just begun
    Expect failed: Backend is thinking
    Given I am in a channel with Backend
    And the model takes 2 seconds to answer "done" for Backend
    When I say "how is the build?" to Backend
    Then Backend is not thinking

  Scenario: Thinking that is over
    Given I am in a channel with Backend
    When I say "how is the build?" to Backend
    Then Backend replies
    And Backend is not thinking

  Scenario: A team that has no folder yet
    Expect failed: no folder yet
    Given a team of Architect and Backend
    When I ask the team to "design a cache"
    Then the team does not work in the folder "docs"

  Scenario: A plan that is past that version
    Expect failed: The plan is at version 1, not 0.
    Given a team of Architect and Backend
    When I ask the team to "design a cache"
    Then the plan is at version 0

  Scenario: A team that waits for me
    Given a team of Architect and Backend
    When I ask the team to "design a cache"
    Then the collaboration does not reach the executing phase
    And the hub does not announce "quantum"
"""
LATE = """
Feature: A hub that is slow, and does not show who is thinking
  Scenario: A late reply
    Expect failed: Backend replied or proposed a file change
    Given I am in a channel with Backend
    When I say "how is the build?" to Backend
    Then Backend neither replies nor proposes a file change

  Scenario: A late error after another agent's reply
    Expect failed: BackendEngineer reported an error
    Given I am in a channel with Architect and Backend
    When I say "@Architect @Backend crash the build"
    Then no agent reports an error

  Scenario: A late recap
    Expect failed: A recap was posted
    Given a team of Architect and Backend
    When I ask the team to "design a cache"
    Then the recap is not posted

  Scenario: A late end
    Expect failed: reached the completed phase
    Given a runbook with these tasks:
      | owner     | task              |
      | Architect | Inspect README.md |
    When I approve the plan
    And I confirm the workspace
    Then the collaboration does not reach the completed phase
"""


def slowed(hub):
    """Relays to the hub, but holds back Backend's replies, a plan's recap and the last phase."""
    first_seen = {}

    def is_held_back(*what):
        return time.monotonic() - first_seen.setdefault(what, time.monotonic()) < DELAY

    def messages(stored):
        if any("crash" in each["content"] for each in stored):
            stored = [as_error(each) if is_backends(each) else each for each in stored]
        return [each for each in stored if not (is_backends(each) and is_held_back(each["id"]))]

    def collaboration(state):
        if state["phase"] == "reviewing" and is_held_back(state["id"], "recap"):
            return state | {"planning_recap_status": "pending"}
        if state["phase"] in ("executing", "completed") and is_held_back(state["id"], "end"):
            return state | {"phase": "executing", "session_recap_status": ""}
        return state

    def answer(request):
        reply = hub.relay(request)
        if request.path.startswith("/api/messages?") and "channel=collab" not in request.path:
            return messages(json.loads(reply.body) or [])
        if request.method == "GET" and request.path.startswith("/api/collaborations/"):
            return collaboration(json.loads(reply.body))
        return reply

    return answer


def is_backends(message):
    return message["from"]["name"] == "BackendEngineer" and message.get("reply_to")


def as_error(message):
    return message | {"content": "Sorry.", "metadata": {"generation_error": True}}


@pytest.fixture(scope="module")
def on_time(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.feature("checks", ON_TIME)
    return project.behave()


@pytest.fixture(scope="module")
def late(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.feature("checks", LATE)
    with RunningHub(project) as hub, Server(slowed(hub)) as relay:
        attach(project, relay.url)
        return project.behave()


@for_each_scenario(ON_TIME)
def test_on_time(on_time, expected):
    expected.check(on_time)


@for_each_scenario(LATE)
def test_late(late, expected):
    expected.check(late)
