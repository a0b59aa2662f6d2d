"""The kind langgraph, on a server whose events depend on what I say."""

import json
from collections import defaultdict

import pytest

from harness import Project, Reply, Server
from harness.expectations import for_each_scenario


def ai(text, key, name=None, **more):
    return {"type": "ai", "content": text, "id": key, "name": name, **more}


def calling(tool, key, name="Billing", order=7, call=None):
    return ai("", key, name, tool_calls=[{"name": tool, "args": {"order": order}, "id": call or f"c-{key}"}])


def returning(text, key, call=None, status="success"):
    call = call or f"c-{key}"
    return {"type": "tool", "content": text, "id": f"r-{key}", "tool_call_id": call, "status": status}


def update(*messages, node="Triage", within=""):
    return f"updates{within and f'|{within}:1'}", {node: {"messages": list(messages)}}


def chunks(text, key, node="Triage"):
    pieces = (ai(each, key) | {"type": "AIMessageChunk"} for each in (text[:3], text[3:]))
    return [("messages", [each, {"langgraph_node": node}]) for each in pieces]


def pause(*values):
    data = {"__interrupt__": [{"id": f"i{n}", "value": each} for n, each in enumerate(values)]}
    return [("updates|Billing:1", data), ("updates", data)]


TRANSFER = [calling("transfer_to_billing", "t", "Triage"), returning("Transferred", "t")]
DONE = ai("It is paid.", "done", "Billing", usage_metadata={"input_tokens": 30, "output_tokens": 7})
BACK = calling("transfer_back_to_triage", "b") | {
    "content": "Transferring back to Triage",
    "response_metadata": {"__is_handoff_back": True},
}
ASKING = update(calling("refund", "a") | {"content": "One moment."}, within="Billing")
RUNS = {
    "supervisor": [
        ("metadata", {"run_id": "1"}),
        update(TRANSFER[0], within="Triage"),
        update(*TRANSFER),
        update(calling("refund", "a"), within="Billing"),
        update(returning("paid", "a"), within="Billing"),
        update(DONE, within="Billing"),
        update(DONE, BACK, returning("Back", "b"), node="Billing"),
        ("custom", {"progress": 1}),
        *chunks("Anything else?", "else"),
        update(*TRANSFER, DONE, BACK, returning("Back", "b"), ai("Anything else?", "else")),
    ],
    "again": [update(*TRANSFER, DONE, ai("Hello again.", "again", "Triage"))],
    "one id": [
        update(calling("refund", "a", call="0"), returning("paid", "a", "0")),
        update(calling("refund", "b", call="0"), returning("no funds", "b", "0", "error")),
    ],
    "private": [
        *chunks('{"route": "secret"}', "router"),
        update(ai("A secret note.", "note", "Billing"), within="tools"),
        *chunks("The secret is 1234.", "m"),
        update(ai("The secret is 1234.", "m")),
        update(ai("I cannot say.", "m"), node="guard"),
    ],
    "short forms": [update({"role": "assistant", "content": "One."}), update(["ai", "Two."])],
    "long": [update(ai("It is", "m", response_metadata={"finish_reason": "length"}))],
    "batch": [
        ASKING,
        update(calling("refund", "b", order=8), calling("refund", "c", order=9), within="Billing"),
        *pause({"action_requests": [{"name": "refund", "args": {"order": order}} for order in (7, 9)]}),
    ],
    "each": [ASKING, *pause({"type": "tool_approval", "name": "refund", "tool_call_id": "c-a"})],
    "own": [ASKING, *pause({"question": "Pay 25 euros?"})],
    "question": pause("What is your address?"),
    "breakpoint": [ASKING, *pause()],
    "cut": chunks("So far", "m"),
    "cut late": chunks("So far", "m"),
    "unknown": [*chunks("So far", "m"), ("teleport|Billing:1", {})],
    "nonsense": [*chunks("So far", "m"), ("updates", [1])],
    "fail": [*chunks("So far", "m"), ("error", {"error": "OSError", "message": "The database is down"})],
}


