"""Any OpenAI-compatible chat endpoint. It keeps no history, so each request carries the conversation."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import jmespath

from hubspec.conversation import ASSISTANT, Kind, Message, Role, Sight, ToolCall, ToolState
from hubspec.errors import Failed, Unreadable
from hubspec.net.http import Http
from hubspec.profiles import Profile
from hubspec.protocols import openai
from hubspec.protocols.forms import CALLED, FAILED, Completion, Json
from hubspec.protocols.parsing import ReportedError
from hubspec.targets.capabilities import Attachment
from hubspec.targets.driver import Driver, DriverSettings, ScenarioContext, Session
from hubspec.targets.pieces import Answer, Piece, error_in
from hubspec.targets.requests import LONGEST_REQUEST, RequestRoom, RequestSession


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
    is_holding = False

    def return_from_tool(self, name: str, result: str) -> Message:
        mine = next((each for each in reversed(self._messages) if _is_said_by_me(each)), None)
        since = {each.id for each in self._messages[self._messages.index(mine) :]} if mine else set()
        calls = self._scenario.timeline.select(ToolCall)
        waiting = [each for each in calls if each.message in since and each.state is ToolState.ASKED]
        if not (named := [each for each in waiting if each.name == name]):
            raise Failed(f'{ASSISTANT} has not just called the tool "{name}", so it cannot return anything.')
        call = next(each for each in named if each.message == named[-1].message)
        self._scenario.record(replace(call, result=result, state=ToolState.SUCCEEDED))
        message = self._add(f"Tool {name}", Role.USER, result, kind=Kind.TOOL_RESULT, reply_to=call.id)
        self.is_holding = any(each.message == call.message for each in waiting if each is not call)
        if not self.is_holding:
            self._start(message)
        return message

    def read(self) -> Sequence[Message]:
        if self.is_holding:
            self.is_holding = False
            self._start(self._messages[-1])
        return super().read()


class OpenAIDriver(Driver[OpenAISettings]):
    settings_class = OpenAISettings
    sees = frozenset(
        {Sight.MESSAGES, Sight.TOOL_CALLS, Sight.TOOL_ARGUMENTS, Sight.TOOL_RESULTS, Sight.TOKENS}
    )
    parts = (RequestSession, ToolRoom)
    carries_attachments = True

    def __init__(self, url: str, settings: OpenAISettings, profile: Profile) -> None:
        super().__init__(url, settings, profile)
        self._endpoint = openai.endpoint(url, bare="")
        self._http = Http.to_target(profile, timeout=LONGEST_REQUEST, headers=settings.headers)
        self.tested = {f"agent.{ASSISTANT}.model": settings.model, f"agent.{ASSISTANT}.transport": "openai"}

    @classmethod
    def seen(cls, settings: OpenAISettings) -> frozenset[Sight]:
        given = {Sight.STREAM: settings.stream, Sight.SYSTEM_PROMPT: settings.system}
        return cls.sees.union(filter(given.get, given))

    def begin(self, scenario: ScenarioContext) -> Session:
        scenario.system_prompts.update(filter(None, [self.settings.system]))

        def ask(history: Sequence[Message]) -> Iterator[Piece]:
            key = (scenario.user.values if scenario.user else {}).get("api_key", self.settings.api_key)
            try:
                yield from self._complete(scenario, history, openai.headers(key))
            except ReportedError as error:
                yield Answer(error.reason, is_error=True)

        return RequestSession(scenario, lambda name: ToolRoom(scenario, name, ask))

    @property
    def tools(self) -> Sequence[str]:
        return [*self.settings.tools, *(jmespath.search("tools[].function.name", self.settings.body) or ())]

    def close(self) -> None:
        self._http.close()

    def _complete(
        self, scenario: ScenarioContext, history: Sequence[Message], headers: dict[str, str]
    ) -> Iterator[Piece]:
        settings = self.settings
        system = [{"role": "system", "content": settings.system}] if settings.system else []
        messages = [*system, *_entries(history, scenario)]
        body = {"model": settings.model, **settings.body, "messages": messages, "stream": settings.stream}
        with self._http.stream("POST", self._endpoint, json=body, headers=headers) as stream:
            media_type = stream.headers.get("content-type", "")
            if not stream.ok:
                yield error_in(stream.read())
            elif "event-stream" in media_type or (settings.stream and "json" not in media_type):
                answer = openai.StreamedAnswer()
                pieces = filter(any, answer.read(stream.chunks))
                yield from (Answer(text, thinking, is_draft=True) for text, thinking in pieces)
                yield from _answers(scenario, answer.complete())
            else:
                yield from _answers(scenario, openai.read_completion(stream.read().json()))


def _answers(scenario: ScenarioContext, said: Completion) -> Iterator[Piece]:
    if said.tokens:
        yield said.tokens
    reason = said.finish_reason.lower()
    if reason in CALLED and not said.tool_calls:
        scenario.blind_spots[Sight.TOOL_CALLS] = Unreadable(
            f'The answer ended with the finish reason "{reason}", but holds no call that hubspec can read.',
            cure='Have the target send its calls under "tool_calls".',
        )
    if reason not in FAILED or said.text or said.thinking or said.tool_calls:
        calls = _told_apart(said.tool_calls)
        yield Answer(said.text, said.thinking, calls, raw=said.raw, cut_off=said.cut_off)
    if reason in FAILED:
        yield Answer(f'The answer ended with the finish reason "{reason}".', is_error=True, raw=said.raw)


def _is_said_by_me(message: Message) -> bool:
    return message.role is Role.USER and message.kind is Kind.CHAT


def _entries(history: Sequence[Message], scenario: ScenarioContext) -> Iterator[Json]:
    results: dict[str, dict[str | None, str]] = {}  # by the id of the message, then by that of its call
    callers: dict[str | None, str] = {}
    for message in history:
        callers |= {call.id: message.id for call in message.tool_calls}
        if message.kind is Kind.TOOL_RESULT:
            results.setdefault(callers[message.reply_to], {})[message.reply_to] = message.text
    last = history[-1]
    for message in history:
        if message.id in results:
            yield from _with_results(message, results[message.id])
            if last.kind is Kind.TOOL_RESULT and callers[last.reply_to] == message.id:
                return  # whatever the agent said before it had all of these results is out of date
        elif message.kind is Kind.CHAT and (message.text or message.role is Role.USER):
            files = list(map(_as_part, scenario.attached(message)))
            content = [{"type": "text", "text": message.text}, *files] if files else message.text
            yield {"role": "user" if message.role is Role.USER else "assistant", "content": content}


def _as_part(file: Attachment) -> Json:
    """The protocol's `file` part is for PDFs, so a text file goes as text."""
    address = f"data:{file.media_type};base64,{file.base64}"
    if file.text is not None:
        return {"type": "text", "text": f"{file.name}:\n{file.text}"}
    if file.media_type.startswith("image/"):
        return {"type": "image_url", "image_url": {"url": address}}
    if sound := {"audio/wav": "wav", "audio/mpeg": "mp3"}.get(file.media_type):
        return {"type": "input_audio", "input_audio": {"data": file.base64, "format": sound}}
    return {"type": "file", "file": {"filename": file.name, "file_data": address}}


def _with_results(message: Message, results: dict[str | None, str]) -> list[Json]:
    """The message goes back as it came, since models sign their thoughts. Then come its tools' results."""
    sent: Json = {"content": None, **openai.message_in(message.raw), "role": "assistant"}
    if not sent.get("tool_calls"):
        [older] = message.tool_calls
        return [sent, {"role": "function", "name": older.name, "content": results[older.id]}]
    # Servers refuse a call that has no result, so only the answered ones are sent back.
    calls: dict[str | None, Json] = {
        call.id: {"type": "function", **written, "id": written.get("id") or call.id}
        for call, written in zip(message.tool_calls, sent["tool_calls"], strict=True)
        if call.id in results
    }
    return [
        sent | {"tool_calls": list(calls.values())},
        *(
            {"role": "tool", "tool_call_id": calls[key]["id"], "content": text}
            for key, text in results.items()
        ),
    ]


def _told_apart(calls: Sequence[ToolCall]) -> Sequence[ToolCall]:
    """Some servers give their calls no id, or all the same one."""
    if len({call.id for call in calls} - {""}) == len(calls):
        return calls
    return [replace(call, id=f"call_{uuid.uuid4().hex[:12]}") for call in calls]
