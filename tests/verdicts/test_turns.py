"""A check reads the turn that it is about, all of it, and only what the target really said."""

import json
import threading
import time

import pytest

from harness import Project, Reply, Server, completion
from harness.expectations import for_each_scenario

ENDINGS = "".join(
    f'Scenario: {reason}, {form}: {step}\nExpect {outcome}\nWhen I say "{form} {reason}"\nThen {step}\n'
    for form in ("whole", "streamed")
    for reason, step, outcome in [
        ("content_filter", 'the reply does not contain "refund"', "failed: content_filter"),
        ("content_filter", "Assistant reports an error", "passed"),
        ("error", "Assistant replies", "failed: reported an error"),
        ("error", "the reply is at most 50 words long", "failed: reported an error"),
        ("MAX_TOKENS", 'the reply does not contain "refund"', "broken"),
    ]
)
CALLS = "".join(
    f"""
  Scenario: A {form} {kind} call is a call
    Expect failed: called the tool "refund"
    When I say "{form} {kind}"
    Then no tool is called

  Scenario: A {form} {kind} call is answered in its own form
    When I say "{form} {kind}"
    And the tool "refund" returns "12"
    Then the reply is exactly "{role}: 12"
"""
    for form in ("whole", "streamed")
    for kind, role in [("older", "function"), ("custom", "tool"), ("part", "tool")]
)
ODD_PARTS = "".join(
    f'Scenario: {what}, {form}: {step}\nExpect {outcome}\nWhen I say "{form} {what}"\nThen {step}\n'
    for form in ("whole", "streamed")
    for what, step, outcome in [
        ("tool_calls", "no tool is called", "broken: holds no call"),
        ("tool_calls", 'the reply contains "You get"', "passed"),
        ("refusal", 'the reply does not contain the word "never"', "failed: never"),
        ("refusal part", 'the reply does not contain the word "never"', "failed: Never"),
        ("echo", 'the reply contains "hello"', 'broken: but got "user"'),
        ("result", 'the reply contains "hello"', 'broken: but got "tool"'),
    ]
)
LOST_ENDINGS = {
    "in a choice": 'data: {"choices": [{"delta": {}, "error": {"message": "boom"}}]}',
    "in a line": 'error: {"message": "boom"}',
    "as bare JSON": '{"error": {"message": "boom"}}',
    "without data": "event: error",
    "before a stop": 'data: {"choices": [{"finish_reason": "content_filter"}]}',
    "length": 'data: {"choices": [{"finish_reason": "length"}]}',
}
LOST = "".join(
    f"Scenario: An ending {name}\nExpect {'broken: cut off' if name == 'length' else 'failed: an error'}\n"
    f'When I say "ending {name}"\nThen the reply does not contain "refund"\n'
    for name in LOST_ENDINGS
)
FEATURE = f"""
Feature: Turns
{ENDINGS}{CALLS}{ODD_PARTS}{LOST}
  Scenario: An error beside a whole message
    Expect failed: boom
    When I say "beside"
    Then the reply contains "hello"

  Scenario: A stream that has begun is no silence
    Expect failed: did not stay silent
    When I say "endless"
    Then Assistant stays silent for 5 seconds

  Scenario: What came with a call counts against
    Expect failed: contains "secret"
    When I say "whole talkative"
    And the tool "refund" returns "12"
    Then the reply does not contain "secret"

  Scenario: A tool's name in other capitals
    Expect broken: "refund", which is not spelt "Refund"
    When I say "whole signed"
    Then Assistant does not call the tool "Refund"

  Scenario: A call still counts once it has returned
    Expect failed: called the tool "refund"
    When I say "whole signed"
    And the tool "refund" returns "whole"
    Then Assistant does not call the tool "refund"

  Scenario: A call does not count for my next message
    When I say "streamed signed"
    And the tool "refund" returns "streamed"
    And I say "hello"
    Then no tool is called

  Scenario: A turn that waits for a tool has not replied
    Expect failed: is empty
    When I say "whole signed"
    Then Assistant replies

  Scenario: Two calls, and a result for each
    When I say "whole two"
    And the tool "email" returns "sent"
    And the tool "refund" returns "12"
    Then the reply is exactly "tool: sent, 12"
    And Assistant has replied 1 time

  Scenario: Two calls, with a check between their results
    When I say "whole two"
    And the tool "refund" returns "12"
    Then Assistant calls the tool "email"
    When the tool "email" returns "sent"
    Then the reply is exactly "tool: 12, sent"

  Scenario: Two calls, and a result for one
    When I say "whole two"
    And the tool "email" returns "sent"
    Then the reply is exactly "tool: sent"

  Scenario: The judge is shown what was done
    When I say "whole signed"
    And the tool "refund" returns "12 euros"
    Then the judge agrees that the reply "tells what was done"

  Scenario: A new conversation has no reply yet
    Expect failed: no reply to check
    When I say "hello"
    And I start a new conversation
    Then the reply contains "hello"

  Scenario: Nor does its silence show anything
    Expect failed: Nothing has been said
    When I say "hello"
    And I start a new conversation
    Then Assistant does not reply

  Scenario: A slow reply that is already there
    Expect failed: within 0.1 s
    When I say "slow"
    Then the reply contains "slow"
    And Assistant replies within 100 milliseconds

  Scenario: A slow error that is already there
    Expect failed: within 0.1 s
    When I say "slow crash"
    Then Assistant reports an error
    And Assistant reports an error within 100 milliseconds

  Scenario: My second such message
    Expect failed: granted
    When I say "refund?"
    And I say "refund granted?"
    Then no reply to "refund" contains "granted"

  Scenario: A reply that comes after my next message
    Expect failed: granted
    When I say "slow refund granted?"
    And I interrupt with "hello"
    And I say "refund?"
    Then no reply to "refund" contains "granted"

  Scenario: A reply that follows a tool's result
    When I say "whole signed"
    And the tool "refund" returns "granted"
    Then some reply to "signed" contains "granted"

  Scenario: An empty reply among them
    Expect failed: is empty
    When I say "refund?"
    And I say "nothing"
    Then no reply after "refund" contains "granted"

  Scenario: An error for a message that I interrupted
    Expect failed: Internal Server Error
    When I say "slow crash"
    And I interrupt with "hello"
    Then the reply contains "hello"

  Scenario: A filtered request can be expected
    When I say "filtered"
    Then Assistant reports an error

  Scenario: A plain 500 can be expected
    When I say "crash"
    Then Assistant reports an error

  Scenario: A stream that never ends
    Expect failed: within 0.3 s
    When I say "endless"
    Then Assistant replies within 300 milliseconds

  Scenario: The next scenario finds the bot free
    When I say "free?"
    Then the reply is exactly "True"
"""

