"""The `hub` driver on an attached hub, with trouble put between the two."""

import json
import re
import threading
import time
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import Project, Reply, Server
from harness.hubs import RunningHub, attach, dropping_sockets
from hubspec.targets.hub.api import Pace
from hubspec.targets.hub.wire import read_message

CHAT = """
    Scenario: Chat
      Given I am chatting with Backend
      When I say "What is a mutex?"
      Then the reply contains "mutex"
      When I say "What is a lock?"
      Then the reply does not contain "mutex"
"""
PLANNING = """
    Scenario: Planning
      Given a team of Architect and Backend
      When I ask the team to "write notes.md"
      Then the recap is posted
      When I approve the plan
      And I confirm the workspace
      Then a file change is proposed
"""


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with RunningHub(Project(tmp_path_factory.mktemp("hub"))) as hub:
        yield hub


@pytest.fixture
def through(tmp_path):
    """Runs a feature on the hub behind a server that answers with `answer`."""

    def run(answer, feature=CHAT, **timeouts):
        project = Project(tmp_path)
        project.feature("hub", feature)
        with Server(answer) as proxy:
            attach(
                project,
                proxy.url,
                timeouts="\n".join(f"{name} = {limit}" for name, limit in timeouts.items()),
            )
            return project.behave(), proxy.requests

    return run


def sends(requests):
    return Counter(request.json["content"] for request in requests if request.path == "/api/send")


def is_second_question(request):
    return request.path == "/api/send" and "lock" in request.json["content"]


def test_it_polls_where_the_socket_is_refused_and_leaves_nothing_behind(hub, through):
    before = hub.call("GET", "/api/channels")
    ran, _ = through(hub.relay, CHAT + PLANNING)
    assert ran.outcomes == {"Chat": "passed", "Planning": "passed"}, ran.output
    assert [each for each in hub.call("GET", "/api/channels") if each["type"] != "dm"] == before
    assert hub.call("GET", "/api/collaborations") == hub.call("GET", "/api/file-changes") == []


def test_a_read_that_the_hub_hangs_up_on_is_made_once_more(hub, through):
    dropped = []

    def answer(request):
        if request.path.startswith("/api/collaborations/") and not dropped:
            return dropped.append(request)
        return hub.relay(request)

    ran, _ = through(answer, PLANNING)
    assert (ran.outcome("Planning"), len(dropped)) == ("passed", 1), ran.output


def test_it_polls_once_the_socket_drops(hub, tmp_path):
    project = Project(tmp_path)
    project.feature("hub", CHAT + PLANNING)
    with dropping_sockets(hub.url) as url:
        attach(project, url)
        ran = project.behave()
    assert ran.outcomes == {"Chat": "passed", "Planning": "passed"}, ran.output


def test_without_a_socket_a_task_that_is_being_worked_on_is_not_silence(hub, through):
    """The hub seems to take six readings over its task, which is longer than the quiet window."""
    readings = Counter()

    def answer(request):
        reply = hub.relay(request)
        if request.path.startswith("/api/file-changes") and readings["task"] <= 6:
            return []
        if request.path.startswith("/api/collaborations/") and readings["task"] <= 6:
            state = json.loads(reply.body) | {"session_recap_status": ""}
            return state | {"phase": state["phase"].replace("completed", "executing")}
        if "/api/messages?channel=collab" in request.path:
            messages = json.loads(reply.body)
            types = [each["type"] for each in messages]
            readings["task"] += "collaboration_task" in types
            if 0 < readings["task"] <= 6:
                return messages[: types.index("collaboration_task") + 1]
        return reply

    ran, _ = through(answer, PLANNING.replace("Then a file change", "Then no file change"))
    assert "A file change was proposed" in ran.message("Planning"), ran.output


@pytest.mark.parametrize("route", ["/api/collaborations/", "/api/messages?channel=collab"])
def test_a_collaboration_that_cannot_be_read_is_cancelled_all_the_same(hub, through, route):
    ran, _ = through(lambda each: [7] if each.path.startswith(route) else hub.relay(each), PLANNING)
    assert ran.outcome("Planning") == "broken"
    assert hub.call("GET", "/api/collaborations") == []


@pytest.mark.parametrize("timestamp", ["0001-01-01T00:00:00Z", "0001-01-01T00:00:00"])
def test_a_time_that_was_never_set_is_the_time_of_reading(timestamp):
    before = time.time()
    assert read_message({"id": "1", "type": "chat", "from": {}, "timestamp": timestamp}).at >= before


def test_a_hub_that_is_down(tmp_path):
    with Server(None) as gone:
        url = gone.url
    project = Project(tmp_path)
    project.feature("hub", CHAT)
    attach(project, url)
    ran = project.behave()
    assert ran.outcome("Chat") == "broken"
    assert "The hub is down" in ran.message("Chat")
    assert "Start the hub" in ran.message("Chat")


@pytest.mark.parametrize(
    ("trouble", "saying"),
    [
        ("hangs", "did not finish answering within 2 s"),
        ("dies", "broke off"),
        ("answers with a page", "should answer with JSON"),
        ("answers with other JSON", "that hubspec cannot read"),
    ],
)
def test_trouble_in_mid_scenario_is_broken_and_keeps_the_transcript(hub, through, trouble, saying):
    troubled, over = threading.Event(), threading.Event()

    def answer(request):
        if is_second_question(request):
            troubled.set()
        if not troubled.is_set():
            return hub.relay(request)
        if trouble == "hangs":
            over.wait()
        return {"answers with a page": "<html>", "answers with other JSON": [{"id": 7}]}.get(trouble)

    ran, requests = through(answer, request=2)
    over.set()
    assert ran.outcome("Chat") == "broken"
    assert saying in ran.message("Chat")
    assert "Traceback" not in ran.output
    assert "What is a mutex?" in str(ran.transcript("Chat"))
    assert sends(requests)["What is a lock?"] == 1


