"""The [target] keys of an `http` profile."""

import json
from typing import Annotated, Any, Literal, Self

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import AfterValidator, BeforeValidator, model_validator

from hubspec.profiles import Settings
from hubspec.targets.driver import DriverSettings
from hubspec.targets.http.templates import placeholders
from hubspec.text.wording import suggest

_OF_A_MESSAGE = {"message", "history", "conversation", "token"}
_OF_THE_LAUNCHER = {"port"}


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


Path = Annotated[str, AfterValidator(_compiles)]
Body = Annotated[Any, BeforeValidator(_table_or_json)]


class Login(Settings):
    url: str
    """Whole, or relative to the target's."""
    headers: dict[str, str] = {}
    body: Body = None
    token: Path | None = None
    """Where the token is in the answer. A login that only sets a cookie has none."""


class HttpSettings(DriverSettings):
    method: Annotated[
        Literal["POST", "PUT", "PATCH", "GET"], BeforeValidator(lambda name: str(name).upper())
    ] = "POST"
    headers: dict[str, str] = {}
    body: Body = None
    reply: Path
    tool_calls: Path | None = None
    conversation_id: Path | None = None
    error: Path | None = None
    login: Login | None = None

    @property
    def placeholders(self) -> set[str]:
        return placeholders([self.url, self.headers, self.body])

    @model_validator(mode="after")
    def _placeholders_make_sense(self) -> Self:
        _refuse_unknown(self.placeholders, _OF_A_MESSAGE | _OF_THE_LAUNCHER)
        if self.login:
            _refuse_unknown(placeholders([self.login.url, self.login.headers, self.login.body]), set())
        if not self.placeholders & {"message", "history"}:
            raise ValueError('never sends the message: put "{message}" in its body')
        if "token" in self.placeholders and not (self.login and self.login.token):
            raise ValueError('uses {token}, so [target.login] needs "token", to say where its answer has one')
        return self


def _refuse_unknown(used: set[str], known: set[str]) -> None:
    for name in sorted(used - known):
        if not name.startswith("user."):
            raise ValueError(f"has the unknown placeholder {{{name}}}. {suggest(name, {*known, 'user.KEY'})}")
