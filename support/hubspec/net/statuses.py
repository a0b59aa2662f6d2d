"""What an HTTP error status means, and what to try."""

import json
from typing import Any

from hubspec.errors import Broken, Unreadable
from hubspec.net.http import Response
from hubspec.net.rate_limits import retry_after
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
        407: "Put the proxy's login into HTTP_PROXY, as in http://name:password@host:port.",
        429: 'It is limiting requests: run fewer at once, set "requests_per_minute", or raise its limit.',
        500: server and f"Check {server}.",
    }
    if 300 <= response.status < 400 and (location := response.headers.get("location")):
        reason = f"it redirects to {location.partition('?')[0]}"
        cures[response.status] = (
            "If that is the right address, put it into the profile. Only a 307 or 308 on the same server "
            "is followed, so that no key goes elsewhere."
        )
    elif response.status == 429 and (asked := retry_after(response.headers.get("retry-after", ""))):
        cures[429] = f"It asks for a wait of {asked:.0f} s, more than the timeout has left. {cures[429]}"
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
