"""Chat: who answers a person's message, and with what."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from hubspec.practice import prompts
from hubspec.practice.agents import Roster, Speaker
from hubspec.practice.changes import FileChanges
from hubspec.practice.channels import Channel, Channels
from hubspec.practice.learning_store import Learnings
from hubspec.practice.messages import Message
from hubspec.practice.replies import file_asked_for, suggested_commands
from hubspec.practice.router import Route
from hubspec.practice.rules import Rules
from hubspec.practice.turns import Background, Turns
from hubspec.practice.wire import Json, Refusal, objects_at, text_at, unless_empty
from hubspec.practice.workspace import TOOLS, Workspace


@dataclass
class Chat:
    rules: Rules
    roster: Roster
    channels: Channels
    turns: Turns
    background: Background
    changes: FileChanges
    learnings: Learnings

    def hear(self, channel: Channel, message: Message) -> None:
        agents = [agent for agent in self._addressed(channel, message) if not agent.paused]
        if agents and (proposal := self.learnings.proposal(message, agents[0])):
            self.channels.post(proposal)
        for agent in agents:
            self.background.start(channel.id, self._answer(channel, agent, message))

    def route(self, text: str, stated: Json, channel: Channel, history: Sequence[Message]) -> Route:
        return self.rules.route(
            text,
            mode=text_at(stated, "conversation_mode"),
            scope=text_at(stated, "context_scope"),
            answered_before=any(said.sender.is_agent and said.is_conversation for said in history),
            channel_type=channel.type,
        )

    def _addressed(self, channel: Channel, message: Message) -> list[Speaker]:
        if channel.type == "dm":
            return channel.agents
        if parent := self.channels.message(message.thread_id):
            return self.rules.answers_in_thread(message, parent, channel.agents)
        if message.mentions:
            return self.rules.called_on(message, channel.agents)
        if routed_to := text_at(message.metadata, "ide_route_agent_type"):
            return [agent for agent in channel.agents if agent.type == routed_to][:1]
        return [] if channel.type == "collaboration" else self.rules.volunteers(message, channel.agents)

    async def _answer(self, channel: Channel, agent: Speaker, message: Message) -> None:
        async with self.turns.take(channel, agent, message) as turn:
            history = _leading_up_to(message, channel)
            route = self.route(message.content, message.metadata, channel, history)
            if route.canned_reply:
                self.channels.post(message.answer("chat", agent, route.canned_reply))
                return
            workspace = Workspace.at(text_at(message.metadata, "workspace_context", "workspace_path"))
            prompt = self._prompt(agent, message, route, history, workspace)
            tools = TOOLS if self.rules.offers_tools(agent, route) else ()
            if reply := await turn.ask(prompt, tools, workspace):
                self.changes.register_from(reply, workspace, asked_for=file_asked_for(message.content))
                reply.metadata |= unless_empty(suggested_commands=suggested_commands(reply.content))
                self.channels.post(reply)

    def _prompt(
        self,
        agent: Speaker,
        message: Message,
        route: Route,
        history: list[Message],
        workspace: Workspace | None,
    ) -> list[Json]:
        shown = self.rules.history_shown(route, history)
        remembered = prompts.remembered(
            self.learnings.for_prompt(message.sender.name, agent, message.content)
        )
        if self.rules.wants_short_prompt(route):
            return prompts.short(agent, [remembered], shown, message)
        sections = [prompts.CHAT, remembered, *_shared_context(message, route, workspace)]
        if workspace and route.mode != "chat":
            sections.append(prompts.FILE_CHANGES)
        return prompts.full(agent, sections, shown, message)


def _leading_up_to(message: Message, channel: Channel) -> list[Message]:
    """The conversation without this message and those queued behind it; late answers are included."""
    return [
        said
        for said in channel.history.values()
        if said.is_conversation and (said.sender.is_agent or said.sent_at < message.sent_at)
    ]


def _shared_context(message: Message, route: Route, workspace: Workspace | None) -> Iterator[str]:
    """As much of what the client shared as the scope allows."""
    if route.scope == "none":
        return
    context = message.metadata.get("workspace_context")
    tree = text_at(context, "file_tree") or "\n".join(workspace.files() if workspace else [])
    yield prompts.outline(tree, text_at(context, "workspace_name"))
    open_files = objects_at(context, "open_files") if route.scope != "outline" else []
    words = {word.strip("`\"'().,:;?!") for word in message.content.split()}
    named: list[Json] = [{"path": path} for path in (workspace.files() if workspace else []) if path in words]
    for shared in [*open_files, *named, *objects_at(message.metadata, "prompt_attachments")]:
        path, content = text_at(shared, "path"), text_at(shared, "content")
        with suppress(Refusal):
            yield prompts.file(path, content or (workspace.read(path) if workspace else ""))