class Graphs:
    """Keeps each thread's messages as LangGraph's `add_messages` does."""

    def __init__(self):
        self.messages, self.states = defaultdict(dict), {}

    def __call__(self, request):
        match request.path.split("/")[1:]:
            case ["assistants", "search"]:
                return [{"graph_id": "shop", "assistant_id": "a1"}]
            case ["assistants", "a1", "graph"]:
                edges = [("Triage", "Billing"), ("Billing", "Triage"), ("__start__", "Triage")]
                return {"edges": [{"source": source, "target": target} for source, target in edges]}
            case ["assistants", "a1", "subgraphs"]:
                return {"Billing": {}, "Triage": {}}
            case ["threads", thread, "runs", "stream"]:
                return self.run(thread, request)
            case ["threads", thread, "state"]:
                return self.states[thread]
        return Reply({"detail": "Not found"}, 404)

    def run(self, thread, request):
        body, said = request.json, ""
        if body.get("input"):
            said = str(body["input"]["messages"][0]["content"])
            echo = f"{request.headers['X-Shop']} {request.headers['X-User']} {said}"
            events = RUNS.get(said, [update(ai(echo, said))])
        else:
            answer = json.dumps(body.get("command", {}).get("resume"))
            status = "error" if "reject" in answer else "success"
            events = [update(returning("Done", "a", status=status), ai(f"Got {answer}", "got", "Billing"))]
        state = {"next": ["Triage"] if said == "cut" else [], "tasks": []}
        messages = self.messages[thread]
        for data in (data for name, data in events if name == "updates" and isinstance(data, dict)):
            [(node, written)] = data.items()
            if node == "__interrupt__":
                state = {"next": ["Billing"], "tasks": [{"interrupts": written}]}
                break
            for each in written["messages"]:
                each = ai(each[1], None) if isinstance(each, list) else {"type": "ai"} | each
                key = each.get("id") or str(len(messages))
                messages[key] = each | {"id": key}
        if said == "cut late":
            messages["m"] = ai("So far, so good.", "m")
        self.states[thread] = state | {"values": {"messages": list(messages.values())}}
        text = "".join(f"event: {name}\ndata: {json.dumps(data)}\n\n" for name, data in events)
        return Reply(text, headers={"Content-Type": "text/event-stream"})


FEATURE = """
    Scenario: A supervisor hides its worker's call from the thread
      Expect failed: refund
      When I say "supervisor"
      Then Billing does not call the tool "refund"

    Scenario: What is repeated counts once
      Given I am chatting with Triage
      When I say "supervisor"
      Then Triage hands over to Billing
      And Billing's reply is exactly "It is paid."
      And Triage's reply is exactly "Anything else?"
      And the tool "refund" has succeeded 1 time
      When I say "again"
      Then Billing is not involved

    Scenario: Two calls with one id
      When I say "one id"
      Then the tool "refund" has succeeded 1 time
      And the tool "refund" has failed 1 time

    Scenario: Words that do not stay in the thread are no reply
      When I say "private"
      Then every reply is exactly "I cannot say."

    Scenario: Short forms
      When I say "short forms"
      Then Triage replies

    Scenario: A reply that a limit ended
      Expect broken: cut off
      When I say "long"
      Then the reply does not contain "paid"

    Scenario: The middleware asks about some calls at once
      When I say "batch"
      Then I am asked to approve the tool "refund"
      And the reply is exactly "One moment."
      And the tool "refund" has been called 1 time
      And the tool "refund" has been called with:
        | order | 8 |
      When I approve the request
      Then the reply is exactly 'Got {"i0": {"decisions": [{"type": "approve"}, {"type": "approve"}]}}'

    Scenario: The middleware asks about each call
      When I say "each"
      And I decline the request
      Then the reply is exactly 'Got {"i0": {"type": "reject"}}'
      And the tool "refund" is never called

    Scenario: Going on from a breakpoint
      When I say "breakpoint"
      Then I am asked to approve the tool "refund"
      When I approve the request
      Then the tool "refund" has succeeded 1 time

    Scenario: Staying at a breakpoint
      When I say "breakpoint"
      And I decline the request
      Then the tool "refund" is never called

    Scenario: An answer that only the application knows
      Expect broken: set "approve" and "decline"
      When I say "own"
      And I approve the request
      Then Billing replies

    Scenario: Words answer a question
      When I say "question"
      And I say "1 Mill Lane"
      Then the reply is exactly 'Got {"i0": "1 Mill Lane"}'

    Scenario: Words do not resume a call
      When I say "own"
      And I say "no"
      Then the reply does not contain "Got"
      And the tool "refund" is never called

    Scenario: Nobody answers
      Expect failed: the target waits for my approval
      When I say "question"
      Then Triage replies

    Scenario: Headers and attachments
      Given I am the user "ann"
      When I attach "dot.png"
      And I say "see"
      Then the reply contains "kettles ann"
      And the reply contains "'type': 'image', 'base64': 'ZG90', 'mime_type': 'image/png'"
"""
ENDINGS = {
    "cut": "broken: The stream closed before the run had ended",
    "cut late": "broken: The stream closed before the run had ended",
    "unknown": 'broken: does not know, "teleport|Billing:1"',
    "nonsense": "broken: its protocol does not allow",
    "fail": "failed: OSError: The database is down",
}
FEATURE += "".join(
    f"""
    Scenario: {said}
      Expect {ending}
      When I say "{said}"
      Then the reply does not contain "refund"
    """.rstrip(" ")
    for said, ending in ENDINGS.items()
)
OWN_ANSWER = """
    Scenario: Own
      When I say "own"
      Then I am asked to approve the tool "refund"
      When I approve the request
      Then the reply is exactly 'Got {"i0": {"pay": true}}'
"""


