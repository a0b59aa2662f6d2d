"""The secrets that this process knows, and their removal from anything that is shown or stored."""

import base64
import dataclasses
import functools
import itertools
import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from typing import Any, TypeVar, cast
from urllib.parse import unquote

MASK = "***"
SHORTEST = 4
"""Masking anything shorter would shred ordinary words."""
_PLACEHOLDERS = {"none", "null", "empty", "dummy", "fake", "test", "unused", "ollama"}
"""What people give as the key to a server that wants none."""

T = TypeVar("T")

_spellings: list[str] = []
_adding = threading.Lock()
_OTHER_WAYS = {" ": r"|\+", "\n": r"|\\n", "\r": r"|\\r", "\t": r"|\\t"}
_URL_SAFE = str.maketrans("+/", "-_")


def keep_secret(value: str) -> None:
    """Mask `value` from now on, also as it looks inside a URL, JSON or Base64."""
    value = value.strip()  # as a header carries it, also when it was read from a file with CRLF
    if len(value) < SHORTEST or value.lower() in _PLACEHOLDERS or value in _spellings:
        return
    encoded = set(_in_base64(value.encode(errors="replace")))
    spellings = {value, *encoded, *(each.translate(_URL_SAFE) for each in encoded)}
    with _adding:
        _spellings[:] = sorted({*_spellings, *spellings}, key=len, reverse=True)


def _in_base64(data: bytes) -> Iterator[str]:
    """On its own, and as part of a longer text, where it has one of three looks."""
    yield base64.b64encode(data).decode()
    for before, mixed in enumerate((0, 2, 3)):  # The letters at each end depend on its neighbours.
        inner = base64.b64encode(bytes(before) + data).decode()[mixed : (before + len(data)) * 4 // 3]
        if len(inner) >= 2 * SHORTEST:
            yield inner


@functools.cache
def _pattern(secret: str) -> re.Pattern[str]:
    """Any of its characters may be percent-encoded, and any but a letter or digit escaped as in JSON."""

    def ways(character: str) -> str:
        percent = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace"))
        if character.isascii() and character.isalnum():
            return f"(?:{character}|(?i:{percent}))"
        units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
        escaped = "".join(rf"\\{{1,4}}u{unit}" for unit in units)
        plain = rf"\\{{0,7}}{re.escape(character)}"
        return f"(?:(?i:{percent}|{escaped})|{plain}{_OTHER_WAYS.get(character, '')})"

    return re.compile("".join(map(ways, secret)))


@functools.cache
def _plainest_part(secret: str) -> str:
    return max(re.split("[^A-Za-z0-9]", secret), key=len)


def mask(value: T) -> T:
    """`value`, or a copy if it holds secrets: text, bytes, or dataclasses and containers of them."""
    if not _spellings:
        return value
    # Each login adds a secret, so trying every one on every piece of text would slow a long run down.
    everything = "\0".join(_texts(value))
    everything += unquote(unquote(everything)) if "%" in everything else ""
    present = [_pattern(secret) for secret in list(_spellings) if _plainest_part(secret) in everything]
    present = [secret for secret in present if secret.search(everything)]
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
            yield from ("".join(part[key] for part, key in strand) for strand in _strands(item))


def _strands(holder: Any) -> list[list[tuple[Any, Any]]]:
    """Where `holder.raw` is the pieces of a stream: the places of the texts that continue each other."""
    if not isinstance(pieces := getattr(holder, "raw", None), list):
        return []
    strands: dict[tuple[Any, ...], list[tuple[Any, Any]]] = defaultdict(list)
    pending: list[tuple[Any, tuple[Any, ...]]] = [(pieces, ())]
    for part, path in pending:
        for key, item in part.items() if isinstance(part, dict) else enumerate(part):
            place = (*path, key) if isinstance(part, dict) else path
            if isinstance(item, str):
                strands[place].append((part, key))
            elif isinstance(item, dict | list):
                pending.append((item, place))
    return [strand for strand in strands.values() if len(strand) > 1]


def _mask_across(strand: list[tuple[Any, Any]], secret: re.Pattern[str]) -> None:
    """In place. The mask goes into the piece where the secret begins."""
    letters = list(text := "".join(part[key] for part, key in strand))
    for found in secret.finditer(text):
        letters[found.start() : found.end()] = [MASK, *[""] * (len(found[0]) - 1)]
    start = 0
    for part, key in strand:
        end = start + len(part[key])
        part[key], start = "".join(letters[start:end]), end


def _mask(value: Any, secrets: list[re.Pattern[str]]) -> Any:
    if isinstance(value, Enum):
        return value
    if isinstance(value, bytes):
        return _mask(value.decode(errors="surrogateescape"), secrets).encode(errors="surrogateescape")
    if isinstance(value, str):
        for secret in secrets:
            value = secret.sub(MASK, value)
        return value
    if isinstance(value, dict):
        return {_mask(key, secrets): _mask(item, secrets) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_mask(item, secrets) for item in value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = [field.name for field in dataclasses.fields(value) if field.init]
        copy = dataclasses.replace(value, **{name: _mask(getattr(value, name), secrets) for name in names})
        for strand, secret in itertools.product(_strands(copy), secrets):
            _mask_across(strand, secret)
        return copy
    return value
