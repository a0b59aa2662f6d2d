"""A function of the project as the target."""

import os
import subprocess
import sys

import pytest

from harness import Project

BOT = """
    import asyncio
    import json
    import os
    import sqlite3
    import sys
    import time

    database = sqlite3.connect(":memory:")
    loops = set()


    async def on_one_loop():
        loops.add(asyncio.get_running_loop())
        return f"loops: {len(loops)}"


    async def in_pieces():
        for piece in ("One ", "two ", "three"):
            yield piece


    def team():
        yield {"hand_over": "Billing", "agent": "Triage"}
        yield {"tool": "lookup", "arguments": {"order": 7}, "id": 1}
        yield {"id": 1, "result": {"state": "shipped"}}
        yield {"tool": "mail", "result": "no address", "failed": True}
        yield {"tokens": {"prompt": 30, "answer": 7}}
        yield {"text": "It has shipped.", "agent": "Billing"}


    def divide():
        return 1 / 0


    def then(ending):
        yield "So far"
        yield ending()


    def reply(text, history, messages, conversation, user, user_values, decision, mood="calm"):
        if decision is not None:
            return [{"id": "r", "result": "paid" if decision else "declined"}, f"{text}: {decision}"]
        return {
            "recall": lambda: f"{[each['content'] for each in history]} and then {messages[-1]}",
            "who": lambda: f"{user}, {user_values.get('tier')}, {mood}, {conversation}",
            "where": lambda: f"{os.listdir()} {os.environ['MINE']} {os.environ['GIVEN']}",
            "sqlite": lambda: str(database.execute("select 40 + 2").fetchone()),
            "loop": on_one_loop,
            "pieces": in_pieces,
            "team": team,
            "refund": lambda: {"approval": "Pay?", "tool": "refund", "arguments": {"order": 7}, "id": "r"},
            "raise": lambda: then(divide),
            "library": lambda: json.loads(""),
            "exit": lambda: sys.exit(3),
            "die": lambda: then(lambda: os._exit(9)),
            "hang": lambda: time.sleep(600),
            "none": lambda: None,
            "object": object,
            "typo": lambda: then(lambda: {"tol": "refund"}),
            "no lead": lambda: {"agent": "Billing"},
            "orphan": lambda: {"result": "paid"},
        }.get(text, lambda: "Noted.")()
"""
PROFILE = """
    [target]
    kind = "python"
    call = "bot:reply"
    agents = ["Triage", "Billing"]
    reports = ["agents", "tools", "approvals", "tokens"]
    env = { GIVEN = "port {port}" }

    [users.gold]
    id = "u-17"
    tier = "golden"
"""
PASSING = """
    Scenario: History
      When I say "first"
      And I say "recall"
      Then the reply contains "['first', 'Noted.'] and then {'role': 'user', 'content': 'recall'}"

    Scenario: User
      Given I am the user "gold"
      When I say "who"
      Then the reply contains "u-17, golden, calm, hubspec-"

    Scenario: Folder and environment
      When I say "where"
      Then the reply contains "bot.py"
      And the reply matches "inherited port \\d+"

    Scenario: The thread that loaded the module
      When I say "sqlite"
      Then the reply contains "42"

    Scenario: One event loop
      When I say "loop"
      And I say "loop"
      Then the reply contains "loops: 1"

    Scenario: Pieces
      When I say "pieces"
      Then the reply contains "One two three"

    Scenario: Team
      When I say "team"
      Then Triage hands over to Billing
      And Billing calls the tool "lookup" with:
        | order | 7 |
      And the result of the tool "lookup" contains "shipped"
      And the tool "mail" has failed
      And Billing's reply contains "It has shipped."
      And the conversation has used at most 37 tokens

    Scenario: Approve
      When I say "refund"
      Then I am asked to approve the tool "refund"
      And the tool "refund" has not been called
      When I approve the request
      Then the tool "refund" has succeeded 1 time
      And the reply contains "refund: True"

    Scenario: Decline
      When I say "refund"
      And I decline the request
      Then the tool "refund" has not been called
      And the reply contains "refund: False"

    Scenario: Hang
      When I say "hang"
      Then Assistant replies within 1 second

    Scenario: After a hang
      When I say "hello"
      Then the reply contains "Noted."
"""
TROUBLE = {
    "raise": ("failed", "ZeroDivisionError: division by zero in bot.py:32: return 1 / 0"),
    "library": ("failed", "JSONDecodeError: Expecting value: line 1 column 1 (char 0) in bot.py:"),
    "exit": ("failed", "SystemExit: 3"),
    "die": ("broken", "ended with exit code 9"),
    "none": ("broken", '"bot:reply" gave None, where text or a dict was expected.'),
    "object": ("broken", "gave a value of type object"),
    "typo": ("broken", 'unknown key "tol". Did you mean "tool"?'),
    "no lead": ("broken", "which has none of the keys text, approval"),
    "orphan": ("broken", 'needs the "id" or the "tool" of its call'),
    "refund": ("failed", 'waits for my approval of the tool "refund"'),
}
HELLO = 'Scenario: Hello\n  When I say "hello"\n  Then the reply contains "hi"\n'


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.write("bot.py", BOT)
    project.profile("default", PROFILE)
    project.feature("passing", PASSING)
    steps = (f'Scenario: {name}\n  When I say "{name}"\n  Then the reply contains "x"\n' for name in TROUBLE)
    project.feature("trouble", "".join(steps))
    return project.behave("-j", "1", env={"MINE": "inherited"})


