"""Any OpenAI-compatible chat endpoint. It keeps no history, so each request carries the conversation."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from hubspec.conversation import Kind, Message, PromptEntry, Role, Sight, ToolCall, ToolState
from hubspec.errors import Failed
from hubspec.net.http import Http, Response
from hubspec.net.statuses import rejection, stated_error
from hubspec.profiles import Profile
from hubspec.protocols import openai
from hubspec.protocols.forms import Completion, Prompt
from hubspec.protocols.parsing import ReportedError
from hubspec.targets.driver import Driver, DriverSettings, ScenarioContext, Session
from hubspec.targets.single_agent import AGENT, LONGEST_REQUEST, Answer, RequestRoom, SingleAgentSession


class OpenAISettings(DriverSettings):
    model: str = "default"
    api_key: str = ""
    stream: bool = False
    system: str = ""
    """A system prompt to put before every conversation."""
    headers: dict[str, str] = {}
    body: dict[str, Any] = {}
    """Added to every request: tools, temperature and the like."""


class ToolRoom(RequestRoom):
    def return_from_tool(self, name: str, result: str) -> Message:
        last = self.read()[-1].id
        calls = self._scenario.timeline.select(ToolCall)
        call = next((each for each in calls if (each.message, each.name) == (last, name)), None)
        if call is None:
            raise Failed(f'{AGENT} has not just called the tool "{name}", so it cannot return anything.')
        self._scenario.record(replace(call, result=result, state=ToolState.SUCCEEDED))
        return self.post(f"Tool {name}", result, kind=Kind.TOOL_RESULT, reply_to=call.id)


class OpenAIDriver(Driver[OpenAISettings]):
    settings_class = OpenAISettings
    sees = frozenset({Sight.MESSAGES, Sight.TOOL_CALLS, Sight.TOOL_ARGUMENTS, Sight.TOOL_RESULTS})
    parts = (SingleAgentSession, ToolRoom)

    def __init__(self, url: str, settings: OpenAISettings, profile: Profile) -> None:
        super().__init__(url, settings, profile)
        self._endpoint = openai.endpoint(url, bare="")
        self._http = Http.to_target(profile, timeout=LONGEST_REQUEST, headers=settings.headers)
        self.tested = {f"agent.{AGENT}.model": settings.model, f"agent.{AGENT}.transport": "openai"}

    def begin(self, scenario: ScenarioContext) -> Session:
        def ask(history: Sequence[Message]) -> Answer:
            key = (scenario.user.values if scenario.user else {}).get("api_key", self.settings.api_key)
            try:
                said = self._complete(history, openai.headers(key))
            except ReportedError as error:
                return Answer(error.reason, is_error=True)
            return Answer(
                said.text, said.thinking, _told_apart(said.tool_calls), raw=said.raw, cut_off=said.cut_off
            )

        return SingleAgentSession(scenario, lambda name: ToolRoom(scenario, name, ask))

    def close(self) -> None:
        self._http.close()

    def _complete(self, history: Sequence[Message], headers: dict[str, str]) -> Completion:
        settings = self.settings
        system = [PromptEntry("system", settings.system)] if settings.system else []
        request = openai.write_request(
            Prompt(settings.model, (*system, *_entries(history)), stream=settings.stream)
        )
        body = request | {
            key: value for key, value in settings.body.items() if key not in ("messages", "stream")
        }
        with self._http.stream("POST", self._endpoint, json=body, headers=headers) as stream:
            if not stream.ok:
                raise _error_in(stream.read())
            media_type = stream.headers.get("content-type", "")
            if "event-stream" in media_type or (settings.stream and "json" not in media_type):
                return openai.read_stream(stream.chunks)
            return openai.read_completion(stream.read().json())


def _error_in(response: Response) -> Exception:
    """A 500 that explains itself in the protocol's own form is the agent's word; anything else is not."""
    reason = stated_error(response) if response.status == 500 else ""
    return ReportedError(reason) if reason else rejection(response)


def _entries(history: Sequence[Message]) -> Iterator[PromptEntry]:
    for message, following in zip(history, [*history[1:], None], strict=True):
        if following and following.kind is Kind.TOOL_RESULT:
            # Servers refuse a call that has no result, so only the answered one is sent back.
            call = next(call for call in message.tool_calls if call.id == following.reply_to)
            yield PromptEntry("assistant", message.text, (call,))
            yield PromptEntry("tool", following.text, result_of=call)
        elif message.kind is Kind.CHAT and (message.text or message.role is Role.USER):
            yield PromptEntry("user" if message.role is Role.USER else "assistant", message.text)


def _told_apart(calls: Sequence[ToolCall]) -> Sequence[ToolCall]:
    """Some servers give their calls no id, or all the same one."""
    if len({call.id for call in calls} - {""}) == len(calls):
        return calls
    return [replace(call, id=f"call_{uuid.uuid4().hex[:12]}") for call in calls]
