"""Certificates, proxies, redirects and rate limits, on loopback. Only our own proxy resolves `.invalid`."""

import base64
import itertools
import json
import os
import select
import socket
import socketserver
import ssl
import threading
import time
from contextlib import ExitStack, closing, suppress
from email.utils import formatdate

import httpx
import pytest
import trustme

from harness import Project, Reply, Server, completion
from harness.expectations import for_each_scenario
from hubspec import profiles
from hubspec.errors import BadInput, Unreachable
from hubspec.net.connections import proxy_for
from hubspec.net.http import Http, NeverSent

KEY = "k3Yq/Zx81+PwLm7/Tt0vB=="
ECHOES = [
    KEY.replace("/", "\\/"),
    KEY.replace("+", "%2B"),
    KEY.replace("/", "%2f").replace("+", "%2b").replace("=", "%3d"),
    KEY.replace("+", "\\u002B"),
    base64.b64encode(f"Bearer {KEY}".encode()).decode(),
    base64.b64encode(f"Authorization: Bearer {KEY}".encode()).decode(),
]
JUDGED = 'When I say "hi"\nThen the judge agrees that the reply "is polite"\n'
SERVERS = f"""
Feature: Servers
  Scenario: Moved on the same server
    When I say "moved"
    Then the reply contains "hello"

  Scenario: Moved to another server
    Expect broken: If that is the right address, put it into the profile
    When I say "elsewhere"
    Then Assistant replies

  Scenario: Asked to wait some seconds
    When I say "seconds"
    Then the reply contains "hello"

  Scenario: Asked to wait until a date
    When I say "date"
    Then the reply contains "hello"

  Scenario: Asked to wait too long
    Expect broken: It asks for a wait of 600 s
    When I say "long"
    Then Assistant replies

  Scenario: The key comes back in pieces
    When I say "pieces"
    Then Assistant replies

  Scenario: The key comes back encoded
    Expect failed
    When I say "encoded"
    Then the reply contains "hello"

  Scenario: Judged
{JUDGED}"""


def verdict(request):
    return completion(request, json.dumps({"reason": "It is.", "verdict": "true"}))


def bot_and_judge(request):
    return verdict(request) if request.json["model"] == "judge" else completion(request, "hello")


def profile(url, target="", judge=""):
    return (
        f'[target]\nkind = "openai"\nurl = "{url}/v1"\n{target}\n'
        f'[judge]\nkind = "openai"\nurl = "{url}/v1"\nmodel = "judge"\n{judge}'
    )


def in_pieces(text):
    deltas = [{"delta": {"content": text[at : at + 7]}} for at in range(0, len(text), 7)]
    events = [json.dumps({"choices": [each]}) for each in [*deltas, {"delta": {}, "finish_reason": "stop"}]]
    return Reply(
        "".join(f"data: {each}\n\n" for each in events), headers={"Content-Type": "text/event-stream"}
    )


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """The run, what the awkward server was sent, and what the server that it redirects to was sent."""
    waits = {"seconds": lambda: "1", "date": lambda: formatdate(time.time() + 1, usegmt=True)}
    waits["judge"] = lambda: "0"

    def answer(request):
        said = "judge" if request.json["model"] == "judge" else request.json["messages"][-1]["content"]
        if said in waits or said == "long":
            return Reply("", 429, {"Retry-After": waits.pop(said, lambda: "600")()})
        if said == "judge":
            refusal = Reply({"error": {"message": "This response_format type is unavailable"}}, 400)
            return refusal if "response_format" in request.json else verdict(request)
        if said in ("moved", "elsewhere") and request.path != "/new":
            return Reply("", 307, {"Location": "/new" if said == "moved" else other.url})
        if said == "pieces":
            return in_pieces(f"It is: {KEY}")
        return completion(request, " ".join([*ECHOES, "judge-pass"]) if said == "encoded" else "hello")

    project = Project(tmp_path_factory.mktemp("project"))
    project.feature("servers", SERVERS)
    project.write(".env", f"BOT_KEY={KEY}\nSEED=from-the-file\n")
    judge = 'headers = { api-key = "judge-pass" }\nbody = { user = "${SEED}" }'
    with Server(answer) as server, Server(bot_and_judge) as other:
        project.profile("default", profile(server.url, 'api_key = "${BOT_KEY}"', judge))
        return project.behave(env={"SEED": "from-outside"}), server.requests, other.requests


