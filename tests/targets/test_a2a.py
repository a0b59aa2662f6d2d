"""The `a2a` driver, against small agents in each version and binding, with ADK's metadata and without."""

import base64
import json
import uuid

import pytest

from harness import Project, Reply, Server
from harness.expectations import for_each_scenario

ANY_AGENT = """
Feature: Any agent

  Scenario: A message alone
    When I say "hello"
    Then the reply is exactly "Hello"

  Scenario: Progress is no part of the reply, and an artifact is read once
    When I say "work"
    Then the reply is exactly "It is done"

  Scenario: An artifact that is replaced
    When I say "redo"
    Then the reply is exactly "right"

  Scenario: Data is read as JSON
    When I say "data"
    Then the reply is exactly '{"order": 7}'

  Scenario: A conversation keeps its context
    When I say "hello"
    And I say "count"
    Then the reply is exactly "2"
    When I start a new conversation
    And I say "count"
    Then the reply is exactly "1"

  Scenario: My answer to a question continues its task
    When I say "book"
    Then the reply contains "Where to?"
    When I say "Rome"
    Then the reply is exactly "Booked Rome"
    When I say "hello"
    Then the reply is exactly "Hello"

  Scenario: Tools cannot be seen
    Expect broken: does not show tool calls
    When I say "hello"
    Then no tool is called

  Scenario: Nor can they for the whole scenario
    Expect broken: does not show tool calls
    When I say "hello"
    Then the tool "refund" is never called

  Scenario: Hand-overs cannot be seen
    Expect broken: does not show hand-overs
    When I say "hello"
    Then Helper does not hand over

  Scenario: Approvals cannot be seen
    Expect broken: does not show requests for approval
    When I say "book"
    Then I am not asked for approval

  Scenario: A task that fails inside a 200
    Expect failed: The task failed: out of stock
    When I say "fail"
    Then Assistant replies

  Scenario: An internal error is the agent's
    When I say "crash"
    Then Assistant reports an error

  Scenario: Any other error is not
    Expect broken: no such skill
    When I say "refuse"
    Then Assistant reports an error

  Scenario: A task that wants a login
    Expect broken: asks me to log in before it goes on: Sign in
    When I say "login"
    Then Assistant replies

  Scenario: An unknown state
    Expect broken: an event that hubspec does not know
    When I say "dream"
    Then Assistant replies

  Scenario: Each user has an id and a login of their own
    Given I am the user "ann"
    When I say "who"
    Then the reply is exactly "ann-1 with ann's"
    When I switch to the user "bob"
    And I say "who"
    Then the reply contains "with the shop's"
    And the reply does not contain "ann"

  Scenario: An attachment
    When I attach "note.txt"
    And I say "file"
    Then the reply is exactly "note.txt: a note"

  Scenario: ADK's metadata shows tools
    When I say "order"
    Then Billing's reply is exactly "It has shipped"
    And the tool "lookup_order" has succeeded 1 time
    And the result of the tool "lookup_order" is exactly '{"order": 7}'
    And the tool "refund" is not called

  Scenario: An approved call
    When I say "refund"
    Then I am asked to approve the tool "refund"
    And the tool "refund" has not been called
    When I approve the request
    Then the tool "refund" has succeeded 1 time
    And I am not asked for approval

  Scenario: An approval that nobody answers
    Expect failed: approval
    When I say "refund"
    Then Assistant replies

  Scenario: ADK's error is the cause of a failed task
    Expect failed: the order book is down
    When I say "raise"
    Then Assistant replies
"""
STREAMED = """
Feature: On a stream

  Scenario: A stream that is cut
    Expect broken: The stream closed before the task had ended
    When I say "slow"
    Then the reply does not contain "x"

  Scenario: An unknown event
    Expect broken: an event that hubspec does not know, "telepathy"
    When I say "event"
    Then Assistant replies

  Scenario: ADK's metadata shows who speaks
    When I say "order"
    Then Helper hands over to Billing
    And Billing's reply is exactly "It has shipped"
"""
WHOLE = """
Feature: Without a stream

  Scenario: A task that goes on is asked for until it ends
    When I say "slow"
    Then the reply is exactly "Half of it"

  Scenario: Hand-overs cannot be seen in a whole task
    Expect broken: its card says that it does not stream
    When I say "order"
    Then Helper does not hand over to Billing
"""


def message(*parts, **more):
    parts = [{"text": each} if isinstance(each, str) else each for each in parts]
    return {"messageId": uuid.uuid4().hex, "role": "ROLE_AGENT", "parts": parts, **more}


def status(state, said=None, author=None):
    update = {"status": {"state": f"TASK_STATE_{state}", **({"message": said} if said else {})}}
    return {"statusUpdate": update | ({"metadata": {"adk_author": author}} if author else {})}


