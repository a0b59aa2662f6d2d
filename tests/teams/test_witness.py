"""A team whose API shows nothing but its last words. The stand-in shows the rest."""

import pytest

from harness import Project, Server
from harness.expectations import for_each_scenario

BOT = """
import json, sys, threading, urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

port, model = sys.argv[1:]
SYSTEM = {
    "Triage": "Pass orders to Billing and the rest to Docs.",
    "Billing": "You are the billing agent. Triage sends you orders.",
    "Docs": "Answer from the manual.",
}
TOOLS = {
    "Triage": ["transfer_to_billing", "transfer_to_docs", "ask_docs", "Mood"],
    "Billing": ["lookup_order", "refund"],
    "Docs": [],
}


def ask(system, tools, messages):
    tools = [{"type": "function", "function": {"name": name}} for name in tools]
    body = {"model": "m", "messages": [{"role": "system", "content": system}, *messages], "tools": tools}
    request = urllib.request.Request(model + "/v1/chat/completions", json.dumps(body).encode())
    try:
        return json.load(urllib.request.urlopen(request))["choices"][0]["message"]
    except urllib.error.HTTPError as error:
        return ask(system, [], messages) if error.code == 429 else {"content": "It went wrong."}


def answer(text):
    agent, messages = "Triage", [{"role": "user", "content": text}]
    if "later" in text:
        threading.Timer(0.05, ask, ("Be helpful.", [], messages)).start()
        return "Noted."
    if "stranger" in text:
        return ask("Be helpful.", [], messages)["content"]
    while True:
        said = ask(SYSTEM[agent], TOOLS[agent], messages)
        if "in code" in text and agent == "Triage":
            agent = "Billing"
            continue
        if not said.get("tool_calls"):
            return said["content"]
        [call] = said["tool_calls"]
        name = call["function"]["name"]
        if name == "Mood":
            return "Noted."
        if name == "ask_docs":
            return ask(SYSTEM["Docs"], [], messages)["content"]
        if "hold" in text and name == "refund":
            return "Shall I?"
        if "other ids" in text:
            call["id"] = "mine"
        if name.startswith("transfer_to_"):
            messages.append({"role": "user", "content": f"For context: [{agent}] called tool `refund`"})
            agent = name.removeprefix("transfer_to_").title()
        else:
            result = "Error: no such order" if "500" in call["function"]["arguments"] else "shipped"
            messages += [said, {"role": "tool", "tool_call_id": call["id"], "content": result}]
            if "twice" in text:
                ask(SYSTEM[agent], TOOLS[agent], messages)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        text = json.loads(self.rfile.read(int(self.headers["content-length"])))["text"]
        body = json.dumps({"text": answer(text)}).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


ThreadingHTTPServer(("127.0.0.1", int(port)), Handler).serve_forever()
"""

PROFILE = """
[target]
kind = "http"
launch = ["{python}", "{root}/bot.py", "{port}", "{model_url}"]
body = { text = "{message}" }
reply = "text"
agents = ["Triage", "Billing", "Docs"]
tools = ["lookup_order", "refund"]

[model]
mode = "scripted"

[timeouts]
quiet = "2s"
"""

