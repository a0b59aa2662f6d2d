"""The requests to a LangGraph server."""

import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import quote

from hubspec.conversation import Approval, Message
from hubspec.errors import BadInput, Broken
from hubspec.net.http import Http
from hubspec.net.statuses import rejection
from hubspec.profiles import Profile
from hubspec.protocols.forms import Json
from hubspec.protocols.parsing import table
from hubspec.targets.capabilities import Attachment
from hubspec.targets.driver import Driver, ScenarioContext, Session
from hubspec.targets.langgraph.interrupts import Pause
from hubspec.targets.langgraph.reading import Reader
from hubspec.targets.pieces import Piece, error_in, making_sense
from hubspec.targets.requests import LONGEST_REQUEST, ApprovalRoom, RequestSession
from hubspec.targets.runs import TEAMWORK, RunSettings, events_in, login_of
from hubspec.text.wording import suggest

_STREAMING = {
    "stream_mode": ["messages-tuple", "updates"],
    "stream_subgraphs": True,  # a supervisor keeps its workers' calls out of the thread
    "if_not_exists": "create",
    "on_disconnect": "cancel",
}
_ADDRESS = 'the "url" and the "graph" in the profile'


class LangGraphSettings(RunSettings):
    graph: str = ""
    """A graph's name or an assistant's id. It may be left out if the server has one graph."""


class LangGraphDriver(Driver[LangGraphSettings]):
    settings_class = LangGraphSettings
    sees = TEAMWORK
    parts = (RequestSession, ApprovalRoom)
    carries_attachments = True

    def __init__(self, url: str, settings: LangGraphSettings, profile: Profile) -> None:
        super().__init__(url, settings, profile)
        self.http = Http.to_target(profile, timeout=profile.timeouts.request, headers=settings.headers)

    @cached_property
    def assistant(self) -> str:
        """Its id. A run also takes a graph's name, but other requests do not."""
        with suppress(ValueError):
            return str(uuid.UUID(self.settings.graph))
        query = {"metadata": {"created_by": "system"}, "limit": 1000}
        with making_sense(found := self.fetch("POST", "/assistants/search", json=query)):
            graphs = {str(each["graph_id"]): str(each["assistant_id"]) for each in found}
        name = self.settings.graph or (next(iter(graphs)) if len(graphs) == 1 else "")
        if name not in graphs:
            problem = f'The server has no graph "{name}".' if name else 'Set "graph" under [target].'
            raise BadInput(f"{problem} {suggest(name, graphs)}")
        return graphs[name]

    def list_agents(self) -> Sequence[str]:
        """The subgraphs, if there are several. I talk to the one nearest to the start."""
        path = f"/assistants/{quote(self.assistant, safe='')}"
        drawing = self.fetch("GET", f"{path}/graph")
        with making_sense(drawing):
            nodes, edges = ["__start__"], [(edge["source"], edge["target"]) for edge in drawing["edges"]]
            for node in nodes:
                nodes += [target for source, target in edges if source == node and target not in nodes]
        subgraphs = table(self.fetch("GET", f"{path}/subgraphs"), "The list of subgraphs")
        agents = list(dict.fromkeys(node for node in (*nodes, *subgraphs) if node in subgraphs))
        return agents if len(agents) > 1 else ()

    def begin(self, scenario: ScenarioContext) -> Session:
        return _Threads(self, scenario)

    def close(self) -> None:
        self.http.close()

    def fetch(self, method: str, path: str, **more: Any) -> Any:
        if not (response := self.http.request(method, self.url + path, **more)).ok:
            raise rejection(response, address=_ADDRESS)
        return response.json()


class _Thread:
    def __init__(self, driver: LangGraphDriver, scenario: ScenarioContext) -> None:
        self.path = f"/threads/{uuid.uuid4()}"
        self.login = login_of(scenario)
        self._driver, self._scenario, self._user = driver, scenario, scenario.user_id
        self._reader = Reader(scenario.conventions.agents)
        self._pause = Pause(driver.settings)
        self._running = threading.Lock()
        """A run is read against the state that it leaves, so the next one must not have begun."""

    def ask(self, history: Sequence[Message]) -> Iterator[Piece]:
        said = history[-1]
        files = [_block(each) for each in self._scenario.attached(said)]
        content = [{"type": "text", "text": said.text}, *files] if files else said.text
        with self._running:
            self._reader.open_calls.clear()  # the server drops whatever was waiting
            new_run = {"input": {"messages": [{"role": "user", "content": content}]}}
            yield from self._run(self._pause.answered_by(said.text) or new_run)

    def resume(self, answers: Sequence[Approval]) -> Iterator[Piece]:
        with self._running:
            if request := self._pause.resumed_by(answers):
                yield from self._run(request)

    def _run(self, request: Json) -> Iterator[Piece]:
        driver, reader = self._driver, self._reader
        assistant = driver.settings.graph or driver.assistant
        body = {**driver.settings.body, "assistant_id": assistant, **request, **_STREAMING}
        if not body.keys() & {"config", "context"}:
            # Graphs with a long-term memory file it under this key, so users would otherwise share one.
            body["config"] = {"configurable": {"user_id": self._user}}
        url = f"{driver.url}{self.path}/runs/stream"
        reader.begin_run()
        with driver.http.stream(
            "POST", url, json=body, headers=self.login, timeout=LONGEST_REQUEST
        ) as stream:
            if not stream.ok:
                yield error_in(stream.read(), address=_ADDRESS)
                return
            for event in events_in(stream):
                with making_sense(event.data):
                    yield from reader.read(event)
        if not reader.has_failed:
            state = driver.fetch("GET", f"{self.path}/state", headers=self.login)
            with making_sense(state):
                yield from reader.settle(state)
                yield from self._pause.approvals_in(state, reader.open_calls)


class _Threads(RequestSession):
    def __init__(self, driver: LangGraphDriver, scenario: ScenarioContext) -> None:
        super().__init__(scenario, self._room)
        self._driver, self._threads = driver, list[_Thread]()

    def close(self, *, keep: bool) -> list[str]:
        if keep:
            return [f"Thread: {self._driver.url}{each.path}" for each in self._threads]
        with suppress(Broken):  # a server that is down has already broken the scenario
            for each in self._threads:
                self._driver.http.request("DELETE", self._driver.url + each.path, headers=each.login)
        return []

    def _room(self, name: str) -> ApprovalRoom:
        self._threads.append(thread := _Thread(self._driver, self._scenario))
        return ApprovalRoom(self._scenario, name, thread.ask, thread.resume)


def _block(file: Attachment) -> Json:
    """One of LangChain's standard content blocks."""
    kind = file.media_type.partition("/")[0]
    return {
        "type": kind if kind in ("image", "audio", "video") else "file",
        "base64": file.base64,
        "mime_type": file.media_type,
        "extras": {"filename": file.name},
    }
