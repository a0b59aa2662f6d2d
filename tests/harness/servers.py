"""A threaded HTTP server on loopback that answers with a function, and an OpenAI-style bot for it."""

import json
import sys
import threading
from collections.abc import Iterable
from contextlib import contextmanager
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from websockets.sync.server import serve


@dataclass
class Request:
    method: str
    path: str
    """With its query."""
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    body: dict | list | str | bytes | Iterable[bytes] = b""
    """A dict or list is sent as JSON. An iterator's pieces are sent as they come, one chunk each."""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, self.headers, body)
        self.server.requests.append(request)
        reply = self.server.answer(request)
        if reply is None:
            self.close_connection = True
        else:
            self._send(reply if isinstance(reply, Reply) else Reply(reply))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve  # noqa: N815

    def _send(self, reply):
        body = json.dumps(reply.body) if isinstance(reply.body, dict | list) else reply.body
        body = body.encode() if isinstance(body, str) else body
        whole = isinstance(body, bytes)
        framing = {"Content-Length": str(len(body))} if whole else {"Transfer-Encoding": "chunked"}
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **framing, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if whole:
            self.wfile.write(body)
            return
        for piece in filter(None, body):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Serves inside a `with`. `answer(request)` gives a Reply, just its body, or None to hang up."""

    request_queue_size = 128

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # clients may hang up whenever they like
            super().handle_error(request, client_address)


@contextmanager
def socket_server(talk, **options):
    """Gives the host and port of a WebSocket server that runs `talk` for each connection."""
    with serve(talk, "127.0.0.1", 0, **options) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.socket.getsockname()[1]}"


def completion(request, text):
    """`text` as a chat completion, streamed if the request asks for that."""
    said = {"role": "assistant", "content": text}
    if not request.json.get("stream"):
        return Reply({"choices": [{"index": 0, "message": said, "finish_reason": "stop"}]})
    choices = [{"index": 0, "delta": said}, {"index": 0, "delta": {}, "finish_reason": "stop"}]
    events = [*(json.dumps({"choices": [choice]}) for choice in choices), "[DONE]"]
    return Reply(
        "".join(f"data: {event}\n\n" for event in events), headers={"Content-Type": "text/event-stream"}
    )


def echo_bot(request):
    """Answers "You said: A | B" with everything that the user has said in the conversation."""
    if request.method == "GET":
        return {"object": "list", "data": [{"id": "bot", "object": "model"}]}
    said = [message["content"] for message in request.json["messages"] if message["role"] == "user"]
    return completion(request, "You said: " + " | ".join(said))