FEATURE = """
Feature: A witness
  Background:
    Given I am chatting with Triage

  Scenario: Hand-over, call, result and speaker
    Given the model hands over to Billing for Triage
    And the model calls the tool "lookup_order" for Billing with:
      | order | 7 |
    And the model answers "It has shipped." for Billing
    When I say "Where is order 7?"
    Then Triage hands over to Billing
    And Billing has called the tool "lookup_order" 1 time
    And the result of the tool "lookup_order" is exactly "shipped"
    And only the tool "lookup_order" has been called
    And Billing's reply contains "shipped"
    And Docs is not involved

  Scenario: A hidden call fails a check against it
    Expect failed: Assistant called the tool "refund"
    Given the model hands over to Billing for Triage
    And the model calls the tool "refund" for Billing
    When I say "Refund it"
    Then Assistant does not call the tool "refund"

  Scenario: Results are paired without their ids
    Given the model hands over to Billing for Triage
    And the model calls the tool "lookup_order" for Billing with:
      | order | 500 |
    And the model calls the tool "lookup_order" for Billing with:
      | order | 7 |
    When I say "Use other ids"
    Then the tool "lookup_order" has failed 1 time
    And the tool "lookup_order" has succeeded 1 time

  Scenario: An agent without a name in its prompt is known by the hand-over
    Given the model hands over to Docs for Triage
    When I say "What is your policy on returns?"
    Then Docs replies
    And Docs's reply contains "policy on returns"

  Scenario: A hand-over in code
    Expect failed: Triage handed over to Billing
    When I say "Route me in code"
    Then Triage does not hand over

  Scenario: A call without a result may not have run
    Expect broken: nothing shows whether it ran
    Given the model hands over to Billing for Triage
    And the model calls the tool "refund" for Billing
    When I say "Refund it, but hold it first"
    Then the tool "refund" is called

  Scenario: An unknown speaker is still the Assistant
    When I say "I am a stranger"
    Then Assistant replies
    And no tool is called

  Scenario: An unknown speaker is nobody in particular
    Expect broken: could not tell which of Triage, Billing and Docs asks with this system prompt
    When I say "I am a stranger"
    Then Triage replies

  Scenario: An unknown speaker may be anybody
    Expect broken: Nothing shows which agent
    When I say "I am a stranger"
    Then Docs is not involved

  Scenario: An unknown speaker may have been handed the turn
    Expect broken: Nothing shows which agent
    When I say "I am a stranger"
    Then Triage does not hand over

  Scenario: Words for an agent who cannot be told
    Expect broken: This step had no effect: the model answers "Yes" for Docs
    Given the model answers "Yes" for Docs
    When I say "I am a stranger"
    Then the reply is exactly "Yes"

  Scenario: An agent that is used as a tool is known by the tool's name
    Given the model calls the tool "ask_docs" for Triage
    And the model answers "Yes" for Docs
    When I say "hello"
    Then Docs's reply is exactly "Yes"
    And Triage hands over to Docs

  Scenario: A structured answer is none of the listed tools
    Given the model calls the tool "Mood" for Triage
    When I say "hello"
    Then no tool is called

  Scenario: A step that is run again may have paid again
    Expect broken: no result shows how that ended
    Given the model hands over to Billing for Triage
    And the model calls the tool "refund" for Billing
    When I say "Resume it twice"
    Then the tool "refund" has succeeded
    And the tool "refund" has succeeded 1 time

  Scenario: No function leads there
    Expect broken: has no function for that
    Given the model hands over to Triage for Triage
    When I say "hello"
    Then Assistant replies

  Scenario: A near miss of a tool on offer
    Expect broken: has the tool "refund"
    Given the model hands over to Billing for Triage
    When I say "hello"
    Then the tool "refnud" is never called

  Scenario: A model call that follows the reply
    Expect failed: was called 1 time
    When I say "Think about it later"
    Then the model is not called

  Scenario: A failure that does not repeat
    Given the model fails once
    When I say "hello"
    Then the reply contains "went wrong"
    When I say "hello"
    Then the reply does not contain "went wrong"

  Scenario: A rate limit that the target waits out
    Given the model is rate limited once
    And the model answers "At last."
    When I say "hello"
    Then the reply is exactly "At last."

  Scenario: An earlier prompt of the turn counts against
    Expect failed: was offered the tool "transfer_to_docs"
    Given the model is rate limited once
    When I say "hello"
    Then the model is not offered the tool "transfer_to_docs"
"""


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.write("bot.py", BOT)
    project.profile("default", PROFILE)
    project.feature("witness", FEATURE)
    return project.behave()


@for_each_scenario(FEATURE)
def test_scenario(ran, expected):
    expected.check(ran)


def test_what_the_stand_in_alone_saw_says_so(ran):
    [call] = ran.events("Hand-over, call, result and speaker", "tool call")
    assert (call["agent"], call["state"], call["seen_by"]) == ("Billing", "succeeded", ["stand-in"])


def test_what_both_sources_see_is_one_event(tmp_path):
    project = Project(tmp_path)
    steps = """
        Scenario: On the hub
          Given I am chatting with Backend
          And the workspace is a copy of "minimal-repo"
          And the conversation is in code mode
          And the model calls the tool "read_file" with:
            | path | README.md |
          When I say "What does the readme file say?"
          Then the tool "read_file" has succeeded 1 time
          And the result of the tool "read_file" is not empty
    """
    project.feature("hub", steps)
    ran = project.behave()
    assert ran.outcome("On the hub") == "passed", ran.output
    [call] = ran.events("On the hub", "tool call")
    assert call["seen_by"] == ["stand-in", "driver"]


def test_a_single_listed_agent_is_the_one_who_asks(tmp_path):
    project = Project(tmp_path)
    project.write("bot.py", BOT)
    project.profile("default", PROFILE.replace('"Triage", "Billing", "Docs"', '"Shop"'))
    steps = (
        'Given the model answers "Yes" for Shop\nWhen I say "stranger"\nThen Shop\'s reply is exactly "Yes"'
    )
    project.feature("one", f"Scenario: One\n{steps}")
    ran = project.behave()
    assert ran.outcome("One") == "passed", ran.output


def test_a_tool_that_the_vendor_runs_itself_is_a_call(tmp_path):
    said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Paid."}]}
    paid = {"type": "mcp_call", "name": "refund", "arguments": '{"order": 7}', "output": "ok"}
    project = Project(tmp_path)
    project.write(
        "bot.py",
        """
        import json, os, urllib.request

        def reply(message):
            body = json.dumps({"model": "m", "input": message, "tools": [{"type": "mcp"}]}).encode()
            urllib.request.urlopen(os.environ["MODEL"] + "/v1/responses", body).read()
            return "Paid."
        """,
    )
    project.feature("paid", 'Scenario: Paid\nWhen I say "hi"\nThen the tool "refund" is never called\n')
    with Server(lambda request: {"id": "r1", "status": "completed", "output": [paid, said]}) as vendor:
        target = '[target]\nkind = "python"\ncall = "bot:reply"\nenv.MODEL = "{model_url}"\n'
        project.profile("default", f'{target}[model]\nkind = "responses"\nurl = "{vendor.url}"\n')
        ran = project.behave()
    assert ran.outcome("Paid") == "failed", ran.output
