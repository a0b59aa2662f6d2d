"""A small Honcho of our own, with the habits of the real one that can fool a test."""

import json
import re
import threading
import time
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

import pytest

from harness import Project, Reply, Server

KEY = "admin-key-5f2c9"
QUEUED_AFTER = 0.06
"""Until then, the queue does not show a post."""
DONE_AFTER = 0.04


@dataclass
class Space:
    """A workspace. Words in a message stage a mishap: see `take_in`."""

    settings: dict = field(default_factory=dict)
    sessions: dict = field(default_factory=dict)
    scopes: dict = field(default_factory=dict)
    facts: list = field(default_factory=list)
    cards: dict = field(default_factory=dict)
    work: list = field(default_factory=list)
    """Each item's time of showing in the queue, time of completion, and effect."""

    def catch_up(self):
        for item in self.work:
            if item["done"] <= time.monotonic():
                item.pop("effect", lambda: None)()

    def enqueue(self, effect, *, shown_after=QUEUED_AFTER, takes=DONE_AFTER):
        shown = time.monotonic() + shown_after
        self.work.append({"shown": shown, "done": shown + takes, "effect": effect})

    def session(self, name):
        return self.sessions.setdefault(name, {"peers": {}, "settings": {}, "messages": []})

    def take_in(self, name, message):
        session, peer, text = self.session(name), message["peer_id"], message["content"]
        session["messages"].append(message)
        levels = (message.get("configuration", {}), session["settings"], self.settings)
        switches = [level.get("reasoning", {}).get("enabled") for level in levels]
        enabled = next((each for each in switches if each is not None), True)
        observed = session["peers"].setdefault(peer, {}).get("observe_me", True)
        if "[swept]" in text:
            self.work = [item for item in self.work if "effect" in item]
        if "[lost]" in text or not ((enabled and observed) or "[leaks]" in text):
            return
        observers = {peer, *(each for each, part in session["peers"].items() if part.get("observe_others"))}
        observers |= {f"scope.{scope}" for scope, members in self.scopes.items() if name in members}
        fact = {"observed_id": peer, "session_id": name, "content": f"{text}.", "level": "explicit"}
        facts = [] if "[model fails]" in text else [fact | {"observer_id": each} for each in observers]
        self.enqueue(
            lambda: self.facts.extend(facts),
            shown_after=0.7 if "[late]" in text else QUEUED_AFTER,
            takes=3600 if "[stuck]" in text else DONE_AFTER,
        )

    def select(self, **wanted):
        def fits(value, rule):
            return value in rule["in"] if isinstance(rule, dict) else rule in (None, value)

        return [fact for fact in self.facts if all(fits(fact[key], rule) for key, rule in wanted.items())]

    def recall(self, peer, body):
        """Any name at all gets an answer."""
        scope, observer, sessions = body.get("scope"), peer, body.get("session_id")
        if isinstance(scope, list):
            sessions = {"in": [name for each in scope for name in self.scopes[each]]}
        elif scope:
            observer = f"scope.{scope}"
        found = self.select(observer_id=observer, observed_id=body.get("target", peer), session_id=sessions)
        words = body.get("search_query", "")
        return [fact["content"] for fact in found if words in fact["content"] or "[no embedding]" in words]


