"""`${NAME}` and `${NAME:-default}` in a profile, and which values count as secrets."""

import os
import re
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from hubspec.errors import BadInput
from hubspec.secrets import keep_secret

_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
_SECRET_NAME = re.compile(
    r"(key|token|secret|password|passwd|authorization|cookie|signature)$", re.IGNORECASE
)
_PUBLIC_KEYS = {"url", "launch", "model", "mode", "kind", "port", "repository", "cassette", "script"}


def expand(value: Any, source: str, path: tuple[str, ...] = ()) -> Any:
    """`value` with variables filled in. Secrets met on the way are masked from then on."""
    if isinstance(value, dict):
        return {key: expand(item, source, (*path, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [expand(item, source, path) for item in value]
    if not isinstance(value, str):
        return value
    text = _VARIABLE.sub(lambda found: _look_up(found, source, path), value)
    # A login's `token` says where the token is, and a value in braces is filled in later.
    if _SECRET_NAME.search(path[-1]) and path[-2:] != ("login", "token") and "{" not in text:
        keep_secret(text.removeprefix("Bearer ").removeprefix("Basic "))
    if path[-1] == "url":
        _keep_credentials_secret(text)
    return text


def _look_up(found: re.Match[str], source: str, path: tuple[str, ...]) -> str:
    name, default = found.groups()
    value = os.environ.get(name, "")
    if not value and default is None:
        raise BadInput(
            f'{source}: "{".".join(path)}" needs the environment variable {name}, which is not set.'
        )
    if _SECRET_NAME.search(name) or not (path[-1] in _PUBLIC_KEYS or path[0] in ("timeouts", "roster")):
        keep_secret(value)
    return value or default


def _keep_credentials_secret(url: str) -> None:
    try:
        parts = urlsplit(url)
    except ValueError:
        return  # reported when the address is validated
    if parts.username or parts.password:
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        keep_secret(password or user)  # a name without a password is a token
        keep_secret(f"{user}:{password}")  # what the Authorization header encodes
    for name, value in parse_qsl(parts.query):
        if _SECRET_NAME.search(name) and "{" not in value:
            keep_secret(value)
