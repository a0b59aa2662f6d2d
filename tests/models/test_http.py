import gzip
import itertools
import select
import socket
import ssl
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress

import pytest
import trustme

from harness import Reply, Server
from hubspec.errors import BadInput, OverLimit, Unreachable, Unreadable
from hubspec.net.http import Http, NeverSent, TimedOut
from hubspec.text.limits import MIB, REPLY_BYTES


@pytest.fixture
def http():
    with closing(Http("the hub", timeout=30, headers={"X-Always": "1"})) as client:
        yield client


def test_text_arrives_as_text(http):
    with Server(lambda request: {"ok": True}) as server:
        url = server.url.replace("//", "//me:p%40ss@") + "/a b?x=1"
        response = http.request(
            "POST", url, json={"say": '"é"'}, params={"q": "a&b=é", "all": True, "no": None}
        )
    (sent,) = server.requests
    assert sent.path == "/a%20b?x=1&q=a%26b%3D%C3%A9&all=true"
    assert (sent.json, sent.headers["X-Always"]) == ({"say": '"é"'}, "1")
    assert sent.headers["Authorization"] == "Basic bWU6cEBzcw=="
    assert (response.status, response.json()) == (200, {"ok": True})
    assert response.source == f"The hub at {server.url}/a b"


def test_keeps_no_cookie_follows_no_redirect_and_skips_the_proxy_on_loopback(http, monkeypatch):
    moved = Reply("", 302, {"Set-Cookie": "session=1", "Location": "/elsewhere"})
    with Server(lambda request: moved) as server, Server(lambda request: {}) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        assert [http.request("GET", server.url).status for _ in range(2)] == [302, 302]
    assert [request.headers["Cookie"] for request in server.requests] == [None, None]
    assert proxy.requests == []


def test_a_post_without_a_body_says_so(http):
    with Server(lambda request: {}) as server:
        for method in ("post", "GET"):
            http.request(method, server.url)
    assert [request.headers["Content-Length"] for request in server.requests] == ["0", None]
    assert server.requests[0].headers["Host"] == server.url.removeprefix("http://")


def test_a_body_that_is_not_json_is_shown(http):
    with Server(lambda request: Reply("<h1>Bad gateway</h1>", 502)) as server:
        response = http.request("GET", server.url)
    with pytest.raises(Unreadable, match=r'sent "<h1>Bad gateway</h1>" \(HTTP 502\)'):
        response.json()


def test_a_refused_connection_was_never_sent(http):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(NeverSent, match=r"The hub at http://127.0.0.1:\d+ refused the connection"):
            http.request("POST", f"http://127.0.0.1:{deaf.getsockname()[1]}")


def test_a_request_that_may_have_arrived_is_not_repeated(http):
    with Server(lambda request: None) as server, pytest.raises(Unreachable, match="broke off") as caught:
        http.request("POST", server.url, json={})
    assert not isinstance(caught.value, NeverSent)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "opening", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"], ids=["head", "body"]
)
def test_a_dripping_answer_ends_at_the_deadline(http, opening):
    over = threading.Event()

    def drip(listener):
        with listener.accept()[0] as connection, suppress(OSError):
            connection.sendall(opening)
            while not over.wait(0.01):
                connection.sendall(b"x")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=drip, args=(listener,), daemon=True).start()
        with pytest.raises(TimedOut, match=r"within 0\.2 s"):
            http.request("GET", f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=0.2)
    over.set()


def zipped(data):
    return Reply(data, headers={"Content-Encoding": "gzip"})


@pytest.mark.parametrize(
    ("reply", "error", "words"),
    [
        (lambda: Reply(itertools.repeat(b"x" * MIB)), OverLimit, "limit of 8 MiB"),
        (lambda: zipped(gzip.compress(bytes(REPLY_BYTES + 1), 1)), OverLimit, "limit of 8 MiB"),
        (lambda: zipped(gzip.compress(b"hello")[:-6]), Unreadable, "cut short"),
        (lambda: zipped(b"hello"), Unreadable, "damaged"),
    ],
)
def test_a_body_that_cannot_be_taken(http, reply, error, words):
    with Server(lambda request: reply()) as server, pytest.raises(error, match=words):
        http.request("GET", server.url)


def test_a_compressed_body_at_the_limit_is_read(http):
    with Server(lambda request: zipped(gzip.compress(bytes(REPLY_BYTES), 1))) as server:
        assert len(http.request("GET", server.url).content) == REPLY_BYTES


def test_a_stream_gives_each_piece_as_it_comes(http):
    seen = threading.Event()

    def pieces():
        yield b"one"
        seen.wait()
        yield b"two"

    with Server(lambda request: Reply(pieces())) as server, http.stream("GET", server.url) as stream:
        assert next(stream.chunks) == b"one"
        seen.set()
        assert stream.read().text == "two"


def test_bad_input_is_named_without_showing_a_header(http):
    with pytest.raises(BadInput, match="should be an address"):
        http.request("GET", "127.0.0.1:80000")
    with Server(lambda request: {}) as server, pytest.raises(BadInput, match="line break") as caught:
        http.request("GET", server.url, headers={"X-Key": "hush\r\nX-Other: 1"})
    assert "hush" not in str(caught.value)


