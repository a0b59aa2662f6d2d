"""The later API: logins, tokens, the rate limit, paging and sockets; and the process itself."""

import json
import subprocess
import sys

import pytest
from websockets.exceptions import InvalidStatus

from hubspec.practice import serve

HELLO = {"channel": "general", "content": "hello", "from": {"name": "Claimed", "type": "human"}}


def log_in(hub, username, **body):
    return {"X-NJ-Session": hub.write("/api/auth/session", username=username, **body)["token"]}


def socket_status(hub, query, **options):
    try:
        with hub.socket(query, **options):
            return 101
    except InvalidStatus as refusal:
        return refusal.response.status_code


def test_a_login_decides_what_a_caller_may_do(start_hub):
    hub = start_hub(strict=True, NEURAL_JUNKIE_API_KEY="nj_key")
    owner, other, viewer = log_in(hub, "Owner"), log_in(hub, "Other"), log_in(hub, "Viewer", role="viewer")
    key, wrong_key = {"Authorization": "Bearer nj_key"}, {"Authorization": "Bearer nj_wrong"}

    callers = [{}, {"X-NJ-Session": "stale"}, wrong_key, viewer, key, owner]
    statuses = [hub.post("/api/send", json=HELLO, headers=caller).status_code for caller in callers]
    assert statuses == [401, 401, 401, 403, 200, 200]
    assert hub.get("/api/messages?channel=general", headers=viewer).json()[-1]["from"]["name"] == "Owner"

    hub.post(
        "/api/channels/create", json={"name": "own", "type": "custom", "created_by": "Owner"}, headers=owner
    )
    for caller, read, upgrade in [({}, 401, 401), (other, 403, 403), (key, 403, 403), (owner, 200, 101)]:
        assert hub.get("/api/messages?channel=own", headers=caller).status_code == read
        assert socket_status(hub, "channel=general&extra=own", additional_headers=caller) == upgrade
    assert hub.get("/api/debug/channel-context?channel=general").status_code == 404

    for name, status in [("one", 200), ("with-dash", 403)]:
        body = {"type": "dm", "created_by": name, "members": [hub.agent("Assistant")]}
        private = hub.post("/api/channels/create", json=body, headers=key).json()["name"]
        assert hub.get(f"/api/messages?channel={private}", headers=key).status_code == status


def test_a_hub_token_is_asked_of_everyone_and_vouches_for_the_sender(start_hub):
    hub = start_hub(NEURAL_JUNKIE_HUB_TOKEN="token")
    assert hub.read("/api/health")["practice"] is True
    assert hub.get("/api/agents").status_code == 401
    assert socket_status(hub, "channel=general") == 401
    assert socket_status(hub, "channel=general&hub_token=token") == 101

    hub.headers["X-NJ-Hub-Token"] = "token"
    hub.post("/api/send", json=HELLO, headers=log_in(hub, "Owner"))
    assert hub.messages("general")[-1]["from"]["name"] == "Claimed"


def test_reads_and_writes_share_one_rate_counter(start_hub):
    hub = start_hub(strict=True)
    busy, idle = log_in(hub, "Busy"), log_in(hub, "Idle")

    def poll(times):
        return {hub.get("/api/collaborations", headers=busy).status_code for _ in range(times)}

    assert poll(119) == {200}
    assert hub.post("/api/send", json=HELLO, headers=busy).status_code == 200
    refused = hub.post("/api/send", json=HELLO, headers=busy)
    assert (refused.status_code, refused.headers.get("Retry-After")) == (429, None)
    assert (poll(180), poll(1)) == ({200}, {429})
    assert hub.post("/api/send", json=HELLO, headers=idle).status_code == 200


def test_another_site_cannot_use_the_hub(hub):
    assert hub.post("/api/send", json=HELLO, headers={"Origin": "https://example.com"}).status_code == 403
    assert socket_status(hub, "channel=general", origin="https://example.com") == 403


def test_history_is_paged(hub):
    channel = hub.channel()
    for number in range(55):
        hub.say(channel, str(number))

    def numbers(**query):
        return [int(said["content"]) for said in hub.read("/api/messages", channel=channel, **query)]

    assert numbers() == list(range(5, 55))
    assert numbers(limit=2) == [53, 54]
    times = [said["timestamp"][:23] for said in hub.messages(channel)]
    earlier = [number for number in range(5) if times[number] < times[5]]
    assert numbers(limit=3, before=hub.messages(channel)[5]["id"]) == earlier[-3:]
    assert numbers(before=hub.messages(channel)[0]["id"]) == []


def test_a_socket_carries_its_extra_channels_only(hub):
    first, extra, other = hub.channel(), hub.channel(), hub.channel()
    with hub.socket(f"channel={first}&extra={extra}") as socket:
        for channel in (other, extra, first):
            hub.say(channel, "hello")
        assert [json.loads(socket.recv(20))["channel"] for _ in range(2)] == [extra, first]
    with hub.socket("channel=nope") as socket:
        assert list(socket) == []


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("[]", "the body must be an object"),
        ('{"channel": 7}', "channel must be a string"),
        ('{"channel": "general", "metadata": []}', "metadata must be an object"),
        ('{"channel": "general", "metadata": {"a": NaN}}', "invalid JSON: NaN is not a JSON value"),
    ],
)
def test_a_bad_body_is_named(hub, body, complaint):
    response = hub.post("/api/send", content=body)
    assert (response.status_code, response.text) == (400, complaint + "\n")


def test_sigterm_waits_for_neither_model_nor_socket(start_hub, model):
    hub = start_hub()
    model.answers["chat"] = model.held("Too late.")
    with hub.socket("channel=general"):
        hub.say("general", "@Assistant hello")
        hub.until(lambda: model.calls)
        hub.process.terminate()
        assert hub.process.wait(20) == 0


def test_bad_settings_are_named_before_anything_starts(tmp_path, monkeypatch):
    settings = {"port": 0, "home": tmp_path / "home", "model_url": "http://127.0.0.1:0"}
    with pytest.raises(ValueError, match=r"no fault named 'closur'.*closure"):
        serve(**settings, fault="closur")
    with pytest.raises(ValueError, match="must start with http"):
        serve(**settings | {"model_url": "127.0.0.1:0"})
    monkeypatch.setenv("PRACTICE_HUB_MODEL_TIMEOUT", "soon")
    with pytest.raises(ValueError, match="PRACTICE_HUB_MODEL_TIMEOUT must be a number"):
        serve(**settings)
    assert not settings["home"].exists()


def test_listing_the_faults_loads_no_server():
    code = "import sys; from hubspec.practice import FAULTS; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "hubspec.practice.faults" in loaded
    assert not {"starlette", "uvicorn", "httpx", "asyncio"} & set(loaded)