def artifact(part, name="a", **more):
    return {"artifactUpdate": {"artifact": {"artifactId": name, "parts": message(part)["parts"]}, **more}}


def function(kind, name, call, **data):
    return message({"data": {"id": call, "name": name, **data}, "metadata": {"adk_type": f"function_{kind}"}})


def by_billing(said):
    return status("WORKING", said, "Billing")


DONE = status("COMPLETED")
ORIGINAL = {"originalFunctionCall": {"id": "c1", "name": "refund"}}
CONFIRM = function("call", "adk_request_confirmation", "a1", args=ORIGINAL)
UPDATES = {
    "work": [
        status("WORKING", message("Thinking...")),
        artifact("It is"),
        artifact(" done", append=True, lastChunk=True),
        status("COMPLETED", message("It is done")),
    ],
    "redo": [artifact("wrong"), artifact("right"), DONE],
    "data": [artifact({"data": {"order": 7.0}}), DONE],
    "book": [artifact("Some offers", "offers"), status("INPUT_REQUIRED", message("Where to?"))],
    "Rome": [artifact("Booked Rome"), DONE],
    "fail": [status("WORKING", message("Looking...")), status("FAILED", message("out of stock"))],
    "login": [status("AUTH_REQUIRED", message("Sign in"))],
    "dream": [status("DREAMING")],
    "slow": [status("WORKING"), artifact("Half of")],
    "event": [artifact("Hello"), {"telepathy": {}}, DONE],
    "order": [
        status(
            "WORKING", function("call", "transfer_to_agent", "t1", args={"agent_name": "Billing"}), "Helper"
        ),
        by_billing(function("call", "lookup_order", "c1", args={"order": 7.0})),
        by_billing(function("response", "lookup_order", "c1", response={"order": 7.0})),
        by_billing(message("It has shipped")),
        artifact("It has shipped", lastChunk=True),
        DONE,
    ],
    "refund": [
        by_billing(function("call", "refund", "c1", args={"order": 7.0})),
        by_billing(CONFIRM),
        by_billing(function("response", "refund", "c1", response={"error": "Needs confirmation."})),
        status("INPUT_REQUIRED", CONFIRM, "Billing"),
    ],
    "approved": [by_billing(function("response", "refund", "c1", response={"result": "paid"})), DONE],
    "raise": [
        by_billing(message("the order book is down", metadata={"adk_error_code": "OSError"})),
        status("FAILED", message("Agent execution failed.")),
    ],
}
ERRORS = {"crash": (-32603, 500, "it fell over"), "refuse": (-32602, 400, "no such skill")}
OLD_KINDS = {"statusUpdate": "status-update", "artifactUpdate": "artifact-update"}