def test_half_an_emoji_is_sent_and_a_header_outranks_a_login_in_the_url(http):
    with Server(lambda request: {}) as server:
        url = server.url.replace("//", "//me:secret@")
        http.request("POST", url, json=["\ud83d"], params={"q": "\ud83d"}, headers={"Authorization": "mine"})
    (sent,) = server.requests
    assert (sent.json, sent.path, sent.headers["Authorization"]) == (["\ud83d"], "/?q=%3F", "mine")


def test_any_other_host_is_reached_through_the_proxy(http, monkeypatch):
    for name in ("no_proxy", "NO_PROXY", "all_proxy", "ALL_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with Server(lambda request: {}) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        assert http.request("GET", "http://bot.invalid/v1").ok
    assert [request.path for request in proxy.requests] == ["http://bot.invalid/v1"]
    monkeypatch.setenv("http_proxy", "gopher://me:hush@127.0.0.1:1")
    with pytest.raises(BadInput, match="proxy settings") as caught:
        http.request("GET", "http://other.invalid")
    assert "hush" not in str(caught.value)


def test_no_proxy_is_kept_to(http, monkeypatch):
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _host, *rest: resolve("127.0.0.1", *rest))
    with Server(lambda request: {}) as server, Server(lambda request: {}) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//me:hush@"))
        monkeypatch.setenv("no_proxy", "other.invalid, inside.invalid")
        for host in ("bot.inside.invalid", "outside.invalid"):
            assert http.request("GET", server.url.replace("127.0.0.1", host)).ok
    assert [request.headers["Host"].split(":")[0] for request in server.requests] == ["bot.inside.invalid"]
    assert [request.headers["Proxy-Authorization"] for request in proxy.requests] == ["Basic bWU6aHVzaA=="]


@contextmanager
def listening(handle):
    """The port of a loopback server that gives `handle` one connection after another."""

    def serve():
        while True:
            try:
                connection = listener.accept()[0]
            except OSError:
                return
            with connection, suppress(OSError):
                handle(connection)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1]


@pytest.fixture
def https(tmp_path):
    """The port of a server that says hello, or drips at /drip, and the setting that makes it trusted."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost", "bot.invalid").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")

    def answer(plain):
        with context.wrap_socket(plain, server_side=True) as connection:
            if b"/drip" not in connection.recv(4096):
                connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello")
                return
            connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            while True:
                connection.sendall(b"x")
                time.sleep(0.01)

    with listening(answer) as port:
        yield port, {"SSL_CERT_FILE": str(tmp_path / "authority.pem")}


def get_in_new_process(url, env):
    """What it printed. A process loads its certificates only once."""
    code = f"from hubspec.models.http import Http; print(Http('it', timeout=2).request('GET', '{url}').text)"
    ran = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    return ran.stdout + ran.stderr


def test_https_checks_the_certificate_and_keeps_the_deadline(https):
    port, trust = https
    url = f"https://localhost:{port}/drip"
    assert "CERTIFICATE_VERIFY_FAILED" in get_in_new_process(url, {})
    assert "did not finish answering within 2 s" in get_in_new_process(url, trust)


def test_https_is_reached_through_the_tunnel_of_a_proxy(https):
    port, trust = https
    asked = []

    def tunnel(client):
        asked.append(client.recv(4096).splitlines()[0])
        with socket.create_connection(("127.0.0.1", port)) as server:
            client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            other_end = {client: server, server: client}
            while True:
                ready = select.select([client, server], [], [])[0][0]
                if not (data := ready.recv(65536)):
                    return
                other_end[ready].sendall(data)

    with listening(tunnel) as proxy:
        env = trust | {"HTTPS_PROXY": f"http://127.0.0.1:{proxy}"}
        assert get_in_new_process("https://bot.invalid/", env) == "hello\n"
        assert "did not finish answering within 2 s" in get_in_new_process("https://bot.invalid/drip", env)
    assert asked == [b"CONNECT bot.invalid:443 HTTP/1.1"] * 2


@pytest.mark.parametrize("opening", [b"", b"HTTP/1.1 200 OK\r\n\r\nhalf"], ids=["head", "body"])
def test_hanging_up_ends_an_open_exchange_and_leaves_the_client_usable(http, opening):
    closed = threading.Event()

    def hold(connection):
        connection.recv(4096)
        connection.sendall(opening)
        threading.Timer(0.05, http.hang_up).start()
        if not connection.recv(4096):
            closed.set()

    with listening(hold) as port, pytest.raises(Unreachable, match="hung up"):
        http.request("GET", f"http://127.0.0.1:{port}")
    assert closed.wait(10)
    with Server(lambda request: {}) as server:
        assert http.request("GET", server.url).ok


def test_a_form_is_sent_as_a_form(http):
    with Server(lambda request: {}) as server:
        http.request("POST", server.url, form={"name": "a&b é", "keep": True, "scope": [1, 2]})
    (sent,) = server.requests
    assert sent.body == b"name=a%26b+%C3%A9&keep=true&scope=1&scope=2"
    assert sent.headers["Content-Type"] == "application/x-www-form-urlencoded"
