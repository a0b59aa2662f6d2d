"""`hubspec init --url` finds the kind by asking that server only."""

import json
import tomllib

import pytest

from harness import Project, Reply, Server, completion, echo_bot
from harness.hubs import RunningHub
from harness.servers import socket_server
from hubspec.authoring.detection import detect
from hubspec.authoring.init.profile import profile_for
from hubspec.errors import Broken

MISSING, INVALID = Reply("", 404), Reply({"detail": "invalid"}, 422)


def routes(answers):
    return lambda request: answers.get(request.path, MISSING)


def endpoint(path, key, answer):
    """It answers only a POST there whose body has that key."""

    def serve(request):
        if (request.method, request.path) != ("POST", path):
            return MISSING
        return answer(request) if key in request.json else INVALID

    return serve


def sse(*events):
    lines = [f"data: {json.dumps(each)}" for each in events]
    return lambda request: Reply("\n\n".join([*lines, ""]), headers={"Content-Type": "text/event-stream"})


CARD = {"name": "Triage", "supportedInterfaces": [{"url": "/"}]}
DOCUMENTED = {
    "paths": {
        "/v2/ask": {"post": {"requestBody": {"content": {"application/json": {"schema": {"$ref": "#/Q"}}}}}}
    },
    "components": {"schemas": {"Q": {"properties": {"user_input": {}, "session_id": {}, "debug": {}}}}},
}
LANGGRAPH = {
    "/info": {"flags": {"assistants": True}},
    "/assistants/search": [{"graph_id": "shop"}],
    "/.well-known/agent-card.json": CARD,
}
MODELS = {"/v1/models": {"data": [{"id": "embedder"}, {"id": "${HOME}"}, {"id": "small"}, {"id": "big"}]}}
TOKENS = sse(
    {"type": "status", "content": "Thinking"},
    *({"type": "token", "content": each} for each in ("Hel", "lo")),
    {"type": "done", "content": "Hello"},
)
SERVERS = {
    "models": (routes(MODELS), "", {"kind": "openai", "url": "/v1", "model": "small"}),
    "completions alone": (
        endpoint("/v1/chat/completions", "messages", lambda request: completion(request, "Hi")),
        "/v1",
        {"kind": "openai", "url": "/v1"},
    ),
    "honcho": (
        routes({"/openapi.json": {"paths": {"/v3/workspaces": {}, "/v3/workspaces/list": {}}}}),
        "/",
        {"extends": "honcho", "url": ""},
    ),
    "adk, by one of its pages": (
        routes({"/list-apps": ["shop"]}),
        "/dev-ui/",
        {"kind": "adk", "app": "shop"},
    ),
    "langgraph": (routes(LANGGRAPH), "", {"kind": "langgraph", "graph": "shop"}),
    "a2a": (routes({"/a/.well-known/agent-card.json": CARD}), "/a", {"kind": "a2a", "url": "/a"}),
    "ag-ui": (endpoint("/go", "runId", sse({"type": "RUN_STARTED"})), "/go", {"kind": "ag-ui", "url": "/go"}),
    "vercel": (
        endpoint("/api/chat", "trigger", sse({"type": "start"}, {"type": "text-start"})),
        "",
        {"extends": "vercel", "url": "/api/chat"},
    ),
    "rasa": (
        endpoint("/webhooks/rest/webhook", "message", lambda request: [{"recipient_id": "a", "text": "Hi"}]),
        "",
        {"extends": "rasa", "url": "/webhooks/rest/webhook"},
    ),
    "its own conversation id": (
        endpoint("/c", "query", lambda request: {"data": {"answer": "Hi"}, "thread_id": "t"}),
        "/c",
        {
            "body": {"query": "{message}", "thread_id": "{conversation}"},
            "reply": "data.answer",
            "conversation_id": "thread_id",
        },
    ),
    "one that takes any body": (
        lambda request: {"reply": f"You said {request.json.get('text')}"} if request.body else MISSING,
        "/c",
        {"body": {"text": "{message}"}},
    ),
    "described by OpenAPI": (
        lambda request: (
            DOCUMENTED
            if request.path == "/openapi.json"
            else endpoint("/v2/ask", "user_input", lambda request: {"output": "Hi"})(request)
        ),
        "",
        {"url": "/v2/ask", "body": {"user_input": "{message}", "session_id": "{conversation}"}},
    ),
    "a stream": (
        endpoint("/c", "prompt", TOKENS),
        "/c",
        {"reply": "type == 'token' && content", "end": "type == 'done'", "format": "sse"},
    ),
}


@pytest.mark.parametrize(("answer", "path", "expected"), SERVERS.values(), ids=SERVERS)
def test_the_profile_fits_the_server(answer, path, expected):
    with Server(answer) as server:
        profile = tomllib.loads(profile_for(detect(server.url + path)))
    written = profile | profile["target"] | {"url": profile["target"]["url"].removeprefix(server.url)}
    assert {key: written.get(key) for key in expected} == expected


def test_a_hub(tmp_path):
    with RunningHub(Project(tmp_path)) as hub:
        assert detect(hub.url).kind == "hub"


def test_a_socket_that_greets():
    def talk(connection):
        connection.send('{"text": "Welcome"}')
        for frame in connection:
            said = {"reply": "Hi"} if "message" in json.loads(frame) else {"error": "no message"}
            connection.send(json.dumps(said))

    with socket_server(talk) as address:
        found = detect(f"ws://{address}/chat")
    assert (found.keys, found.timeouts) == (
        {"body": {"message": "{message}"}, "reply": "reply"},
        {"join": "1s"},
    )


def test_no_other_server_is_asked():
    with Server(echo_bot) as other:
        moved = Server(lambda request: Reply("", 307, {"Location": other.url + request.path}))
        with moved, pytest.raises(Broken, match="which is not followed"):
            detect(moved.url)
        card = {"name": "A", "supportedInterfaces": [{"url": other.url}]}
        with Server(routes({"/.well-known/agent-card.json": card})) as server:
            assert detect(server.url).url == server.url
    assert not other.requests


def test_an_answer_that_ignores_the_message_is_no_bot():
    with (
        Server(lambda request: {"message": "It works"}) as server,
        pytest.raises(Broken, match="cannot tell"),
    ):
        detect(f"{server.url}/status")


@pytest.fixture
def outside(tmp_path):
    project = Project(tmp_path / "unused")
    project.root = tmp_path / "new"
    project.root.mkdir()
    return project


def test_the_starters_pass_and_the_key_stays_out_of_the_files(outside):
    def locked(request):
        is_mine = request.headers["Authorization"] == "Bearer open-sesame"
        return endpoint("/c", "prompt", TOKENS)(request) if is_mine else Reply("", 401)

    with Server(locked) as server:
        refused = outside.hubspec("init", "--url", f"{server.url}/c", env={"BOT_API_KEY": ""})
        assert not list(outside.root.iterdir())
        outside.env["BOT_API_KEY"] = "open-sesame"
        made = outside.hubspec("init", "--url", f"{server.url}/c")
        ran = outside.behave()
    assert all(each in refused.stderr for each in ("GET /c/list-apps: HTTP 401", "BOT_API_KEY", "--kind"))
    assert 'The target is of kind "http"' in made.stdout, made.output
    assert (ran.code, set(ran.outcomes.values())) == (0, {"passed"}), ran.output
    assert "open-sesame" not in (outside.root / "profiles/default.toml").read_text()
