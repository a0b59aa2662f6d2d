"""Any OpenAI-compatible chat endpoint. It keeps no history, so each request carries the conversation."""

import json
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

from hubspec.conversation import Kind, Message, Role
from hubspec.errors import Failed, Unreadable
from hubspec.models.completion import Completion, ReportedError, error_text
from hubspec.models.http import Http, Response
from hubspec.models.openai_wire import read_completion, read_stream
from hubspec.profiles import Need, Profile
from hubspec.targets.driver import Driver, DriverSettings, Session, Visit
from hubspec.targets.single_agent import (
    AGENT,
    LONGEST_REQUEST,
    Answer,
    RequestRoom,
    SingleAgentSession,
    rejection,
)

ROUTE = "/chat/completions"


class OpenAISettings(DriverSettings):
    model: str = "default"
    api_key: str = ""
    stream: bool = False
    system: str = ""
    """A system prompt to put before every conversation."""
    headers: dict[str, str] = {}
    body: dict[str, Any] = {}
    """Added to every request: tools, temperature and the like."""


class OpenAIDriver(Driver[OpenAISettings]):
    settings_class = OpenAISettings
    offers = frozenset({Need.CHAT, Need.TOOL_CALLS, Need.TOOL_RESULTS})

    def __init__(self, url: str, settings: OpenAISettings, profile: Profile) -> None:
        super().__init__(url, settings, profile)
        address = urlsplit(url)
        base = address.path.rstrip("/").removesuffix(ROUTE)
        self._endpoint = address._replace(path=base + ROUTE).geturl()
        self._http = Http("The target", timeout=LONGEST_REQUEST, headers=settings.headers)
        self.tested = {f"agent.{AGENT}.model": settings.model, f"agent.{AGENT}.transport": "openai"}

    def begin(self, visit: Visit) -> Session:
        def ask(history: Sequence[Message]) -> Answer:
            key = (visit.user.values if visit.user else {}).get("api_key", self.settings.api_key)
            try:
                completion = self._complete(history, {"Authorization": f"Bearer {key}"} if key else {})
            except ReportedError as error:
                return Answer(error.reason, is_error=True)
            return Answer(completion.text, completion.thinking, completion.tool_calls, raw=completion.raw)

        return SingleAgentSession(visit, lambda name: ToolRoom(visit, name, ask))

    def close(self) -> None:
        self._http.close()

    def _complete(self, history: Sequence[Message], headers: dict[str, str]) -> Completion:
        settings = self.settings
        system = [{"role": "system", "content": settings.system}] if settings.system else []
        body = {"model": settings.model, **settings.body, "stream": settings.stream}
        body["messages"] = [*system, *_entries(history)]
        with self._http.stream("POST", self._endpoint, json=body, headers=headers) as stream:
            if not stream.ok:
                raise _error_in(stream.read())
            media_type = stream.headers.get("content-type", "")
            if "event-stream" in media_type or (settings.stream and "json" not in media_type):
                return read_stream(stream.chunks)
            return read_completion(stream.read().json())


class ToolRoom(RequestRoom):
    def return_from_tool(self, name: str, result: str) -> Message:
        last = self.read()[-1]
        if name not in [call.name for call in last.tool_calls]:
            raise Failed(f'{AGENT} has not just called the tool "{name}", so it cannot return anything.')
        return self.post(f"Tool {name}", result, tool=name)


def _error_in(response: Response) -> Exception:
    """A 500 that explains itself in the protocol's own form is the agent's word; anything else is not."""
    try:
        reason = error_text(response.json()) if response.status == 500 else None
    except Unreadable:
        reason = None
    return ReportedError(reason) if reason else rejection(response)


def _entries(history: Sequence[Message]) -> Iterator[dict[str, Any]]:
    for message, following in zip(history, [*history[1:], None], strict=True):
        if following and (tool := following.metadata.get("tool")):
            # Servers refuse a call that has no result, so only the answered one is sent back.
            arguments = next(call.arguments for call in message.tool_calls if call.name == tool)
            function = {"name": tool, "arguments": json.dumps(arguments)}
            call = {"id": following.id, "type": "function", "function": function}
            yield {"role": "assistant", "content": message.text or None, "tool_calls": [call]}
        elif "tool" in message.metadata:
            yield {"role": "tool", "tool_call_id": message.id, "content": message.text}
        elif message.role is Role.USER:
            yield {"role": "user", "content": message.text}
        elif message.text and message.kind is not Kind.ERROR:
            yield {"role": "assistant", "content": message.text}
