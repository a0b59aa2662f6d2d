"""A channel's messages, gathered by id from a hub that shows only the newest 50, and the channel's socket."""

import contextlib
import json
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode, urlsplit

from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from hubspec.conversation import ME, Kind, Message, Role
from hubspec.conversation.pulse import Pulse, wait_for
from hubspec.errors import Broken
from hubspec.targets.hub.api import Api
from hubspec.targets.hub.wire import FLEETING, HubMessage, each, read_message
from hubspec.text.limits import REPLY_BYTES, TRANSCRIPT_MESSAGES

CONNECT_SECONDS = 3

WINDOW = 50
ARCHIVE_SECONDS = 3
"""How far apart a message may reach the hub's archive and its socket."""

POLL = 0.1
LIMITED_POLL = 2.0

SOCKET_CURE = "Let hubspec reach the hub's WebSocket, which shows every message in full."


class Feed:
    """A channel's WebSocket. It says when to read again, and who is thinking.

    It never raises: where the socket is refused or drops, `is_live` is false and the reader polls.
    """

    def __init__(self, api: Api, channel: str, pulse: Pulse) -> None:
        self.changes = 0
        """Counts the frames after which the channel, or its collaboration, may read differently."""
        self._pulse = pulse
        self._replies_to: dict[str, str] = {}
        self._stored: deque[dict[str, Any]] = deque(maxlen=TRANSCRIPT_MESSAGES)
        self._started: set[tuple[str, str]] = set()
        self._finished: set[tuple[str, str]] = set()
        self._spoken: set[tuple[str, str]] = set()
        self._api, self._channel = api, channel
        self._open()

    def reopen(self) -> None:
        self.close()
        wait_for(lambda: not self.is_live, CONNECT_SECONDS, self._pulse)
        self._open()

    def thinking(self, *, closed: bool) -> list[str]:
        """A closed channel takes no more status frames, so there a turn ends with its message."""
        # Sets, not a flag: "completed" can arrive before its "started".
        turns = self._started - self._finished - (self._spoken if closed else set())
        return sorted({agent for agent, _ in turns}) if self.is_live else []

    def pop_messages(self) -> list[dict[str, Any]]:
        """The stored messages that were announced since the last call."""
        return [self._stored.popleft() for _ in range(len(self._stored))]

    def reply_to(self, message: str, seconds: float) -> str | None:
        """What the frame of that id answers, which may be nothing. None if no such frame comes in time."""
        wait_for(lambda: message in self._replies_to or not self.is_live, seconds, self._pulse)
        return self._replies_to.get(message)

    def close(self) -> None:
        # The hub answers no close frame, so a polite close would wait out a timeout.
        if self._socket:
            with contextlib.suppress(OSError):
                self._socket.socket.shutdown(socket.SHUT_RDWR)

    def _open(self) -> None:
        self._socket = _connect(self._api, self._channel)
        self.is_live = self._socket is not None
        if self._socket:
            threading.Thread(target=self._listen, args=(self._socket,), daemon=True).start()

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
            self._replies_to[frame["id"]] = str(frame.get("reply_to") or "")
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


class Freshness:
    """When to read something again: after a frame, and now and then, since frames can be lost."""

    def __init__(self, api: Api, feed: Feed) -> None:
        self._api, self._feed = api, feed
        self._changes, self._read_at = -1, 0.0

    def expire(self) -> None:
        self._changes = -1

    def is_due(self) -> bool:
        """If so, the caller reads now."""
        now, poll = time.monotonic(), LIMITED_POLL if self._api.pace else POLL
        if self._changes == self._feed.changes and now - self._read_at < poll:
            return False
        self._changes, self._read_at = self._feed.changes, now
        return True


