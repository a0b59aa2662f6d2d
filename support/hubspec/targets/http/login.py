"""The scenario's user: their values, their login and its cookies."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urljoin

from hubspec.errors import BadInput, Unreadable
from hubspec.net.http import Headers, Http
from hubspec.net.statuses import rejection
from hubspec.secrets import keep_secret
from hubspec.targets.driver import ScenarioContext, User
from hubspec.targets.http.bodies import content
from hubspec.targets.http.settings import Login
from hubspec.targets.http.shapes import search
from hubspec.targets.http.templates import fill_headers, fill_url
from hubspec.text.wording import suggest

DEFAULT_USER = "default"

Credentials = tuple[str | None, dict[str, str]]
"""The token and the cookies."""


class Caller:
    def __init__(self, scenario: ScenarioContext, default: Mapping[str, Any]) -> None:
        self._is_named, self._timeouts = scenario.user is not None, scenario.timeouts
        self._user = scenario.user or User(scenario.name, default)
        self.used_logins: list[Credentials] = []
        """Those of the conversations that nothing else tells apart."""

    def look_up(self, name: str) -> Any:
        key, values = name.removeprefix("user."), {"name": self._user.name, **self._user.values}
        if key in values:
            return values[key]
        if self._is_named:
            raise BadInput(
                f'The user "{self._user.name}" has no "{key}" in the profile. {suggest(key, values)}'
            )
        raise BadInput(
            f"The profile uses {{{name}}}, and the scenario names no user.",
            cure=f'Begin with: Given I am the user "...", or add [users.{DEFAULT_USER}] to the profile.',
        )

    def log_in(self, http: Http, target: str, login: Login | None) -> Credentials:
        if login is None:
            return None, {}
        url = urljoin(re.sub("^ws", "http", target), fill_url(login.url, self.look_up))
        arguments = content(login.body, fill_headers(login.headers, self.look_up), self.look_up)
        with http.stream("POST", url, **arguments, timeout=self._timeouts.request) as stream:
            response = stream.read()
        if not response.ok:
            raise rejection(response)
        token = search(login.token, response.json()) if login.token else None
        if login.token and not (token and isinstance(token, str)):
            # The answer is not shown: the token is probably in it, somewhere else.
            raise Unreadable(f'The answer to the login has no token at "{login.token}".')
        cookies = cookies_in(response.headers)
        for secret in (token or "", *cookies.values()):
            keep_secret(secret)
        return token, cookies


def cookies_in(headers: Headers) -> dict[str, str]:
    pairs = (line.partition(";")[0].partition("=") for line in headers.get("set-cookie", "").splitlines())
    return {name.strip(): value.strip() for name, _, value in pairs}
