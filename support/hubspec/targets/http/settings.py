"""The keys of a profile of the kind `http`."""

import json
from typing import Annotated, Any, Literal, Self

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import AfterValidator, BeforeValidator, model_validator

from hubspec.conversation import Sight
from hubspec.profiles import Settings
from hubspec.profiles.settings import AnyAddress
from hubspec.targets.driver import DriverSettings
from hubspec.targets.http.templates import placeholders_in
from hubspec.text.wording import suggest

PATH_OF = {
    Sight.AGENTS: "agent",
    Sight.TOOL_CALLS: "tool_calls",
    Sight.TOOL_ARGUMENTS: "tool_calls",
    Sight.TOOL_RESULTS: "tool_results",
    Sight.HANDOVERS: "handovers",
    Sight.APPROVALS: "approvals",
    Sight.BUTTONS: "buttons",
    Sight.TOKENS: "tokens",
}

_OF_A_MESSAGE = {"message", "history", "conversation", "token", "payload", "attachments"}
_OF_A_DECISION = {"history", "conversation", "token", "approval", "decision"}
_OF_THE_LAUNCHER = {"port"}


class PlainText(str):
    """A body that is sent as it is, and not as JSON."""


def _compiles(expression: str) -> str:
    try:
        jmespath.compile(expression)
    except JMESPathError:
        raise ValueError(
            f'should be a JMESPath such as "data.reply", and "{expression}" is not one'
        ) from None
    return expression


def _table_or_json(body: Any) -> Any:
    if body == "{message}":
        return PlainText(body)
    try:
        return json.loads(body) if isinstance(body, str) else body
    except ValueError as error:
        raise ValueError(f"should be a table, or JSON with its placeholders in quotes ({error})") from None


JmesPath = Annotated[str, AfterValidator(_compiles)]
Body = Annotated[Any, BeforeValidator(_table_or_json)]
Method = Annotated[Literal["POST", "PUT", "PATCH", "GET"], BeforeValidator(lambda name: str(name).upper())]


class Login(Settings):
    url: str
    """Whole, or relative to the target's."""
    headers: dict[str, str] = {}
    body: Body = None
    token: JmesPath | None = None
    """Where the token is in the answer. A login that only sets a cookie has none."""


class Resume(Settings):
    """The request that answers an approval. It has the target's headers."""

    url: str = ""
    """Whole, or relative to the target's."""
    method: Method = "POST"
    body: Body = None
    approve: Any = True
    decline: Any = False


class HttpSettings(DriverSettings):
    url: AnyAddress | None = None
    method: Method = "POST"
    headers: dict[str, str] = {}
    body: Body = None
    history_entry: JmesPath = "{role: role, content: content}"
    attachment_entry: JmesPath = "{name: name, media_type: media_type, base64: base64}"
    login: Login | None = None
    resume: Resume | None = None

    format: Literal["json", "sse", "ndjson", "text"] | None = None
    """Unless it is given, the answer's content type tells."""
    events: JmesPath | None = None
    """Where one JSON answer lists several messages or steps."""
    end: JmesPath | None = None
    ignore: JmesPath | None = None
    reply: JmesPath | None = None
    """Without it, the answer is the text itself."""
    thinking: JmesPath | None = None
    cut_off: JmesPath | None = None
    error: JmesPath | None = None
    conversation_id: JmesPath | None = None
    agent: JmesPath | None = None
    tool_calls: JmesPath | None = None
    tool_results: JmesPath | None = None
    handovers: JmesPath | None = None
    approvals: JmesPath | None = None
    buttons: JmesPath | None = None
    tokens: JmesPath | None = None

    @property
    def placeholders(self) -> set[str]:
        return placeholders_in(self.url, self.headers, self.body)

    @property
    def resume_placeholders(self) -> set[str]:
        return placeholders_in(self.resume.url, self.resume.body) if self.resume else set()

    @property
    def is_socket(self) -> bool:
        return (self.url or "").lower().startswith("ws")

    @property
    def streams(self) -> bool:
        return self.is_socket or (self.format != "json" and bool(self.format or self.end))

    @property
    def sends_attachments(self) -> bool:
        return "attachments" in self.placeholders or self._history_holds("attachments")

    def _history_holds(self, key: str) -> bool:
        return "history" in self.placeholders | self.resume_placeholders and key in self.history_entry

    @model_validator(mode="after")
    def _placeholders_make_sense(self) -> Self:
        _refuse_unknown(self.placeholders, _OF_A_MESSAGE | _OF_THE_LAUNCHER)
        _refuse_unknown(self.resume_placeholders, _OF_A_DECISION)
        if self.login:
            _refuse_unknown(placeholders_in(self.login.url, self.login.headers, self.login.body), set())
        sent = placeholders_in(self.body) if self.is_socket else self.placeholders
        if not sent & {"message", "history"}:
            raise ValueError('never sends the message: put "{message}" in its body')
        if "token" in self.placeholders | self.resume_placeholders and not (self.login and self.login.token):
            raise ValueError('uses {token}, so [target.login] needs "token", to say where its answer has one')
        return self

    @model_validator(mode="after")
    def _paths_make_sense(self) -> Self:
        if self.approvals and not ("decision" in self.resume_placeholders or self._history_holds("approval")):
            raise ValueError(
                'has "approvals", but never sends my answer: put "{decision}" in [target.resume]'
            )
        if self.tool_results and not self.tool_calls:
            raise ValueError('has "tool_results", so it also needs "tool_calls"')
        if self.is_socket and self.resume and (self.resume.url or self.resume.body is None):
            raise ValueError('is a WebSocket, so [target.resume] takes a "body" and no "url"')
        return self


def _refuse_unknown(used: set[str], known: set[str]) -> None:
    for name in sorted(used - known):
        if not name.startswith("user."):
            raise ValueError(f"has the unknown placeholder {{{name}}}. {suggest(name, {*known, 'user.KEY'})}")
