"""What kind of target is at an address. Only that server is asked.

asking     the requests, and a record of them
services   servers that say what they are when asked, which costs no model call
endpoints  chat endpoints, which show it only in their answer to a greeting
answers    where in such an answer the reply is
curl       a pasted command, as the request that it would send
example    the target that takes such a request
"""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace

from hubspec.authoring.detection.answers import Place
from hubspec.authoring.detection.asking import KEY, Asker, Found, NeedsKey
from hubspec.authoring.detection.endpoints import greet
from hubspec.authoring.detection.services import identify
from hubspec.errors import Broken
from hubspec.profiles import TargetSettings, validate

__all__ = ["KEY", "Found", "NeedsKey", "Place", "Unrecognised", "detect"]


class Unrecognised(Broken):
    was_refused = False
    unclear: Found | None = None
    """What it may be, if someone says where in its answer the reply is."""


def detect(url: str, model: str = "", *, key: str = "", headers: Mapping[str, str] | None = None) -> Found:
    """Raises Unrecognised, with what was tried, if it cannot tell. It may say "hello" a few times."""
    validate(TargetSettings, {"kind": "http", "url": url}, "--url")
    with closing(Asker(url, key, headers)) as asker:
        # Someone may well paste the address of a server's page, or of one of its routes.
        found = identify(asker, asker.path, model) or greet(asker, model)
        found = found or (identify(asker, "", model) if asker.path.strip("/") else None)
    if found:
        return replace(found, needs_key=asker.needs_key)
    cure = (
        f"It wants a key. Put one in the environment variable {KEY}, to be sent as a bearer token."
        if asker.was_refused
        else "Give the whole address of its chat route."
    )
    error = Unrecognised(
        f"hubspec cannot tell what kind of target is at {asker.shown}. It tried:",
        details=asker.tried,
        cure=f"{cure} Or name the kind, as in --kind http, and then edit profiles/default.toml.",
    )
    error.was_refused, error.unclear = asker.was_refused, asker.unclear
    raise error
