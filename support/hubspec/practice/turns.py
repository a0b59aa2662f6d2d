"""One turn of one agent, in the background: wait for the floor, show that it thinks, stream its words."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any

from hubspec.practice.agents import Speaker
from hubspec.practice.channels import Channel, Channels
from hubspec.practice.messages import Message
from hubspec.practice.model import Model, ModelFailure
from hubspec.practice.rules import Rules
from hubspec.practice.wire import Json, text_at, timestamp, unless_empty
from hubspec.practice.workspace import Workspace, use_tool

TOOL_ROUNDS = 4
PREVIEW = 200


class Background:
    """Work that goes on after a request is answered, under the channel or collaboration that owns it."""

    def __init__(self) -> None:
        self._owners: dict[asyncio.Task[None], str] = {}

    def start(self, owner: str, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._owners[task] = owner
        task.add_done_callback(self._owners.pop)
        return task

    def stop(self, owner: str) -> None:
        for task, its_owner in self._owners.items():
            if its_owner == owner:
                task.cancel()


class Turn:
    def __init__(self, turns: "Turns", agent: Speaker, trigger: Message) -> None:
        self._rules, self._channels, self._model = turns.rules, turns.channels, turns.model
        self._trigger = trigger
        self._draft = trigger.answer("chat", agent)
        self._tool_steps: list[Json] = []
        self._terminal_reason = ""
        self.failed = False

    async def ask(
        self, prompt: Sequence[Json], tools: Sequence[Json] = (), workspace: Workspace | None = None
    ) -> Message | None:
        """The reply, for the caller to act on and post; or None, once a failure has been reported."""
        try:
            text = await self._converse(list(prompt), tools, workspace)
        except ModelFailure as failure:
            self._report(failure)
            return None
        self._stream("stream_end", "")
        metadata = unless_empty(tool_steps=self._tool_steps, terminal_reason=self._terminal_reason)
        return replace(self._draft, content=text, metadata=metadata, sent_at=timestamp())

    def show(self, status: str) -> None:
        metadata = {"question_id": self._trigger.id, "thinking_status": status}
        self._channels.broadcast(
            Message("agent_status", self._draft.channel, self._draft.sender, metadata=metadata)
        )

    async def _converse(self, entries: list[Json], tools: Sequence[Json], workspace: Workspace | None) -> str:
        text = ""
        for rounds_left in range(TOOL_ROUNDS, -1, -1):
            offered = tools if rounds_left else ()
            completion = await self._model.complete(entries, offered, self._stream_text)
            text += completion.text
            self._terminal_reason = completion.reason
            if not (offered and completion.tool_calls):
                break
            entries.append(
                {"role": "assistant", "content": completion.text, "tool_calls": completion.tool_calls}
            )
            iteration = TOOL_ROUNDS - rounds_left + 1
            entries += [self._call(call, workspace, iteration) for call in completion.tool_calls]
        if not text.strip():
            raise ModelFailure("the model returned an empty reply")
        return text.strip()

    def _call(self, call: Json, workspace: Workspace | None, iteration: int) -> Json:
        name = text_at(call, "function", "name")
        arguments = call["function"].get("arguments", {}) if name else {}
        result = use_tool(workspace, name, arguments)
        outcome = "error" if result.startswith("Error: ") else "result"
        for kind, preview in (("start", ""), (outcome, result[:PREVIEW])):
            self._tool_steps.append({"name": name, "kind": kind, "iteration": iteration, "preview": preview})
        return {"role": "tool", "tool_name": name, "content": result}

    def _stream_text(self, text: str) -> None:
        self._stream("stream_delta", text)

    def _stream(self, type: str, text: str) -> None:
        self._channels.broadcast(replace(self._draft, type=type, content=text, sent_at=timestamp()))

    def _report(self, failure: ModelFailure) -> None:
        self.failed = True
        text = f"I encountered an error while generating a reply: {failure}"
        type, metadata = self._rules.failure_report(failure.code, retryable=failure.retryable)
        self._channels.post(replace(self._trigger.answer(type, self._draft.sender, text), metadata=metadata))


@dataclass
class Turns:
    rules: Rules
    channels: Channels
    model: Model

    @asynccontextmanager
    async def take(self, channel: Channel, agent: Speaker, trigger: Message) -> AsyncIterator[Turn]:
        """The agent counts as thinking until the block ends, so post its reply inside."""
        async with channel.busy[agent]:
            await channel.released.wait()
            turn = Turn(self, agent, trigger)
            turn.show("started")
            try:
                yield turn
            finally:
                turn.show("error" if turn.failed else "completed")
