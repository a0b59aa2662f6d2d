"""A channel's messages, gathered by id from a hub that shows only the newest 50."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from hubspec.conversation import Kind, Message, Role
from hubspec.errors import Broken
from hubspec.targets.hub.api import Api
from hubspec.targets.hub.feed import Feed
from hubspec.targets.hub.wire import HubMessage, each, read_message
from hubspec.text.limits import TRANSCRIPT_MESSAGES

WINDOW = 50

POLL = 0.1
LIMITED_POLL = 2.0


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
        self.freshness = Freshness(api, feed)
        self._api, self._channel, self._feed, self._on_message = api, channel, feed, on_message
        self._seen: set[str] = set()
        self._stored: list[Any] = []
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
        announced = self._feed.take_messages()
        stored = self._stored = self._pages()
        # A frame only stands in for a message that HTTP no longer shows.
        unseen = [data for data in (*announced, *stored) if not self._knows(data)]
        new = {message.id: message for message in map(read_message, unseen)}
        for message in sorted(new.values(), key=lambda message: message.at):
            self._seen.add(message.id)
            if message.raw["type"] != "agent_join":
                self._add(message)

    def _add(self, message: Message) -> None:
        # A recap looks like any other turn; what it answers gives it away.
        if message.raw["type"] == "collaboration_recap" and message.role is Role.SYSTEM:
            self._recap_requests.add(message.id)
        elif message.is_answer and message.reply_to in self._recap_requests:
            message = replace(message, kind=Kind.RECAP)
        self.messages.append(message)
        self._on_message(message)

    def _pages(self) -> list[Any]:
        stored = page = self._page()
        while len(page) >= WINDOW and not any(map(self._knows, page)) and len(stored) <= TRANSCRIPT_MESSAGES:
            oldest = read_message(page[0]).id
            page = self._page(before=oldest)
            if oldest in [read_message(data).id for data in page] or page == stored:
                return self._without_paging(stored)
            stored = page + stored
        return stored

    def _without_paging(self, window: list[Any]) -> list[Any]:
        if self._feed.is_live if self._seen else self.may_miss_start:
            return [*self._feed.take_messages(), *window]
        raise Broken(
            f"More than {WINDOW} messages arrived between two readings, and this hub shows no more.",
            cure="Let hubspec reach the hub's WebSocket, which misses none.",
        )

    def _page(self, before: str | None = None) -> list[Any]:
        return each(HubMessage, self._api.get("/api/messages", channel=self._channel, before=before))

    def _knows(self, data: Any) -> bool:
        return isinstance(data, dict) and str(data.get("id")) in self._seen
