"""The `http` driver on a team, as in the docs, and with the profile for Vercel's AI SDK."""

import json
import re

import pytest

from harness import CHECKOUT, Project, Reply, Server
from harness.expectations import for_each_scenario

DOCS = (CHECKOUT / "docs/targets.md").read_text(encoding="utf-8")
REFUND = {"id": "c1", "name": "refund", "arguments": {"order": 7}}

APPROVALS = """
  Scenario: I approve
    When I say "refund"
    Then I am asked to approve the tool "refund"
    And the tool "refund" has not been called
    When I approve the request
    Then the tool "refund" has succeeded 1 time
    And the tool "refund" has been called 1 time
    And the result of the tool "refund" contains "paid"

  Scenario: I decline
    When I say "refund"
    And I decline the request
    Then the tool "refund" is never called

  Scenario: Nobody answers
    Expect failed: approv
    When I say "refund"
    Then the reply contains "paid"
"""
TEAM = f"""
Feature: A team
{APPROVALS}
  Scenario: Each step has its agent
    When I say "order"
    Then Triage hands over to Billing
    And Triage's reply is exactly "One moment."
    And Billing's reply is exactly "It has shipped."
    And the conversation has used exactly 37 tokens

  Scenario: A speaker who is not named is not taken for the first agent
    Expect broken: Nothing shows which agent
    When I say "nameless"
    Then Billing does not reply

  Scenario: An approval that the path misses
    Expect broken: seems to have one at "needs_approval"
    When I say "hidden"
    Then I am not asked for approval

  Scenario: A result whose call the path has missed
    Expect broken: the result of the call "c9"
    When I say "orphan"
    Then no tool is called
"""
STEPS = {
    "refund": [{"by": "Billing", "call": REFUND}, {"confirm": {"ticket": "a/1", "question": "Pay it?"}}],
    "order": [
        {"by": "Triage", "text": "One moment.", "passed_to": "Billing"},
        {"by": "Billing", "text": "It has shipped."},
    ],
    "nameless": [{"author": "Billing", "text": "Hello"}],
    "hidden": [{"by": "Billing", "text": "Shall I?", "needs_approval": True}],
    "orphan": [{"by": "Billing", "text": "Done", "outcome": {"id": "c9", "result": "paid"}}],
    "yes": [{"by": "Billing", "outcome": {"id": "c1", "result": "paid"}, "text": "Done"}],
    "no": [{"by": "Billing", "text": "Very well"}],
}


def team(request):
    assert request.path == ("/tickets/a%2F1" if "answer" in request.json else "/team")
    steps = STEPS[request.json.get("answer") or request.json["text"]]
    return {"steps": steps, "usage": {"input_tokens": 30, "output_tokens": 7}}


def documented(holding, url):
    example = next(each for each in re.findall(r"```toml\n(.*?)```", DOCS, re.DOTALL) if holding in each)
    return re.sub(r"http://127.0.0.1:\d+", url, example)


@pytest.fixture(scope="module")
def on_a_team(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.feature("team", TEAM)
    with Server(team) as server:
        project.profile("default", documented("[target.resume]", server.url))
        return project.behave()


@for_each_scenario(TEAM)
def test_team(on_a_team, expected):
    expected.check(on_a_team)


def test_only_a_path_that_a_check_relied_on_in_vain_is_in_the_summary(tmp_path, on_a_team):
    project = Project(tmp_path)
    project.feature("f", 'Scenario: S\nWhen I say "order"\nThen no tool is called')
    with Server(team) as server:
        project.profile("default", documented("[target.resume]", server.url))
        [doubt] = project.behave().run["caveats"]
    assert 'found no tool call at "call" in any answer' in doubt
    assert not on_a_team.run["caveats"]


VERCEL = f"""
Feature: The UI message stream
{APPROVALS}
  Scenario: I talk on, and the call that waits is given up
    When I say "refund"
    And I say "never mind"
    Then the tool "refund" is never called

  Scenario: A tool that fails
    When I say "broken tool"
    Then the tool "refund" has failed

  Scenario: An error, although the stream finishes
    Expect failed: the model is down
    When I say "error"
    Then Assistant replies

  Scenario: An unknown event
    Expect broken: an event that the profile does not know
    When I say "unknown"
    Then no tool is called

  Scenario: A stream that is cut, although it says DONE
    Expect broken: The stream closed before
    When I say "abort"
    Then the reply does not contain "4111"

  Scenario: A reply that reached its limit
    Expect broken: cut off
    When I say "length"
    Then the reply does not contain "4111"
"""
CALL = {"type": "tool-input-available", "toolCallId": "c1", "toolName": "refund", "input": {"order": 7}}
WORDS = [{"type": "text-start", "id": "t"}, {"type": "text-delta", "id": "t", "delta": "Well"}]
FINISH = {"type": "finish"}
GIVEN_UP = "The call was interrupted."
CHUNKS = {
    "refund": [CALL, {"type": "tool-approval-request", "approvalId": "a1", "toolCallId": "c1"}, FINISH],
    True: [
        CALL,
        {"type": "tool-output-available", "toolCallId": "c1", "output": {"paid": 7}},
        *WORDS,
        FINISH,
    ],
    False: [{"type": "tool-output-denied", "toolCallId": "c1"}, *WORDS, FINISH],
    "never mind": [{"type": "tool-output-available", "toolCallId": "c1", "output": GIVEN_UP}, *WORDS, FINISH],
    "broken tool": [CALL, {"type": "tool-output-error", "toolCallId": "c1", "errorText": "down"}, FINISH],
    "error": [{"type": "error", "errorText": "the model is down"}, FINISH | {"finishReason": "error"}],
    "unknown": [{"type": "data-weather", "data": 1}, *WORDS, {"type": "teleport"}, FINISH],
    "abort": [*WORDS, {"type": "abort"}],
    "length": [*WORDS, FINISH | {"finishReason": "length"}],
}


def route(request):
    last = request.json["messages"][-1]["parts"][-1]
    chunks = CHUNKS[last["text"] if last["type"] == "text" else last["approval"]["approved"]]
    lines = [*map(json.dumps, [{"type": "start"}, *chunks]), "[DONE]"]
    return Reply(
        "".join(f"data: {each}\n\n" for each in lines), headers={"Content-Type": "text/event-stream"}
    )


@pytest.fixture(scope="module")
def server():
    with Server(route) as server:
        yield server


@pytest.fixture(scope="module")
def on_vercel(tmp_path_factory, server):
    project = Project(tmp_path_factory.mktemp("project"))
    project.feature("vercel", VERCEL)
    project.profile("default", documented('extends = "vercel"', server.url))
    return project.behave()


@for_each_scenario(VERCEL)
def test_vercel(on_vercel, expected):
    expected.check(on_vercel)


def test_my_answer_goes_back_inside_the_call(on_vercel, server):
    asked, waiting = server.requests[1].json["messages"]
    assert (asked["id"], waiting["role"]) == (server.requests[0].json["messages"][0]["id"], "assistant")
    assert waiting["parts"] == [
        {
            "type": "tool-refund",
            "toolCallId": "c1",
            "input": {"order": 7},
            "state": "approval-responded",
            "approval": {"id": "a1", "approved": True},
        }
    ]
