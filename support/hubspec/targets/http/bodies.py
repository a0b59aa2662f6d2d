"""A request's body, as JSON, a form or plain text."""

from collections.abc import Sequence
from typing import Any

import httpx

from hubspec.targets.capabilities import Attachment
from hubspec.targets.http.settings import PlainText
from hubspec.targets.http.templates import LookUp, as_text, fill_json

_FILES = "{attachments}"


def content(
    template: Any, headers: dict[str, str], look_up: LookUp, files: Sequence[Attachment] = ()
) -> dict[str, Any]:
    """The arguments of a request whose body is sent as its content type says."""
    body, media_type = fill_json(template, look_up), headers.get("content-type", "").lower()
    if isinstance(template, PlainText):
        return {"content": _bytes(body), "headers": {"content-type": "text/plain; charset=utf-8"} | headers}
    is_multipart = "multipart/form-data" in media_type
    if not (isinstance(body, dict) and (is_multipart or "x-www-form-urlencoded" in media_type)):
        return {"json": body, "headers": headers}
    uploads = [name for name in body if isinstance(template, dict) and template[name] == _FILES]
    fields = {name: _field(value) for name, value in body.items() if name not in uploads}
    if not (is_multipart or (uploads and files)):
        return {"form": fields, "headers": headers}
    parts: list[tuple[str, Any]] = [
        (name, (None, _bytes(each)))
        for name, value in fields.items()
        for each in (value if isinstance(value, list) else [value])
    ]
    parts += [(name, (file.name, file.data, file.media_type)) for name in uploads for file in files]
    encoded = httpx.Request("POST", "/", files=parts)
    return {"content": encoded.read(), "headers": headers | {"content-type": encoded.headers["content-type"]}}


def _field(value: Any) -> Any:
    """A list of plain values repeats its field. Anything with more structure is sent as JSON text."""
    items = value if isinstance(value, list) else [value]
    return as_text(value) if not items or any(isinstance(each, dict | list) for each in items) else value


def _bytes(value: Any) -> bytes:
    return as_text(value).encode(errors="replace")
