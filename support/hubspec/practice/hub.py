"""The hub's parts put together, and the way of a person's message through them."""

import time
from pathlib import Path

from hubspec.practice.agents import SYSTEM, Roster
from hubspec.practice.changes import FileChanges
from hubspec.practice.channels import Channel, Channels
from hubspec.practice.chat import Chat
from hubspec.practice.collaboration import Collaboration, Collaborations
from hubspec.practice.commands import Commands
from hubspec.practice.execution import Execution
from hubspec.practice.facilitator import Facilitator
from hubspec.practice.learning_store import Learnings
from hubspec.practice.lifecycle import Lifecycle
from hubspec.practice.messages import Message, notice
from hubspec.practice.model import Model
from hubspec.practice.planning import Planning
from hubspec.practice.rules import Rules
from hubspec.practice.turns import Background, Turns
from hubspec.practice.wire import Refusal


class Hub:
    """All state is in memory and changes on one event loop, so no request sees half of a change."""

    def __init__(self, home: Path, model: Model, rules: Rules) -> None:
        self.started = time.monotonic()
        self.rules, self.model = rules, model
        self.roster = roster = Roster(model.name)
        self.channels = channels = Channels()
        self.collaborations = collaborations = Collaborations()
        self.learnings = learnings = Learnings(rules)
        self.changes = changes = FileChanges(channels, rules, home)
        self._background = background = Background()
        turns = Turns(rules, channels, model)
        facilitator = Facilitator(rules, roster, channels, turns, learnings, collaborations)
        planning = Planning(rules, background, facilitator)
        execution = Execution(rules, background, facilitator, changes)
        self.lifecycle = Lifecycle(
            rules, home, channels, collaborations, background, changes, facilitator, planning, execution
        )
        self.chat = Chat(rules, roster, channels, turns, background, changes, learnings)
        self._commands = Commands(roster, channels, collaborations, self.lifecycle)
        channels.open(Channel("general", "public", "Open to everyone", SYSTEM.id), roster.agents)

    def send(self, channel: Channel, message: Message) -> Collaboration | None:
        """Take a person's message, and give the collaboration that it created, if any."""
        collaboration = self.collaborations.held_in(channel.name)
        if collaboration and not collaboration.is_open and not message.is_command:
            raise Refusal(
                f"collaboration channel is closed ({collaboration.phase}); only commands work here", 500
            )
        channel.released.set()
        channel.is_durable |= bool(message.metadata.get("ide_route_agent_type"))
        strangers = self.roster.strangers(message.content)
        for name in strangers:
            self.channels.post(notice(channel.name, f"❌ {self.roster.not_found(name)}"))
        message.mentions = [agent.id for agent in self.roster.mentioned(message.content, channel.agents)]
        if message.is_command:
            return self._commands.run(message)
        if strangers and not message.mentions:
            # As on the real hub, such a message is stored, but reaches no socket and no agent.
            message.mentions = ["__INVALID__"]
            self.channels.store(message)
        else:
            self.channels.post(message)
            self.chat.hear(channel, message)
        return None

    def interject(self, channel: Channel) -> None:
        """Drop the chat replies under way, and hold every further turn until a person writes."""
        self._background.stop(channel.id)
        channel.released.clear()

    def delete(self, channel: Channel) -> None:
        self.channels.delete(channel)
        self._background.stop(channel.id)
        channel.released.set()
