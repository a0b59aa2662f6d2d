"""What `hubspec doctor` tries on a hub. No agent is asked, but a later hub still calls its classifier."""

from contextlib import closing
from dataclasses import replace

from hubspec.conversation import Message
from hubspec.conversation.pulse import wait_for
from hubspec.errors import Broken
from hubspec.net.http import Http
from hubspec.profiles import Need
from hubspec.targets.capabilities import Setting
from hubspec.targets.driver import Probe, ScenarioContext
from hubspec.targets.hub.api import Api
from hubspec.targets.hub.channels import Channel, HubRooms
from hubspec.targets.hub.wire import HubChannel, HubMessage, parse_all

FRAME_SECONDS = 2


class HubProbes:
    _channel: Channel
    _sent: Message

    def __init__(self, api: Api, scenario: ScenarioContext, rooms: HubRooms) -> None:
        self._api, self._scenario, self._rooms = api, scenario, rooms

    def probes(self) -> list[Probe]:
        return [
            Probe("credentials", self._create_channel),
            Probe("message", self._send),
            Probe("persistence", self._read_back),
            Probe("socket", self._hear_frame, essential=False),
            Probe("debug route", self._classify, need=Need.INTENT),
        ]

    def _create_channel(self) -> str:
        self._channel = self._rooms.open([], private=False)
        names = {"X-NJ-Session": "a login", "Authorization": "the API key", "X-NJ-Hub-Token": "the hub token"}
        used = " and ".join(name for header, name in names.items() if header in self._api.headers)
        return f"created the channel {self._channel.name}, with {used or 'no credentials'}"

    def _send(self) -> str:
        self._sent = self._channel.send(f"check-up {self._scenario.name}", to=(), setting=Setting())
        return "sent one, and found it in the channel"

    def _read_back(self) -> str:
        access = self._api.access
        with closing(Http("The hub", timeout=access.timeouts.request)) as http:
            other = Api(replace(access, http=http), self._api.user)
            if not access.api_key:
                other.log_in()
            channels = parse_all(HubChannel, other.get("/api/channels"))
            messages = parse_all(HubMessage, other.get("/api/messages", channel=self._channel.name))
        is_listed = any(channel.name == self._channel.name for channel in channels)
        if not (is_listed and any(message.id == self._sent.id for message in messages)):
            raise Broken(
                f"A second connection does not see the {'message' if is_listed else 'channel'}.",
                cure="If several hubs share this address, give hubspec the address of one.",
            )
        return "a second connection sees the channel and the message"

    def _hear_frame(self) -> str:
        feed = self._channel.feed
        if not (
            feed.is_live
            and wait_for(lambda: feed.changes > 0, FRAME_SECONDS, self._scenario.pulse)
            and feed.is_live
        ):
            raise Broken(
                "The WebSocket is refused, or announces nothing. Scenarios will poll, which is slower.",
                cure="Let any proxy pass upgrades on /ws.",
            )
        return "it announced the message"

    def _classify(self) -> str:
        return f'it classifies "thanks" as {self._channel.classify("thanks", Setting())}'
