"""A practice hub in a process of its own, a client for it, and a tiny model behind it."""

import json
import subprocess
import sys
import threading
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from websockets.sync.client import connect

OPEN = {"NEURAL_JUNKIE_RELAXED_LOCAL": "1", "NEURAL_JUNKIE_RATE_LIMIT": "0", "NEURAL_JUNKIE_DEBUG": "1"}

SERVE = """
import pathlib, sys
from hubspec.practice import serve
home, model_url, fault = sys.argv[1:]
announce = lambda url: print(url, flush=True)
serve(port=0, home=pathlib.Path(home), model_url=model_url, fault=fault or None, on_listening=announce)
"""

PLAN = """## Plan
- Task 1: @BackendEngineer - Inspect main.go
- Task 2: @SecurityReviewer - Write findings.md
  - depends: 1
I agree."""

STAGES = {
    "recap": "=== SESSION RECAP (TO USER) ===",
    "task": "Your assigned task:",
    "review": "Say whether you agree",
    "planning": "=== PLANNING PHASE INSTRUCTIONS ===",
    "chat": "",
}


def until(condition):
    deadline = time.monotonic() + 20
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.005)
    return result


class Model(ThreadingHTTPServer):
    """Answers by stage with text, a status code, a whole message, raw bytes, or a function of the prompt."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), ModelHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()

    def reset(self):
        self.calls = []
        self.released = threading.Event()
        self.answers = {
            "chat": "Hi there.",
            "planning": PLAN,
            "review": "I agree.",
            "recap": "In short: two tasks.",
            "task": "TASK_STATUS: completed",
        }

    def held(self, answer):
        """An answer that comes only after `released.set()`."""
        released = self.released
        return lambda prompt: released.wait() and answer

    @staticmethod
    def writing(path, text="hello"):
        block = f"[FILE_CHANGE]\noperation: create\npath: {path}\n```new\n{text}\n```\n[/FILE_CHANGE]"
        return f"Here it is.\n{block}\nTASK_STATUS: completed"

    def prompts(self, stage):
        return [call["prompt"] for call in self.calls if call["stage"] == stage]

    def answer(self, request):
        entries = request["messages"]
        prompt = "\n".join(entry["content"] for entry in entries if entry["role"] == "system")
        prompt += "\n" + entries[-1]["content"]
        stage = next(stage for stage, marker in STAGES.items() if marker in prompt)
        answer = self.answers[stage]
        self.calls.append(request | {"stage": stage, "prompt": prompt})
        return answer(prompt) if callable(answer) else answer


class ModelHandler(BaseHTTPRequestHandler):
    def handle(self):
        with suppress(ConnectionError):  # the hub hangs up on a call that it no longer wants
            super().handle()

    def do_POST(self):
        if not (body := self.rfile.read(int(self.headers["Content-Length"]))):
            return
        answer = self.server.answer(json.loads(body))
        self.send_response(answer if isinstance(answer, int) else 200)
        self.end_headers()
        if isinstance(answer, bytes):
            self.wfile.write(answer)
        elif not isinstance(answer, int):
            message = answer if isinstance(answer, dict) else {"content": answer}
            for line in ({"message": message, "done": False}, {"done": True}):
                self.wfile.write(json.dumps(line, ensure_ascii=False).encode() + b"\n")

    def log_message(self, *_):
        pass


class Hub(httpx.Client):
    until = staticmethod(until)

    def __init__(self, process, home):
        super().__init__(
            base_url=process.stdout.readline().strip(), trust_env=False, verify=False, timeout=20
        )
        self.process, self.home = process, home

    def read(self, path, **query):
        return self.get(path, params=query).raise_for_status().json()

    def write(self, path, /, **body):
        return self.post(path, json=body).raise_for_status().json()

    def agent(self, name):
        return next(agent["id"] for agent in self.read("/api/agents") if agent["name"] == name)

    def channel(self, *agents, type="custom"):
        name, members = f"c{uuid.uuid4().hex[:8]}", [self.agent(agent) for agent in agents]
        owner = name if type == "dm" else None
        return self.write("/api/channels/create", name=name, type=type, members=members, created_by=owner)[
            "name"
        ]

    def socket(self, query, **options):
        return connect(
            f"ws://{self.base_url.netloc.decode()}/ws?{query}", proxy=None, max_queue=None, **options
        )

    def messages(self, channel):
        return self.read("/api/messages", channel=channel, limit=200)

    def say(self, channel, text, **metadata):
        sender = {"from": {"name": "Tester", "type": "human"}}
        return self.write(
            "/api/send", channel=channel, content=text, type="question", metadata=metadata, **sender
        )

    def ask(self, channel, text, **metadata):
        """The reply, or the error notice in its place."""
        self.say(channel, text, **metadata)
        asked = [said["id"] for said in self.messages(channel) if said["type"] == "question"][-1]
        return until(lambda: [said for said in self.messages(channel) if said.get("reply_to") == asked])[0]

    def command(self, text, channel="general"):
        self.say(channel, text)
        return self.messages(channel)[-1]["content"]

    def collaborate(self, flags="", goal="study main.go", channel="general", **metadata):
        text = f"/collaborate {flags} @BackendEngineer @SecurityReviewer {goal}"
        return self.say(channel, text, **metadata)["collaboration_id"]

    def snapshot(self, collaboration, **wanted):
        """The collaboration, once its fields have the wanted values."""

        def current():
            snapshot = self.read(f"/api/collaborations/{collaboration}")
            return wanted.items() <= snapshot.items() and snapshot

        return until(current)

    def approved(self, flags="", **options):
        collaboration = self.collaborate(flags, **options)
        self.snapshot(collaboration, planning_recap_status="complete")
        assert self.command(f"/approve-plan {collaboration[:8]}").startswith("✅")
        return collaboration

    def confirm(self, collaboration, **body):
        return self.post("/api/collaboration-workspace-ack", json={"collaboration_id": collaboration, **body})


@contextmanager
def running(folder, model, environment, fault=""):
    home, log = folder / "home", folder / "stderr"
    command = [sys.executable, "-c", SERVE, home, model.url, fault]
    with (
        log.open("w") as stderr,
        subprocess.Popen(
            command, env=environment, cwd=folder, stdout=subprocess.PIPE, stderr=stderr, text=True
        ) as process,
    ):
        try:
            with Hub(process, home) as hub:
                yield hub
        finally:
            process.kill()
    assert log.read_text() == ""


@pytest.fixture(scope="session")
def model_server():
    with Model() as model:
        threading.Thread(target=model.serve_forever, args=[0.05], daemon=True).start()
        yield model
        model.shutdown()


@pytest.fixture(scope="session")
def shared_hub(tmp_path_factory, model_server):
    with running(tmp_path_factory.mktemp("practice"), model_server, OPEN) as hub:
        yield hub


@pytest.fixture
def model(model_server):
    model_server.reset()
    yield model_server
    model_server.released.set()


@pytest.fixture
def hub(shared_hub, model):
    """A hub that needs no login, shared between tests."""
    yield shared_hub
    for collaboration in shared_hub.read("/api/collaborations"):
        shared_hub.say("general", f"/cancel-plan {collaboration['id']}")
    for change in shared_hub.read("/api/file-changes"):
        shared_hub.write(f"/api/file-changes/reject/{change['id']}")


@pytest.fixture
def start_hub(tmp_path_factory, model):
    """Start a hub for this test alone. With `strict`, it has only the switches given."""
    with ExitStack() as hubs:

        def start(fault="", strict=False, **switches):
            environment = switches if strict else OPEN | switches
            return hubs.enter_context(running(tmp_path_factory.mktemp("practice"), model, environment, fault))

        yield start


@pytest.fixture
def repo(tmp_path):
    (tmp_path / "repo").mkdir()
    (tmp_path / "repo/main.go").write_text("package lighthouse\n")
    return tmp_path / "repo"
