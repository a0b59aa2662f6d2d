"""The hub's voice in a collaboration's channel: it announces, gives agents the floor and asks for recaps."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from hubspec.practice import prompts
from hubspec.practice.agents import SYSTEM, Roster, Speaker
from hubspec.practice.channels import Channel, Channels
from hubspec.practice.collaboration import Collaboration, Collaborations, Recap, RecapKind
from hubspec.practice.learning_store import Learnings
from hubspec.practice.messages import Message
from hubspec.practice.replies import suggested_commands
from hubspec.practice.rules import Rules
from hubspec.practice.turns import Turns
from hubspec.practice.wire import timestamp, unless_empty

HISTORY_SHOWN = 8


@dataclass
class Facilitator:
    rules: Rules
    roster: Roster
    channels: Channels
    turns: Turns
    learnings: Learnings
    collaborations: Collaborations

    def announce(
        self, collaboration: Collaboration, text: str, type: str = "collaboration_status", **metadata: object
    ) -> None:
        metadata["collab_internal_event"] = True
        self.post(collaboration, Message(type, collaboration.channel, SYSTEM, text, metadata))

    def add_member(self, collaboration: Collaboration, agent: Speaker) -> None:
        collaboration.team.append(agent)
        if channel := self.channels.find(collaboration.channel):
            self.channels.join(channel, agent)
        self.announce(collaboration, f"Added to collaboration `{collaboration.short_id}`: @{agent.name}")

    def address(
        self, collaboration: Collaboration, agent: Speaker, type: str, text: str, **metadata: object
    ) -> Message:
        """Post a request, for `hear` to get the answer to."""
        request = Message(type, collaboration.channel, SYSTEM, text, metadata, mentions=[agent.id])
        self.post(collaboration, request)
        return request

    def post(self, collaboration: Collaboration, message: Message) -> None:
        collaboration.updated_at = message.sent_at = timestamp()
        message.metadata = collaboration.stamp() | message.metadata
        self.channels.post(message)

    @asynccontextmanager
    async def hear(
        self, collaboration: Collaboration, agent: Speaker, request: Message, sections: Sequence[str]
    ) -> AsyncIterator[Message | None]:
        """Give the agent's reply to the block, and post it after whatever the block made of it."""
        channel = self.channels.find(collaboration.channel) or Channel(collaboration.channel)
        async with self.turns.take(channel, agent, request) as turn:
            history = [said for said in channel.history.values() if said.is_conversation][-HISTORY_SHOWN:]
            sections = [*self._background(collaboration, agent), *sections]
            reply = await turn.ask(prompts.full(agent, sections, history, request))
            if reply:
                reply.type = "collaboration_discussion"
                reply.mentions = [mentioned.id for mentioned in self.roster.mentioned(reply.content)]
                reply.metadata["collaboration_phase"] = request.metadata["collaboration_phase"]
                reply.metadata |= unless_empty(suggested_commands=suggested_commands(reply.content))
            yield reply
            if reply:
                self.post(collaboration, reply)

    def request_recap(self, collaboration: Collaboration, kind: RecapKind) -> Message:
        # The first agent who has spoken, since one whose model is failing would fail again.
        spoken = collaboration.discussion.messages if collaboration.discussion else []
        author = spoken[0].sender if spoken else collaboration.team[0]
        collaboration.recaps[kind] = Recap(author)
        text = f"@{author.name} -- Please give the user a **session recap**."
        return self.address(
            collaboration, author, "collaboration_recap", text, recap_kind=kind, recap_assignee=author.id
        )

    async def hear_recap(self, collaboration: Collaboration, kind: RecapKind, request: Message) -> None:
        recap = collaboration.recaps[kind]
        sections = [prompts.progress(collaboration.tasks), prompts.RECAP]
        async with self.hear(collaboration, recap.author, request, sections) as reply:
            recap.status, recap.text = ("complete", reply.content) if reply else ("failed", "")

    def _background(self, collaboration: Collaboration, agent: Speaker) -> list[str]:
        briefed_on = self.rules.briefed_on(collaboration, self.collaborations.open())
        learnings = self.learnings.for_prompt(
            collaboration.created_by, agent, collaboration.goal, collaboration.id
        )
        return [*map(prompts.briefing, briefed_on), prompts.remembered(learnings)]
