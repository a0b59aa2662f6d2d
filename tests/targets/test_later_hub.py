"""The `hub` driver, under the rules that Neural Junkie has had since v1.0.0-beta.12."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from harness import CHECKOUT, Project, Reply, Server
from harness.expectations import for_each_scenario
from harness.hubs import RunningHub, attach
from hubspec.targets.hub.driver import LEARNINGS_CAVEAT

KEY = "nj_later_key"
DURABLE = """And my messages carry:
        | ide_route_agent_type | backend |"""

ATTACHED = f"""
    Scenario: A tool is seen without the stand-in
      Given I am chatting with Backend
      When I say "review main.go"
      Then Backend calls the tool "read_file" 1 time

    Scenario: It is not missed
      Expect failed: read_file
      Given I am chatting with Backend
      When I say "review main.go"
      Then no tool is called

    Scenario: Its arguments are not seen
      Expect skipped: tool-arguments
      Given I am chatting with Backend
      When I say "review main.go"
      Then Backend does not call the tool "read_file" with:
        | path | main.go |

    Scenario: A reply that was cut off proves no absence
      Expect broken: cut off
      When I say "Tell me a long story?"
      Then the reply does not contain "dragon"

    Scenario: A durable channel
      Given I am in a channel with Architect and Backend
      {DURABLE}
      When I say "What is a mutex?" to Architect
      And I say "What is a lock?" to Backend
      Then Backend's reply contains "lock"

    Scenario: A viewer
      Expect broken: a viewer cannot write
      Given I am the user "viewer"
      When I say "hello"
      Then Assistant replies

    Scenario: An admin
      Given I am the user "admin"
      When I say "hello"
      Then Assistant replies

    Scenario: A pack that is off
      Expect broken: download its models
      Given learning is switched on
      Then no learning is listed
"""

RELAYED = f"""
    Scenario: The only open question is the one answered
      Given I am chatting with Backend
      {DURABLE}
      When I say "What is a mutex?"
      Then the reply contains "mutex"
      When I say "What is a lock?"
      Then the reply contains "lock"

    Scenario: With two, nothing is guessed
      Expect broken: does not say which of my messages
      Given I am in a channel with Architect and Backend
      {DURABLE}
      When I say "What is a mutex?" to Architect
      And I say "What is a lock?" to Backend
      Then Backend replies

    Scenario: A page ends amid one millisecond
      When I say "What is a crowd?"
      Then the reply contains "crowd"

    Scenario: An admin without a key
      Expect broken: the role "member", not "admin"
      Given I am the user "admin"
      When I say "hello"
      Then Assistant replies

    Scenario: A pack that is not installed
      Expect broken: Install it
      Given learning is switched on
      Then no learning is listed
"""
USERS = '[users.viewer]\nrole = "viewer"\n[users.admin]\nrole = "admin"'


def model(request):
    last = request.json["messages"][-1]
    said = {"content": last["content"]}
    if "review" in last["content"] and last["role"] == "user":
        said = {"tool_calls": [{"function": {"name": "read_file", "arguments": {"path": "main.go"}}}]}
    return {"message": said, "done": True, "done_reason": "length" if "story" in last["content"] else "stop"}


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("hub"))
    with (
        Server(model) as server,
        RunningHub(project, "--model-url", server.url, NEURAL_JUNKIE_API_KEY=KEY) as hub,
    ):
        yield hub


@pytest.fixture(scope="module")
def attached(tmp_path_factory, hub):
    project = Project(tmp_path_factory.mktemp("attached"))
    project.feature("later", ATTACHED)
    attach(project, hub.url, f'api_key = "{KEY}"\nexclusive = true\n{USERS}')
    return project.behave()


@for_each_scenario(ATTACHED)
def test_with_a_key_and_a_socket(attached, expected):
    expected.check(attached)


def test_the_hubs_settings_are_as_they_were(attached, hub):
    assert hub.call("GET", "/api/settings")["ollama"] == {"models_to_ensure": []}
    assert LEARNINGS_CAVEAT not in attached.run["caveats"]


def crowded(messages, before):
    """The reply is the 51st newest, and in the same millisecond as the 50th."""
    *earlier, reply = messages
    notice = {"type": "system_info", "from": {"id": "system"}, "content": "Noise"}
    times = [reply["timestamp"], *(f"2999-01-01T00:00:{second:02}Z" for second in range(49))]
    everything = [*earlier, reply, *(notice | {"id": str(n), "timestamp": at} for n, at in enumerate(times))]
    if before:
        edge = next(each["timestamp"] for each in everything if each["id"] == before)
        everything = [each | {"reply_to": None} for each in everything if each["timestamp"] < edge]
    return everything[-50:]


@pytest.fixture(scope="module")
def relayed(tmp_path_factory, attached, hub):
    """No socket gets through, the archive lags by a reading, and the hub's owner has a learning."""
    hub.call("PUT", "/api/packs/specialist-tuning", json={"enabled": True})
    hub.call("PUT", "/api/settings", json={"features": {"personal_learning_enabled": True}})
    hub.call("POST", "/api/learnings", json={"agent_id": "any", "content": "Be brief"})
    lagging = []

    def answer(request):
        if request.path == "/api/packs":
            return {"packs": []}
        if request.path == "/api/send" and "ide_route_agent_type" in request.json["metadata"]:
            lagging.append(request)
        if not request.path.startswith("/api/messages"):
            return hub.relay(request)
        if lagging:
            return lagging.clear() or Reply([])
        [before] = parse_qs(urlsplit(request.path).query).get("before", [""])
        request.path = request.path.partition("&before")[0]
        messages = json.loads(hub.relay(request).body)
        is_crowd = messages and messages[-1].get("reply_to") and "crowd" in messages[-1]["content"]
        return crowded(messages, before) if is_crowd else messages

    project = Project(tmp_path_factory.mktemp("relayed"))
    project.feature("later", RELAYED)
    with Server(answer) as relay:
        attach(project, relay.url, f"exclusive = true\n{USERS}")
        return project.behave("-j", "1")


@for_each_scenario(RELAYED)
def test_with_a_login_and_no_socket(relayed, expected):
    expected.check(relayed)


def test_the_run_says_that_the_owners_learnings_apply(relayed):
    assert LEARNINGS_CAVEAT in relayed.run["caveats"]


def test_the_classifiers_call_is_no_reply_and_its_answer_is_accepted(tmp_path):
    project = Project(tmp_path)
    project.profile("default", 'extends = "fast"\n[target.env]\nPRACTICE_HUB_CLASSIFIER = "1"')
    project.write("features/router.feature", (CHECKOUT / "features/rules/router.feature").read_bytes())
    project.feature(
        "classified",
        """
        Scenario Outline: <message>
          When I say "<message>"
          Then the hub's decision on my message "<message>" has:
            | interaction | <interaction> |
            | source      | local_model   |

          Examples:
            | message          | interaction |
            | hello            | casual      |
            | ok thanks        | closure     |
            | fix the parser   | task        |
            | What is a mutex? | question    |
        """,
    )
    ran = project.behave()
    assert set(ran.outcomes.values()) == {"passed"}, ran.output
