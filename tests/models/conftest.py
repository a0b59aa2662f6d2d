"""A stand-in in this process, and a target's side of talking to it."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from harness import SHARED
from hubspec.net.http import Http
from hubspec.profiles import ModelSettings, Project
from hubspec.protocols import ollama, openai
from hubspec.standin import StandIn

PATHS = {"ollama": "/api/chat", "openai": "/v1/chat/completions"}


class Caller:
    """Asks a stand-in as a hub does."""

    def __init__(self, standin, http, pool):
        self.standin, self.http, self.pool, self.url = standin, http, pool, standin.url

    def begin(self, key="scenario", **more):
        return self.standin.begin(key, **more)

    def send(self, messages, protocol="ollama", timeout=None, **more):
        messages = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
        body = {"model": "asked-for", "messages": messages, "stream": False, **more}
        return self.http.request("POST", self.url + PATHS[protocol], json=body, timeout=timeout)

    def send_later(self, messages, **more):
        return self.pool.submit(self.send, messages, **more)

    def complete(self, messages, protocol="ollama", **more):
        response = self.send(messages, protocol, **more)
        assert response.ok, response.text
        wire = ollama if protocol == "ollama" else openai
        return (
            wire.read_stream([response.content])
            if more.get("stream")
            else wire.read_completion(response.json())
        )

    def ask(self, messages, **more):
        return self.complete(messages, **more).text


class Prompts:
    """Prompts with a hub's markers."""

    @staticmethod
    def chat(agent, text, user="Me", instructions="Be brief."):
        return [
            {"role": "system", "content": f"You are {agent}, an agent in a team chat.\n{instructions}"},
            {"role": "user", "content": f"{user} says: {text}"},
        ]

    @classmethod
    def team(cls, agent, marker, text, *, goal="design a CLI", team=("Ann", "Bob"), plan="", sender="System"):
        members = "\n".join(f"- @{name} (backend) -- Role: Any" for name in team)
        sections = [
            f"Goal: {goal}\nCurrent phase: any",
            f"=== CURRENT PLAN (v1) ===\n{plan}" if plan else "",
            f"=== COLLABORATION PARTICIPANTS ===\n{members}",
            f"=== {marker} ===",
        ]
        return cls.chat(agent, text, sender, "\n\n".join(sections))

    @classmethod
    def planning(cls, agent, text="Your turn.", **more):
        return cls.team(agent, "PLANNING PHASE INSTRUCTIONS", text, **more)

    @classmethod
    def task(cls, agent, title, owner=None, **more):
        text = f"@{owner or agent} -- Your assigned task:\n\n**{title}**"
        return cls.team(agent, "EXECUTION PHASE INSTRUCTIONS", text, **more)

    summary = "You summarize a chat.\n\n=== TRANSCRIPT ===\nUser: hello"


@pytest.fixture(scope="session")
def prompts():
    return Prompts


@pytest.fixture
def start(tmp_path):
    """Starts a stand-in with the given [model] keys, in a project at tmp_path. `toml` is its script."""
    with ExitStack() as stack:
        pool = stack.enter_context(ThreadPoolExecutor())
        http = Http("The stand-in", timeout=30)
        stack.callback(http.close)

        def start(toml=None, **settings):
            if toml is not None:
                (tmp_path / "own.toml").write_text(toml)
                settings["script"] = "own.toml"
            standin = StandIn(ModelSettings(**{"mode": "scripted", **settings}), Project(tmp_path), "mine")
            standin.start()
            stack.callback(standin.stop)
            return Caller(standin, http, pool)

        yield start


@pytest.fixture
def model(start):
    return start()


@pytest.fixture
def connect():
    """Points a vendor's client at a stand-in."""
    from harness.vendors import CLIENTS  # slow to import, and most files here need none

    with ExitStack() as stack:

        def connect(name, model, **more):
            target = CLIENTS[name](model.url, **more)
            stack.callback(target.client.close)
            return target

        yield connect


@pytest.fixture(scope="session")
def captures():
    """Exchanges with real servers, by file and name."""
    folder = SHARED / "reference/models/captures"
    if not folder.is_dir():
        pytest.skip("the captures of real model servers are not beside this checkout")
    return {
        (path.stem, capture["name"]): capture
        for path in folder.glob("*.jsonl")
        for capture in map(json.loads, path.read_text().splitlines())
    }
