"""Any JSON chat endpoint, described in the profile: what to send, and where in the answer the reply is.

A placeholder's value goes into a request as data, and is never searched for placeholders itself.
"""

import json
import re
import uuid
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote, urljoin

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import AfterValidator, BeforeValidator, model_validator

from hubspec.conversation import Kind, Message, Role, Sight, ToolCall
from hubspec.errors import BadInput, Unreadable
from hubspec.net.http import Http, Response
from hubspec.net.statuses import rejection
from hubspec.profiles import Profile, Settings
from hubspec.protocols.parsing import tool_call
from hubspec.secrets import keep_secret
from hubspec.targets.driver import Driver, DriverSettings, ScenarioContext, Session, User
from hubspec.targets.single_agent import LONGEST_REQUEST, Answer, RequestRoom, SingleAgentSession
from hubspec.text.wording import shorten, suggest

_PLACEHOLDER = re.compile(r"\{([a-z_]+(?:\.[\w-]+)?)\}", re.IGNORECASE)

LookUp = Callable[[str], Any]

_OF_A_MESSAGE = {"message", "history", "conversation", "token"}
_OF_THE_LAUNCHER = {"port"}

DEFAULT_USER = "default"


def _placeholders(template: Any) -> set[str]:
    return set(_PLACEHOLDER.findall(json.dumps(template, default=str)))


def _fill_json(template: Any, look_up: LookUp) -> Any:
    """A string that is just one placeholder becomes that value, whatever its type."""
    if isinstance(template, dict):
        return {key: _fill_json(item, look_up) for key, item in template.items()}
    if isinstance(template, list):
        return [_fill_json(item, look_up) for item in template]
    if not isinstance(template, str):
        return template
    whole = _PLACEHOLDER.fullmatch(template)
    return look_up(whole[1]) if whole else _fill_text(template, look_up)


def _fill_text(template: str, look_up: LookUp) -> str:
    return _PLACEHOLDER.sub(lambda found: _as_text(look_up(found[1])), template)


def _fill_url(template: str, look_up: LookUp) -> str:
    return _fill_text(template, lambda name: quote(_as_text(look_up(name)), safe=""))


def _as_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _compiles(expression: str) -> str:
    try:
        jmespath.compile(expression)
    except JMESPathError:
        raise ValueError(
            f'should be a JMESPath such as "data.reply", and "{expression}" is not one'
        ) from None
    return expression


def _table_or_json(body: Any) -> Any:
    try:
        return json.loads(body) if isinstance(body, str) else body
    except ValueError as error:
        raise ValueError(f"should be a table, or JSON with its placeholders in quotes ({error})") from None


JmesPath = Annotated[str, AfterValidator(_compiles)]
Body = Annotated[Any, BeforeValidator(_table_or_json)]


class Login(Settings):
    url: str
    """Whole, or relative to the target's."""
    headers: dict[str, str] = {}
    body: Body = None
    token: JmesPath | None = None
    """Where the token is in the answer. A login that only sets a cookie has none."""


class HttpSettings(DriverSettings):
    method: Annotated[
        Literal["POST", "PUT", "PATCH", "GET"], BeforeValidator(lambda name: str(name).upper())
    ] = "POST"
    headers: dict[str, str] = {}
    body: Body = None
    reply: JmesPath
    tool_calls: JmesPath | None = None
    conversation_id: JmesPath | None = None
    error: JmesPath | None = None
    login: Login | None = None

    @property
    def placeholders(self) -> set[str]:
        return _placeholders([self.url, self.headers, self.body])

    @model_validator(mode="after")
    def _placeholders_make_sense(self) -> Self:
        _refuse_unknown(self.placeholders, _OF_A_MESSAGE | _OF_THE_LAUNCHER)
        if self.login:
            _refuse_unknown(_placeholders([self.login.url, self.login.headers, self.login.body]), set())
        if not self.placeholders & {"message", "history"}:
            raise ValueError('never sends the message: put "{message}" in its body')
        if "token" in self.placeholders and not (self.login and self.login.token):
            raise ValueError('uses {token}, so [target.login] needs "token", to say where its answer has one')
        return self


