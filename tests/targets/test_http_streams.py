"""The `http` driver on streams, plain text and WebSockets."""

import json
import ssl
import threading

import pytest
import trustme

from harness import Project, Reply, Server
from harness.expectations import for_each_scenario
from harness.servers import socket_server

SSE, NDJSON = {"Content-Type": "text/event-stream"}, {"Content-Type": "application/x-ndjson"}
DONE = {"type": "done"}
TURNS = {
    "words": [{"text": "Four"}, {"text": "teen"}, {"type": "ping"}, {"text": " days"}, DONE],
    "cut": [{"text": "Your card is"}],
    "error": [{"text": "Let me"}, {"error": "out of order"}],
    "trouble": [{"text": "Let me"}, {"type": "error", "why": "timeout"}, DONE],
    "limit": [{"text": "Your card is"}, DONE | {"done_reason": "length"}],
    "elsewhere": [{"words": "hello"}, DONE],
    "stray": [{"type": "tool_use", "fn": "refund"}, {"text": "Done"}, DONE],
    "call": [{"call": {"name": "refund", "arguments": {"order": 7}}}, {"text": "Done"}, DONE],
}
PATHS = """
reply = "text"
error = "error"
tool_calls = "call"
end = "type == 'done'"
[timeouts]
quiet = "100ms"
reply = "10s"
"""

ON_ANY_STREAM = """
Feature: Streams

  Scenario: The texts are joined, turn after turn
    When I say "words"
    And I say "words"
    Then the reply is exactly "Fourteen days"
    And the first word took at most 60 seconds

  Scenario: A stream that stops short
    Expect broken: The stream closed before the event that ends a turn
    When I say "cut"
    Then the reply does not contain "4111"

  Scenario: An error inside a 200
    Expect failed: out of order
    When I say "error"
    Then Assistant replies

  Scenario: An error that no path reads
    Expect broken: seems to report an error
    When I say "trouble"
    Then Assistant does not report an error

  Scenario: A limit that no path reads
    Expect broken: cut off
    When I say "limit"
    Then the reply does not contain "4111"

  Scenario: A reply that is somewhere else
    Expect broken: The answer has nothing at "text"
    When I say "elsewhere"
    Then Assistant does not reply

  Scenario: A call among the events
    When I say "call"
    Then Assistant calls the tool "refund" with:
      | order | 7 |

  Scenario: A call that the path misses
    Expect broken: seems to have one at "type == 'tool_use'"
    When I say "stray"
    Then no tool is called
"""


def sse(events):
    return "".join(f"data: {json.dumps(each)}\n\n" for each in events)


def ndjson(events):
    return "".join(f"{json.dumps(each)}\n" for each in events)


def run(folder, url, keys, feature, body='{ text = "{message}" }', env=None):
    project = Project(folder)
    project.profile("default", f'[target]\nkind = "http"\nurl = "{url}"\nbody = {body}\n{keys}')
    project.feature("streams", feature)
    return project.behave(env=env)


def take_turns(connection):
    for frame in connection:
        said = json.loads(frame)["text"]
        for event in TURNS[said]:
            connection.send(json.dumps(event))
        if said == "cut":
            return


