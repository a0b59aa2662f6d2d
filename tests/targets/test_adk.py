"""The `adk` driver, against a server that sends ADK's events as each message tells it to."""

import base64
import json
import uuid

import pytest

from harness import Project, Reply, Server
from harness.expectations import for_each_scenario

FEATURE = """
Feature: ADK

  Background:
    Given I am chatting with Triage

  Scenario: Pieces and the whole are one reply
    When I say "hello"
    Then Triage's reply is exactly "Hello there"
    And no tool is called

  Scenario: A hand-over and a tool
    When I say "order"
    Then Triage hands over to Billing
    And Billing calls the tool "lookup_order" with:
      | order | 7 |
    And the tool "lookup_order" has succeeded 1 time
    And only the tools "lookup_order" have been called
    And the result of the tool "lookup_order" is exactly "shipped"
    And Billing's reply is exactly "It has shipped"

  Scenario: Agents that write side by side
    When I say "parallel"
    Then Billing's reply is exactly "one two"
    And Docs's reply is exactly "three four"

  Scenario: An approved call
    When I say "refund"
    Then I am asked to approve the tool "refund"
    And the tool "refund" has not been called
    When I approve the request
    Then the tool "refund" has succeeded 1 time

  Scenario: A declined call
    When I say "refund"
    And I decline the request
    Then the tool "refund" is never called

  Scenario: An approval that nobody answers
    Expect failed: approval
    When I say "refund"
    Then Billing replies

  Scenario: A result with the status error
    When I say "sorry"
    Then the tool "lookup_order" has failed

  Scenario: A search that the model runs itself is a tool
    Expect failed: google_search
    When I say "search"
    Then no tool is called

  Scenario: An agent that is used as a tool hides its own tools
    Expect broken: "researcher" looks like an agent that is used as a tool
    When I say "delegate"
    Then the tool "researcher" is called
    Then the tool "refund" is not called

  Scenario: Such an agent has a name, and is not thought idle
    Expect broken: "researcher" looks like an agent that is used as a tool
    When I say "hello"
    Then researcher is not involved
    When I say "delegate"
    Then researcher is not involved

  Scenario: A stream that stops in mid-sentence
    Expect broken: The stream closed before the agent's final response
    When I say "cut"
    Then the reply does not contain "x"

  Scenario: A stream that stops after a result
    Expect broken: The stream closed before the agent's final response
    When I say "early"
    Then the tool "refund" is not called

  Scenario: A stream with nothing in it
    Expect broken: The stream closed before
    When I say "nothing"
    Then no tool is called

  Scenario: A reply that a token limit ends
    Expect broken: cut off
    When I say "long"
    Then the reply does not contain "x"

  Scenario: An unknown event
    Expect broken: an event that hubspec does not know, "telepathy"
    When I say "event"
    Then no tool is called

  Scenario: An unknown part
    Expect broken: an event that hubspec does not know, "robotCall"
    When I say "part"
    Then no tool is called

  Scenario: A run that fails inside a 200
    Expect failed: the order book is down
    When I say "raise"
    Then Triage replies

  Scenario: A tool that wants a login
    Expect broken: Triage asks me to log in
    When I say "login"
    Then Triage replies

  Scenario: Each user has an id and a login of their own
    Given I am the user "ann"
    When I say "who"
    Then the reply is exactly "ann/1 with ann's"
    When I switch to the user "bob"
    And I say "who"
    Then the reply contains "with the shop's"
    And the reply does not contain "ann"

  Scenario: An attachment
    When I attach "note.txt"
    And I say "file"
    Then the reply is exactly "text/plain: a note"
"""


def event(*parts, author="Triage", **more):
    return {"id": uuid.uuid4().hex, "author": author, "content": {"parts": list(parts)}, **more}


def says(text, **more):
    return event({"text": text}, **more)


def calls(name, args, call="c1", **more):
    return event({"functionCall": {"id": call, "name": name, "args": args}}, **more)


def returns(name, response, call="c1", **more):
    return event({"functionResponse": {"id": call, "name": name, "response": response}}, **more)