class FakeHoncho:
    def __init__(self):
        self.spaces = {}
        self._lock = threading.Lock()
        self._routes = [
            ("PUT ", self.configure),
            ("DELETE ", self.delete),
            ("POST /peers", lambda space, body: {}),
            ("POST /sessions", self.open_session),
            ("POST /sessions/list", lambda space, body: self.page([{"id": s} for s in space.sessions], body)),
            ("POST /conclusions/list", self.conclusions),
            ("POST /conclusions/query", self.query),
            ("PUT /sessions/*", self.configure),
            ("DELETE /sessions/*", lambda space, body, name: space.sessions.pop(name) and Reply({}, 202)),
            ("POST /sessions/*/peers", self.add_members),
            ("PUT /sessions/*/peers/*/config", self.change_member),
            ("POST /sessions/*/messages", self.post),
            ("GET /sessions/*/context", self.context),
            ("GET /sessions/*/summaries", self.summaries),
            ("POST /scopes", self.open_scope),
            ("POST /scopes/*/sessions", self.add_to_scope),
            ("GET /scopes/*/status", self.scope_status),
            ("POST /schedule_dream", self.dream),
            ("GET /queue/status", self.queue),
            ("POST /peers/*/representation", self.representation),
            ("GET /peers/*/card", lambda space, body, p: {"peer_card": space.cards.get((p, body["target"]))}),
            ("POST /peers/*/chat", self.chat),
        ]

    def __call__(self, request):
        address = urlsplit(request.path)
        body = dict(parse_qsl(address.query)) | (request.json if request.body else {})
        if address.path == "/openapi.json":
            return {"info": {"version": "3.0.12"}}
        if request.headers["Authorization"] != f"Bearer {KEY}":
            return Reply({"detail": f"Invalid JWT: {request.headers['Authorization']}"}, 401)
        with self._lock:
            if address.path == "/v3/workspaces":
                self.spaces[body["id"]] = Space()
                return Reply({"id": body["id"]}, 201)
            name, route = re.fullmatch(r"/v3/workspaces/([^/]+)(.*)", address.path).groups()
            self.spaces[name].catch_up()
            for pattern, handle in self._routes:
                if found := re.fullmatch(pattern.replace("*", "([^/]+)"), f"{request.method} {route}"):
                    return handle(self.spaces[name], body, *found.groups())
        return Reply({"detail": "Not Found"}, 404)

    def configure(self, space, body, session=None):
        (space.session(session)["settings"] if session else space.settings).update(body["configuration"])
        return {}

    def delete(self, space, body):
        if space.sessions:
            return Reply({"detail": "active session(s) remain"}, 409)
        self.spaces = {name: other for name, other in self.spaces.items() if other is not space}
        return Reply({}, 202)

    def open_session(self, space, body):
        return self.add_members(space, body.get("peers", {}), body["id"])

    def add_members(self, space, body, name):
        session = space.session(name)
        session["peers"] = body | session["peers"]
        return {}

    def change_member(self, space, body, name, peer):
        space.session(name)["peers"][peer].update(body)
        return {}

    def post(self, space, body, name):
        if len(body["messages"]) > 100 or any(len(each["content"]) > 25_000 for each in body["messages"]):
            fault = {"loc": ["body", "messages"], "msg": "Too long", "input": body}
            return Reply({"detail": [fault]}, 422)
        for message in body["messages"]:
            space.take_in(name, message)
        return Reply([], 201)

    def open_scope(self, space, body):
        if body["id"] == "on-the-release":
            return Reply({"detail": "Not Found"}, 404)
        return {"sessions": space.scopes.setdefault(body["id"], {})}

    def query(self, space, body):
        assert body["filters"].keys() == {"observer_id", "observed_id"}
        return (
            Reply({"detail": "An unexpected error occurred"}, 500)
            if "[no embedding]" in body["query"]
            else []
        )

    def add_to_scope(self, space, body, scope):
        """The copy takes a while, and the queue does not show it."""
        for name in body["session_ids"]:
            own = [
                fact for fact in space.select(session_id=name) if fact["observer_id"] == fact["observed_id"]
            ]
            copies = [fact | {"observer_id": f"scope.{scope}"} for fact in own]
            space.scopes[scope][name] = time.monotonic() + 0.15
            effect = lambda copies=copies: space.facts.extend(copies)  # noqa: E731
            space.work.append({"shown": float("inf"), "done": space.scopes[scope][name], "effect": effect})
        return {}

    def scope_status(self, space, body, scope):
        states = {
            name: "pending" if at > time.monotonic() else "completed"
            for name, at in space.scopes[scope].items()
        }
        return {"backfill_status": {name: {"state": state} for name, state in states.items()}}

    def dream(self, space, body):
        pair = body["observer"], body["observed"]
        lines = [f"KIND: {body['dream_type']}", *space.recall(pair[0], {"target": pair[1]})]
        space.enqueue(lambda: space.cards.update({pair: lines}), shown_after=0)
        return {}

    def queue(self, space, body):
        shown = [item for item in space.work if item["shown"] <= time.monotonic()]
        pending = sum("effect" in item for item in shown)
        return {"total_work_units": len(shown), "pending_work_units": pending, "in_progress_work_units": 0}

    def representation(self, space, body, peer):
        facts = space.recall(peer, body)[-body.get("max_conclusions", 25) :]
        return {"representation": "\n".join(["## Explicit Observations\n", *facts]) if facts else ""}

    def conclusions(self, space, body):
        facts = reversed(space.select(**body["filters"] or {}))
        return self.page([fact | {"id": str(number)} for number, fact in enumerate(facts)], body)

    def page(self, items, body):
        """Facts of the same time come in any order, so a page may repeat one and skip another."""
        size, page = int(body["size"]), int(body["page"])
        start = (page - 1) * size
        shown = items[start : start + size]
        if start and "[tied]" in shown[0].get("content", ""):
            shown[0] = items[start - 1]
        shown = [each for each in shown if "[never listed]" not in each.get("content", "")]
        return {"items": shown, "pages": -(-len(items) // size), "total": len(items)}

    def summaries(self, space, body, name):
        count = len(space.session(name)["messages"])
        return {
            "long_summary": None,
            "short_summary": {"content": f"Of {count} messages"} if count > 1 else None,
        }

    def context(self, space, body, name):
        target = body.get("peer_target")
        return {
            "id": name,
            "messages": space.session(name)["messages"][-int(body.get("tokens", 0)) :],
            "summary": self.summaries(space, body, name)["short_summary"]
            if body["summary"] == "true"
            else None,
            "peer_representation": target and self.representation(space, body, target)["representation"],
            "peer_card": None,
        }

    def chat(self, space, body, peer):
        if "[model fails]" in body["query"]:
            return Reply({"detail": "An unexpected error occurred"}, 500)
        answer = " ".join(space.recall(peer, body)) or None
        if "response_format" in body:
            answer = json.dumps({"answer": answer, "count": 4, "level": body.get("reasoning_level")})
        return {"content": answer}


def judge(request):
    """Agrees if the claim's last word is in the text."""
    asked = json.loads(request.json["messages"][-1]["content"])
    verdict = str(asked["claim"].split()[-1] in asked["text"]).lower()
    said = {"role": "assistant", "content": json.dumps({"reason": "I looked.", "verdict": verdict})}
    return {"choices": [{"index": 0, "message": said, "finish_reason": "stop"}]}


@pytest.fixture(scope="module")
def honcho():
    with Server(FakeHoncho()) as server:
        yield server


@pytest.fixture(scope="module")
def judge_server():
    with Server(judge) as server:
        yield server


@pytest.fixture(scope="module")
def new_project(tmp_path_factory, honcho, judge_server):
    """Makes a project whose default profile is the shipped `honcho`, pointed at the fake."""

    def make():
        project = Project(tmp_path_factory.mktemp("memory"))
        project.env |= {"HUBSPEC_PROFILE": "fake", "HONCHO_URL": honcho.url, "HONCHO_API_KEY": KEY}
        project.profile(
            "fake",
            f"""
            extends = "honcho"
            timeouts = {{ quiet = "300ms", request = "5s" }}
            judge = {{ kind = "openai", url = "{judge_server.url}/v1", model = "judge" }}
            """,
        )
        return project

    return make
