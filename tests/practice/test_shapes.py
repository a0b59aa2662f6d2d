"""The practice hub's answers against those captured from the real hub: statuses, keys and JSON types."""

import json
import re
from collections import defaultdict
from pathlib import Path

import pytest

CAPTURES = Path(__file__).parents[3] / "shared/reference/neural-junkie/captures"

# Where the practice hub differs from beta.12 on purpose.
ANSWERS_NOT_GIVEN = {
    "GET /api/send 400",  # 405
    "GET /api/learnings 404",  # these three exist in the later API
    "POST /api/auth/session 404",
    "POST /api/channels/err/interject 404",
}
KEYS_ADDED = {
    "GET /api/health 200": {"practice"},
    "GET /api/debug/channel-context 200": {"resolved_intent", "conversation_mode", "context_scope"},
    "collaboration": {"planning_recap", "planning_recap_agent_id", "source_repo_path"},
    "POST /api/runbooks/*/parse-plan 200.tasks[]": {"kind"},
}
KEYS_LEFT_OUT = {
    "collaboration_task.metadata": {"workspace_context"},  # the files go into the prompt instead
    "collaboration_recap.metadata": {"recap_context"},
    "collaboration.planning_discussion": {"messages"},  # only in the copy that each message carries
}
NOT_COMPARED = {"snapshot", "consensus", "turns_this_round", "workspace_context"}


class Shapes:
    """For each place in the JSON, the types seen there; for objects, the keys seen and those always seen."""

    def __init__(self):
        self.answers = set()
        self.types = defaultdict(set)
        self.keys = defaultdict(set)
        self.always = {}

    def add_answer(self, method, path, status, body):
        route = re.sub(r"/(nope|[0-9a-f]{8}[0-9a-f-]*)(?=/|$)", "/*", path.partition("?")[0])
        self.answers.add(answer := f"{method} {route} {status}")
        self.add(answer, body)

    def add(self, place, value):
        self.types[place].add(type(value).__name__)
        if isinstance(value, list):
            for item in value:
                self.add(f"{place}[]", item)
        elif isinstance(value, dict) and "_trimmed" not in value:
            place = self.kind(value) or place
            self.keys[place] |= set(value)
            self.always[place] = self.always.get(place, set(value)) & set(value)
            for key in set(value) - NOT_COMPARED:
                self.add(f"{place}.{key}", value[key])

    @staticmethod
    def kind(value):
        """Messages, speakers and collaborations have one shape wherever they appear."""
        if {"from", "content"} <= set(value):
            return value["type"]
        if {"phase", "plan"} <= set(value):
            return "collaboration"
        return "speaker" if {"id", "name", "type"} <= set(value) and "created" not in value else None


@pytest.fixture
def real():
    if not CAPTURES.is_dir():
        pytest.skip("the captures of the real hub are not beside this checkout")
    shapes = Shapes()
    for capture in sorted(CAPTURES.glob("*.jsonl")):
        for line in map(json.loads, capture.read_text(encoding="utf-8").splitlines()):
            if line.get("ws"):
                shapes.add("frame", line["ws"])
            elif "method" in line and line["status"] != 101:
                shapes.add_answer(line["method"], line["path"], line["status"], line["response"])
    return shapes


@pytest.fixture
def ours(start_hub, model, repo):
    shapes = Shapes()

    def record(response):
        response.read()
        is_json = response.headers.get("content-type") == "application/json"
        request = response.request
        shapes.add_answer(
            request.method,
            request.url.path,
            response.status_code,
            response.json() if is_json else response.text,
        )

    hub = start_hub()
    hub.event_hooks["response"].append(record)
    for tour in (tour_chat, tour_collaboration, tour_runbook, tour_mistakes):
        for frame in tour(hub, model, repo):
            shapes.add("frame", frame)
    return shapes


def drain(hub, channel, socket):
    """Every frame so far. Deleting the channel ends the socket."""
    hub.messages(channel)
    hub.write("/api/channels/delete", name=channel)
    return [json.loads(frame) for frame in socket]


