"""The kind ag-ui, on an endpoint whose events depend on what I say."""

import json

import pytest

from harness import Project, Reply, Server
from harness.expectations import for_each_scenario
from hubspec.conversation import Approval, Conventions, Observer, Source, Timeline, ToolCall, ToolResult


def event(kind, **fields):
    return {"type": kind, **fields}


def says(text, key="m", **more):
    return [
        event("TEXT_MESSAGE_START", messageId=key, role="assistant", **more),
        *(event("TEXT_MESSAGE_CONTENT", messageId=key, delta=each) for each in (text[:3], text[3:]) if each),
        event("TEXT_MESSAGE_END", messageId=key),
    ]


def calls(name, key="c", **more):
    return [
        event("TOOL_CALL_START", toolCallId=key, toolCallName=name, parentMessageId=f"of-{key}", **more),
        *(event("TOOL_CALL_ARGS", toolCallId=key, delta=each) for each in ('{"ord', 'er": 7}')),
        event("TOOL_CALL_END", toolCallId=key),
    ]


def result(text, key="c"):
    return event("TOOL_CALL_RESULT", messageId=f"to-{key}", toolCallId=key, content=text)


def outcome(name):
    value = json.dumps({"pydantic_ai": {"outcome": name}})
    return event("REASONING_ENCRYPTED_VALUE", subtype="message", entityId="to-c", encryptedValue=value)


def pause(**interrupt):
    return event("RUN_FINISHED", outcome={"type": "interrupt", "interrupts": [{"id": "i", **interrupt}]})


def snapshot(*messages):
    return event("MESSAGES_SNAPSHOT", messages=[{"role": "assistant", **each} for each in messages])


END = event("RUN_FINISHED")
CALL = {"id": "c", "type": "function", "function": {"name": "lookup", "arguments": '{"order": 7}'}}
LOOKED_UP = [
    {"id": "x", "toolCalls": [CALL]},
    {"id": "y", "role": "tool", "toolCallId": "c", "content": "shipped"},
    {"id": "z", "content": "It has shipped."},
]
UNUSED = "RUN_STARTED STEP_STARTED STEP_FINISHED ACTIVITY_SNAPSHOT ACTIVITY_DELTA RAW CUSTOM REASONING_START"
RUNS = {
    "look": [
        *map(event, UNUSED.split()),
        event("REASONING_MESSAGE_CHUNK", messageId="r", delta="Best "),
        event("REASONING_MESSAGE_CHUNK", delta="check."),
        event("STATE_SNAPSHOT", snapshot={"seen": []}),
        event("STATE_DELTA", delta=[{"op": "add", "path": "/seen/-", "value": 7}]),
        *says("", "of-c"),
        *calls("lookup"),
        result("shipped"),
        *says("It has shipped."),
        event("RUN_FINISHED", usage=[{"inputTokens": 30, "outputTokens": 7}] * 2),
    ],
    "chunks": [
        event("TOOL_CALL_CHUNK", toolCallId="c", toolCallName="lookup", delta='{"order"'),
        event("TOOL_CALL_CHUNK", delta=": 7}"),
        event("TOOL_CALL_CHUNK", toolCallId="d", toolCallName="log"),
        result([{"type": "text", "text": "shipped"}]),
        event("TEXT_MESSAGE_CHUNK", messageId="s", role="system", delta="Be kind."),
        event("TEXT_MESSAGE_CHUNK", messageId="m", delta="It has "),
        event("TEXT_MESSAGE_CHUNK", delta="shipped."),
        END,
    ],
    "snapshot": [snapshot(*LOOKED_UP), END],
    "both": [*calls("lookup"), result("shipped"), *says("It has shipped."), snapshot(*LOOKED_UP), END],
    "more": [snapshot(*LOOKED_UP, {"id": "n", "content": "Anything else?"}), END],
    "redact": [*says("The code is 1234."), snapshot({"id": "m", "content": "The code is secret."}), END],
    "tool error": [snapshot(LOOKED_UP[0], LOOKED_UP[1] | {"error": "down"}), END],
    "raise": [*calls("lookup"), result("Interrupted."), outcome("failed"), *says("Sorry."), END],
    "team": [
        event("SUBAGENT_STARTED", subagentRunId="s", name="Billing"),
        *calls("lookup", subagentRunId="s"),
        result("shipped"),
        *says("It has shipped.", subagentRunId="s"),
        event("SUBAGENT_FINISHED", subagentRunId="s"),
        *says("Anything else?", "n"),
        END,
    ],
    "named": [*says("One moment."), *says("Hello.", "n", name="helper"), END],
    "refund": [*calls("refund"), pause(reason="tool_call", toolCallId="c")],
    "confirm": [pause(reason="confirmation", message="Sure?")],
    "schema": [pause(reason="app:x", responseSchema={"properties": {"go": {"type": "boolean"}}})],
    "form": [pause(reason="input_required", message="Which colour?")],
    "cut": says("So far"),
    "unknown": [*says("So far"), event("TOOL_CALL_TELEPORTED"), END],
    "nonsense": [*says("So far"), event("TOOL_CALL_ARGS", toolCallId="never begun"), END],
    "fail": [*says("So far"), event("RUN_ERROR", message="The database is down")],
    "cancel": [*says("So far"), event("RUN_FINISHED", outcome={"type": "cancelled"})],
}