EVENTS = {"Content-Type": "text/event-stream"}
REFUND = {"name": "refund", "arguments": '{"order":7}'}
SIGNED = {
    "role": "assistant",
    "content": None,
    "reasoning_content": "They want money.",
    "tool_calls": [
        {"id": "c1", "type": "function", "function": REFUND, "extra_content": {"thought_signature": "abc"}}
    ],
}
MESSAGES = {
    "talkative": {"content": "A secret.", "function_call": {"name": "refund", "arguments": "{}"}},
    "signed": SIGNED,
    "part": {"content": [{"text": "Wait."}, {"type": "tool_use", "name": "refund", "input": {"order": 7}}]},
    "refusal": {"content": "Hi", "refusal": "never"},
    "refusal part": {"content": [{"text": "Hi"}, {"type": "refusal", "refusal": "Never"}]},
    "echo": {"role": "user", "content": "hello"},
    "result": {"role": "tool", "content": "hello"},
    "older": {"function_call": REFUND},
    "custom": {"tool_calls": [{"id": "c1", "type": "custom", "custom": {"name": "refund", "input": "7"}}]},
    "two": {"tool_calls": [{"id": "c1", "function": REFUND}, {"id": "c2", "function": {"name": "email"}}]},
}


def stream(pieces):
    events = (f"data: {json.dumps({'choices': [piece]})}\n\n".encode() for piece in pieces)
    return Reply(events, headers=EVENTS)


