"""The requests to an AG-UI endpoint."""

import threading
import uuid
from collections.abc import Iterator, Sequence
from typing import Any

from hubspec.conversation import Approval, Message, Sight
from hubspec.net.http import Http
from hubspec.profiles import Profile
from hubspec.protocols.forms import Json
from hubspec.targets.ag_ui.reading import Reader
from hubspec.targets.capabilities import Attachment
from hubspec.targets.driver import Driver, ScenarioContext, Session
from hubspec.targets.pieces import Piece, cut_stream, error_in, making_sense
from hubspec.targets.requests import LONGEST_REQUEST, ApprovalRoom, RequestSession
from hubspec.targets.runs import RunSettings, events_in, login_of

_TOOLS = {Sight.TOOL_CALLS, Sight.TOOL_ARGUMENTS, Sight.TOOL_RESULTS}


class AgUiSettings(RunSettings):
    subagents: bool = False
    """Whether the endpoint reports a team's agents, and the calls of each. Most hide them."""


class AgUiDriver(Driver[AgUiSettings]):
    settings_class = AgUiSettings
    sees = frozenset({Sight.MESSAGES, Sight.STREAM, Sight.APPROVALS, Sight.TOKENS, *_TOOLS})
    sees_with = dict.fromkeys(
        (Sight.AGENTS, Sight.HANDOVERS, *_TOOLS), "set subagents = true, if the endpoint reports them"
    )
    parts = (RequestSession, ApprovalRoom)
    carries_attachments = True

    def __init__(self, url: str, settings: AgUiSettings, profile: Profile) -> None:
        super().__init__(url, settings, profile)
        self.endpoint = url
        """With its last slash, which a server may insist on."""
        headers = {"accept": "text/event-stream", **settings.headers}
        self.http = Http.to_target(profile, timeout=LONGEST_REQUEST, headers=headers)

    @classmethod
    def seen(cls, settings: AgUiSettings) -> frozenset[Sight]:
        if settings.subagents:
            return cls.sees | {Sight.AGENTS, Sight.HANDOVERS}
        return cls.sees - _TOOLS if len(settings.agents) > 1 else cls.sees

    def begin(self, scenario: ScenarioContext) -> Session:
        def open_room(name: str) -> ApprovalRoom:
            thread = _Thread(self, scenario)
            return ApprovalRoom(scenario, name, thread.ask, thread.resume)

        return RequestSession(scenario, open_room)

    def close(self) -> None:
        self.http.close()


class _Thread:
    def __init__(self, driver: AgUiDriver, scenario: ScenarioContext) -> None:
        self._driver, self._scenario = driver, scenario
        self._id, self._login = str(uuid.uuid4()), login_of(scenario)
        parent = scenario.conventions.agents[0] if driver.settings.subagents else ""
        self._reader = Reader(driver.settings.body.get("state", {}), parent, scenario.notes)
        self._running = threading.Lock()
        """A run needs the messages of the one before it."""

    def ask(self, history: Sequence[Message]) -> Iterator[Piece]:
        said = history[-1]
        files = [_part(each) for each in self._scenario.attached(said)]
        content = [{"type": "text", "text": said.text}, *files] if files else said.text
        with self._running:
            self._reader.add(str(uuid.uuid4()), "user", content=content)
            yield from self._run([])

    def resume(self, answers: Sequence[Approval]) -> Iterator[Piece]:
        with self._running:
            yield from self._run(answers)

    def _run(self, answers: Sequence[Approval]) -> Iterator[Piece]:
        driver, reader = self._driver, self._reader
        body: Json = {"protocolVersion": "1.0", "tools": [], "context": [], "forwardedProps": {}}
        body |= driver.settings.body | {"threadId": self._id, "runId": str(uuid.uuid4())}
        body |= {"state": reader.state, "messages": list(reader.messages.values())}
        if reader.interrupts:
            body["resume"] = [self._entry(each, answers) for each in reader.interrupts]
        reader.begin_run()
        with driver.http.stream("POST", driver.endpoint, json=body, headers=self._login) as stream:
            if not stream.ok:
                yield error_in(stream.read(), address='the "url" in the profile')
                return
            for event in events_in(stream):
                with making_sense(event.data):
                    yield from reader.read(event.json())
                if reader.has_ended:
                    return
        raise cut_stream("RUN_FINISHED")

    def _entry(self, interrupt: Json, answers: Sequence[Approval]) -> Json:
        """The protocol wants every interrupt addressed, also when I say something else instead."""
        for answer in answers:
            if answer.id == interrupt["id"]:
                payload = self._driver.settings.answer_to(answer, _usual(interrupt, bool(answer.approved)))
                return {"interruptId": answer.id, "status": "resolved", "payload": payload}
        return {"interruptId": interrupt["id"], "status": "cancelled"}


def _usual(interrupt: Json, approved: bool) -> Any:
    """The yes or no that the interrupt's schema asks for, or else its reason. None if neither tells."""
    match schema := interrupt.get("responseSchema") or {}:
        case {"type": "boolean"}:
            return approved
        case {"properties": dict(fields)}:
            flags = [
                name for name, each in fields.items() if each is not True and each.get("type") == "boolean"
            ]
            names = schema.get("required") or flags
            return {names[0]: approved} if len(names) == 1 and names[0] in flags else None
    return {"tool_call": {"approved": approved}, "confirmation": approved}.get(str(interrupt.get("reason")))


def _part(file: Attachment) -> Json:
    kind = file.media_type.partition("/")[0]
    return {
        "type": kind if kind in ("image", "audio", "video") else "document",
        "source": {"type": "data", "value": file.base64, "mimeType": file.media_type},
        "metadata": {"filename": file.name},
    }
