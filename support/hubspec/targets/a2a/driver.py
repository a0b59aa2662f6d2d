"""Each conversation is one context of the agent, and each turn one message to it."""

import threading
import uuid
from collections.abc import Iterator, Sequence
from functools import cached_property
from urllib.parse import quote

from hubspec.conversation import Approval, Message, Sight
from hubspec.errors import Broken, Unreachable
from hubspec.net.http import Http
from hubspec.net.statuses import error_text
from hubspec.net.streams import read_sse
from hubspec.profiles import Profile
from hubspec.protocols.forms import Json
from hubspec.protocols.parsing import ReportedError, table
from hubspec.targets.a2a.card import Card, find_card
from hubspec.targets.a2a.tasks import Context, Turn
from hubspec.targets.adk.events import confirmation, noting_gaps
from hubspec.targets.capabilities import Attachment
from hubspec.targets.driver import Driver, DriverSettings, ScenarioContext, Session
from hubspec.targets.pieces import Answer, Piece, cut_stream, error_in
from hubspec.targets.requests import LONGEST_REQUEST, ApprovalRoom, RequestSession
from hubspec.targets.runs import login_of
from hubspec.text.wording import shorten

_SEND = ("SendMessage", "message/send", "message:send")
_STREAM = ("SendStreamingMessage", "message/stream", "message:stream")
_GET = ("GetTask", "tasks/get", "tasks")
"""An operation's method in 1.0 and in 0.3, and its path in HTTP+JSON."""
_INTERNAL_ERROR = -32603
_POLL_SECONDS = 0.2
_WITH_ADK = {Sight.TOOL_CALLS, Sight.TOOL_ARGUMENTS, Sight.TOOL_RESULTS, Sight.APPROVALS}
_WITH_ADK_STREAMED = {Sight.AGENTS, Sight.HANDOVERS, Sight.TOKENS}
"""A whole task tells only its last author and its last model call."""


class A2ASettings(DriverSettings):
    headers: dict[str, str] = {}


class A2ADriver(Driver[A2ASettings]):
    settings_class = A2ASettings
    sees = frozenset({Sight.MESSAGES, Sight.STREAM, *_WITH_ADK, *_WITH_ADK_STREAMED})
    """At best. What this agent shows is known only once it has answered."""
    parts = (RequestSession, ApprovalRoom)
    carries_attachments = True

    def __init__(self, url: str, settings: A2ASettings, profile: Profile) -> None:
        super().__init__(url, settings, profile)
        self.http = Http.to_target(profile, timeout=profile.timeouts.request, headers=settings.headers)

    @cached_property
    def card(self) -> Card:
        return find_card(self.http, self.url)

    def list_agents(self) -> Sequence[str]:
        return self.card.agents

    def begin(self, scenario: ScenarioContext) -> Session:
        def open_room(name: str) -> ApprovalRoom:
            conversation = _Conversation(self, scenario)
            return ApprovalRoom(scenario, name, conversation.ask, conversation.resume)

        scenario.sees = self.sees - self.hidden(is_adk=False).keys()
        return RequestSession(scenario, open_room)

    def hidden(self, *, is_adk: bool) -> dict[Sight, Broken]:
        """What this agent does not show, and why."""
        reasons = {}
        if not self.card.streams:
            reasons = dict.fromkeys(
                {Sight.STREAM, *_WITH_ADK_STREAMED}, "its card says that it does not stream"
            )
        if not is_adk:
            reasons |= dict.fromkeys(_WITH_ADK | _WITH_ADK_STREAMED, "it sends none of ADK's metadata")
        cure = "Send its model calls through the stand-in, or list the need under target.lacks to skip this."
        return {
            sight: Broken(f"This A2A agent does not show {sight}: {reason}.", cure=cure)
            for sight, reason in reasons.items()
        }

    def close(self) -> None:
        self.http.close()


