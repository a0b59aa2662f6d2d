"""The secrets that this process knows, and their removal from anything that is shown or stored."""

import base64
import dataclasses
import json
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
    """A copy of `value` without secrets: text, bytes, or dataclasses and containers of them."""
    return cast(T, _mask(value)) if _spellings else value


def _mask(value: Any) -> Any:
    if isinstance(value, Enum):
        return value
    if isinstance(value, str | bytes):
        for secret in _spellings:
            pair = (secret, MASK) if isinstance(value, str) else (secret.encode(), MASK.encode())
            value = cast(Any, value).replace(*pair)
        return value
    if isinstance(value, dict):
        return {_mask(key): _mask(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_mask, value))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = dataclasses.fields(value)
        return dataclasses.replace(value, **{f.name: _mask(getattr(value, f.name)) for f in fields if f.init})
    return value
