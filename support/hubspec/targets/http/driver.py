"""Logging in, and talking."""

import uuid
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from urllib.parse import urljoin

from hubspec.conversation import Kind, Message, Role, Sight
from hubspec.errors import BadInput, Unreadable
from hubspec.net.http import Http, Response
from hubspec.net.statuses import rejection
from hubspec.profiles import Profile
from hubspec.secrets import keep_secret
from hubspec.targets.driver import Driver, ScenarioContext, Session, User
from hubspec.targets.http.answers import read_answer, search
from hubspec.targets.http.settings import HttpSettings
from hubspec.targets.http.templates import LookUp, fill_json, fill_text, fill_url
from hubspec.targets.single_agent import LONGEST_REQUEST, Answer, RequestRoom, SingleAgentSession
from hubspec.text.wording import suggest

DEFAULT_USER = "default"


class HttpDriver(Driver[HttpSettings]):
    settings_class = HttpSettings
    parts = (SingleAgentSession,)

    def __init__(self, url: str, settings: HttpSettings, profile: Profile) -> None:
        super().__init__(url, settings, profile)
        self.url = url  # a final slash matters to many servers
        self.http = Http("The target", timeout=LONGEST_REQUEST)

    @classmethod
    def seen(cls, settings: HttpSettings) -> frozenset[Sight]:
        return cls.sees | {Sight.TOOL_CALLS, Sight.TOOL_ARGUMENTS} if settings.tool_calls else cls.sees

    def begin(self, scenario: ScenarioContext) -> Session:
        caller = _Caller(self, scenario)
        return SingleAgentSession(
            scenario, lambda name: RequestRoom(scenario, name, _Conversation(self, caller).ask)
        )

    def close(self) -> None:
        self.http.close()


class _Caller:
    """The scenario's user."""

    def __init__(self, driver: HttpDriver, scenario: ScenarioContext) -> None:
        self._driver, self._scenario = driver, scenario
        self._user = scenario.user or User(scenario.name, driver.profile.users.get(DEFAULT_USER, {}))

    def look_up(self, name: str) -> Any:
        key, values = name.removeprefix("user."), {"name": self._user.name, **self._user.values}
        if key in values:
            return values[key]
        if self._scenario.user:
            raise BadInput(
                f'The user "{self._user.name}" has no "{key}" in the profile. {suggest(key, values)}'
            )
        raise BadInput(
            f"The profile uses {{{name}}}, and the scenario names no user.",
            cure=f'Begin with: Given I am the user "...", or add [users.{DEFAULT_USER}] to the profile.',
        )

    @cached_property
    def login(self) -> tuple[str | None, dict[str, str]]:
        """The token and the cookies."""
        driver, login = self._driver, self._driver.settings.login
        if login is None:
            return None, {}
        response = driver.http.request(
            "POST",
            urljoin(driver.url, fill_url(login.url, self.look_up)),
            json=fill_json(login.body, self.look_up),
            headers=_headers(login.headers, self.look_up),
            timeout=self._scenario.timeouts.request,
        )
        if not response.ok:
            raise rejection(response)
        token = search(login.token, response.json()) if login.token else None
        if login.token and not (token and isinstance(token, str)):
            # The answer is not shown: the token is probably in it, somewhere else.
            raise Unreadable(f'The answer to the login has no token at "{login.token}".')
        cookies = _cookies(response)
        for secret in (token or "", *cookies.values()):
            keep_secret(secret)
        return token, cookies


class _Conversation:
    def __init__(self, driver: HttpDriver, caller: _Caller) -> None:
        self._driver, self._settings, self._caller = driver, driver.settings, caller
        self._token, cookies = caller.login
        self._cookies = dict(cookies)
        # A bot that names its conversations has named none before its first answer.
        self._id = None if self._settings.conversation_id else str(uuid.uuid4())

    def ask(self, messages: Sequence[Message]) -> Answer:
        settings = self._settings
        history = messages[:-1] if "message" in settings.placeholders else messages
        values = {
            "message": messages[-1].text,
            "history": [_entry(each) for each in history if each.kind is not Kind.ERROR],
            "conversation": self._id,
            "token": self._token,
        }

        def look_up(name: str) -> Any:
            return values[name] if name in values else self._caller.look_up(name)

        cookie = {"cookie": "; ".join(map("=".join, self._cookies.items()))} if self._cookies else {}
        response = self._driver.http.request(
            settings.method,
            fill_url(self._driver.url, look_up),
            json=fill_json(settings.body, look_up),
            headers=cookie | _headers(settings.headers, look_up),
        )
        self._cookies |= _cookies(response)
        answer = read_answer(response, settings)
        self._remember_id(answer)
        return answer

    def _remember_id(self, answer: Answer) -> None:
        path = self._settings.conversation_id
        if (found := search(path, answer.raw)) is not None:
            self._id = found
        elif self._id is None and not answer.is_error:
            raise Unreadable(
                f'The answer has no conversation id at "{path}", so the bot would forget this turn.'
            )


def _entry(message: Message) -> dict[str, str]:
    return {"role": "user" if message.role is Role.USER else "assistant", "content": message.text}


def _headers(templates: dict[str, str], look_up: LookUp) -> dict[str, str]:
    return {name: fill_text(template, look_up) for name, template in templates.items()}


def _cookies(response: Response) -> dict[str, str]:
    pairs = (
        line.partition(";")[0].partition("=") for line in response.headers.get("set-cookie", "").splitlines()
    )
    return {name.strip(): value.strip() for name, _, value in pairs}