class _Conversation:
    def __init__(self, driver: A2ADriver, scenario: ScenarioContext) -> None:
        self._driver, self._scenario, self._card = driver, scenario, driver.card
        self._user, self._is_old = scenario.user_id, self._card.protocol == "0.3"
        self._headers = {"A2A-Version": self._card.protocol, **login_of(scenario)}
        self._context = Context()
        self._asked_in_words = self._asked_for_approval = ""
        """The ids of the tasks that wait for me."""
        self._ended = threading.Event()
        scenario.at_end.append(self._ended.set)

    def ask(self, history: Sequence[Message]) -> Iterator[Piece]:
        files = map(self._file, self._scenario.attached(history[-1]))
        return self._turn([self._part("text", history[-1].text), *files], self._asked_in_words)

    def resume(self, approvals: Sequence[Approval]) -> Iterator[Piece]:
        marked = {"metadata": {"adk_type": "function_response"}}
        parts = [self._part("data", confirmation(each)) | marked for each in approvals]
        return self._turn(parts, self._asked_for_approval)

    def _part(self, kind: str, value: object) -> Json:
        return {"kind": kind, kind: value} if self._is_old else {kind: value}

    def _file(self, file: Attachment) -> Json:
        if self._is_old:
            return self._part("file", {"name": file.name, "mimeType": file.media_type, "bytes": file.base64})
        return {"raw": file.base64, "filename": file.name, "mediaType": file.media_type}

    def _turn(self, parts: list[Json], task: str) -> Iterator[Piece]:
        ids = {"messageId": str(uuid.uuid4()), "contextId": self._context.id, "taskId": task}
        message: Json = {name: value for name, value in ids.items() if value}
        message |= {"role": "ROLE_USER", "parts": parts, "metadata": {"user_id": self._user}}
        params: Json = {"message": message}
        if self._is_old:
            message |= {"kind": "message", "role": "user"}
            params["configuration"] = {"blocking": True}
        turn, self._asked_in_words = Turn(self._context, streamed=self._card.streams), ""
        try:
            yield from noting_gaps(self._follow(turn, params), self._scenario, self._driver.settings.tools)
        except ReportedError as error:
            yield Answer(error.reason, is_error=True)
            return
        finally:  # and no sooner, since ADK's metadata comes only with the second event
            hidden = self._driver.hidden(is_adk=self._context.is_adk)
            self._scenario.sees = self._driver.sees - hidden.keys()
            self._scenario.blind_spots |= hidden
        yield from turn.finish()
        if turn.asks_approval:
            self._asked_for_approval = turn.task
        elif turn.state == "input-required":
            self._asked_in_words = turn.task

    def _follow(self, turn: Turn, params: Json) -> Iterator[Piece]:
        yield from self._read(turn, self._results(_STREAM if self._card.streams else _SEND, params))
        if self._card.streams and not turn.is_over:
            raise cut_stream("the task had ended")
        while not turn.is_over:
            if self._ended.wait(_POLL_SECONDS):
                raise Unreachable("The scenario ended before the task did.")
            tasks = self._results(_GET, {"id": turn.task})
            yield from self._read(turn, ({"task": each} for each in tasks))

    def _read(self, turn: Turn, results: Iterator[Json]) -> Iterator[Piece]:
        for result in results:
            yield from turn.read(result)
            if turn.is_over:  # a server may leave the stream open while a task waits for me
                return

    def _results(self, operation: tuple[str, str, str], params: Json) -> Iterator[Json]:
        method, url, body = self._request(operation, params)
        headers = self._headers | ({"accept": "text/event-stream"} if operation is _STREAM else {})
        with self._driver.http.stream(
            method, url, json=body, headers=headers, timeout=LONGEST_REQUEST
        ) as stream:
            if not stream.ok:
                raise ReportedError(error_in(stream.read(), address="the address on its card").text)
            if "event-stream" in stream.headers.get("content-type", ""):
                yield from (_result(event.json()) for event in read_sse(stream.chunks))
            else:
                yield _result(stream.read().json())

    def _request(self, operation: tuple[str, str, str], params: Json) -> tuple[str, str, Json | None]:
        card = self._card
        if card.binding == "JSONRPC":
            params = params | ({"tenant": card.tenant} if card.tenant else {})
            call = {"jsonrpc": "2.0", "id": 1, "method": operation[self._is_old], "params": params}
            return "POST", card.url, call
        url = "/".join(filter(None, (card.url.rstrip("/"), quote(card.tenant, safe=""), operation[2])))
        return (
            ("GET", f"{url}/{quote(params['id'], safe='')}", None)
            if operation is _GET
            else ("POST", url, params)
        )


def _result(answer: object) -> Json:
    """An internal error is the agent's own failure. Any other says that we did not understand each other."""
    body = table(answer, "An answer of the agent")
    if reason := error_text(body):
        code = body["error"].get("code") if isinstance(body.get("error"), dict) else None
        if code in (_INTERNAL_ERROR, 500, None):
            raise ReportedError(reason)
        raise Broken(f"The agent refused the request with the A2A error {code}: {shorten(reason, 300)}")
    return table(body.get("result", body), "The result of a request")
