"""The hub's channels, as rooms: talking in one, and opening and removing those of a scenario."""

import os
import re
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

from hubspec.conversation import ME, Approval, Kind, Message, Role
from hubspec.conversation.pulse import wait_for
from hubspec.errors import BadInput, Broken, Refused, Unreadable
from hubspec.net.http import Response
from hubspec.targets.capabilities import Setting
from hubspec.targets.driver import ScenarioContext
from hubspec.targets.hub.api import Api
from hubspec.targets.hub.editor import metadata_for
from hubspec.targets.hub.history import ARCHIVE_SECONDS, ChannelHistory, Feed
from hubspec.targets.hub.wire import MARK, HubAgent, HubChannel, parse, parse_all
from hubspec.text.wording import shorten

_ABSOLUTE_PATH = re.compile(r"(?<=[\s(\"'`])/[\w.-]+(?:/[\w.-]+)*")


@dataclass(frozen=True)
class Posted:
    message: Message
    responses: list[Message]
    """What the hub itself said before the request returned."""
    receipt: Any


class Channel:
    def __init__(
        self, api: Api, scenario: ScenarioContext, name: str, *, private: bool = False, join: float = 0
    ) -> None:
        self.name, self.private = name, private
        self.always_to: Sequence[str] = ()
        """For a channel that stands in for a private one: whom each message mentions."""
        self.can_be_deleted = not private
        self.thread = self.last_thread = ""
        """The message under which I am writing, and the latest under which I have been."""
        self.refers_to = ""
        """The message that my next one answers."""
        self._api, self._scenario = api, scenario
        self.expect_newcomer(join)
        # The socket replays nothing, so it is opened before the first reading.
        self.feed = Feed(api, name, scenario.pulse)
        self.history = ChannelHistory(api, name, self.feed, self._record)

    @property
    def sees_thinking(self) -> bool:
        return self.feed.is_live

    def expect_newcomer(self, seconds: float) -> None:
        """An agent takes that long to start listening, and my next message waits for it."""
        self._listening_at = time.monotonic() + seconds

    def read(self) -> Sequence[Message]:
        return self.history.read()

    def explain_silence(self) -> None:
        """The hub answered every reading, so the silence is the agent's own."""

    def send(self, text: str, *, to: Sequence[str], setting: Setting) -> Message:
        # In private a mention only does harm: "@Assistant ok thanks" is no closure.
        to = to or (() if text.startswith("/") else self.always_to)
        mentions = [] if self.private else [f"@{name}" for name in to if not _mentions(text, name)]
        time.sleep(max(0, self._listening_at - time.monotonic()))
        metadata = metadata_for(setting, text)
        return self.post(" ".join([*mentions, text]), "take the message", metadata).message

    def interject(self) -> None:
        route = f"/api/channels/{quote(self.name, safe='')}/interject"
        self._api.write("hold the agents", route, {"held_by": self._api.user})

    def command(self, line: str) -> list[Message]:
        posted = self.post(line, f'run "{shorten(line, 60)}"')
        return [posted.message, *posted.responses]

    def classify(self, text: str, setting: Setting) -> str:
        return self.route(text, setting)["intent"]

    def route(self, text: str, setting: Setting) -> dict[str, str]:
        metadata = metadata_for(setting)
        sample = {key: metadata.get(key) for key in ("conversation_mode", "context_scope")}
        response = self.debug_context(message=text, **sample)
        context = response.json()
        if not (response.ok and isinstance(context, dict) and context.get("resolved_intent")):
            raise Broken(
                "This hub's debug route does not say how it classifies a message.",
                cure='If its release cannot, add "intent" to `lacks` in the profile.',
            )
        keys = {"intent": "resolved_intent", "mode": "conversation_mode", "scope": "context_scope"}
        return {name: str(context.get(key, "")) for name, key in keys.items()}

    def debug_context(self, **sample: Any) -> Response:
        response = self._api.request("GET", "/api/debug/channel-context", channel=self.name, **sample)
        if response.status == 404:
            raise Broken("The hub's debug route is off.", cure="Start the hub with NEURAL_JUNKIE_DEBUG=1.")
        return response

    def post(self, text: str, doing: str, metadata: dict[str, Any] | None = None) -> Posted:
        """Send `text`, once. The hub answers 200 even when it refuses, and says so in the channel."""
        _refuse_local_folders(text)
        known = len(self.history.read(afresh=not self.feed.is_live))
        mark, sent_at = uuid.uuid4().hex, time.time()
        body = {
            "channel": self.name,
            "content": text,
            "type": (metadata or {}).get("type", "question"),
            "from": {"id": self._api.user, "name": self._api.user, "type": "human"},
            "metadata": {**(metadata or {}), MARK: mark},
        } | ({"reply_to": self.refers_to} if self.refers_to else {})
        self.refers_to = ""
        route = f"/api/threads/{quote(self.thread, safe='')}/reply" if self.thread else "/api/send"
        self.history.is_durable |= bool(metadata and metadata.get("ide_route_agent_type"))
        typed = Message(mark, ME, Role.USER, text, at=sent_at, channel=self.name)
        try:
            receipt = self._api.write(doing, route, body)
            new = self._read_after_posting(known, mark, is_command=text.startswith("/"))
        except (Refused, Broken):
            self._record(typed)
            raise
        mine = next((message for message in new if message.metadata.get(MARK) == mark), None)
        # The hub objects to an ordinary message before it stores it; what follows is somebody else's doing.
        responses = [each for each in new if each.role is Role.SYSTEM]
        if responses and mine and not text.startswith("/"):
            earlier = self.history.stored_before(mine)
            responses = [each for each in responses if each.id in earlier]
        if mine is None:  # a command that has a response is replaced by it
            self._record(typed)
        refusals = [each.text.strip("❌ \n") for each in responses if each.kind is Kind.REFUSAL]
        # A stray @word in a goal draws a complaint, yet the collaboration starts, and must be cleaned up.
        if refusals and not (isinstance(receipt, dict) and receipt.get("collaboration_id")):
            raise Refused(f"The hub refused to {doing}", reason=shorten(" ".join(refusals), 400))
        if mine is None and not text.startswith("/"):
            raise Unreadable("The hub accepted the message, but does not show it in the channel.")
        return Posted(mine or typed, responses, receipt)

    def _read_after_posting(self, known: int, mark: str, *, is_command: bool) -> Sequence[Message]:
        """The hub writes its archive after it has answered, so a durable channel may lag behind."""

        def has_arrived() -> bool:
            new = self.history.read()[known:]
            return any(
                each.metadata.get(MARK) == mark or (is_command and each.role is Role.SYSTEM) for each in new
            )

        self.history.read(afresh=True)
        if self.history.is_durable:
            wait_for(has_arrived, ARCHIVE_SECONDS, self._scenario.pulse)
        return self.history.messages[known:]

    def _record(self, message: Message) -> None:
        self._scenario.record(message)
        # An agent's word that it proposes a change is not enough: the hub must have taken it.
        if message.kind is Kind.FILE_CHANGE and (change := message.metadata.get("registered_change_id")):
            self._scenario.record(Approval(message.text, None, message.speaker, message.at, id=str(change)))
        self._scenario.pulse.beat()


