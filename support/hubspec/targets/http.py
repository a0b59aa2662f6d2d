"""Any JSON chat endpoint, described in the profile: what to send, and where in the answer the reply is.

A placeholder's value goes into a request as data, and is never searched for placeholders itself.
"""

import json
import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote, urljoin

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import AfterValidator, BeforeValidator, model_validator

from hubspec.conversation import Kind, Message, Role, Sight, ToolCall
from hubspec.errors import BadInput, Broken, Unreadable
from hubspec.net.http import Http, Response
from hubspec.net.statuses import rejection
from hubspec.profiles import Profile, Settings
from hubspec.protocols.parsing import tool_call
from hubspec.secrets import keep_secret
from hubspec.targets.driver import Driver, DriverSettings, ScenarioContext, Session, User
from hubspec.targets.pieces import Answer, error_in
from hubspec.targets.requests import LONGEST_REQUEST, RequestRoom, RequestSession
from hubspec.text.wording import shorten, suggest

_PLACEHOLDER = re.compile(r"\{([a-z_]+(?:\.[\w-]+)?)\}", re.IGNORECASE)

LookUp = Callable[[str], Any]

_OF_A_MESSAGE = {"message", "history", "conversation", "token"}
_OF_THE_LAUNCHER = {"port"}

DEFAULT_USER = "default"

_KEY_OF_CALLS = re.compile(
    r"(used_?|called_?)?(tool|function)s?_?(calls?|used|called)?|actions|calls", re.IGNORECASE
)
_NO_CALLS = (
    'hubspec found no tool call at "{}" in any answer. If that path is wrong, no check on tools counts.'
)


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
    parts = (RequestSession,)

    def __init__(self, url: str, settings: HttpSettings, profile: Profile) -> None:
        super().__init__(url, settings, profile)
        self.url = url  # a final slash matters to many servers
        self.http = Http.to_target(profile, timeout=LONGEST_REQUEST)
        if settings.tool_calls:
            self.doubts[_NO_CALLS.format(settings.tool_calls)] = True

    @classmethod
    def seen(cls, settings: HttpSettings) -> frozenset[Sight]:
        return cls.sees | {Sight.TOOL_CALLS, Sight.TOOL_ARGUMENTS} if settings.tool_calls else cls.sees

    def begin(self, scenario: ScenarioContext) -> Session:
        caller = _Caller(self, scenario)
        return RequestSession(
            scenario, lambda name: RequestRoom(scenario, name, _Conversation(self, scenario, caller).ask)
        )

    def close(self) -> None:
        self.http.close()


class _Caller:
    """The scenario's user."""

    def __init__(self, driver: HttpDriver, scenario: ScenarioContext) -> None:
        self._driver, self._scenario = driver, scenario
        self._user = scenario.user or User(scenario.name, driver.profile.users.get(DEFAULT_USER, {}))
        self.used_logins: list[tuple[str | None, dict[str, str]]] = []
        """Those of the conversations that nothing else tells apart."""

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

    def log_in(self) -> tuple[str | None, dict[str, str]]:
        """The token and the cookies."""
        driver, login = self._driver, self._driver.settings.login
        if login is None:
            return None, {}
        response = driver.http.request(
            "POST",
            urljoin(driver.url, _fill_url(login.url, self.look_up)),
            **_content(_fill_json(login.body, self.look_up), _headers(login.headers, self.look_up)),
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
    def __init__(self, driver: HttpDriver, scenario: ScenarioContext, caller: _Caller) -> None:
        self._driver, self._settings, self._scenario, self._caller = driver, driver.settings, scenario, caller
        # A bot may keep its history in the login's session, so each conversation has a login of its own.
        self._login = self._token, cookies = caller.log_in()
        if self._login in caller.used_logins:
            raise Broken(
                "This target cannot start a new conversation: nothing in a request says which one it is in.",
                cure="Send {conversation} or {history}, if the bot takes one of them.",
            )
        self._cookies = dict(cookies)
        # A bot that names its conversations has named none before its first answer.
        self._id = None if self._settings.conversation_id else str(uuid.uuid4())

    def ask(self, messages: Sequence[Message]) -> list[Answer]:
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
            **_content(_fill_json(settings.body, look_up), cookie | _headers(settings.headers, look_up)),
        )
        self._cookies |= _cookies(response)
        if not settings.placeholders & {"conversation", "history"} and self._cookies == self._login[1]:
            self._caller.used_logins.append(self._login)
        if (answer := _read_answer(response, settings)) is None:
            return []
        self._remember_id(answer)
        self._look_for_missed_calls(answer)
        return [answer]

    def _look_for_missed_calls(self, answer: Answer) -> None:
        if not (path := self._settings.tool_calls):
            return
        if answer.tool_calls:
            self._driver.doubts[_NO_CALLS.format(path)] = False
        elif likely := next(_paths_of_calls(answer.raw, by_key=_search(path, answer.raw) is None), None):
            self._scenario.blind_spots[Sight.TOOL_CALLS] = Broken(
                f'The answer has no tool calls at "{path}", but seems to have some at "{likely}".',
                cure='Set "tool_calls" in the profile to where they are.',
            )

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