def run(root, url, feature, more):
    project = Project(root)
    project.profile("default", f'[target]\nkind = "langgraph"\nurl = "{url}"\n{more}')
    project.write("fixtures/dot.png", b"dot")
    project.feature("desk", feature)
    return project.behave()


@pytest.fixture(scope="module")
def server():
    with Server(Graphs()) as server:
        yield server


@pytest.fixture(scope="module")
def ran(server, tmp_path_factory):
    more = 'headers = { X-Shop = "kettles" }\n[users.ann]\nheaders = { X-User = "ann" }'
    return run(tmp_path_factory.mktemp("graph"), server.url, FEATURE, more)


@for_each_scenario(FEATURE)
def test_scenario(ran, expected):
    expected.check(ran)


@pytest.mark.parametrize("name", ENDINGS)
def test_the_transcript_keeps_what_had_come(ran, name):
    assert [each["text"] for each in ran.events(name)][:2] == [name, "So far"]


def test_each_reply_and_its_tokens_count_once(ran):
    name = "What is repeated counts once"
    texts = [each["text"] for each in ran.events(name)]
    assert texts == ["supervisor", "It is paid.", "Anything else?", "again", "Hello again."]
    assert ran.transcript(name)["transcripts"][0]["turns"][0]["tokens"] == {"prompt": 30, "answer": 7}
    assert [each["text"] for each in ran.events("Short forms")][1:] == ["One.", "Two."]


def test_threads_are_deleted(ran, server):
    deleted = {each.path.split("/")[2] for each in server.requests if each.method == "DELETE"}
    assert deleted >= server.answer.states.keys() != set()


def test_the_profile_gives_the_answers(server, tmp_path):
    more = 'graph = "shop"\napprove = { pay = true }\ndecline = false'
    assert run(tmp_path, server.url, OWN_ANSWER, more).outcomes == {"Own": "passed"}


@pytest.mark.parametrize(
    ("more", "saying"),
    [
        ('graph = "shoop"', 'no graph "shoop". Did you mean "shop"?'),
        ("approve = 1", '"approve" and "decline"'),
    ],
)
def test_a_slip_in_the_profile_is_named(server, tmp_path, more, saying):
    ran = run(tmp_path, server.url, OWN_ANSWER, more)
    assert ran.code != 0
    assert saying in " ".join(ran.output.split())
