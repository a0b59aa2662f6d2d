"""Channels: who is in them, what was said, and who is listening on a socket."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from hubspec.practice.agents import SYSTEM, Speaker
from hubspec.practice.messages import Message
from hubspec.practice.wire import Json, Refusal, new_id, timestamp, unless_empty

HISTORY_KEPT = 5000
FRAMES_QUEUED = 512


@dataclass(eq=False)
class Listener:
    """One socket, on some channels or on one thread. The frame None hangs up."""

    channels: Sequence[str]
    thread_id: str
    frames: asyncio.Queue[Json | None] = field(default_factory=asyncio.Queue)

    def wants(self, message: Message) -> bool:
        return message.channel in self.channels and self.thread_id in ("", message.thread_id)


@dataclass(eq=False)
class Channel:
    name: str
    type: str = "public"
    description: str = ""
    created_by: str = ""
    members: list[str] = field(default_factory=list)
    agents: list[Speaker] = field(default_factory=list)
    history: dict[str, Message] = field(default_factory=dict)
    id: str = field(default_factory=new_id)
    created_at: str = field(default_factory=timestamp)
    # The real hub serves a durable channel, and every earlier page, from its archive.
    is_durable: bool = False
    # Cleared by an interjection, and set again when a person writes.
    released: asyncio.Event = field(default_factory=asyncio.Event)
    # An agent answers one message at a time in a channel.
    busy: defaultdict[Speaker, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))

    def __post_init__(self) -> None:
        self.released.set()

    def page(self, limit: int, before: str = "") -> list[Json]:
        """The newest `limit` messages, or those of earlier milliseconds than a given one; oldest first."""
        if before and before not in self.history:
            raise Refusal(f"message {before} not found", 404)
        messages = list(self.history.values())
        if before:
            messages = [each for each in messages if each.millisecond < self.history[before].millisecond]
        return [
            each.as_archived() if before or self.is_durable else each.to_json() for each in messages[-limit:]
        ]

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "name": self.name,
            "description": self.description,
            "type": self.type,
            "created": self.created_at,
            "agents": [agent.to_json() for agent in self.agents],
        } | unless_empty(created_by=self.created_by, members=self.members)


class Channels:
    def __init__(self) -> None:
        self._channels: dict[str, Channel] = {}
        self._listeners: set[Listener] = set()

    def __iter__(self) -> Iterator[Channel]:
        return iter(self._channels.values())

    def find(self, name: str) -> Channel | None:
        return self._channels.get(name)

    def get(self, name: str, *, status: int = 404) -> Channel:
        """The real hub's status for an unknown channel differs from route to route."""
        if channel := self.find(name):
            return channel
        raise Refusal(f"channel {name} not found", status)

    def open(self, channel: Channel, agents: Sequence[Speaker] = ()) -> Channel:
        """Add the channel. A name that is taken gives the existing channel, unchanged."""
        if existing := self.find(channel.name):
            return existing
        self._channels[channel.name] = channel
        for agent in agents:
            self.join(channel, agent)
        return channel

    def delete(self, channel: Channel) -> None:
        if channel.type not in ("custom", "collaboration"):
            raise Refusal(f'cannot delete channel "{channel.name}" (type {channel.type})')
        del self._channels[channel.name]
        for listener in self._listeners:
            if channel.name in listener.channels:
                listener.frames.put_nowait(None)

    def clear(self, channel: Channel) -> None:
        channel.history.clear()
        self.broadcast(Message("agent_status", channel.name, SYSTEM, metadata={"history_resync": True}))

    def join(self, channel: Channel, agent: Speaker) -> None:
        if agent not in channel.agents:
            channel.agents.append(agent)
            text = f"{agent.name} ({agent.type}) has joined the channel"
            self.post(Message("agent_join", channel.name, agent, text))

    def leave(self, channel: Channel, agent: Speaker) -> None:
        if agent in channel.agents:
            channel.agents.remove(agent)
            channel.members = [member for member in channel.members if member != agent.id]
            self.post(Message("agent_leave", channel.name, agent, f"{agent.name} has left the channel"))

    def post(self, message: Message) -> None:
        self.store(message)
        self.broadcast(message)

    def store(self, message: Message) -> None:
        # A collaboration outlives the deletion of its channel, and then talks to nobody.
        if channel := self.find(message.channel):
            channel.history[message.id] = message
            if len(channel.history) > HISTORY_KEPT:
                del channel.history[next(iter(channel.history))]

    def broadcast(self, message: Message) -> None:
        """A listener that has fallen behind loses frames, as on the real hub."""
        for listener in self._listeners:
            if listener.wants(message) and listener.frames.qsize() < FRAMES_QUEUED:
                listener.frames.put_nowait(message.to_json())

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        self._listeners.add(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def message(self, message_id: str) -> Message | None:
        return next((channel.history[message_id] for channel in self if message_id in channel.history), None)

    def thread(self, thread_id: str) -> list[Message]:
        return [said for channel in self for said in channel.history.values() if said.thread_id == thread_id]