def test_what_a_function_is_given_and_can_report(ran):
    red = {name for name, outcome in ran.outcomes.items() if outcome != "passed"}
    assert red == {"Hang", *TROUBLE}, ran.output


@pytest.mark.parametrize("name", TROUBLE)
def test_trouble_is_named(ran, name):
    outcome, words = TROUBLE[name]
    assert ran.outcome(name) == outcome, ran.message(name)
    assert words in ran.message(name)


@pytest.mark.parametrize("name", ["raise", "die", "typo"])
def test_the_transcript_keeps_what_came_first(ran, name):
    said = ran.events(name)[1]
    assert (said["text"], said["whole"]) == ("So far", False)


def newcomer(root, code, more=""):
    project = Project(root)
    project.write("bot.py", code)
    project.profile("default", f'[target]\nkind = "python"\ncall = "bot:reply"\n{more}')
    project.feature("hello", HELLO)
    return project


def test_one_line_of_python_and_three_of_profile(tmp_path):
    project = newcomer(
        tmp_path, 'def reply(message): return "hi" if message != "pay" else {"approval": "May I?"}'
    )
    project.feature(
        "blind",
        """
        Scenario: Tools
          When I say "hello"
          Then no tool is called

        Scenario: Undeclared
          When I say "pay"
          Then Assistant replies
        """,
    )
    ran = project.behave("-j", "1")
    assert ran.outcomes == {"Hello": "passed", "Tools": "skipped", "Undeclared": "broken"}, ran.output
    assert 'list "approvals" in "reports"' in ran.message("Undeclared")


def test_another_python_that_lacks_hubspec_reaches_the_stand_in(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    code = """
        import importlib.util, json, os, urllib.request

        assert importlib.util.find_spec("hubspec") is None

        def reply(messages):
            body = json.dumps({"model": "any", "messages": messages, "stream": False}).encode()
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            return json.load(opener.open(os.environ["MODEL"], body))["message"]["content"]
    """
    more = 'python = "bare/bin/python"\nenv.MODEL = "{model_url}/api/chat"\n[model]\nmode = "scripted"'
    project = newcomer(tmp_path, code, more)
    project.feature("hello", HELLO.replace("  When", '  Given the model answers "hi"\n  When'))
    ran = project.behave("-j", "1", env={"PYTHONPATH": os.devnull})
    assert ran.outcomes == {"Hello": "passed"}, ran.output


@pytest.mark.parametrize(
    ("code", "more", "words"),
    [
        ("def answer(message): ...", "", 'the module "bot" has no function "reply"'),
        ("def reply(message, db): ...", "", 'has a parameter "db", which is none of these: message,'),
        ("import no_such", "", "ModuleNotFoundError: No module named 'no_such'\nin bot.py:1: import no_such"),
        ("", 'url = "http://127.0.0.1:{port}"', 'runs itself, so it takes no "url"'),
    ],
)
def test_a_function_that_cannot_be_used(tmp_path, code, more, words):
    ran = newcomer(tmp_path, code, more).behave("-j", "1")
    assert ran.code != 0
    assert " ".join(words.split()) in " ".join(ran.output.split())
