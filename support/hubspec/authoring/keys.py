"""The keys in a request. They are kept in the project's .env, and the profile names only variables."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from urllib.parse import unquote, urlsplit

from hubspec.authoring.detection import Found
from hubspec.profiles import Project
from hubspec.secrets import keep_secret
from hubspec.text.decoding import decode_exactly, read_bytes
from hubspec.text.saving import save_whole

_OF_A_KEY = re.compile(r"key|token|secret|pass|auth|sig|session|[cx]srf|credential|jwt|code|sid$|pin$", re.I)
_OF_A_KEY_IN_A_BODY = re.compile(r"(key|token|secret|password|passwd|signature|auth|authorization)$", re.I)
_HARMLESS = re.compile(r"[A-Za-z_-]{0,15}|v?[\d.-]{1,10}(-preview)?")
"""A word, a version or a date. Any other value is taken for a key, whatever its name."""
_PLACEHOLDER = re.compile(r"\{(message|history|conversation)\}")
_PUBLIC_HEADERS = ("content-type", "accept", "accept-language", "origin", "user-agent")
_SHORTEST = 8
"""A shorter key, such as "test", may well be part of the address by chance."""

Swap = Callable[[str, str], str]
"""From a key's name and value to what stands in its place."""


def keep_keys_secret(found: Found) -> None:
    def keep(_: str, value: str) -> str:
        keep_secret(value)
        keep_secret(unquote(value))
        return value

    _swapped(found, keep)


def without_keys(found: Found, typed: str, prefix: str, project: Project) -> tuple[Found, dict[str, str]]:
    """With a new variable in the place of each key, and their values. `typed` is a key wherever it stands."""
    variables: dict[str, str] = {}
    taken = {*os.environ, *re.findall(r"(\w+)\s*=", _dotenv(project)[0])}

    def variable_for(name: str, value: str) -> str:
        stem = "_".join(re.findall("[A-Z0-9]+", f"{prefix} {name}".upper())).removesuffix("_KEY")
        stem = stem if stem[:1].isalpha() else f"BOT_{stem}"
        variable, number = f"{stem}_KEY", 1  # with that ending it is masked, also in an address
        while variable in taken or variable in variables:
            number += 1
            variable = f"{stem}_{number}_KEY"
        variables[variable] = value
        return f"${{{variable}}}"

    public = _swapped(found, variable_for)
    if typed and _replaced([public.url, public.keys], typed, "") != [public.url, public.keys]:
        url, keys = _replaced([public.url, public.keys], typed, variable_for("api_key", typed))
        public = replace(public, url=url, keys=keys)
    return public, variables


def store(variables: dict[str, str], project: Project) -> None:
    """Adds to .env, which only its owner may read if it is new, and which git is told to leave out."""
    ignored = project.root / ".gitignore"
    listed = read_bytes(ignored) if ignored.exists() else b""
    if not {b".env", b"/.env"} & set(listed.splitlines()):
        save_whole(ignored.resolve(), listed + b"\n" * (listed[-1:] not in b"\n") + b".env\n")
    path, (text, encoding) = (project.root / ".env").resolve(), _dotenv(project)
    text += "\n" * (text[-1:] not in "\n")
    for name, value in variables.items():
        text += "{}='{}'\n".format(name, re.sub(r"['\\]", r"\\\g<0>", value))
    path.touch(mode=0o600)
    save_whole(path, text.encode(encoding))


def _dotenv(project: Project) -> tuple[str, str]:
    path = project.root / ".env"
    return decode_exactly(read_bytes(path), ".env") if path.is_file() else ("", "utf-8")


def _replaced(value: Any, key: str, variable: str) -> Any:
    if isinstance(value, dict):
        return {name: _replaced(inner, key, variable) for name, inner in value.items()}
    if isinstance(value, list):
        return [_replaced(inner, key, variable) for inner in value]
    return value.replace(key, variable) if isinstance(value, str) and len(key) >= _SHORTEST else value


def _swapped(found: Found, swap: Swap) -> Found:
    keys, address = dict(found.keys), urlsplit(found.url)
    if "api_key" in keys:
        keys["api_key"] = swap("api_key", keys["api_key"])
    if "headers" in keys:
        keys["headers"] = {name: _header(name, value, swap) for name, value in keys["headers"].items()}
    if "body" in keys:
        keys["body"] = _body("", keys["body"], swap)
    return replace(found, url=address._replace(query=_pairs(address.query, "&", swap)).geturl(), keys=keys)


def _value(name: str, value: str, swap: Swap) -> str:
    is_harmless = _HARMLESS.fullmatch(value) and not _OF_A_KEY.search(name)
    return value if is_harmless or not value or _PLACEHOLDER.fullmatch(value) else swap(name, value)


def _pairs(text: str, between: str, swap: Swap) -> str:
    """Those of a query or a cookie. Each value is a key of its own, so that it is masked when seen alone."""

    def pair(text: str) -> str:
        name, equals, value = text.partition("=")
        return name + equals + _value(name, value, swap) if equals else _value("", name, swap)

    return between.join(map(pair, text.split(between)))


def _header(name: str, value: str, swap: Swap) -> str:
    if name in _PUBLIC_HEADERS:
        return value
    if name == "cookie":
        return _pairs(value, ";", swap)
    if name == "referer":
        page, mark, query = value.partition("?")
        return page + mark + _pairs(query, "&", swap)
    if scheme := re.match(r"(Bearer|Basic|Token) +", value, re.IGNORECASE):
        return scheme[0] + swap("api_key" if name == "authorization" else name, value[scheme.end() :])
    return _value(name, value, swap)


def _body(name: str, value: Any, swap: Swap) -> Any:
    if isinstance(value, dict):
        return {key: _body(key, inner, swap) for key, inner in value.items()}
    if isinstance(value, list):
        return [_body(name, inner, swap) for inner in value]
    return _value(name, value, swap) if isinstance(value, str) and _OF_A_KEY_IN_A_BODY.search(name) else value
