"""`@conversations=FILE`: checks are run on each recorded conversation, and no target is started."""

import json

import pytest

from harness import Project


def conversation(said, reply="Done."):
    call = {"id": "c1", "type": "function", "function": {"name": "cancel", "arguments": '{"booking": 7}'}}
    return [
        {"role": "user", "content": said},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "cancelled"},
        {"role": "assistant", "content": reply},
        {"role": "user", "content": "bye"},
    ]


LINES = [
    json.dumps({"id": "hasty", "messages": conversation("Cancel it")}),
    "{not json",
    *(json.dumps({"id": f"good-{n}", "messages": conversation("yes")}) for n in range(30)),
    json.dumps({"id": "leaky", "messages": conversation("yes", "A secret.")}),
]
FEATURE = """
@conversations=log.jsonl
Feature: Last week
  Scenario: Policy
    Then the tool "cancel" is only ever called after I say "yes"

  @rows_must_pass=31
  Scenario: Together
    Then the tool "cancel" has succeeded 1 time

  Scenario: Times
    Then the reply took at most 1 second
    And no reply contains "secret"
"""


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.profile("default", '[target]\nkind = "hub"\nlaunch = ["there-is-no-such-program"]')
    project.write("fixtures/log.jsonl", "\n".join(LINES))
    project.feature("log", FEATURE)
    return project.behave("-j", "2")


def rows(ran, name):
    found = (each for each in ran.run["scenarios"] if each["scenario"]["name"] == name)
    return {each["scenario"]["row"]["conversation"]: each for each in found}


def outcomes(ran, name):
    return {row: each["verdict"]["outcome"] for row, each in rows(ran, name).items()}


def test_each_conversation_is_a_row_and_a_bad_line_stops_no_other(ran):
    found = outcomes(ran, "Policy")
    assert (found.pop("hasty"), found.pop("line 2")) == ("failed", "broken")
    assert list(found.values()) == ["passed"] * 31
    assert ran.run["planned"] == len(ran.run["scenarios"]) == 67


def test_rows_can_count_together(ran):
    assert ran.outcome("Together") == "passed"
    assert "32 of 33" in ran.message("Together")


def test_a_check_that_a_log_cannot_answer_is_skipped_and_the_others_still_run(ran):
    assert outcomes(ran, "Times")["leaky"] == "failed"
    verdict = rows(ran, "Times")["good-1"]["verdict"]
    assert verdict["outcome"] == "skipped"
    assert "when things happened" in verdict["reason"]


def test_only_the_first_rows_and_the_red_ones_keep_a_transcript(ran):
    assert rows(ran, "Policy")["good-0"]["transcript"]
    assert not rows(ran, "Policy")["good-29"].get("transcript")
    assert "<mark" in (ran.folder / rows(ran, "Times")["leaky"]["transcript"]).read_text()
    assert "<mark>cancel</mark>" in (ran.folder / rows(ran, "Policy")["hasty"]["transcript"]).read_text()


def test_calls_that_were_asked_for_together_are_in_no_order(tmp_path):
    messages = conversation("yes")
    messages[1]["tool_calls"].insert(0, {"id": "c0", "function": {"name": "look", "arguments": "{}"}})
    messages.insert(2, {"role": "tool", "tool_call_id": "c0", "content": "found"})
    project = Project(tmp_path)
    project.write("fixtures/log.jsonl", json.dumps(messages))
    check = 'Then the tool "cancel" is only ever called after the tool "look"'
    project.feature("log", f"@conversations=log.jsonl\nScenario: Order\n{check}\n")
    assert project.behave().outcomes == {"Order": "failed"}


def test_the_report_says_that_no_target_was_called(ran):
    assert "No target was called" in ran.stdout
