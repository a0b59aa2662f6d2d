"""A channel's WebSocket. It says when to look, and who is thinking."""

import contextlib
import json
import socket
import threading
from collections import deque
from typing import Any
from urllib.parse import urlencode, urlsplit

from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from hubspec.conversation.waiting import Pulse
from hubspec.targets.hub.api import Api
from hubspec.targets.hub.wire import FLEETING
from hubspec.text.limits import REPLY_BYTES, TRANSCRIPT_MESSAGES

CONNECT_SECONDS = 3


class Feed:
    """Never raises: where the socket is refused or drops, `is_live` is false and the reader polls."""

    def __init__(self, api: Api, channel: str, pulse: Pulse) -> None:
        self.changes = 0
        """Counts the frames after which the channel, or its collaboration, may read differently."""
        self._pulse = pulse
        self._stored: deque[dict[str, Any]] = deque(maxlen=TRANSCRIPT_MESSAGES)
        self._started: set[tuple[str, str]] = set()
        self._finished: set[tuple[str, str]] = set()
        self._spoken: set[tuple[str, str]] = set()
        self._socket = _connect(api, channel)
        self.is_live = self._socket is not None
        if self._socket:
            threading.Thread(target=self._listen, args=(self._socket,), daemon=True).start()

    def thinking(self, *, closed: bool) -> list[str]:
        """A closed channel takes no more status frames, so there a turn ends with its last word."""
        # Sets, not a flag: "completed" can arrive before its "started".
        turns = self._started - self._finished - (self._spoken if closed else set())
        return sorted({agent for agent, _ in turns}) if self.is_live else []

    def take_messages(self) -> list[dict[str, Any]]:
        """The stored messages that were announced since the last call."""
        return [self._stored.popleft() for _ in range(len(self._stored))]

    def close(self) -> None:
        # The hub answers no close frame, so a polite close would wait out a timeout.
        if self._socket:
            with contextlib.suppress(OSError):
                self._socket.socket.shutdown(socket.SHUT_RDWR)

    def _listen(self, connection: ClientConnection) -> None:
        with contextlib.suppress(WebSocketException, OSError), connection:
            for frame in connection:
                with contextlib.suppress(ValueError, AttributeError, KeyError, TypeError):
                    self._note(json.loads(frame))
                self._pulse.beat()
        self.is_live = False
        self.changes += 1
        self._pulse.beat()

    def _note(self, frame: dict[str, Any]) -> None:
        if frame.get("reply_to") and frame["type"] != "stream_delta":
            self._spoken.add((frame["from"]["name"], frame["reply_to"]))
        if frame["type"] == "agent_status":
            metadata = frame.get("metadata") or {}
            if status := metadata.get("thinking_status"):
                turn = (frame["from"]["name"], metadata.get("question_id", ""))
                (self._started if status == "started" else self._finished).add(turn)
            self.changes += status != "started"
        elif frame["type"] not in FLEETING and {"id", "from", "timestamp"} <= frame.keys():
            self._stored.append(frame)
            self.changes += 1


def _connect(api: Api, channel: str) -> ClientConnection | None:
    address = urlsplit(api.access.url)
    query = {"channel": channel} | ({"hub_token": api.access.hub_token} if api.access.hub_token else {})
    scheme = "wss" if address.scheme == "https" else "ws"
    try:
        return connect(
            address._replace(scheme=scheme, path=f"{address.path}/ws", query=urlencode(query)).geturl(),
            additional_headers=api.headers,
            proxy=None,
            compression=None,
            ping_interval=None,  # the hub answers no ping either
            open_timeout=min(CONNECT_SECONDS, api.access.timeouts.request),
            close_timeout=0,
            max_size=REPLY_BYTES,
        )
    except (WebSocketException, OSError):
        return None