class ChannelHistory:
    def __init__(self, api: Api, channel: str, feed: Feed, on_message: Callable[[Message], None]) -> None:
        self.messages: list[Message] = []
        self.may_miss_start = False
        self.is_durable = False
        """Whether every reading comes from the hub's archive. Otherwise only the earlier pages do."""
        self.freshness = Freshness(api, feed)
        self._api, self._channel, self._feed, self._on_message = api, channel, feed, on_message
        self._seen: set[str] = set()
        self._stored: list[Any] = []
        self._archived: set[str] = set()
        self._recap_requests: set[str] = set()

    def read(self, *, afresh: bool = False) -> Sequence[Message]:
        if afresh:
            self.freshness.expire()
        if self.freshness.is_due():
            self._fetch()
        return self.messages

    def stored_before(self, message: Message) -> set[str]:
        """Ids, from the last reading. An objection is stored before the message, but stamped after it."""
        ids = [read_message(data).id for data in self._stored]
        return set(ids[: ids.index(message.id)] if message.id in ids else ())

    def _fetch(self) -> None:
        announced = self._feed.pop_messages()
        stored = self._stored = self._pages()
        # A frame only stands in for a message that HTTP no longer shows.
        unseen = [data for data in (*announced, *stored) if not self._knows(data)]
        new = {message.id: message for message in map(read_message, unseen)}
        for message in sorted(new.values(), key=lambda message: message.at):
            self._seen.add(message.id)
            if message.raw["type"] != "agent_join":
                self._add(self._with_reply_to(message))

    def _with_reply_to(self, message: Message) -> Message:
        """The archive does not keep which message an answer is to."""
        if message.reply_to or message.role is not Role.AGENT:
            return message
        is_archived = (self.is_durable or message.id in self._archived) and not self.may_miss_start
        reply_to = self._feed.reply_to(message.id, ARCHIVE_SECONDS if is_archived else 0)
        if reply_to is None and is_archived and message.kind in (Kind.CHAT, Kind.ERROR):
            reply_to = self._only_question_for(message.speaker)
        return replace(message, reply_to=reply_to or None)

    def _only_question_for(self, agent: str) -> str | None:
        mine = [each.id for each in self.messages if each.speaker == ME and not each.text.startswith("/")]
        answered = {each.reply_to for each in self.messages if each.speaker == agent}
        unanswered = [each for each in mine if each not in answered] or mine[-1:]
        if len(unanswered) > 1:
            raise Broken(
                f"The hub's archive does not say which of my messages {agent} answers.", cure=SOCKET_CURE
            )
        return next(iter(unanswered), None)

    def _add(self, message: Message) -> None:
        # A recap looks like any other turn; it is known by the request that it answers.
        if message.raw["type"] == "collaboration_recap" and message.role is Role.SYSTEM:
            self._recap_requests.add(message.id)
        elif message.is_answer and message.reply_to in self._recap_requests:
            message = replace(message, kind=Kind.RECAP)
        self.messages.append(message)
        self._on_message(message)

    def _pages(self) -> list[Any]:
        stored = page = self._page()
        while len(page) >= WINDOW and not any(map(self._knows, page)) and len(stored) <= TRANSCRIPT_MESSAGES:
            cursor = _first_after_the_oldest_millisecond(page)
            page = self._page(before=cursor) if cursor else []
            ids, have = ({read_message(data).id for data in part} for part in (page, stored))
            if not cursor or cursor in ids or (len(page) >= WINDOW and ids <= have):
                return self._without_paging(stored)
            self._archived |= ids - have
            stored = [data for data in page if read_message(data).id not in have] + stored
        return stored

    def _without_paging(self, window: list[Any]) -> list[Any]:
        if self._feed.is_live if self._seen else self.may_miss_start:
            return [*self._feed.pop_messages(), *window]
        raise Broken(
            f"More than {WINDOW} messages arrived between two readings, and this hub shows no more.",
            cure=SOCKET_CURE,
        )

    def _page(self, before: str | None = None) -> list[Any]:
        return each(HubMessage, self._api.get("/api/messages", channel=self._channel, before=before))

    def _knows(self, data: Any) -> bool:
        return isinstance(data, dict) and str(data.get("id")) in self._seen


def _first_after_the_oldest_millisecond(page: list[Any]) -> str | None:
    """Paging from the oldest message would skip others of its millisecond, so pages must overlap."""
    times = [(message.id, round(message.at * 1e6) // 1000) for message in map(read_message, page)]
    return next((identifier for identifier, time in times if time > times[0][1]), None)
