"""Requests to one server, each noted for the case that none of them tells what it is."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from hubspec.authoring.detection.answers import Place
from hubspec.errors import BadInput, Broken, Unreadable
from hubspec.net.http import Http, NeverSent, Response
from hubspec.net.websocket import WebSocket
from hubspec.secrets import keep_secret, mask
from hubspec.text.wording import shorten

KEY = "BOT_API_KEY"
GREETING = "hello"
LOOK_SECONDS, ANSWER_SECONDS = 10, 60
GREETING_SECONDS, FRAME_SECONDS, QUIET_SECONDS = 0.3, 15, 1


@dataclass(frozen=True)
class Found:
    kind: str
    url: str
    keys: dict[str, Any] = field(default_factory=dict)
    """The rest of the [target] table."""
    extends: str = ""
    """The profile to build on, for a shape of `http` that comes with hubspec."""
    timeouts: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What was chosen or guessed, and so is worth a look."""
    needs_key: bool = False
    heard: str = ""
    """Its reply to a greeting that was sent just as this profile would send it."""
    places: Sequence[Place] = ()
    """The texts in its answer."""
    is_unclear: bool = False
    """Whether someone has yet to say which of them is the reply."""


class NeedsKey(BadInput):
    pass


class Asker:
    def __init__(self, url: str, key: str = "", headers: Mapping[str, str] | None = None) -> None:
        """`headers` are always sent, and `key` only to a server that asks for one."""
        self._address = urlsplit(url)
        self.path, self.is_socket = self._address.path, self._address.scheme.startswith("ws")
        self.shown = f"{self._address.scheme}://{self._address.netloc.rpartition('@')[2]}{self.path}"
        self.tried: list[str] = []
        self.was_refused = self.was_greeted = self.needs_key = False
        self.unclear: Found | None = None
        """The first request to get an answer with texts in it, none of which was known for a reply."""
        self._key, self._headers = key, dict(headers or {})
        self._http = Http("The target", timeout=LOOK_SECONDS, patience=LOOK_SECONDS)
        self._looked_at: dict[str, Any] = {}

    def url(self, path: str) -> str:
        """Only the path ever changes, whatever the server says of itself."""
        return self._address._replace(path=path and "/" + path.lstrip("/"), fragment="").geturl()

    def get(self, path: str) -> Any:
        """Its JSON, or None."""
        if path not in self._looked_at:
            self._looked_at[path] = json_in(self.request("GET", path))
        return self._looked_at[path]

    def request(self, method: str, path: str, body: Any = None) -> Response | None:
        seconds = LOOK_SECONDS if method == "GET" else ANSWER_SECONDS
        what = " ".join(filter(None, (method, path or "/", _outline(body))))
        try:
            response = self._http.request(
                method, self.url(path), json=body, headers=self._headers, timeout=seconds
            )
        except NeverSent as error:  # the path is hubspec's guess, and no part of the trouble
            message = re.sub(r"\w+://\S+", lambda _: self.shown, error.message, count=1)
            raise NeverSent(message, details=error.details, cure=error.cure) from None
        except Broken as error:
            self.tried.append(f"{what}: {error.message}")
            return None
        if response.status in (401, 403):
            if self._take_key():
                return self.request(method, path, body)
            self.was_refused = True
        return self._noted(what, response)

    def send(self, method: str, url: str, content: dict[str, Any]) -> Response:
        """A request that is spelt out, with its own headers."""
        with self._http.stream(method, url, timeout=ANSWER_SECONDS, **content) as stream:
            return self._noted(f"{method} {self.path or '/'}", stream.read())

    def _noted(self, what: str, response: Response) -> Response:
        moved = response.headers.get("location", "").partition("?")[0]
        said = (
            f"to {moved}, which is not followed" if moved else "" if response.status == 404 else response.text
        )
        self.tried.append(shorten(mask(f"{what}: HTTP {response.status} {said}"), 140))
        return response

    def exchange_frames(self, body: Any) -> list[str]:
        """What answers one frame, on a WebSocket of its own."""
        socket, frames = WebSocket("The target"), list[str]()
        try:
            socket.open(self.url(self.path), self._headers, LOOK_SECONDS)
            self.was_greeted |= bool(list(socket.frames(quiet=GREETING_SECONDS)))
            with suppress(Broken):  # a server may drop a socket that sends what it does not expect
                socket.send(body if isinstance(body, str) else json.dumps(body))
                for frame in socket.frames(quiet=FRAME_SECONDS if body else QUIET_SECONDS):
                    frames.append(frame)
                    socket.stop_after(QUIET_SECONDS)
        finally:
            socket.hang_up()
        self.tried.append(shorten(f"the frame {_outline(body)}: {' '.join(frames) or 'no answer'}", 140))
        return frames

    def close(self) -> None:
        self._http.close()

    def _take_key(self) -> bool:
        if self.needs_key or not self._key:
            return False
        keep_secret(self._key)
        self._headers["authorization"], self.needs_key = f"Bearer {self._key}", True
        return True


def json_in(response: Response | None) -> Any:
    with suppress(Unreadable):
        return response.json() if response and response.ok else None
    return None


def _outline(body: Any) -> str:
    return "{" + ", ".join(body) + "}" if isinstance(body, dict) else "" if body is None else json.dumps(body)
