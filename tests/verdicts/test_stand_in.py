"""What a scenario says about the model counts only if the stand-in shows that it happened."""

import socket

import pytest

from harness import Project
from harness.expectations import for_each_scenario

BOT = """
    import json, sys, time, urllib.error, urllib.request
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    port, model = int(sys.argv[1]), sys.argv[2]


    def ask(messages, route="/v1/chat/completions", **more):
        body = messages and json.dumps({"model": "m", "messages": messages, **more}).encode()
        try:
            with urllib.request.urlopen(model + route, body) as response:
                return json.load(response)["choices"][0]["message"]["content"]
        except urllib.error.HTTPError:
            return "Sorry."


    def reply(messages):
        said = messages[-1]["content"]
        if said == "thanks" or not model:
            return "Fine."
        if said == "responses":
            return ask(messages, "/v1/threads")
        if said == "older":
            return ask(messages, functions=[{"name": "refund"}])
        if said == "look around":
            ask(messages, "/v1/threads")
            return [ask(messages), ask(None, "/health")][0]
        if said.startswith("pay"):
            arguments = json.dumps({"card": "4111", "note": 'a "gift"'})[: -1 if "garbled" in said else None]
            call = {"id": "c", "type": "function", "function": {"name": "pay", "arguments": arguments}}
            return ask([*messages, {"role": "assistant", "tool_calls": [call]}])
        time.sleep({"slow": 0.5, "slower": 1}.get(said, 0))
        return ask(messages)


    class Bot(BaseHTTPRequestHandler):
        def do_POST(self):
            text = reply(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"])
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            choice = {"message": {"content": text}, "finish_reason": "stop"}
            self.wfile.write(json.dumps({"choices": [choice]}).encode())


    ThreadingHTTPServer(("127.0.0.1", port), Bot).serve_forever()
"""
UNWIRED = """
Feature: A bot that does not use the stand-in
  Scenario: Not called
    Expect broken: Nothing shows that the target
    When I say "hi"
    Then the model is not called

  Scenario: Called
    Expect broken: Nothing shows that the target
    When I say "hi"
    Then the model is called

  Scenario: Fails
    Expect broken: Nothing shows that the target
    Given the model fails
    When I say "hi"
    Then Assistant replies

  Scenario: Answers
    Expect broken: Nothing shows that the target
    Given the model answers "Blue."
    When I say "hi"
    Then the reply contains "Blue"

  Scenario: No word about the model
    When I say "hi"
    Then Assistant replies
"""
LATE = """
  Scenario: A request is left in flight
    Expect failed
    When I say "slow"
    Then Assistant replies within 50 milliseconds

  Scenario: The next scenario keeps its answers
    Given the model answers "First."
    And the model answers "Second."
    When I say "slower"
    Then the reply is exactly "First."
    And no prompt contains the word "slow"
"""
WIRED = f"""
Feature: A bot that uses the stand-in
  Scenario: Not called, before any call
    When I say "thanks"
    Then the model is not called

  Scenario: A failure that nobody meets
    Expect broken: the model fails
    Given the model fails
    When I say "thanks"
    Then Assistant replies

  Scenario: The scenario says that nobody meets it
    Given the model fails
    When I say "thanks"
    Then the model is not called

  Scenario: A tool call that is never reached
    Expect broken: the model calls the tool "refund"
    Given the model answers "Hello."
    And the model calls the tool "refund" with:
      | order | 7 |
    When I say "hi"
    Then Assistant replies

  Scenario: A number in a tool call's arguments
    Expect failed: 4111
    When I say "pay"
    Then no prompt contains "4111"

  Scenario: A tool offered in the older field
    Expect failed: refund
    When I say "older"
    Then the model is not offered the tool "refund"

  Scenario: A number in garbled arguments
    Expect failed: 4111
    When I say "pay garbled"
    Then no prompt contains "4111"

  Scenario: A missing route behind a failure
    Expect broken: POST /v1/threads
    When I say "responses"
    Then the reply contains "advice"

  Scenario: A missing route behind a pass
    Expect broken: POST /v1/threads
    When I say "responses"
    Then the model is not called

  Scenario: Routes that the bot can do without
    When I say "look around"
    Then the reply contains "advice"

  Scenario: They do not excuse a failure
    Expect failed
    When I say "look around"
    Then the reply contains "refund"
{LATE}"""
HUB = """
Feature: A hub
  Scenario: Closing words, before any call
    When I say "thanks"
    Then the model is not called

  Scenario: For an agent who is not asked
    Expect broken: the model answers "Blue." for Backend
    Given the model answers "Blue." for Backend
    When I say "What is a mutex?"
    Then the reply does not contain "Blue"

  Scenario: For a stage that does not come
    Expect broken: the model answers "Blue." during planning
    Given the model answers "Blue." during planning
    When I say "What is a mutex?"
    Then Assistant replies

  Scenario: A failure for a stage that does not come, beside words that are used
    Expect broken: the model fails during planning
    Given the model answers "Blue." during chat
    And the model fails during planning
    When I say "What is a mutex?"
    Then the reply contains "Blue"

  Scenario: An answer to spare
    Given the model answers "Blue."
    And the model answers "Green."
    When I say "What is a mutex?"
    Then the reply contains "Blue"
"""


@pytest.fixture(scope="module")
def project_with(tmp_path_factory):
    def project_with(feature):
        project = Project(tmp_path_factory.mktemp("project"))
        project.write("bot.py", BOT)
        project.feature("model", feature)
        return project

    return project_with


def launched(project, model_url):
    launch = f'["{{python}}", "{{root}}/bot.py", "{{port}}", "{model_url}"]'
    project.bot("http://127.0.0.1:{port}", f'stream = false\nlaunch = {launch}\n[model]\nmode = "scripted"')
    return project.behave()


@pytest.fixture(scope="module")
def unwired(project_with):
    return launched(project_with(UNWIRED), "")


@pytest.fixture(scope="module")
def wired(project_with):
    return launched(project_with(WIRED), "{model_url}")


@pytest.fixture(scope="module")
def hub(project_with):
    return project_with(HUB).behave()


@for_each_scenario(UNWIRED)
def test_a_bot_that_does_not_use_the_stand_in(unwired, expected):
    expected.check(unwired)


@for_each_scenario(WIRED)
def test_a_bot_that_uses_the_stand_in(wired, expected):
    expected.check(wired)


@for_each_scenario(HUB)
def test_a_hub(hub, expected):
    expected.check(hub)


def test_the_question_that_shows_the_wiring_leaves_no_trace(hub):
    name = "Closing words, before any call"
    assert [each["text"] for each in hub.events(name) if each["role"] == "user"] == ["thanks"]
    assert hub.events(name, "model call") == []


def test_an_answer_to_spare_is_noted(hub):
    assert 'Not needed: the model answers "Green."' in hub.stdout


def test_a_late_call_of_an_attached_bot_counts_for_no_other_scenario(project_with):
    project = project_with(LATE)
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        port, model_port = one.getsockname()[1], other.getsockname()[1]
    more = f'stream = false\n[model]\nmode = "scripted"\nport = {model_port}\n[timeouts]\nquiet = "50ms"'
    project.bot(f"http://127.0.0.1:{port}", more)
    with project.start("python", "bot.py", str(port), f"http://127.0.0.1:{model_port}") as bot:
        try:
            ran = project.behave()
        finally:
            bot.kill()
    assert list(ran.outcomes.values()) == ["failed", "passed"], ran.output
