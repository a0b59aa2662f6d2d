"""The `http` driver, and a driver from another package. Both examples are read from the docs."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest

from harness import CHECKOUT, Project, Reply, Server
from harness.expectations import for_each_scenario

DOCS = (CHECKOUT / "docs/targets.md").read_text(encoding="utf-8")
PASSWORD = "correct horse"

FEATURE = r"""
Feature: HTTP

  Background:
    Given I am the user "gold"

  Scenario: Text is a value, whatever it holds
    When I say "a \" b \ {token} {history} \"}, \"admin\": true"
    Then the reply contains "a \" b \ {token} {history} \"}, \"admin\": true"

  Scenario: The bot's own conversation id goes back to it
    When I say "one"
    And I say "two"
    Then the reply is exactly "gold@example.com said: one, two"
    When I start a new conversation
    And I say "three"
    Then the reply is exactly "gold@example.com said: three"

  Scenario: Tool calls are found
    When I say "refund"
    Then Assistant calls the tool "refund" with:
      | order | 7 |

  Scenario: An error that the bot reports
    Expect failed: out of order
    When I say "error"
    Then Assistant replies

  Scenario: A reply that is somewhere else
    Expect broken: The answer has nothing at "answer.text"
    When I say "elsewhere"
    Then the reply does not contain "x"

  Scenario: A token that the bot echoes
    Expect broken: expired: Bearer ***
    When I say "expired"
    Then Assistant replies
"""


def example(language, holding):
    blocks = re.findall(rf"```{language}\n(.*?)```", DOCS, re.DOTALL)
    return next(block for block in blocks if holding in block)


class Shop:
    def __init__(self):
        self.threads = []

    def __call__(self, request):
        body = request.json
        if request.path == "/login":
            return (
                {"access_token": f"token-of-{body['email']}"}
                if body["password"] == PASSWORD
                else Reply("", 401)
            )
        assert set(body) == {"text", "thread"}
        if body["thread"] is None:
            self.threads.append([])
        thread = len(self.threads) - 1 if body["thread"] is None else body["thread"]
        self.threads[thread].append(body["text"])
        who = request.headers["Authorization"].removeprefix("Bearer token-of-")
        return {
            "refund": {"thread": thread, "actions": [{"tool": "refund", "input": {"order": 7}}]},
            "error": Reply({"error": {"message": "out of order"}}, 500),
            "elsewhere": {"thread": thread, "text": "hello"},
            "expired": Reply(f"expired: {request.headers['Authorization']}", 401),
        }.get(
            body["text"],
            {"thread": thread, "answer": {"text": f"{who} said: {', '.join(self.threads[thread])}"}},
        )


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.feature("http", FEATURE)
    with Server(Shop()) as shop:
        project.profile("shop", example("toml", "[target.login]").replace("http://127.0.0.1:8000", shop.url))
        return project.behave("-D", "profile=shop", env={"GOLD_PASSWORD": PASSWORD})


@for_each_scenario(FEATURE)
def test_scenario(ran, expected):
    expected.check(ran)


def test_text_stays_text_in_a_query_and_cookies_stay_in_their_conversation(tmp_path):
    def bot(request):
        [said] = parse_qs(urlsplit(request.path).query)["q"]
        return Reply(
            {"text": f"{said} {request.headers['Cookie']}"}, headers={"Set-Cookie": "seen=1; Path=/"}
        )

    project = Project(tmp_path)
    steps = 'When I say "a&q=b#c"\nThen the reply is exactly "a&q=b#c None"\n'
    project.feature(
        "q", f'@trials=2\nScenario: Query\n{steps}When I say "x"\nThen the reply is exactly "x seen=1"'
    )
    with Server(bot) as server:
        target = f'kind = "http"\nmethod = "get"\nurl = "{server.url}/?q={{message}}"\nreply = "text"'
        project.profile("bot", f"[target]\n{target}")
        ran = project.behave("-D", "profile=bot")
    assert ran.outcome("Query") == "passed", ran.output


def test_history_holds_what_came_before(tmp_path):
    project = Project(tmp_path)
    project.feature("h", 'Scenario: History\nWhen I say "a"\nAnd I say "b"\nThen Assistant replies')
    with Server(lambda request: {"text": "ok"}) as server:
        body = 'body = { now = "{message}", before = "{history}" }'
        project.profile("bot", f'[target]\nkind = "http"\nurl = "{server.url}"\nreply = "text"\n{body}')
        project.behave("-D", "profile=bot")
    before = [{"role": "user", "content": "a"}, {"role": "assistant", "content": "ok"}]
    assert server.requests[-1].json == {"now": "b", "before": before}


def test_another_package_plugs_in_through_the_entry_point(tmp_path):
    project = Project(tmp_path)
    project.write("site/shouter.py", (CHECKOUT / "tests/release/manual/shout_driver.txt").read_text())
    project.write("site/shouter-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: shouter\nVersion: 1\n")
    project.write(
        "site/shouter-1.dist-info/entry_points.txt", "[hubspec.targets]\nshout = shouter:ShoutDriver\n"
    )
    project.feature("s", 'Scenario: Shout\n  When I say "hi"\n  Then the reply is exactly "HI"')
    with Server(lambda request: request.json["line"].upper()) as server:
        project.profile("shout", f'[target]\nkind = "shout"\nurl = "{server.url}"')
        ran = project.behave("-D", "profile=shout", env={"PYTHONPATH": str(tmp_path / "site")})
    assert ran.outcome("Shout") == "passed", ran.output
