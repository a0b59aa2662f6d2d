"""An OpenAI-style server in the benchmark's own process, so that no figure includes its CPU."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def chat_server(seconds_a_reply: float = 0, heard: list[str] | None = None) -> Iterator[str]:
    """Its URL, up to /v1. Each question is added to `heard`."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True
        wbufsize = -1  # head and body leave together

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if seconds_a_reply:
                time.sleep(seconds_a_reply)
            body = _completion(question := request["messages"][-1]["content"])
            if heard is not None:
                heard.append(question)
            self.send_response_only(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with _Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024  # a worker that finds the queue full tries again only after a second


def _completion(question: str) -> bytes:
    text = f"You asked: {question} It left the warehouse this morning, and should be with you in two days."
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 20, "completion_tokens": 25, "total_tokens": 45}
    return json.dumps(
        {"id": "chat-1", "object": "chat.completion", "model": "bot", "choices": [choice], "usage": usage}
    ).encode()