def _mentions(text: str, name: str) -> bool:
    return re.search(rf"@{re.escape(name)}\b", text, re.IGNORECASE) is not None


def _refuse_local_folders(text: str) -> None:
    if "@" in text and (folders := list(filter(os.path.isdir, _ABSOLUTE_PATH.findall(text)))):
        raise BadInput(
            f"The message names the folder {folders[0]} beside a mention. The hub would start a new agent "
            "on that folder, which calls a model of its own choosing.",
            cure="Use a path inside the workspace, such as core/sample.",
        )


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

    def new_name(self) -> str:
        # A name is never used twice: agents stay deaf in a channel that has a deleted one's name.
        self._made += 1
        return f"{self._scenario.name}-{self._made}"

    def open(self, agents: Sequence[str], *, private: bool) -> Channel:
        return self.create(self.new_name(), agents, kind="dm" if private else "custom")

    def remake(self, room: Channel, agents: Sequence[str]) -> Channel:
        self.remove(room)
        return self.create(room.name, agents)

    def create(self, name: str, agents: Sequence[str], *, kind: str = "custom") -> Channel:
        # To the hub a key is a user of its own, who may not enter another user's custom channel.
        owner = "" if self._api.uses_key and kind != "dm" else self._api.user
        name = self.ask_for(name, agents, kind, owner)
        if earlier := next((channel for channel in self.channels if channel.name == name), None):
            return self._in_place_of(earlier, agents) if earlier.read() else earlier
        channel = self.enter(name, private=kind == "dm", join=self._scenario.timeouts.join if agents else 0)
        channel.can_be_deleted = kind == "custom"
        return channel

    def ask_for(self, name: str, agents: Sequence[str], kind: str, owner: str) -> str:
        """Gives the channel's name, which for a private one the hub chooses."""
        body = {
            "name": name,
            "type": kind,
            "description": "A hubspec scenario",
            "created_by": owner,
            "members": [self.online[agent].id for agent in agents],
        }
        return parse(HubChannel, self._api.write("create a channel", "/api/channels/create", body)).name

    def enter(self, name: str, *, private: bool = False, join: float = 0, late: bool = False) -> Channel:
        """`late` is for a channel that is not ours, whose start may be out of sight."""
        channel = Channel(self._api, self._scenario, name, private=private, join=join)
        self.channels.append(channel)
        channel.history.may_miss_start = late
        channel.read()
        return channel

    def remove(self, channel: Channel) -> None:
        """Delete it; a private or public channel can only be emptied."""
        channel.feed.close()
        self.channels.remove(channel)
        route = "delete" if channel.can_be_deleted else "clear-history"
        self._api.write(
            f"remove the channel {channel.name}", f"/api/channels/{route}", {"name": channel.name}
        )

    def _in_place_of(self, private: Channel, agents: Sequence[str]) -> Channel:
        """Emptying the private channel would also remove whatever might leak from it."""
        channel = self.open(agents, private=False)
        channel.always_to = agents
        self._scenario.notes.append(
            f"A user has only one private channel with an agent, {private.name}. So the new conversation "
            f"is in the channel {channel.name}, where each message mentions the agent."
        )
        return channel
