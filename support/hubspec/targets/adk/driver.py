"""Each conversation is a session of one app, and each turn is one streamed run."""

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
from hubspec.protocols.parsing import misshapen, table
from hubspec.targets.adk.events import Run, confirmation, inner, is_agent, noting_gaps
from hubspec.targets.driver import Driver, DriverSettings, ScenarioContext, Session
from hubspec.targets.pieces import Piece, cut_stream, error_in, making_sense
from hubspec.targets.requests import LONGEST_REQUEST, ApprovalRoom, RequestSession
from hubspec.targets.runs import TEAMWORK, events_in, login_of
from hubspec.text.wording import quoted, suggest


class AdkSettings(DriverSettings):
    app: str = ""
    """The name of the agent's folder. It may be left out if the server has only one."""
    headers: dict[str, str] = {}


class AdkDriver(Driver[AdkSettings]):
    settings_class = AdkSettings
    sees = TEAMWORK
    parts = (RequestSession, ApprovalRoom)
    carries_attachments = True

    def __init__(self, url: str, settings: AdkSettings, profile: Profile) -> None:
        super().__init__(url, settings, profile)
        self.http = Http.to_target(profile, timeout=profile.timeouts.request, headers=settings.headers)

    @cached_property
    def app(self) -> str:
        if not isinstance(apps := self.call("GET", "/list-apps"), list):
            raise misshapen("ADK's list of apps", "a list", apps)
        names, wanted = [str(each) for each in apps], self.settings.app
        if wanted in names or (not wanted and len(names) == 1):
            return wanted or names[0]
        if not names:
            raise Broken("The ADK server has no app.", cure="Start it on the folder that holds your agent's.")
        if wanted:
            raise BadInput(f'The ADK server has no app "{wanted}". {suggest(wanted, names)}')
        raise BadInput(
            f"The ADK server has the apps {quoted(names)}.", cure='Name one as "app" under [target].'
        )

    def list_agents(self) -> Sequence[str]:
        # The first request for an app makes the server import it.
        url = f"{self.url}/apps/{quote(self.app, safe='')}/app-info"
        response = self.http.request("GET", url, timeout=self.profile.timeouts.launch)
        if response.status in (400, 404):  # ADK 1 describes only an app whose root is an LlmAgent, if any
            return ()
        if not response.ok:
            raise rejection(response, server="the ADK server's log: the app may have failed to load")
        info = table(response.json(), "ADK's description of the app")
        with making_sense(info):
            as_tools = [
                function["name"]
                for agent in inner(info, "agents").values()
                for tool in agent.get("tools", ())
                for function in tool.get("functionDeclarations", ())
                if is_agent(function["name"], _parameters(function), self.settings.tools)
            ]
        names = [info.get("rootAgentName"), *inner(info, "agents"), *as_tools]
        return list(dict.fromkeys(str(name) for name in names if name))

    def begin(self, scenario: ScenarioContext) -> Session:
        return _Visit(self, scenario)

    def call(self, method: str, path: str, **more: Any) -> Any:
        response = self.http.request(method, self.url + path, **more)
        if not response.ok:
            raise rejection(response, address="the url in the profile", server="the ADK server's log")
        return response.json()

    def close(self) -> None:
        self.http.close()


def _parameters(function: Json) -> Json:
    return inner(inner(function, "parameters") or inner(function, "parametersJsonSchema"), "properties")


class _Visit(RequestSession):
    def __init__(self, driver: AdkDriver, scenario: ScenarioContext) -> None:
        self._conversations: list[_Conversation] = []

        def open_room(name: str) -> ApprovalRoom:
            self._conversations.append(conversation := _Conversation(driver, scenario))
            return ApprovalRoom(scenario, name, conversation.ask, conversation.resume)

        super().__init__(scenario, open_room)

    def close(self, *, keep: bool) -> list[str]:
        if keep:
            return [f"ADK session: {each.path}" for each in self._conversations]
        for each in self._conversations:
            each.delete()
        return []


class _Conversation:
    def __init__(self, driver: AdkDriver, scenario: ScenarioContext) -> None:
        self._driver, self._scenario, self._headers = driver, scenario, login_of(scenario)
        self._ids = {"appName": driver.app, "userId": scenario.user_id}
        sessions = "/apps/{}/users/{}/sessions".format(*(quote(each, safe="") for each in self._ids.values()))
        made = table(driver.call("POST", sessions, json={}, headers=self._headers), "ADK's new session")
        self._ids["sessionId"] = str(made.get("id"))
        self.path = f"{sessions}/{quote(self._ids['sessionId'], safe='')}"

    def ask(self, history: Sequence[Message]) -> Iterator[Piece]:
        files = [
            {"inlineData": {"mimeType": each.media_type, "data": each.base64, "displayName": each.name}}
            for each in self._scenario.attached(history[-1])
        ]
        return self._run([{"text": history[-1].text}, *files])

    def resume(self, approvals: Sequence[Approval]) -> Iterator[Piece]:
        return self._run([{"functionResponse": confirmation(each)} for each in approvals])

    def delete(self) -> None:
        with suppress(Broken):  # a session that stays behind is never opened again
            self._driver.call("DELETE", self.path, headers=self._headers)

    def _run(self, parts: list[Json]) -> Iterator[Piece]:
        body = {**self._ids, "newMessage": {"role": "user", "parts": parts}, "streaming": True}
        url, run = f"{self._driver.url}/run_sse", Run()
        with self._driver.http.stream(
            "POST", url, json=body, headers=self._headers, timeout=LONGEST_REQUEST
        ) as stream:
            if not stream.ok:
                yield error_in(stream.read(), address="the url in the profile")
                return
            for event in events_in(stream):
                pieces = run.read(table(event.json(), "An event of ADK"))
                yield from noting_gaps(pieces, self._scenario, self._driver.settings.tools)
        if not run.could_be_over:
            raise cut_stream("the agent's final response")