@for_each_scenario(SERVERS)
def test_servers(servers, expected):
    expected.check(servers[0])


def test_the_key_follows_a_redirect_only_on_the_same_server(servers):
    _, sent, elsewhere = servers
    assert [each.headers["Authorization"] for each in sent if each.path == "/new"] == [f"Bearer {KEY}"]
    assert elsewhere == []


def test_a_judge_gets_its_headers_and_body_and_ever_plainer_formats(servers):
    sent = [each for each in servers[1] if each.json["model"] == "judge"]
    assert {(each.headers["api-key"], each.json["user"]) for each in sent} == {("judge-pass", "from-outside")}
    formats = [each.json.get("response_format", {}).get("type") for each in sent]
    assert formats == ["json_schema", "json_schema", "json_object", None]


def test_no_part_of_a_key_is_in_any_output(servers):
    ran = servers[0]
    assert ran.events("The key comes back in pieces")[-1]["text"] == "It is: ***"
    files = [path.read_text(errors="replace") for path in ran.folder.rglob("*") if path.is_file()]
    parts = ["k3Yq", "PwLm7", "Tt0vB", "judge-pass", *(echo[-16:-4] for echo in ECHOES[-2:])]
    assert [part for part in parts if any(part in text for text in [ran.output, *files])] == []


class Tunnel(socketserver.BaseRequestHandler):
    def handle(self):
        self.server.asked.append(self.request.recv(4096).split()[1])
        with socket.create_connection(self.server.leads_to) as far, suppress(OSError):
            self.request.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            other_end = {self.request: far, far: self.request}
            while data := (ready := select.select(list(other_end), [], [])[0][0]).recv(65536):
                other_end[ready].sendall(data)


# A test may not change the machine's trust store, so the project's hook stands in for it.
SYSTEM_STORE = """
    import os, ssl

    if "STORE" in os.environ:
        ssl.SSLContext.set_default_verify_paths = lambda self: self.load_verify_locations(os.environ["STORE"])
        ssl.get_default_verify_paths = lambda: ssl.DefaultVerifyPaths(os.environ["STORE"], *[None] * 5)
"""


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    """A run for each environment, and the hosts that the proxy was asked for."""
    project = Project(tmp_path_factory.mktemp("project"))
    project.feature("secure", f"Scenario: Judged\n{JUDGED}")
    project.hooks(SYSTEM_STORE)
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "bot.invalid").configure_cert(context)
    pem = str(project.write("authority.pem", authority.cert_pem.bytes()))
    server = Server(bot_and_judge)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    project.profile("default", profile(server.url.replace("http", "https")))
    project.profile("far", profile("https://bot.invalid"))
    ours = [name for name in os.environ if name.lower().endswith("_proxy") or name.startswith("SSL_CERT")]
    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        for name in ours:
            patch.delenv(name)
        proxy = stack.enter_context(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel))
        proxy.asked, proxy.leads_to = [], stack.enter_context(server).server_address
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        stack.callback(proxy.shutdown)
        far = {"HUBSPEC_PROFILE": "far", "HTTPS_PROXY": f"http://127.0.0.1:{proxy.server_address[1]}"}
        environments = {
            "unknown": {},
            "system": {"STORE": pem},
            "missing": {"SSL_CERT_FILE": "nowhere.pem"},
            "proxy": far | {"SSL_CERT_FILE": pem, "NO_PROXY": "localhost,[::1]"},
        }
        running = {name: project.start_behave(env=env) for name, env in environments.items()}
        return {name: each.finish() for name, each in running.items()}, proxy.asked


@pytest.mark.parametrize(
    ("environment", "outcome", "saying"),
    [
        ("unknown", "broken", "name its PEM file in SSL_CERT_FILE"),
        ("system", "passed", ""),
        ("missing", "broken", "SSL_CERT_FILE names nowhere.pem, which cannot be read"),
        ("proxy", "passed", ""),
    ],
)
def test_a_private_certificate(secure, environment, outcome, saying):
    ran = secure[0][environment]
    assert ran.outcome("Judged") == outcome, ran.output
    assert saying in ran.message("Judged")