def endpoint(request):
    body = request.json
    said = [each["content"] for each in body["messages"] if each["role"] == "user"][-1]
    if said == "page":
        return Reply("<p>Welcome</p>", headers={"Content-Type": "text/html"})
    if resume := body.get("resume"):
        answer = resume[0].get("payload", resume[0]["status"])
        paid = [result("paid")] if answer == {"approved": True} else [result("No."), outcome("denied")]
        events = [*(paid if len(body["messages"]) > 1 else []), *says(f"Got {json.dumps(answer)}", "n"), END]
    else:
        echo = [*says(f"{request.headers['X-Shop']} {request.headers['X-User']} {said}", "n"), END]
        events = RUNS.get(str(said), echo)
    text = "".join(f"data: {json.dumps(each)}\n\n" for each in events)
    return Reply(text, headers={"Content-Type": "text/event-stream"})


ALONE = """
    Scenario: A call, its result and a reply
      When I say "look"
      Then the tool "lookup" has succeeded with:
        | order | 7 |
      And every reply is exactly "It has shipped."
      When I say "and then"
      Then Assistant replies

    Scenario: Chunks
      When I say "chunks"
      Then the tool "lookup" has succeeded with:
        | order | 7 |
      And the result of the tool "lookup" is exactly "shipped"
      And the tool "log" is called
      And every reply is exactly "It has shipped."

    Scenario: Snapshots alone
      When I say "snapshot"
      Then the reply is exactly "It has shipped."
      When I say "more"
      Then the reply is exactly "Anything else?"
      And the tool "lookup" has succeeded 1 time

    Scenario: A snapshot that renames what was streamed
      When I say "both"
      Then the tool "lookup" has been called 1 time

    Scenario: A snapshot that rewrites a reply
      When I say "redact"
      Then every reply is exactly "The code is secret."

    Scenario: A result with an error
      When I say "tool error"
      Then the tool "lookup" has failed 1 time

    Scenario: A failure that Pydantic AI marks afterwards
      When I say "raise"
      Then the tool "lookup" has failed 1 time

    Scenario: The only agent gives its name
      When I say "named"
      Then the reply contains "Hello."

    Scenario: Approving
      When I say "refund"
      Then I am asked to approve the tool "refund"
      And the tool "refund" has not been called
      When I approve the request
      Then the tool "refund" has succeeded 1 time

    Scenario: Declining
      When I say "refund"
      And I decline the request
      Then the reply contains "false"
      And the tool "refund" is never called

    Scenario: Saying something else cancels the request
      When I say "refund"
      Then I am asked for approval
      When I say "never mind"
      Then the reply contains "cancelled"
      And the tool "refund" is never called

    Scenario: A confirmation takes a plain yes
      When I say "confirm"
      And I approve the request
      Then the reply is exactly "Got true"

    Scenario: A schema names the answer
      When I say "schema"
      And I decline the request
      Then the reply is exactly 'Got {"go": false}'

    Scenario: An answer that only the application knows
      Expect broken: set "approve" and "decline"
      When I say "form"
      And I approve the request
      Then Assistant replies

    Scenario: Headers and attachments
      Given I am the user "ann"
      When I attach "dot.png"
      And I say "see"
      Then the reply contains "kettles ann"
      And the reply contains "'source': {'type': 'data', 'value': 'ZG90', 'mimeType': 'image/png'}"

    Scenario: Nobody answers
      Expect failed: the target waits for my approval of the tool "refund"
      When I say "refund"
      Then Assistant replies

    Scenario: A page
      Expect broken: should answer with a stream of events, but sent "<p>Welcome</p>"
      When I say "page"
      Then Assistant replies
"""
ENDINGS = {
    "cut": "broken: The stream closed before RUN_FINISHED",
    "unknown": 'broken: does not know, "TOOL_CALL_TELEPORTED"',
    "nonsense": "broken: its protocol does not allow",
    "fail": "failed: The database is down",
    "cancel": "failed: The run was cancelled",
}
ALONE += "".join(
    f"""
    Scenario: {said}
      Expect {ending}
      When I say "{said}"
      Then the reply does not contain "refund"
    """.rstrip(" ")
    for said, ending in ENDINGS.items()
)
TEAM = """
    Scenario: Sub-agents
      When I say "team"
      Then Triage hands over to Billing
      And Billing calls the tool "lookup"
      And Billing's reply is exactly "It has shipped."
      And Triage's reply is exactly "Anything else?"

    Scenario: The profile's own answer
      When I say "form"
      And I approve the request
      Then the reply is exactly 'Got ["red"]'
"""
AGENTS = 'agents = ["Triage", "Billing"]\n'


