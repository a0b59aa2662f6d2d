"""One HTTP request as a route sees it, and the table in which routes are listed."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NoReturn, TypeVar

from starlette.requests import Request

from hubspec.practice.api.access import Access, Caller
from hubspec.practice.channels import Channel
from hubspec.practice.hub import Hub
from hubspec.practice.switches import Switches
from hubspec.practice.wire import Json, Refusal

T = TypeVar("T")

OK = {"status": "ok"}

_JSON_NAMES = {str: "a string", bool: "true or false", list: "an array", dict: "an object"}


@dataclass(frozen=True)
class Fields:
    """A JSON object from a client. A missing field is empty; one of the wrong type is refused."""

    data: Json

    @classmethod
    def parse(cls, body: bytes) -> "Fields":
        try:
            data = json.loads(body or b"{}", parse_constant=_not_json)
        except (ValueError, RecursionError) as error:
            raise Refusal(f"invalid JSON: {error}") from None
        return cls(_checked(data, dict, "the body"))

    def text(self, name: str) -> str:
        return self._get(name, str)

    def required(self, name: str) -> str:
        if not self.text(name).strip():
            raise Refusal(f"{name} required")
        return self.text(name)

    def flag(self, name: str) -> bool:
        return self._get(name, bool)

    def texts(self, name: str) -> list[str]:
        return [_checked(item, str, f"each of {name}") for item in self._get(name, list)]

    def object(self, name: str) -> "Fields":
        return Fields(self._get(name, dict))

    def objects(self, name: str) -> "list[Fields]":
        return [Fields(_checked(item, dict, f"each of {name}")) for item in self._get(name, list)]

    def _get(self, name: str, kind: type[T]) -> T:
        value = self.data.get(name)
        return kind() if value is None else _checked(value, kind, name)


def _checked(value: object, kind: type[T], what: str) -> T:
    if not isinstance(value, kind):
        raise Refusal(f"{what} must be {_JSON_NAMES[kind]}")
    return value


def _not_json(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON value")


@dataclass(frozen=True)
class Call:
    hub: Hub
    switches: Switches
    access: Access
    caller: Caller
    request: Request
    body: Fields

    def path(self, name: str) -> str:
        return str(self.request.path_params[name])

    def query(self, name: str, *, required: bool = False) -> str:
        value = self.request.query_params.get(name, "")
        if required and not value:
            raise Refusal(f"{name} query parameter required")
        return value

    @property
    def limit(self) -> int:
        text = self.query("limit") or "50"
        if not (text.isdecimal() and len(text) < 10 and int(text) > 0):
            raise Refusal(f"limit must be a whole number above zero, not {text!r}")
        return int(text)

    def channel(self, name: str, *, status: int = 404) -> Channel:
        """A channel that the caller may enter; `status` is this route's answer to an unknown name."""
        channel = self.hub.channels.get(name, status=status)
        self.caller.check_may_enter(channel)
        return channel


Handler = Callable[[Call], object]
"""Gives the JSON to answer with, or None for 204. It may be async."""

Guard = Literal["nobody", "client", "session"]
"""What a route asks for: nothing; the hub token and the rate limit; or those and a login."""


@dataclass
class Routes:
    table: list[tuple[str, str, Guard, Handler]] = field(default_factory=list)

    def on(self, method_and_path: str, guard: Guard = "session") -> Callable[[Handler], Handler]:
        method, path = method_and_path.split()

        def register(handler: Handler) -> Handler:
            self.table.append((method, path, guard, handler))
            return handler

        return register
