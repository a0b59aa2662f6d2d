"""What the `http` driver takes for a reply, for silence, for tool calls and for a new conversation."""

import json
from urllib.parse import parse_qs

import pytest

from harness import Project, Reply, Server
from harness.expectations import for_each_scenario

NO_REPLY = "".join(
    f"Scenario: {value} is no reply\nExpect failed: did not reply\n"
    f'When I say "={value}"\nThen Assistant replies\n'
    for value in ("false", "{}", "[null]")
)
FEATURE = f"""
Feature: JSON endpoints
{NO_REPLY}
  Scenario: An empty list is silence
    When I say "=[]"
    Then Assistant does not reply

  Scenario: The conversation goes on after silence
    When I say "=[]"
    And I say "=42"
    Then the reply is exactly "42"

  Scenario: Calls that are somewhere else
    Expect broken: "tools"
    When I say "refund"
    Then no tool is called

  Scenario: They do not matter to a check on words
    When I say "refund"
    Then the reply contains "Done"

  Scenario: A plain 500 can be expected
    When I say "crash"
    Then Assistant reports an error

  Scenario: A new conversation has a session of its own
    When I say "one"
    And I start a new conversation
    And I say "two"
    Then the reply is exactly "two"
"""
TARGET = """
[target]
kind = "http"
url = "{url}/chat"
body = {{ text = "{{message}}" }}
reply = "text"
tool_calls = "actions"
"""
LOGIN = """
[target.login]
url = "/login"
headers = { Content-Type = "application/x-www-form-urlencoded" }
body = { name = "a&b c" }
"""


class Shop:
    def __init__(self):
        self.sessions = {None: []}

    def __call__(self, request):
        if request.path == "/login":
            self.sessions[cookie := f"id=session-{len(self.sessions)}"] = []
            return Reply({}, headers={"Set-Cookie": cookie})
        said, session = request.json["text"], self.sessions[request.headers["Cookie"]]
        session.append(said)
        if said.startswith("="):
            return {"text": json.loads(said[1:])}
        return {
            "refund": {"text": "Done", "tools": [{"name": "refund", "arguments": {"order": 7}}]},
            "act": {"text": "Done", "actions": [{"name": "refund"}]},
            "crash": Reply("Internal Server Error", 500),
        }.get(said, {"text": ", ".join(session)})


@pytest.fixture(scope="module")
def shop():
    with Server(Shop()) as shop:
        yield shop


@pytest.fixture(scope="module")
def project(tmp_path_factory, shop):
    project = Project(tmp_path_factory.mktemp("project"))
    project.profile("default", TARGET.format(url=shop.url) + LOGIN)
    project.profile("anonymous", TARGET.format(url=shop.url))
    project.feature("endpoints", FEATURE)
    return project


@pytest.fixture(scope="module")
def ran(project):
    return project.behave()


@for_each_scenario(FEATURE)
def test_scenario(ran, expected):
    expected.check(ran)


def test_a_login_under_a_form_content_type_is_a_form(ran, shop):
    assert parse_qs(shop.requests[0].body.decode()) == {"name": ["a&b c"]}


def test_a_target_that_cannot_tell_conversations_apart_says_so(project):
    name = "A new conversation has a session of its own"
    ran = project.behave("-D", "profile=anonymous", "--name", name)
    assert ran.outcome(name) == "broken"
    assert "{conversation}" in ran.message(name)


def test_doctor_says_that_a_path_found_nothing(project):
    assert 'found no tool call at "actions"' in " ".join(project.hubspec("doctor").stdout.split())