def run(root, url, feature, more):
    project = Project(root)
    project.profile("default", f'[target]\nkind = "ag-ui"\nurl = "{url}/chat/"\n{more}')
    project.write("fixtures/dot.png", b"dot")
    project.feature("desk", feature)
    return project.behave()


@pytest.fixture(scope="module")
def server():
    with Server(endpoint) as server:
        yield server


@pytest.fixture(scope="module")
def alone(server, tmp_path_factory):
    more = 'headers = { X-Shop = "kettles" }\n[users.ann]\nheaders = { X-User = "ann" }'
    return run(tmp_path_factory.mktemp("alone"), server.url, ALONE, more)


@pytest.fixture(scope="module")
def team(server, tmp_path_factory):
    more = AGENTS + 'subagents = true\napprove = ["red"]\ndecline = false'
    return run(tmp_path_factory.mktemp("team"), server.url, TEAM, more)


@for_each_scenario(ALONE)
def test_one_agent(alone, expected):
    expected.check(alone)


@for_each_scenario(TEAM)
def test_a_team(team, expected):
    expected.check(team)


@pytest.mark.parametrize("name", ENDINGS)
def test_the_transcript_keeps_what_had_come(alone, name):
    assert [each["text"] for each in alone.events(name)][:2] == [name, "So far"]


def test_learning_an_agents_name_is_no_hand_over(alone):
    assert alone.events("The only agent gives its name", "hand-over") == []


def test_a_cancelled_call_was_not_made_although_the_stand_in_saw_its_result_first():
    timeline = Timeline()
    timeline.begin_turn()
    driver, witness = (Observer(timeline, each, Conventions()) for each in (Source.DRIVER, Source.STAND_IN))
    driver.call(ToolCall("refund", id="c", turn=1))
    driver.ask(Approval("Pay?", call="c", turn=1))
    timeline.begin_turn()
    witness.result(ToolResult("c", "Cancelled by user."), 2, 0)
    driver.result(ToolResult("c", "Cancelled by user.", failed=True), 2, 0)
    assert not timeline.call("c").was_made


def test_a_reply_counts_once(alone):
    texts = [each["text"] for each in alone.events("A snapshot that renames what was streamed")]
    assert texts == ["both", "It has shipped."]


def test_the_next_request_carries_the_messages_and_the_state(alone, server):
    [request] = [each for each in server.requests if b"and then" in each.body]
    assert (request.path, request.json["state"]) == ("/chat/", {"seen": [7]})
    assert request.json["messages"][1:-1] == [
        {"id": "r", "role": "reasoning", "content": "Best check."},
        {"id": "of-c", "role": "assistant", "toolCalls": [CALL]},
        {"id": "to-c", "role": "tool", "toolCallId": "c", "content": "shipped"},
        {"id": "m", "role": "assistant", "content": "It has shipped."},
    ]


def test_thinking_and_tokens_are_kept(alone):
    name = "A call, its result and a reply"
    assert alone.events(name)[1]["thinking"] == "Best check."
    assert alone.transcript(name)["transcripts"][0]["turns"][0]["tokens"] == {"prompt": 60, "answer": 14}


def test_a_team_that_may_hide_its_calls_proves_nothing_about_them(server, tmp_path):
    feature = 'Scenario: Hidden\n  When I say "hi"\n  Then the tool "refund" is never called'
    assert run(tmp_path, server.url, feature, AGENTS).outcomes == {"Hidden": "skipped"}