def as_old(value):
    if isinstance(value, dict):
        kind = {"kind": next(iter(value))} if next(iter(value), "") in ("text", "data") else {}
        return kind | {key: as_old(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(as_old, value))
    if isinstance(value, str) and value.startswith(("ROLE_", "TASK_STATE_")):
        return value.removeprefix("ROLE_").removeprefix("TASK_STATE_").lower().replace("_", "-")
    return value


class Agent:
    def __init__(self, protocol, binding, streams):
        self.is_old, self.is_rpc, self.streams = protocol == "0.3", binding == "JSONRPC", streams
        self.tasks, self.heard = {}, []
        # Nothing may be sent to the port that the card names.
        where = {"url": "http://127.0.0.1:0/rpc", "protocolVersion": protocol}
        self.card = {"name": "Helper", "capabilities": {"streaming": streams}}
        self.card |= {"skills": [{"tags": ["sub_agent:Billing"]}]}
        self.card |= where if self.is_old else {"supportedInterfaces": [where | {"protocolBinding": binding}]}

    def __call__(self, request):
        if ".well-known" in request.path:
            is_there = request.path == f"/.well-known/{'agent' if self.is_old else 'agent-card'}.json"
            return self.card if is_there else Reply({}, 404)
        assert request.headers["A2A-Version"] == ("0.3" if self.is_old else "1.0")
        method = request.json["method"] if self.is_rpc else request.path.removeprefix("/rpc/")
        params = request.json["params"] if self.is_rpc else request.json if request.body else {}
        if method == "GetTask" or method.startswith("tasks/"):
            task = self.tasks[params.get("id") or method.removeprefix("tasks/")]
            self.apply(task, [artifact(" it", append=True), DONE])
            return self.wrap({"task": task}) if self.is_old else {"result": task} if self.is_rpc else task
        names = ("SendStreamingMessage", "message/stream", "message:stream")
        names = names if self.streams else ("SendMessage", "message/send", "message:send")
        assert method == names[self.is_old if self.is_rpc else 2]
        mine = params["message"]
        assert mine["role"] == ("user" if self.is_old else "ROLE_USER")
        if (text := mine["parts"][0].get("text")) in ERRORS:
            code, http, reason = ERRORS[text]
            return Reply({"error": {"code": code, "message": reason}}, 200 if self.is_rpc else http)
        results = [self.wrap(each) for each in self.answer(mine, text, request.headers["x-login"])]
        events = "".join(f"data: {json.dumps(each)}\n\n" for each in results)
        return Reply(events, headers={"Content-Type": "text/event-stream"}) if self.streams else results[0]

    def answer(self, mine, text, login):
        self.heard.append(context := mine.get("contextId") or uuid.uuid4().hex)
        if text is None:
            assert mine["parts"][0]["data"]["response"] == {"confirmed": True}
            text = "approved"
        assert ("taskId" in mine) == (text in ("Rome", "approved"))
        if text not in UPDATES:
            words = {"hello": "Hello", "count": str(self.heard.count(context))}
            words["who"] = f"{mine['metadata']['user_id']} with {login}"
            for part in mine["parts"][1:]:
                name, data = (
                    (part["file"]["name"], part["file"]["bytes"])
                    if self.is_old
                    else (part["filename"], part["raw"])
                )
                words["file"] = f"{name}: {base64.b64decode(data).decode()}"
            return [{"message": message(words[text], contextId=context)}]
        fresh = {"id": uuid.uuid4().hex, "contextId": context, "history": [], "artifacts": []}
        task = self.tasks.setdefault(
            mine.get("taskId", fresh["id"]), fresh | status("SUBMITTED")["statusUpdate"]
        )
        task["history"].append(mine)
        before = json.loads(json.dumps(task))
        self.apply(task, UPDATES[text])
        return [{"task": before}, *UPDATES[text]] if self.streams else [{"task": task}]

    def apply(self, task, updates):
        for update in updates:
            if changed := update.get("statusUpdate"):
                task["history"] += filter(None, [task["status"].get("message")])
                task.update(changed)
            elif changed := update.get("artifactUpdate"):
                new = changed["artifact"]
                kept = {each["artifactId"]: each for each in task["artifacts"]}
                if changed.get("append"):
                    new = new | {"parts": kept[new["artifactId"]]["parts"] + new["parts"]}
                task["artifacts"] = list((kept | {new["artifactId"]: new}).values())

    def wrap(self, result):
        [(kind, event)] = result.items()
        result = {"kind": OLD_KINDS.get(kind, kind), **as_old(event)} if self.is_old else result
        return {"jsonrpc": "2.0", "id": 1, "result": result} if self.is_rpc else result


def project_for(root, url):
    project = Project(root)
    project.profile(
        "default",
        f"""
        [target]
        kind = "a2a"
        url = "{url}"
        headers = {{ X-Login = "the shop's" }}

        [users]
        ann = {{ id = "ann-1", headers = {{ x-login = "ann's" }} }}
        bob = {{}}
        """,
    )
    project.write("fixtures/note.txt", "a note")
    return project


@pytest.fixture(scope="module", params=["1.0 JSONRPC", "0.3 JSONRPC", "1.0 HTTP+JSON"])
def runs(request, tmp_path_factory):
    """On an agent that streams, and on one that does not."""
    found = []
    for streams in (True, False):
        with Server(Agent(*request.param.split(), streams)) as server:
            project = project_for(tmp_path_factory.mktemp("a2a"), server.url)
            project.feature("any", ANY_AGENT)
            project.feature("more", STREAMED if streams else WHOLE)
            found.append(project.behave("-j", "1"))
    return found


@for_each_scenario(ANY_AGENT, STREAMED)
def test_on_a_stream(runs, expected):
    expected.check(runs[0])


@for_each_scenario(ANY_AGENT, WHOLE)
def test_without_a_stream(runs, expected):
    expected.check(runs[1])


def test_the_transcript_keeps_what_came_once(runs):
    for name, last in {
        "A stream that is cut": "Half of",
        "An unknown event": "Hello",
        "ADK's error is the cause of a failed task": "the order book is down",
        "ADK's metadata shows tools": "It has shipped",
        "Progress is no part of the reply, and an artifact is read once": "It is done",
    }.items():
        assert [each["text"] for each in runs[0].events(name)][1:] == [last]


@pytest.mark.parametrize(
    ("card", "saying"),
    [
        (Reply({}, 404), "no A2A card at /.well-known/agent-card.json"),
        (
            {"url": "127.0.0.1:0", "preferredTransport": "GRPC"},
            "offers GRPC 0.3, and hubspec speaks JSONRPC 1.0",
        ),
    ],
)
def test_a_card_that_cannot_be_used(tmp_path, card, saying):
    with Server(lambda _: card) as server:
        project = project_for(tmp_path, server.url)
        project.feature("a2a", 'Scenario: Hello\n  When I say "hello"\n  Then Assistant replies')
        ran = project.behave()
    assert ran.outcome("Hello") == "broken"
    assert saying in ran.message("Hello")
