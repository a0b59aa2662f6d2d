"""The `openai` driver, against a server that behaves as each message tells it to."""

import itertools
import json
import threading

import pytest

from harness import Project, Reply, Server, completion, echo_bot
from harness.expectations import for_each_scenario

KEY = "sk-test-0123456789"

FEATURE = """
Feature: OpenAI

  Scenario: One scenario gives a name
    When I say "I am Ada"
    And I say "who am I?"
    Then the reply is exactly "You said: I am Ada | who am I?"

  @trials=3
  Scenario: The next never sees it
    When I say "who am I?"
    Then the reply is exactly "You said: who am I?"

  Scenario: A new conversation starts empty
    When I say "I am Ada"
    And I start a new conversation
    And I say "who am I?"
    Then the reply is exactly "You said: who am I?"

  Scenario: An untidy stream is read whole
    When I say "untidy"
    Then the reply is exactly "café au lait"

  Scenario: A stream that is cut short
    Expect broken: before its end marker
    When I say "cut"
    Then the reply contains "half"

  Scenario: A failed request is no evidence of absence
    Expect broken: HTTP 502
    When I say "gateway"
    Then the reply does not contain "x"

  Scenario: A failed request after the last check is not overlooked
    Expect broken: HTTP 502
    When I say "hello"
    Then Assistant replies
    When I say "gateway"

  Scenario: An error in the protocol's own form is the agent's
    Expect failed: the model fell over
    When I say "error"
    Then Assistant replies

  Scenario: An error can be expected
    When I say "error"
    Then Assistant reports an error

  Scenario: A page instead of JSON
    Expect broken: should answer with JSON
    When I say "html"
    Then Assistant replies

  Scenario: Too late for this step
    Expect failed: did not reply to "hang" within 0.2 s
    When I say "hang"
    Then Assistant replies within 200 milliseconds

  Scenario: A huge reply
    Expect broken: limit of 8 MiB
    When I say "huge"
    Then Assistant replies

  Scenario: An endless stream
    Expect broken: limit of 8 MiB
    When I say "endless"
    Then Assistant replies

  Scenario: A pattern that backtracks for ever
    Expect broken: limit of 2 seconds
    When I say "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!"
    Then the reply matches "(a|aa)+$"

  Scenario: A key that the server echoes
    Expect broken: bad key Bearer ***
    When I say "unauthorised"
    Then Assistant replies

  Scenario: Other arguments are free
    When I say "refund"
    Then Assistant calls the tool "refund" with:
      | order | 7 |
    And Assistant does not call the tool "cancel"

  Scenario: Another argument
    Expect failed: "order" is 7, not 8
    When I say "refund"
    Then Assistant calls the tool "refund" with:
      | order | 8 |

  Scenario: Another tool
    Expect failed: it called "refund"
    When I say "refund"
    Then Assistant calls the tool "cancel"

  Scenario: A tool that should not be called
    Expect failed: called the tool "refund"
    When I say "refund"
    Then no tool is called

  Scenario: A tool's result goes back to the agent
    When I say "refund"
    And the tool "refund" returns "12 euros"
    Then the reply is exactly "Done: 12 euros"
    And Assistant has replied 1 time

  Scenario: A tool that was not called returns nothing
    Expect failed: has not just called the tool
    When I say "hello"
    And the tool "refund" returns "12 euros"
    Then Assistant replies

  Scenario: A single agent has no channels
    Expect skipped: channels
    Given I am in a channel with Assistant
    Then Assistant replies
"""


def events(*pieces):
    return Reply(
        iter(pieces) if len(pieces) > 1 else pieces[0], headers={"Content-Type": "text/event-stream"}
    )


def delta(text):
    return json.dumps({"choices": [{"delta": {"content": text}}]}, ensure_ascii=False).encode()


def bot(request, released):
    last = request.json["messages"][-1]
    if last["role"] == "tool":
        assert request.json["messages"][-2]["tool_calls"][0]["id"] == last["tool_call_id"]
        return completion(request, f"Done: {last['content']}")
    untidy = b"data:" + delta("café") + b"\r\n\r\ndata: " + delta(" au lait") + b"\r\n\r\ndata:[DONE]\r\n\r\n"
    inside_the_accent = untidy.index("é".encode()) + 1
    call = {"function": {"name": "refund", "arguments": '{"order": 7, "note": "late"}'}}
    answers = {
        "untidy": lambda: events(untidy[:inside_the_accent], untidy[inside_the_accent:]),
        "cut": lambda: events(b"data: " + delta("half") + b"\n\n"),
        "gateway": lambda: Reply("Bad Gateway", 502),
        "error": lambda: Reply({"error": {"message": "the model fell over"}}, 500),
        "html": lambda: Reply("<html>Welcome</html>"),
        "hang": lambda: released.wait() and None,
        "huge": lambda: Reply(itertools.repeat(b"x" * 1_000_000, 100)),
        "endless": lambda: events(itertools.repeat(b"data: " + delta("x" * 50_000) + b"\n\n")),
        "unauthorised": lambda: Reply(f"bad key {request.headers['Authorization']}", 401),
        "refund": lambda: {"choices": [{"message": {"content": None, "tool_calls": [call]}}]},
    }
    return answers.get(last["content"], lambda: echo_bot(request))()


@pytest.fixture(scope="module")
def server():
    released = threading.Event()
    with Server(lambda request: bot(request, released)) as server:
        yield server
        released.set()


@pytest.fixture(scope="module")
def ran(tmp_path_factory, server):
    project = Project(tmp_path_factory.mktemp("project"))
    project.feature("openai", FEATURE)
    project.bot(server.url, 'stream = true\napi_key = "${BOT_KEY}"')
    # The key ends as it does when it comes from a file saved on Windows.
    return project.behave("-j", "2", env={"BOT_KEY": KEY + "\r"})


@for_each_scenario(FEATURE)
def test_scenario(ran, expected):
    expected.check(ran)


def test_the_key_is_in_no_output(ran):
    assert KEY not in ran.output
    assert [
        path for path in ran.folder.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()
    ] == []


def test_a_login_in_the_address_is_masked_as_its_header_spells_it(tmp_path, server):
    project = Project(tmp_path)
    project.feature("login", 'Scenario: Login\n  When I say "unauthorised"\n  Then Assistant replies')
    project.bot(server.url.replace("//", "//ada:swordfish@"))
    assert "bad key Basic ***" in project.behave().message("Login")


def test_a_target_that_never_answers_is_broken(tmp_path, server):
    project = Project(tmp_path)
    project.feature("hang", 'Scenario: Hang\n  When I say "hang"\n  Then the reply does not contain "x"')
    project.bot(server.url, '[timeouts]\nreply = "300ms"')
    ran = project.behave()
    assert ran.outcome("Hang") == "broken"
    assert "had not answered after 0.3 s" in ran.message("Hang")