@pytest.fixture(scope="module", params=["sse", "ndjson", "ws"])
def ran(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    if request.param == "ws":
        with socket_server(take_turns) as address:
            return run(folder, f"ws://{address}", PATHS, ON_ANY_STREAM)
    write, headers = (sse, SSE) if request.param == "sse" else (ndjson, NDJSON)
    with Server(lambda asked: Reply(write(TURNS[asked.json["text"]]), headers=headers)) as server:
        return run(folder, server.url, PATHS, ON_ANY_STREAM)


@for_each_scenario(ON_ANY_STREAM)
def test_scenario(ran, expected):
    expected.check(ran)


def test_what_came_of_a_cut_stream_is_kept(ran):
    last = ran.events("A stream that stops short")[-1]
    assert (last["text"], last["whole"]) == ("Your card is", False)


def test_an_event_that_no_path_reads_is_noted(ran):
    [transcript] = ran.transcript("The texts are joined, turn after turn")["transcripts"]
    assert 'No path took anything from 1 event: {"type": "ping"}' in transcript["notes"]


BARE = """
Feature: Without a path to the reply

  Scenario: Plain text
    When I say "plain"
    Then the reply is exactly "Grüße, plain"

  Scenario: Events of plain text
    When I say "events"
    Then the reply is exactly "It is 42"

  Scenario: JSON is not taken for the reply
    Expect broken: Set "reply"
    When I say "json"
    Then Assistant replies

  Scenario: Nor are events of JSON
    Expect broken: Set "reply"
    When I say "json events"
    Then Assistant replies

  Scenario: Nor is a web page
    Expect broken: should answer with JSON
    When I say "page"
    Then Assistant replies

  Scenario: Lines that are not what their content type says
    Expect broken: set "format"
    When I say "mislabelled"
    Then Assistant does not reply
"""


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    def bot(request):
        said, greeting = request.body.decode(), "Grüße, ".encode()
        return {
            "events": Reply("data: It\n\ndata:  is \n\ndata: 42\n\ndata: [DONE]\n\n", headers=SSE),
            "json": {"text": "hello"},
            "json events": Reply(sse([{"text": "hello"}]), headers=SSE),
            "page": Reply("<h1>Log in</h1>", headers={"Content-Type": "text/html"}),
            "mislabelled": Reply(ndjson([{"text": "hello"}]), headers=SSE),
        }.get(
            said,
            Reply(iter([greeting[:3], greeting[3:], request.body]), headers={"Content-Type": "text/plain"}),
        )

    with Server(bot) as server:
        return run(tmp_path_factory.mktemp("project"), server.url, "", BARE, body='"{message}"')


@for_each_scenario(BARE)
def test_bare_scenario(bare, expected):
    expected.check(bare)


def test_named_events_and_a_stream_that_stays_open_after_its_end(tmp_path):
    finished = threading.Event()

    def events():
        yield b'event: status\ndata: thinking\n\nevent: token\ndata: "Hi"\n\nevent: token\ndata:  you\n\n'
        yield b"event: end\ndata: {}\n\n"
        finished.wait(60)

    keys = """reply = "event == 'token' && data"\nend = "event == 'end'"\n[timeouts]\nquiet = "100ms" """
    with Server(lambda request: Reply(events(), headers=SSE)) as server:
        ran = run(
            tmp_path, server.url, keys, 'Scenario: S\nWhen I say "a"\nThen the reply is exactly "Hi you"'
        )
        finished.set()
    assert ran.outcome("S") == "passed", ran.output


ON_A_SOCKET = """
Feature: A socket of plain text, where nothing marks the end of a turn

  Scenario: Each conversation has a socket, whose greeting is no reply
    When I say "one"
    And I say "two"
    Then the reply is exactly "You said: one, two"
    When I start a new conversation
    And I say "three"
    Then the reply is exactly "You said: three"

  Scenario: A closed socket is not opened again behind my back
    Expect broken: a new one would be a new conversation
    When I say "bye"
    And I say "two"
    Then Assistant replies
"""


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    def talk(connection):
        assert connection.request.headers["X-Key"] == "open sesame"
        connection.send("Welcome")
        heard = []
        for said in connection:
            heard.append(said)
            connection.send("You said: ")
            connection.send(", ".join(heard))
            if said == "bye":
                return

    folder, authority = tmp_path_factory.mktemp("project"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
    keys = 'headers = { X-Key = "open sesame" }\n[timeouts]\nquiet = "400ms"\njoin = "300ms"'
    with socket_server(talk, ssl=context) as address:
        env = {"SSL_CERT_FILE": str(folder / "ca.pem")}
        return run(folder, f"wss://{address}", keys, ON_A_SOCKET, body='"{message}"', env=env)


@for_each_scenario(ON_A_SOCKET)
def test_socket_scenario(secure, expected):
    expected.check(secure)


def test_a_socket_follows_no_redirect(tmp_path):
    with Server(lambda request: {}) as other:
        moved = Reply(status=307, headers={"Location": other.url.replace("http", "ws")})
        with Server(lambda request: moved) as server:
            feature = 'Scenario: S\nWhen I say "a"\nThen Assistant replies'
            ran = run(tmp_path, server.url.replace("http", "ws"), "", feature)
    assert "it redirects to ws://" in ran.message("S")
    assert not other.requests


AT_THE_EDGES = """
Feature: The edges of a turn on a socket

  Scenario: What comes after the end is not the next reply
    Expect broken: sent more after its last turn had seemed to end
    When I say "late"
    And I say "words"
    Then Assistant replies

  Scenario: What comes after the last end escapes no check
    Expect broken: sent more after its last turn had seemed to end
    When I say "late"
    Then the reply does not contain "Two"

  Scenario: A token count may follow the end
    When I say "counted"
    Then the reply is exactly "One"

  Scenario: A bot that never answers
    Expect failed: did not reply
    When I say "nothing"
    Then Assistant replies within 1 second

  Scenario: An approval is answered on the same socket
    When I say "ask"
    And I approve the request
    Then the reply is exactly "Fourteen days"
"""


@pytest.fixture(scope="module")
def edges(tmp_path_factory):
    turns = TURNS | {
        "nothing": [],
        "counted": [{"text": "One"}, DONE, {"text": "", "usage": {"prompt": 1, "answer": 1}}],
        "ask": [{"ask": "Pay?"}, DONE],
        "late": [{"text": "One"}, DONE, {"text": "Two"}],
    }

    def talk(connection):
        for frame in connection:
            events = turns[json.loads(frame)["text"]]
            with connection.send_context():  # in one write, so that a late frame is there in time
                for event in events:
                    connection.protocol.send_text(json.dumps(event).encode())

    resume = (
        'tokens = "usage"\napprovals = "ask"\nresume = { body = { text = "{decision}" }, approve = "words" }'
    )
    with socket_server(talk) as address:
        return run(tmp_path_factory.mktemp("project"), f"ws://{address}", resume + PATHS, AT_THE_EDGES)


@for_each_scenario(AT_THE_EDGES)
def test_edge_scenario(edges, expected):
    expected.check(edges)
