"""The secrets that this process knows, and their removal from anything that is shown or stored."""

import base64
import dataclasses
import json
from collections.abc import Iterator
from enum import Enum
from typing import Any, TypeVar, cast
from urllib.parse import quote, quote_plus

MASK = "***"
SHORTEST = 4
"""Masking anything shorter would shred ordinary words."""

T = TypeVar("T")

_spellings: list[str] = []


def keep_secret(value: str) -> None:
    """Mask `value` from now on, also as it looks inside a URL, JSON or Base64."""
    value = value.strip()  # as a header carries it, also when it was read from a file with CRLF
    if len(value) < SHORTEST or value in _spellings:
        return
    encoded = base64.b64encode(value.encode(errors="replace")).decode()
    spellings = {value, quote(value, safe=""), quote_plus(value), json.dumps(value)[1:-1], encoded}
    _spellings[:] = sorted({*_spellings, *spellings}, key=len, reverse=True)


def mask(value: T) -> T:
    """`value`, or a copy if it holds secrets: text, bytes, or dataclasses and containers of them."""
    if not _spellings:
        return value
    # Each login adds a secret, so trying every one on every piece of text would slow a long run down.
    everything = "\0".join(_texts(value))
    present = [secret for secret in _spellings if secret in everything]
    return cast(T, _mask(value, present)) if present else value


def _texts(value: Any) -> Iterator[str]:
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, bytes):
            yield item.decode(errors="replace")
        elif isinstance(item, dict):
            pending += [*item, *item.values()]
        elif isinstance(item, list | tuple):
            pending += item
        elif dataclasses.is_dataclass(item) and not isinstance(item, type):
            pending += [getattr(item, field.name) for field in dataclasses.fields(item) if field.init]


def _mask(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, Enum):
        return value
    if isinstance(value, str | bytes):
        for secret in secrets:
            pair = (secret, MASK) if isinstance(value, str) else (secret.encode(), MASK.encode())
            value = cast(Any, value).replace(*pair)
        return value
    if isinstance(value, dict):
        return {_mask(key, secrets): _mask(item, secrets) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_mask(item, secrets) for item in value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = [field.name for field in dataclasses.fields(value) if field.init]
        return dataclasses.replace(value, **{name: _mask(getattr(value, name), secrets) for name in names})
    return value