def tour_chat(hub, model, repo):
    for path in ("health", "agents", "channels", "collaborations"):
        hub.read(f"/api/{path}")
    hub.ask(hub.channel("Assistant", type="dm"), "ok thanks")
    channel, agent = hub.channel(), hub.agent("Assistant")
    with hub.socket(f"channel={channel}") as socket:
        hub.write("/api/channels/clear-history", name=channel)
        hub.write("/api/channels/join", agent_id=hub.agent("BackendEngineer"), channel=channel)
        hub.write(f"/api/channels/agents?channel={channel}", agent_ids=[agent, "nope"])
        hub.read("/api/agent-channels", agent_id=agent)
        thread = f"/api/threads/{hub.ask(channel, '@Assistant hello')['id']}"
        hub.write(f"{thread}/reply", channel=channel, content="And then?")
        hub.until(lambda: hub.read(f"{thread}/metadata")["reply_count"] == 2)
        hub.read(f"{thread}/messages")
        hub.read(f"{thread}/parent-author")
        hub.read("/api/debug/channel-context", channel=channel, message="hello")
        model.answers["chat"] = model.writing("note.md")
        hub.ask(channel, "@BackendEngineer add a note", workspace_context={"workspace_path": str(repo)})
        hub.write(f"/api/file-changes/reject/{hub.read('/api/file-changes')[0]['id']}", reason="no")
        model.answers["chat"] = 500
        hub.ask(channel, "@Assistant hello")
        hub.say(channel, "@Nobody hello")
        hub.delete("/api/channels/agents", params={"channel": channel, "agent_id": agent})
        return drain(hub, channel, socket)


def tour_collaboration(hub, model, repo):
    model.answers |= {"planning": model.held(model.answers["planning"]), "task": model.writing("findings.md")}
    collaboration = hub.collaborate()
    channel = f"collab-{collaboration}"
    with hub.socket(f"channel={channel}") as socket:
        model.released.set()
        hub.snapshot(collaboration, planning_recap_status="complete")
        hub.read("/api/collaborations")
        hub.command(f"/approve-plan {collaboration}", channel)
        hub.confirm(collaboration)
        hub.snapshot(collaboration, phase="completed")
        change = hub.read("/api/file-changes")[0]["id"]
        hub.read(f"/api/file-changes/{change}")
        hub.write(f"/api/file-changes/approve/{change}")
        return drain(hub, channel, socket)


def tour_runbook(hub, model, repo):
    model.answers["task"] = "TASK_STATUS: blocked"
    team = [hub.agent("BackendEngineer")]
    created = hub.write("/api/runbooks", description="Study", agent_ids=team, execution_mode="worktree")
    collaboration = created["collaboration_id"]
    runbook = f"/api/runbooks/{collaboration}"
    plan = "- Task 1: @BackendEngineer - Read\n- Task 2: @BackendEngineer - Write\n  - depends: "
    hub.post(f"{runbook}/parse-plan", json={"markdown": plan + "2"})
    tasks = hub.write(f"{runbook}/parse-plan", markdown=plan + "1")["tasks"]
    hub.put(runbook, json={"tasks": tasks})
    hub.write(f"{runbook}/submit")
    hub.write(f"{runbook}/start")
    hub.confirm(collaboration, source_repo_path=str(repo))
    hub.write(f"/api/collaborations/{collaboration}/tasks/{tasks[0]['id']}/complete")
    return []


def tour_mistakes(hub, model, repo):
    for path in ("messages?channel=nope", "debug/channel-context", "threads/nope/x", "channels/create"):
        hub.get(f"/api/{path}")
    for path in ("send", "channels/join", "channels/clear-history", "channels/delete"):
        hub.post(f"/api/{path}", json={})
    for path in ("/health", "/ws", "/api/collaborations/nope"):
        hub.get(path)
    hub.post("/api/send", content="{bad")
    hub.post("/api/channels/create", json={"type": "dm"})
    hub.post("/api/channels/create", json={"type": "dm", "members": ["nope"]})
    hub.post("/api/file-changes/approve/nope")
    hub.delete("/api/collaborations/nope")
    hub.confirm("nope")
    return []


def differences(real, ours):
    for answer in real.answers - ours.answers - ANSWERS_NOT_GIVEN:
        yield f"never answered: {answer}"
    for answer in ours.answers - real.answers:
        yield f"never captured: {answer}"
    for kind in {place for place in real.keys if place.isidentifier()} - set(ours.keys) - {"banana"}:
        yield f"never sent: {kind}"
    for place in set(real.keys) & set(ours.keys):
        if added := ours.keys[place] - real.keys[place] - KEYS_ADDED.get(place, set()):
            yield f"{place} adds {sorted(added)}"
        if missing := real.always[place] - ours.always[place] - KEYS_LEFT_OUT.get(place, set()):
            yield f"{place} lacks {sorted(missing)}"
    for place in set(real.types) & set(ours.types):
        if unseen := ours.types[place] - real.types[place]:
            yield f"{place} is {sorted(unseen)}, not {sorted(real.types[place])}"


def test_answers_and_frames_have_the_captured_shapes(real, ours):
    assert sorted(differences(real, ours)) == []

    # The comparison can fail: a renamed key and a changed type are both found.
    ours.add("frame", {"id": 1, "type": "chat", "from": {}, "content": "", "room": ""})
    assert {
        "chat adds ['room']",
        "chat lacks ['channel', 'timestamp']",
        "chat.id is ['int'], not ['str']",
    } <= set(differences(real, ours))