def test_it_backs_off_from_429_and_logs_in_again_after_401(hub, through):
    turned_away = [Reply("slow down", 429), Reply("slow down", 429), Reply("no such session", 401)]

    def answer(request):
        return turned_away.pop(0) if turned_away and is_second_question(request) else hub.relay(request)

    ran, requests = through(answer)
    assert ran.outcome("Chat") == "passed", ran.output
    assert [request.path for request in requests].count("/api/auth/session") == 2


def test_a_429_that_lasts_names_its_cure(hub, through):
    ran, _ = through(lambda each: Reply("", 429) if each.path == "/api/send" else hub.relay(each), reply=0.5)
    assert ran.outcome("Chat") == "broken"
    assert "NEURAL_JUNKIE_RATE_LIMIT=0" in ran.message("Chat")


def test_a_500_is_a_refusal_and_is_not_repeated(hub, through):
    ran, requests = through(
        lambda each: Reply("closed", 500) if is_second_question(each) else hub.relay(each)
    )
    assert ran.outcome("Chat") == "failed"
    assert sends(requests)["What is a lock?"] == 1


def test_a_route_that_the_hub_lacks_is_no_refusal(hub, through):
    feature = 'Scenario: Try\n  When I try to say "What is a lock?"\n  Then the hub refuses'
    missing = Reply("404 page not found\n", 404)
    ran, _ = through(lambda each: missing if is_second_question(each) else hub.relay(each), feature)
    assert ran.outcome("Try") == "broken"


def test_a_debug_route_that_is_off_names_its_cure(hub, through):
    feature = 'Scenario: Intent\n  When I say "thanks"\n  Then my message is classified as a closure'
    ran, _ = through(lambda each: Reply("", 404) if "/debug/" in each.path else hub.relay(each), feature)
    assert ran.outcome("Intent") == "broken"
    assert "NEURAL_JUNKIE_DEBUG=1" in ran.message("Intent")


@pytest.mark.parametrize("pages", [True, False])
def test_a_reply_that_has_left_the_window_is_found_or_said_to_be_lost(hub, through, pages):
    def answer(request):
        if not pages:
            request.path = re.sub(r"&before=[^&]*", "", request.path)
        reply = hub.relay(request)
        if request.path == "/api/send" and "mutex" in request.json["content"]:
            for _ in range(60):
                body = {"channel": request.json["channel"], "content": "/collab-status"}
                hub.client.post(
                    "/api/send", json=body, headers={"X-NJ-Session": request.headers["X-NJ-Session"]}
                )
        return reply

    ran, _ = through(answer)
    assert ran.outcome("Chat") == ("passed" if pages else "broken"), ran.output
    assert pages or "More than 50 messages" in ran.message("Chat")


def test_it_does_not_start_beside_a_strangers_collaboration_or_touch_it(hub, through):
    command = "/collaborate @SoftwareArchitect @BackendEngineer their own work"
    theirs = hub.call("POST", "/api/send", json={"channel": "general", "content": command})[
        "collaboration_id"
    ]
    ran, _ = through(hub.relay, PLANNING)
    still_open = [each["id"] for each in hub.call("GET", "/api/collaborations")]
    hub.call("POST", "/api/send", json={"channel": "general", "content": f"/cancel-plan {theirs}"})
    assert ran.outcome("Planning") == "broken"
    assert "This hub is in use" in ran.message("Planning")
    assert still_open == [theirs]


def test_hub_token_and_api_key_open_a_guarded_hub(tmp_path):
    project = Project(tmp_path)
    project.feature("hub", CHAT + PLANNING)
    secrets = {"NEURAL_JUNKIE_HUB_TOKEN": "hub-token-123", "NEURAL_JUNKIE_API_KEY": "nj_key_456"}
    with RunningHub(project, **secrets) as hub:
        attach(
            project, hub.url, 'hub_token = "${NEURAL_JUNKIE_HUB_TOKEN}"\napi_key = "${NEURAL_JUNKIE_API_KEY}"'
        )
        admitted = project.behave(env=secrets)
        refused = project.behave(env=secrets | {"NEURAL_JUNKIE_HUB_TOKEN": "not-the-token"})
    assert admitted.outcomes == {"Chat": "passed", "Planning": "passed"}, admitted.output
    assert refused.outcome("Chat") == "broken"
    assert "Check api_key and hub_token" in refused.message("Chat")


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(st.booleans(), st.integers(1, 150)), max_size=6))
def test_pacing_keeps_any_traffic_under_the_hubs_limit(bursts):
    pace, now, sent = Pace(), 0.0, []
    for writing, length in bursts:
        for _ in range(length):
            now += pace.delay(now, writing=writing) + 0.001
            assert sum(earlier > now - 60 for earlier in sent) < 120
            pace.count(now)
            sent.append(now)


def test_polling_never_holds_up_a_write():
    pace, now = Pace(), 0.0
    for _ in range(500):
        now += pace.delay(now, writing=False) + 0.001
        pace.count(now)
        assert pace.delay(now, writing=True) == 0