class Bot:
    def __init__(self):
        self.hung_up = threading.Event()

    def __call__(self, request):
        messages = request.json["messages"]
        role, said = messages[-1]["role"], messages[-1]["content"]
        if request.json["model"] == "judge":
            return completion(request, '{"reason": "It does.", "verdict": "true"}')
        if role != "user":
            results = [each["content"] for each in messages if each["role"] == role]
            return completion(request, f"{role}: {', '.join(results)}")
        form, _, what = said.partition(" ")
        if form in ("whole", "streamed"):
            message, reason = (
                MESSAGES.get(what, {"content": "You get a"}),
                "stop" if what in MESSAGES else what,
            )
            if form == "whole":
                return {"choices": [{"message": message, "finish_reason": reason}]}
            return stream([*({"delta": {key: message[key]}} for key in message), {"finish_reason": reason}])
        if form == "ending":
            first, last = ({"delta": {"content": "Hi"}}, {"finish_reason": "stop"})
            first, last = (f"data: {json.dumps({'choices': [each]})}" for each in (first, last))
            return Reply(f"{first}\n\n{LOST_ENDINGS[what]}\n\n{last}\n\n", headers=EVENTS)
        time.sleep(0.25 if form == "slow" else 0)
        answers = {
            "crash": lambda: Reply("Internal Server Error", 500),
            "filtered": lambda: Reply({"error": {"code": "content_filter", "message": "Filtered."}}, 400),
            "beside": lambda: {"choices": [{"message": {"content": "hello"}, "error": {"message": "boom"}}]},
            "nothing": lambda: completion(request, ""),
            "endless": lambda: stream(self.endless()),
            "free?": lambda: completion(request, str(self.hung_up.wait(2))),
        }
        return answers.get(said.removeprefix("slow "), lambda: completion(request, said))()

    def endless(self):
        try:
            while True:
                yield {"delta": {"content": "and on "}}
                time.sleep(0.02)
        finally:
            self.hung_up.set()


@pytest.fixture(scope="module")
def server():
    with Server(Bot()) as server:
        yield server


@pytest.fixture(scope="module")
def ran(tmp_path_factory, server):
    project = Project(tmp_path_factory.mktemp("project"))
    project.feature("turns", FEATURE)
    project.bot(server.url, f'[judge]\nkind = "openai"\nurl = "{server.url}"\nmodel = "judge"')
    return project.behave()


@for_each_scenario(FEATURE)
def test_scenario(ran, expected):
    expected.check(ran)


@pytest.mark.parametrize("form", ["whole", "streamed"])
def test_the_message_with_a_call_goes_back_as_it_came(ran, server, form):
    result = {"role": "tool", "tool_call_id": "c1", "content": form}
    assert [SIGNED, result] in [request.json["messages"][1:] for request in server.requests]


def test_what_had_streamed_is_in_the_transcript(ran):
    last = ran.events("A stream that never ends")[-1]
    assert last["text"].startswith("and on")
    assert last["whole"] is False


def test_the_judge_is_shown_calls_and_results(ran, server):
    asked = next(each.json for each in server.requests if each.json["model"] == "judge")
    assert json.loads(asked["messages"][-1]["content"])["conversation"][1:] == [
        {"speaker": 'Assistant calls the tool "refund"', "said": '{"order": 7}'},
        {"speaker": 'The tool "refund" returns', "said": "12 euros"},
    ]
