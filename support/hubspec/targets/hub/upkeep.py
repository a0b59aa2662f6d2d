"""Looking after a channel: what the hub keeps of it and its threads, who is in it, and emptying it."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from hubspec.conversation import ME, Message
from hubspec.errors import BadInput, Failed
from hubspec.targets.capabilities import Listing
from hubspec.targets.driver import ScenarioContext
from hubspec.targets.hub.api import Api
from hubspec.targets.hub.channels import Channel, HubRooms
from hubspec.targets.hub.wire import HubChannel, HubContext, HubMessage, HubThread, parse, parse_all
from hubspec.text.wording import count, join


class HubUpkeep:
    def __init__(self, api: Api, scenario: ScenarioContext, rooms: HubRooms) -> None:
        self._api, self._scenario, self._rooms = api, scenario, rooms

    def open_public(self, agents: Sequence[str]) -> Channel:
        return self._rooms.create(self._rooms.new_name(), agents, kind="public")

    def reopen(self, room: Channel, agents: Sequence[str], *, in_capitals: bool) -> Channel:
        user, kind = self._api.user, "dm" if room.private else "custom"
        name = self._rooms.ask_for(room.name, agents, kind, user.upper() if in_capitals else user)
        room = room if name == room.name else self._rooms.enter(name, private=room.private)
        room.expect_newcomer(self._scenario.timeouts.join)
        return room

    def clear(self, room: Channel) -> None:
        self._api.write("clear the history", "/api/channels/clear-history", {"name": room.name})

    def add(self, room: Channel, agent: str) -> None:
        body = {"agent_ids": [self._rooms.online[agent].id]}
        self._api.write(f"add {agent}", "/api/channels/agents", body, channel=room.name)
        room.expect_newcomer(self._scenario.timeouts.join)

    def remove(self, room: Channel, agent: str) -> None:
        who = {"channel": room.name, "agent_id": self._rooms.online[agent].id}
        self._api.write(f"remove {agent}", "/api/channels/agents", method="DELETE", **who)

    def use_thread(self, room: Channel, parent: Message | None) -> None:
        room.thread = parent.id if parent else ""
        room.last_thread = room.thread or room.last_thread

    def refer_to(self, room: Channel, message: Message) -> None:
        room.refers_to = message.id

    def summary_length(self, room: Channel) -> int:
        return parse(HubContext, room.debug_context().json()).summary_len

    def reconnect(self) -> None:
        self._rooms.forget_who_is_online()
        lost = []
        for channel in list(self._rooms.channels):
            if self._api.request("GET", "/api/messages", channel=channel.name).status == 404:
                self._rooms.channels.remove(channel)
                lost.append(channel.name)
            else:
                channel.feed.reopen()
        if lost:
            raise Failed(f"In the restart, the hub lost {join(lost)}.")

    def listing(self, room: Channel, what: Listing) -> str:
        match what:
            case Listing.NAME:
                return self._as_listed(room).name
            case Listing.MEMBERS:
                return "\n".join(f"@{agent.name}" for agent in self._as_listed(room).agents)
            case Listing.HISTORY:
                return self._lines(self._api.get("/api/messages", channel=room.name))
            case Listing.THREAD:
                return self._lines(self._of_thread(room, "messages"))
            case Listing.HEADING:
                thread = parse(HubThread, self._of_thread(room, "metadata"))
                names = ", ".join(map(self._name, thread.participants)) or "nobody"
                return f"{count(thread.reply_count, 'message')} from {names}"

    def _as_listed(self, room: Channel) -> HubChannel:
        for channel in parse_all(HubChannel, self._api.get("/api/channels")):
            if channel.name == room.name:
                return channel
        raise Failed(f"The hub does not list the channel {room.name}.")

    def _of_thread(self, room: Channel, part: str) -> Any:
        if not room.last_thread:
            raise BadInput("There is no thread here.", cure="Begin with: When I open a thread on the reply")
        return self._api.get(f"/api/threads/{quote(room.last_thread, safe='')}/{part}")

    def _lines(self, data: Any) -> str:
        messages = parse_all(HubMessage, data)
        return "\n".join(f"{self._name(each.sender.name)}: {each.content}" for each in messages)

    def _name(self, speaker: str) -> str:
        return ME if speaker == self._api.user else f"@{speaker}"