def test_target_and_judge_both_go_through_the_proxy(secure):
    assert secure[1] == [b"bot.invalid:443"] * 2


def test_a_dead_proxy_is_named_without_its_password(monkeypatch):
    with socket.socket() as deaf, closing(Http("it", timeout=30)) as http:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://me:hush@127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "localhost,[2001:db8::1]")
        with pytest.raises(NeverSent, match=r"through the proxy at 127.0.0.1:\d+: .*\n.*NO_PROXY"):
            http.request("GET", "http://bot.invalid")
        assert proxy_for(httpx.URL("http://[2001:db8::1]:8000")) is None


def dropping(first_status):
    """A server that answers once on each connection, and drops it when the next request comes."""
    connection = threading.local()

    def answer(request):
        is_first, connection.is_used = not hasattr(connection, "is_used"), True
        return Reply("", first_status) if is_first else None

    return Server(answer)


def test_a_500_is_followed_by_a_fresh_connection():
    with dropping(500) as server, closing(Http("it", timeout=30)) as http:
        assert [http.request("POST", server.url).status for _ in range(2)] == [500, 500]


def test_a_dropped_idle_connection_names_the_setting_that_cures_it(tmp_path):
    def twice(setting):
        path = Project(tmp_path).profile("mine", profile(server.url, setting))
        loaded = profiles.load_profile(str(path), profiles.Project(tmp_path))
        with closing(Http.to_target(loaded, timeout=30)) as http:
            return [http.request("POST", server.url).status for _ in range(2)]

    with dropping(200) as server:
        with pytest.raises(Unreachable, match=r'set keep_alive = "0s" under \[target\]'):
            twice("")
        assert twice('keep_alive = "0s"') == [200, 200]


def spacing(tmp_path, model, steps, hooks="", **tables):
    """The run, and the seconds between the requests for `model` of four scenarios on two workers."""
    project, times = Project(tmp_path), []
    project.hooks(hooks)
    project.feature("paced", "".join(f"Scenario: {number}\n{steps}" for number in range(4)))

    def answer(request):
        if request.json["model"] == model:
            times.append(time.monotonic())
        return bot_and_judge(request)

    with Server(answer) as server:
        project.profile("default", profile(server.url, **tables))
        ran = project.behave("-j", "2")
    return ran, [later - earlier for earlier, later in itertools.pairwise(times)]


def test_workers_share_the_limit_of_the_judge_which_is_outside_its_timeout(tmp_path):
    ran, gaps = spacing(
        tmp_path, "judge", JUDGED, judge='requests_per_minute = 100\n[timeouts]\njudge = "1s"'
    )
    assert list(ran.outcomes.values()) == ["passed"] * 4, ran.output
    assert sum(gaps) > 1.5


@pytest.mark.parametrize(
    "line", ["a = " + "[" * 3000 + "]" * 3000, "a" + ".a" * 3000 + " = 1"], ids=["lists", "keys"]
)
def test_toml_that_is_nested_too_deep_is_refused(tmp_path, line):
    with pytest.raises(BadInput, match="nested more than 100 levels deep"):
        profiles.read_toml(Project(tmp_path).profile("deep", line))


HOOK = "def before_all(context): pass\n"
THREAD = "import threading\nthreading.Thread(target=threading.Event().wait, daemon=True).start()\n"


@pytest.mark.parametrize("hooks", ["", HOOK, HOOK + THREAD], ids=["threads", "forked", "spawned"])
def test_workers_share_the_limit_of_the_target_which_is_outside_its_time(tmp_path, hooks):
    steps = 'When I say "hi"\nThen Assistant replies within 1 second\n'
    ran, gaps = spacing(tmp_path, "default", steps, hooks, target="requests_per_minute = 100")
    assert list(ran.outcomes.values()) == ["passed"] * 4, ran.output
    assert sum(gaps) > 1.5


@pytest.mark.parametrize("name", ["Asked to wait some seconds", "Asked to wait until a date", "Judged"])
def test_the_transcript_tells_of_a_wait_after_a_429(servers, name):
    (note,) = servers[0].transcript(name)["transcripts"][0]["notes"]
    assert "answered HTTP 429 (too many requests), so hubspec waited" in note