BILLING = {"author": "Billing"}
USAGE = {"usageMetadata": {"promptTokenCount": 30, "candidatesTokenCount": 5, "thoughtsTokenCount": 2}}
TO_BILLING = [
    calls("transfer_to_agent", {"agent_name": "Billing"}, "t1", **USAGE),
    returns("transfer_to_agent", {"result": None}, "t1", actions={"transferToAgent": "Billing"}),
]
ORIGINAL = {"originalFunctionCall": {"id": "c1", "name": "refund", "args": {"order": 7}}}
RUNS = {
    "hello": [
        event({"text": "Hm.", "thought": True}, partial=True),
        says("Hello", partial=True),
        says(" there", partial=True),
        event({"text": "Hm.", "thought": True}, {"text": "Hello there"}, {"thoughtSignature": "abc"}),
        {"author": "Triage", "actions": {"stateDelta": {"greeted": True}}},
    ],
    "order": [
        *TO_BILLING,
        calls("lookup_order", None, partial=True, **BILLING, **USAGE),
        calls("lookup_order", {"order": 7}, **BILLING, **USAGE),
        returns("lookup_order", {"result": "shipped"}, **BILLING),
        says("It has shipped", **BILLING, **USAGE),
    ],
    "parallel": [
        says("one", partial=True, **BILLING),
        says("three", partial=True, author="Docs"),
        says("one two", **BILLING),
        says("three four", author="Docs"),
    ],
    "refund": [
        *TO_BILLING,
        calls("refund", {"order": 7}, **BILLING),
        calls("adk_request_confirmation", ORIGINAL, "a1", longRunningToolIds=["a1"], **BILLING),
        returns("refund", {"error": "Needs confirmation."}, actions={"skipSummarization": True}, **BILLING),
    ],
    True: [returns("refund", {"result": "paid"}, **BILLING), says("Paid", **BILLING)],
    False: [returns("refund", {"error": "This tool call is rejected."}, **BILLING), says("No", **BILLING)],
    "sorry": [calls("lookup_order", {}), returns("lookup_order", {"status": "error"}), says("Sorry")],
    "search": [says("Sunny", groundingMetadata={"webSearchQueries": ["weather"]})],
    "delegate": [
        calls("researcher", {"request": "look"}),
        returns("researcher", {"result": "ok"}),
        says("Ok"),
    ],
    "cut": [says("Half of", partial=True)],
    "early": [says("One moment"), calls("lookup_order", {}), returns("lookup_order", {"result": "shipped"})],
    "nothing": [],
    "long": [says("Half of", finishReason="MAX_TOKENS", errorCode="MAX_TOKENS")],
    "event": [says("Hello"), {"telepathy": {}}],
    "part": [event({"text": "Hello"}, {"robotCall": {}})],
    "raise": [
        calls("lookup_order", {}),
        {"author": "Triage", "errorCode": "OSError", "errorMessage": "the order book is down"},
        {"error": "OSError: the order book is down"},
    ],
    "login": [calls("adk_request_credential", {}, longRunningToolIds=["c1"])],
}


def adk(request):
    if request.path == "/list-apps":
        return ["other", "shop"]
    if request.path == "/apps/shop/app-info":
        researcher = {"name": "researcher", "parameters": {"properties": {"request": {}}}}
        triage = {"tools": [{"functionDeclarations": [researcher]}]}
        return {"rootAgentName": "Triage", "agents": {"Billing": {}, "Docs": {}, "Triage": triage}}
    if request.path != "/run_sse":
        return {"id": uuid.uuid4().hex}
    first, *files = request.json["newMessage"]["parts"]
    if answer := first.get("functionResponse"):
        assert (answer["id"], answer["name"]) == ("a1", "adk_request_confirmation")
        events = RUNS[answer["response"]["confirmed"]]
    elif files:
        file = files[0]["inlineData"]
        events = [says(f"{file['mimeType']}: {base64.b64decode(file['data']).decode()}")]
    else:
        events = RUNS.get(
            first["text"], [says(f"{request.json['userId']} with {request.headers['x-login']}")]
        )
    chunks = (f"data: {json.dumps(each)}\n\n".encode() for each in events)
    return Reply(chunks, headers={"Content-Type": "text/event-stream"})


PROFILE = """
    [target]
    kind = "adk"
    url = "{url}"
    app = "{app}"
    headers = {{ X-Login = "the shop's" }}

    [users]
    ann = {{ id = "ann/1", headers = {{ x-login = "ann's" }} }}
    bob = {{}}
"""


@pytest.fixture(scope="module")
def server():
    with Server(adk) as running:
        yield running


@pytest.fixture(scope="module")
def ran(server, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("adk"))
    project.profile("default", PROFILE.format(url=server.url, app="shop"))
    project.write("fixtures/note.txt", "a note")
    project.feature("adk", FEATURE)
    return project.behave()


@for_each_scenario(FEATURE)
def test_scenario(ran, expected):
    expected.check(ran)


@pytest.mark.parametrize(
    ("name", "last"),
    [
        ("A stream that stops in mid-sentence", "Half of"),
        ("An unknown event", "Hello"),
        ("A run that fails inside a 200", "the order book is down"),
    ],
)
def test_the_transcript_keeps_what_came_once(ran, name, last):
    assert [each["text"] for each in ran.events(name)][1:] == [last]


def test_an_unanswered_approval_is_in_the_transcript(ran):
    [call] = ran.events("An approval that nobody answers", "tool call")
    assert (call["name"], call["state"], call.get("result")) == ("refund", "waiting", None)


def test_tokens_are_counted_once_for_each_model_call(ran):
    [turn] = ran.transcript("A hand-over and a tool")["transcripts"][0]["turns"]
    assert turn["tokens"] == {"prompt": 90, "answer": 21}


def test_each_session_is_deleted(ran, server):
    asked = [(each.method, each.path) for each in server.requests if "/sessions" in each.path]
    assert ("POST", "/apps/shop/users/ann%2F1/sessions") in asked
    assert sum(method == "DELETE" for method, _ in asked) == len(asked) / 2


@pytest.mark.parametrize(
    ("app", "saying"),
    [("shopp", 'has no app "shopp". Did you mean "shop"'), ("", 'the apps "other" and "shop"')],
)
def test_the_app_must_be_one_of_the_servers(server, tmp_path, app, saying):
    project = Project(tmp_path)
    project.profile("default", PROFILE.format(url=server.url, app=app))
    project.feature("adk", 'Scenario: Hello\n  When I say "hello"\n  Then Assistant replies')
    ran = project.behave()
    assert ran.code != 0
    assert saying in ran.output
