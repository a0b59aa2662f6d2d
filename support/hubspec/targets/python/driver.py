"""Ask the host for one turn, and make pieces of the text and the dicts that the function gives."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from hubspec.conversation import Approval, Handover, Kind, Message, Role, Sight, Tokens, ToolCall, ToolResult
from hubspec.errors import BadInput, Unreachable, Unreadable
from hubspec.net.http import Http
from hubspec.net.statuses import rejection
from hubspec.net.streams import read_ndjson
from hubspec.profiles import Profile, validate
from hubspec.profiles.validation import Settings
from hubspec.targets.driver import Driver, DriverSettings, ScenarioContext, Session
from hubspec.targets.pieces import Answer, Piece
from hubspec.targets.requests import LONGEST_REQUEST, ApprovalRoom, RequestSession
from hubspec.text.wording import join, shorten

_SIGHTS = {
    "agents": {Sight.AGENTS, Sight.HANDOVERS},
    "tools": {Sight.TOOL_CALLS, Sight.TOOL_ARGUMENTS, Sight.TOOL_RESULTS},
    "approvals": {Sight.APPROVALS},
    "tokens": {Sight.TOKENS},
}
_LEADS = {
    "text": "",
    "approval": "approvals",
    "tool": "tools",
    "result": "tools",
    "hand_over": "agents",
    "tokens": "tokens",
}
"""The keys that say what a dict reports, each with what the profile's `reports` must then list."""


class PythonSettings(DriverSettings):
    call: str
    python: str = "{python}"
    reports: tuple[Literal["agents", "tools", "approvals", "tokens"], ...] = ()
    """What the function tells besides its text. Its silence about anything else proves nothing."""

    @model_validator(mode="after")
    def _names_a_function(self) -> Self:
        if not re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", self.call):
            raise ValueError(f'needs a "call" such as "shop.bot:reply", and not "{self.call}"')
        if given := sorted(self.model_fields_set & {"url", "launch", "programs"}):
            raise ValueError(f'is a function that hubspec runs itself, so it takes no "{given[0]}"')
        return self

    @property
    def command(self) -> tuple[str, ...]:
        return (self.python, "-u", str(Path(__file__).with_name("host.py")), self.call, "{port}")


class Report(Settings):
    """One dict of the function's."""

    agent: str = ""
    text: str = ""
    tool: str = ""
    id: str = Field("", coerce_numbers_to_str=True)
    arguments: dict[str, Any] = {}
    result: Any = None
    failed: bool = False
    approval: str = ""
    hand_over: str = ""
    tokens: Tokens | None = None

    def pieces(self) -> Iterator[Piece]:
        given = self.model_fields_set
        if "text" in given:
            yield Answer(self.text, agent=self.agent)
        if self.tool and ("arguments" in given or given.isdisjoint({"result", "approval"})):
            yield ToolCall(self.tool, self.arguments, agent=self.agent, id=self.id)
        if "result" in given:
            text = (
                self.result if isinstance(self.result, str) else json.dumps(self.result, ensure_ascii=False)
            )
            yield ToolResult(self.id, text, self.failed, self.tool)
        if "approval" in given:
            yield Approval(self.approval, agent=self.agent, tool=self.tool, call=self.id)
        if self.hand_over:
            yield Handover(self.agent, self.hand_over)
        if self.tokens:
            yield self.tokens


class PythonDriver(Driver[PythonSettings]):
    settings_class = PythonSettings
    sees = frozenset({Sight.MESSAGES, Sight.STREAM}).union(*_SIGHTS.values())
    sees_with = {sight: f'list "{name}" in "reports"' for name, sights in _SIGHTS.items() for sight in sights}
    parts = (RequestSession, ApprovalRoom)

    def __init__(self, url: str, settings: PythonSettings, profile: Profile) -> None:
        super().__init__(url, settings, profile)
        self._name = f'The function "{settings.call}"'
        self._http = Http.to_target(profile, self._name, timeout=LONGEST_REQUEST)

    @classmethod
    def seen(cls, settings: PythonSettings) -> frozenset[Sight]:
        return cls.sees.difference(
            *(sights for name, sights in _SIGHTS.items() if name not in settings.reports)
        )

    def begin(self, scenario: ScenarioContext) -> Session:
        def open_room(name: str) -> ApprovalRoom:
            user = {
                "user": scenario.user_id,
                "user_values": dict(scenario.user.values if scenario.user else {}),
            }
            values: dict[str, Any] = {"conversation": name, **user}

            def ask(messages: Sequence[Message]) -> Iterator[Piece]:
                entries = [_entry(each) for each in messages if each.kind is not Kind.ERROR]
                values.update(message=messages[-1].text, messages=entries, history=entries[:-1])
                return self._call({**values, "decision": None})

            def resume(approvals: Sequence[Approval]) -> Iterator[Piece]:
                return self._call({**values, "decision": all(each.approved for each in approvals)})

            return ApprovalRoom(scenario, name, ask, resume)

        return RequestSession(scenario, open_room)

    def close(self) -> None:
        self._http.close()

    def _call(self, values: dict[str, Any]) -> Iterator[Piece]:
        with self._http.stream("POST", self.url, json=values) as stream:
            if not stream.ok:
                raise rejection(stream.read())
            for line in read_ndjson(stream.chunks):
                match line:
                    case {"gave": str(text)}:
                        yield Answer(text)
                    case {"gave": report}:
                        yield from self._read(report).pieces()
                    case {"raised": text}:
                        yield Answer(text, is_error=True)
                        return
                    case {"unfit": complaint}:
                        raise Unreadable(f"{self._name} {complaint}.")
                    case {"done": True}:
                        return
        raise Unreachable(f"{self._name} stopped in the middle of its turn.")

    def _read(self, given: dict[str, Any]) -> Report:
        source = f"{self._name} gave {shorten(json.dumps(given, ensure_ascii=False), 120)}"
        try:
            report = validate(Report, given, source)
        except BadInput as error:
            raise Unreadable(error.message, details=error.details) from None
        if given.keys().isdisjoint(_LEADS):
            raise Unreadable(f"{source}, which has none of the keys {join(list(_LEADS))}.")
        if "result" in given and not (report.id or report.tool):
            raise Unreadable(f'{source}, which needs the "id" or the "tool" of its call.')
        topic = next(topic for key, topic in _LEADS.items() if key in given)
        if topic and topic not in self.settings.reports:
            raise Unreadable(
                f"{source}, but the profile does not say that it reports {topic}.",
                cure=f'Under [target], list "{topic}" in "reports".',
            )
        return report


def _entry(message: Message) -> dict[str, str]:
    return {"role": "user" if message.role is Role.USER else "assistant", "content": message.text}
