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
CALL = {"name": "refund", "arguments": {"order": 7}}
RESULT = {"name": "refund", "result": "No"}
SUCCEEDED = 'the tool "refund" has succeeded'
NOT_WITH = 'the tool "refund" is not called with:\n| order | 7 |'
BUDGET = "the conversation has used at most 100 tokens"
FAILURES = [
    {"isError": True, "content": [{"type": "text", "text": "No"}]},
    {"content": [{"type": "text", "text": '{"ok": false}'}]},
    [{"type": "text", "text": "Error: card declined"}],
    {"result": {"success": False}},
    {"items": [], "success": False},
    "{'result': {'at': time(9), 'success': False}}",
    "❌ Error: no",
    "[ERROR] no order",
]
SUCCESSES = [
    {"isError": False, "content": [{"type": "text", "text": "Paid"}]},
    {"ok": True, "result": {"status": "failed"}},
    {"mean": 5, "error": 0.03},
    [{"status": "failed"}],
    ["error.log"],
    "# Error codes",
]
# A call's arguments, the rows of a table that a check is against, and what is expected of it.
SLIPS = [
    ({"force": True}, "| force | True |", "broken: in another notation"),
    ({"amount": 1000}, "| amount | 1,000 |", "broken: in another notation"),
    ({"amount": "50.00"}, "| amount | 50 |", "broken: in another notation"),
    ({"order": 8}, '| order | "8" |', "broken: in another notation"),
    ({"order": 8}, "| ordr | 8 |", "broken: under another name"),
    ({"order": 8}, "| argument | expected |\n| order | 8 |", "failed: called the tool"),
    ({"order": 8, "amount": 5}, "| order | amount |\n| 8 | 5 |", "broken: names two fields"),
    ({"order": 8}, "| force | true |", ""),
    ({"order": "007"}, "| order | 7 |", ""),
    ({"force": False}, "| force | True |", ""),
    ({"sort": "date", "date": 1, "page": 2}, "| sort | date |\n| page | 3 |", ""),
]


def giving(result):
    return {"actions": [CALL], "results": [RESULT | {"result": result}]}


# What an answer has beside its text, the step, and what is expected of it.
ANSWERS = [
    *((giving(each), SUCCEEDED, "failed: succeeded 0 times") for each in FAILURES),
    *((giving(each), SUCCEEDED, "") for each in SUCCESSES),
    *(
        (giving(each), 'the result of the tool "refund" is not empty', "failed: is empty")
        for each in ("null", [])
    ),
    *(
        (
            {"actions": [CALL | {"arguments": given}]},
            f'the tool "refund" is never called with:\n{rows}',
            expected,
        )
        for given, rows, expected in SLIPS
    ),
    ({"finish_reason": "length"}, 'the reply does not contain "refund"', "broken: cut off"),
    ({"finish_reason": "stop"}, 'the reply does not contain "refund"', ""),
    ({"actions": [CALL], "results": [RESULT | {"is_error": False}]}, SUCCEEDED, ""),
    ({"actions": [CALL], "results": [RESULT | {"is_error": True}]}, SUCCEEDED, "failed: succeeded 0 times"),
    ({"actions": [CALL], "results": [RESULT | {"status": "error"}]}, SUCCEEDED, "failed: succeeded 0 times"),
    ({"actions": [CALL], "outcome": RESULT | {"is_error": True}}, SUCCEEDED, "broken: leaves that mark out"),
    ({"actions": [CALL], "outcome": RESULT | {"error": "Late"}}, SUCCEEDED, "broken: leaves that mark out"),
    ({"actions": [CALL | {"arguments": None}]}, NOT_WITH, "broken: could not be seen"),
    ({"actions": [{"name": "refund", "input": {"order": 7}}]}, NOT_WITH, "broken: could not be seen"),
    ({"actions": [CALL | {"arguments": {}}]}, NOT_WITH, ""),
    ({"actions": ["log", CALL]}, NOT_WITH.replace(" not", ""), ""),
    ({"usage": {"total_tokens": 500}}, BUDGET, "failed: 500 tokens"),
    (
        {"usage": {"prompt_tokens": 9, "completion_tokens": 0, "total_tokens": 500}},
        BUDGET,
        "failed: 500 tokens",
    ),
    (
        {"usage": {"input_tokens": 9, "output_tokens": 1, "cache_read_input_tokens": 490}},
        BUDGET,
        "failed: 500 tokens",
    ),
    ({"buttons": ["🗑️ Delete"]}, 'the reply does not offer the button "Delete"', "failed: offers the button"),
    (
        {"buttons": ["Delete ❌"]},
        'the reply does not offer the button "ℹ️ Delete"',
        "failed: offers the button",
    ),
    ({"buttons": ["👎", "Delete all"]}, 'the reply does not offer the buttons "👍" or "Delete"', ""),
]
BESIDE_THE_TEXT = "".join(
    f'Scenario: Answer {number}\n{expected and f"Expect {expected}"}\nWhen I say "#{number}"\nThen {step}\n'
    for number, (_, step, expected) in enumerate(ANSWERS)
)
# What is noted from the first reply, the second reply, and whether that has the same value.
NOTED = [
    ("4471", "44712", False),
    ("4471", "14471", False),
    ("4471", "4471.5", False),
    ("AB12", "AB12C", False),
    ("4471", "ORD4471.", True),
]
SAME_VALUE = "".join(
    f"Scenario: {second} {check} {first}\n{'' if is_same else 'Expect failed: does not'}\n"
    f'When I say \'="{first}"\'\nAnd I note ".+" in the reply as "id"\nAnd I say \'="{second}"\'\n'
    f'Then the reply {check} "{{id}}"\n'
    for first, second, is_same in NOTED
    for check in ("contains", "contains the exact text", "matches")
)
FEATURE = f"""
Feature: JSON endpoints
{NO_REPLY}{BESIDE_THE_TEXT}{SAME_VALUE}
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
tool_results = "results || outcome.{{name: name, result: result}}"
buttons = "buttons"
tokens = "usage"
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
        if said.startswith("#"):
            return {"text": "Done", **ANSWERS[int(said[1:])][0]}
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
