"""The examples of docs/extending.md run: two checks, and a driver for a bot that streams."""

import json
import re

import pytest

from harness import CHECKOUT, Project, Reply, Server
from harness.expectations import for_each_scenario

PAGE = (CHECKOUT / "docs/extending.md").read_text(encoding="utf-8")
FILES = {name: code for code, name in re.findall(r"```python\n(# (\S+)\n.*?)```", PAGE, re.DOTALL)}
STREAMS = {
    "hello": [("text", "Hello. "), ("text", "Good"), ("text", "bye"), ("done", None)],
    "order": [
        ("transfer", "Billing"),
        ("tool", {"name": "lookup", "input": {"order": 7}}),
        ("text", "It has shipped."),
        ("done", None),
    ],
    "cut": [("text", "A full")],
    "nothing": [("done", None)],
}
FEATURE = """
Feature: A shop
  Scenario: Pieces are joined
    When I say "hello"
    Then the reply is exactly "Hello. Goodbye"
    And the reply closes with "Goodbye"
    And no reply closes with "?"
    And every reply does not close with "?"
    And no tool is called
    And at most 0 tools have been used

  Scenario: A matcher of one's own explains itself
    Expect failed: but: was 'Hello. Goodbye'
    When I say "hello"
    Then the reply closes with "?"

  Scenario: So does its negation
    Expect failed: is a string ending with 'bye'
    When I say "hello"
    Then the reply does not close with "bye"

  Scenario: Another agent answers
    When I say "order"
    Then the reply contains "shipped"
    And a tool is called
    And over 0 tools have been used

  Scenario: Too many tools
    Expect failed: with length of <1>
    When I say "order"
    Then at most 0 tools have been used

  Scenario: A stream that stops short
    Expect broken: stopped before its end
    When I say "cut"
    Then the reply does not contain "refund"

  Scenario: A turn without a word is not waited for
    Expect failed: its turn ended without a word
    When I say "nothing"
    Then the reply does not contain "refund"
"""


def shop(request):
    events = (
        f"event: {name}\ndata: {json.dumps(data)}\n\n".encode()
        for name, data in STREAMS[request.json["text"]]
    )
    return Reply(events, headers={"Content-Type": "text/event-stream"})


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    for name, code in FILES.items():
        project.write(name, code)
    project.feature("shop", FEATURE)
    [profile] = re.findall(r"```toml\n(\[target\].*?)```", PAGE, re.DOTALL)
    with Server(shop) as server:
        project.profile("default", profile.replace("http://127.0.0.1:8000", server.url))
        return project.behave()


@for_each_scenario(FEATURE)
def test_scenario(ran, expected):
    expected.check(ran)


def test_each_event_has_its_turn_its_agent_and_its_source(ran):
    [transcript] = ran.transcript("Another agent answers")["transcripts"]
    seen = [(each["type"], each.get("agent", each.get("speaker"))) for each in transcript["events"]]
    assert seen == [
        ("message", "Me"),
        ("hand-over", "Assistant"),
        ("tool call", "Billing"),
        ("message", "Billing"),
    ]
    assert {(each["turn"], *each["seen_by"]) for each in transcript["events"]} == {(1, "driver")}
    assert [turn["state"] for turn in transcript["turns"]] == ["done"]


def test_what_had_streamed_is_kept_as_cut_off(ran):
    [transcript] = ran.transcript("A stream that stops short")["transcripts"]
    assert [(each["text"], each["whole"]) for each in transcript["events"]] == [
        ("cut", True),
        ("A full", False),
    ]
    assert [turn["state"] for turn in transcript["turns"]] == ["failed"]


def test_a_scenario_without_behave(tmp_path):
    program = f"{FILES['conversation.py']}\nprint(len(scene.transcript.messages))"
    ran = Project(tmp_path).start("python", "-c", program).finish()
    assert (ran.code, ran.stdout) == (0, "2\n"), ran.output
