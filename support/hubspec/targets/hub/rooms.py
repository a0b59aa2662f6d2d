"""The channels that one scenario opens, and who can be in them."""

from collections.abc import Sequence
from functools import cached_property

from hubspec.targets.driver import ScenarioContext
from hubspec.targets.hub.api import Api
from hubspec.targets.hub.channel import Channel
from hubspec.targets.hub.wire import HubAgent, HubChannel, parse, parse_all


class HubRooms:
    def __init__(self, api: Api, scenario: ScenarioContext) -> None:
        self.channels: list[Channel] = []
        self._api, self._scenario = api, scenario
        self._made = 0

    @cached_property
    def online(self) -> dict[str, HubAgent]:
        # Read for each scenario: ids change when the hub restarts.
        agents = parse_all(HubAgent, self._api.get("/api/agents"))
        return {agent.name: agent for agent in agents if not agent.is_paused}

    def forget_who_is_online(self) -> None:
        vars(self).pop("online", None)

    def agents(self) -> Sequence[str]:
        return sorted(self.online)

    def open(self, agents: Sequence[str], *, private: bool) -> Channel:
        # A name is never used twice: agents stay deaf in a channel that has a deleted one's name.
        self._made += 1
        return self.create(f"{self._scenario.name}-{self._made}", agents, private=private)

    def remake(self, room: Channel, agents: Sequence[str]) -> Channel:
        self.remove(room)
        return self.create(room.name, agents)

    def create(self, name: str, agents: Sequence[str], *, private: bool = False) -> Channel:
        body = {
            "name": name,
            "type": "dm" if private else "custom",
            "description": "A hubspec scenario",
            "created_by": self._api.user,
            "members": [self.online[agent].id for agent in agents],
        }
        name = parse(HubChannel, self._api.write("create a channel", "/api/channels/create", body)).name
        # A user has one private channel with each agent, so a new conversation there starts by emptying it.
        for earlier in [channel for channel in self.channels if channel.name == name]:
            self.remove(earlier)
        return self.enter(name, private=private, join=self._scenario.timeouts.join if agents else 0)

    def enter(self, name: str, *, private: bool = False, join: float = 0, late: bool = False) -> Channel:
        """`late` is for a channel that is not ours, whose start may be out of sight."""
        channel = Channel(self._api, self._scenario, name, private=private, join=join)
        self.channels.append(channel)
        channel.history.may_miss_start = late
        channel.read()
        return channel

    def remove(self, channel: Channel) -> None:
        """Delete it; a private channel can only be emptied."""
        channel.feed.close()
        self.channels.remove(channel)
        route = "clear-history" if channel.private else "delete"
        self._api.write(
            f"remove the channel {channel.name}", f"/api/channels/{route}", {"name": channel.name}
        )