def _refuse_unknown(used: set[str], known: set[str]) -> None:
    for name in sorted(used - known):
        if not name.startswith("user."):
            raise ValueError(f"has the unknown placeholder {{{name}}}. {suggest(name, {*known, 'user.KEY'})}")


class HttpDriver(Driver[HttpSettings]):
    settings_class = HttpSettings
    parts = (SingleAgentSession,)

    def __init__(self, url: str, settings: HttpSettings, profile: Profile) -> None:
        super().__init__(url, settings, profile)
        self.url = url  # a final slash matters to many servers
        self.http = Http.to_target(profile, timeout=LONGEST_REQUEST)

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
            urljoin(driver.url, _fill_url(login.url, self.look_up)),
            json=_fill_json(login.body, self.look_up),
            headers=_headers(login.headers, self.look_up),
            timeout=self._scenario.timeouts.request,
        )
        if not response.ok:
            raise rejection(response)
        token = _search(login.token, response.json()) if login.token else None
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
            _fill_url(self._driver.url, look_up),
            json=_fill_json(settings.body, look_up),
            headers=cookie | _headers(settings.headers, look_up),
        )
        self._cookies |= _cookies(response)
        answer = _read_answer(response, settings)
        self._remember_id(answer)
        return answer

    def _remember_id(self, answer: Answer) -> None:
        path = self._settings.conversation_id
        if (found := _search(path, answer.raw)) is not None:
            self._id = found
        elif self._id is None and not answer.is_error:
            raise Unreadable(
                f'The answer has no conversation id at "{path}", so the bot would forget this turn.'
            )


def _entry(message: Message) -> dict[str, str]:
    return {"role": "user" if message.role is Role.USER else "assistant", "content": message.text}


def _headers(templates: dict[str, str], look_up: LookUp) -> dict[str, str]:
    return {name: _fill_text(template, look_up) for name, template in templates.items()}


def _cookies(response: Response) -> dict[str, str]:
    pairs = (
        line.partition(";")[0].partition("=") for line in response.headers.get("set-cookie", "").splitlines()
    )
    return {name.strip(): value.strip() for name, _, value in pairs}


def _search(path: str | None, data: Any) -> Any:
    try:
        return None if path is None else jmespath.search(path, data)
    except JMESPathError as error:
        raise Unreadable(f'"{path}" does not fit the answer: {shorten(str(error))}') from None


def _read_answer(response: Response, settings: HttpSettings) -> Answer:
    if not response.ok and not (response.status in (400, 422, 500) and _reports_error(response, settings)):
        raise rejection(response)
    data = response.json()
    if error := _search(settings.error, data):
        return Answer(_as_text(error), is_error=True, raw=data)
    reply, calls = _search(settings.reply, data), _tool_calls(_search(settings.tool_calls, data))
    if reply is None and not calls:
        raise Unreadable(
            f'The answer has nothing at "{settings.reply}": {shorten(_as_text(data))}',
            cure='Set "reply" in the profile to where the text is.',
        )
    several = isinstance(reply, list) and all(isinstance(each, str) for each in reply)
    text = "" if reply is None else "\n\n".join(reply) if several else _as_text(reply)
    return Answer(text, tool_calls=calls, raw=data)


def _reports_error(response: Response, settings: HttpSettings) -> bool:
    try:
        return bool(_search(settings.error, response.json()))
    except Unreadable:
        return False


def _tool_calls(found: Any) -> list[ToolCall]:
    calls = []
    for each in found if isinstance(found, list) else [found] if found else []:
        call = each.get("function", each) if isinstance(each, dict) else {"name": each}
        if not isinstance(call, dict) or not isinstance(call.get("name"), str):
            raise Unreadable(
                f"A tool call has no name: {shorten(_as_text(each))}",
                cure='Let "tool_calls" reshape it, as in "actions[].{name: tool, arguments: input}".',
            )
        calls.append(tool_call(call["name"], call.get("arguments")))
    return calls