def _content(body: Any, headers: dict[str, str]) -> dict[str, Any]:
    """The arguments of a request whose body is sent as its content type says."""
    media_type = next((value for name, value in headers.items() if name.lower() == "content-type"), "")
    is_form = "x-www-form-urlencoded" in media_type.lower() and isinstance(body, dict)
    return {"form" if is_form else "json": body, "headers": headers}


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


def _read_answer(response: Response, settings: HttpSettings) -> Answer | None:
    """None if the bot said nothing."""
    if not response.ok and not (response.status in (400, 422, 500) and _reports_error(response, settings)):
        return error_in(response)
    data = response.json()
    if error := _search(settings.error, data):
        return Answer(_as_text(error), is_error=True, raw=data)
    reply, calls = _search(settings.reply, data), _tool_calls(_search(settings.tool_calls, data))
    # A wrong path into a list also finds [], so silence takes a list that is itself empty.
    outer = re.split(r"[^\w.]", settings.reply)[0].rstrip(".") or "@"
    if not calls and (_search(outer, data) == [] or (reply not in (None, []) and not _parts(reply))):
        return None
    if reply is None and not calls:
        raise Unreadable(
            f'The answer has nothing at "{settings.reply}": {shorten(_as_text(data))}',
            cure='Set "reply" in the profile to where the text is.',
        )
    parts = _parts(reply)
    text = "\n\n".join(parts) if all(isinstance(each, str) for each in parts) else _as_text(reply)
    return Answer(text, tool_calls=calls, raw=data)


def _parts(reply: Any) -> list[Any]:
    """Without the values that say nothing."""
    values = reply if isinstance(reply, list) else [reply]
    return [each for each in values if not isinstance(each, bool) and each not in (None, {}, [], [None])]


def _paths_of_calls(data: Any, *, by_key: bool, path: str = "", depth: int = 6) -> Iterator[str]:
    """Where there is a name with arguments or, if `by_key`, anything under a key such as "tools"."""
    if isinstance(data, list) and depth:
        for each in data:
            yield from _paths_of_calls(each, by_key=by_key, path=f"{path}[]", depth=depth - 1)
    elif isinstance(data, dict) and depth:
        if data.keys() & {"name", "tool", "tool_name"} and data.keys() & {"arguments", "args", "input"}:
            yield path.removesuffix(".function").removesuffix("[]") or "@"
        for key, value in data.items():
            inner = f"{path}.{key}".removeprefix(".")
            if by_key and value and isinstance(value, list | dict | str) and _KEY_OF_CALLS.fullmatch(key):
                yield inner
            yield from _paths_of_calls(value, by_key=by_key, path=inner, depth=depth - 1)


def _reports_error(response: Response, settings: HttpSettings) -> bool:
    try:
        return bool(_search(settings.error, response.json()))
    except Unreadable:
        return False


def _tool_calls(found: Any) -> list[ToolCall]:
    calls = []
    for each in found if isinstance(found, list) else [found] if found else []:
        call = each.get("custom") or each.get("function", each) if isinstance(each, dict) else {"name": each}
        if not isinstance(call, dict) or not isinstance(call.get("name"), str):
            raise Unreadable(
                f"A tool call has no name: {shorten(_as_text(each))}",
                cure='Let "tool_calls" reshape it, as in "actions[].{name: tool, arguments: input}".',
            )
        calls.append(tool_call(call["name"], call.get("arguments")))
    return calls
