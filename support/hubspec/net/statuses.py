"""What an HTTP error status means, and what to try."""

import json
from typing import Any

from hubspec.errors import Broken, Unreadable
from hubspec.net.http import Response
from hubspec.text.wording import shorten


def rejection(
    response: Response,
    *,
    credentials: str = "the key or login in the profile",
    address: str = "the url and the model in the profile",
    server: str = "",
    reason: str = "",
) -> Broken:
    """For an error that says nothing about the conversation. The three phrases follow "Check"."""
    cures = {
        401: f"Check {credentials}.",
        403: f"Check {credentials}.",
        404: f"Check {address}.",
        429: "It is limiting requests: run fewer at once, or raise its limit.",
        500: server and f"Check {server}.",
    }
    reason = shorten(reason or stated_error(response) or response.text, 300)
    return Broken(
        f"{response.source} answered HTTP {response.status}{f': {reason}' if reason else '.'}",
        cure=cures.get(response.status, ""),
    )


def stated_error(response: Response) -> str:
    try:
        return error_text(response.json())
    except Unreadable:
        return ""


def error_text(body: Any) -> str:
    """The message of an error body as model servers write it; empty if `body` is not one."""
    if not isinstance(body, dict):
        return ""
    error = body if body.get("object") == "error" else body.get("error")
    if isinstance(error, dict) and error.get("message"):
        return str(error["message"])
    return "" if not error else error if isinstance(error, str) else json.dumps(error)
