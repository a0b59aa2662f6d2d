"""Results as versioned JSON, and back."""

import dataclasses
import functools
import json
from pathlib import Path
from typing import Any, TypeVar, cast

import pydantic_core
from pydantic import TypeAdapter

from hubspec.errors import BadInput

FORMAT = 1
"""Goes up when an older release could no longer read what we write. Earlier formats stay readable."""

T = TypeVar("T")


def compact(value: object) -> bytes:
    """`value` on one line, without what is stored elsewhere, such as transcripts and attachment contents."""
    text = json.dumps(value, ensure_ascii=False, default=_plain)
    if "NaN" in text or "Infinity" in text:  # JSON has no such numbers, so they become strings
        text = json.dumps(json.loads(text, parse_constant=str), ensure_ascii=False)
    # UTF-8 cannot hold half a surrogate pair. backslashreplace writes it as \ud800, which is valid JSON.
    return text.encode(errors="backslashreplace")


def readable(value: object) -> bytes:
    """`value` in full and indented, with NaN as a string, since JSON has no such number."""
    try:
        return pydantic_core.to_json(value, indent=2, inf_nan_mode="strings", fallback=repr) + b"\n"
    except ValueError:
        # pydantic's encoder refuses half a surrogate pair and very deep nesting. Targets send both.
        return compact(value) + b"\n"


def load(path: Path, newest: int = FORMAT) -> dict[str, Any]:
    """The JSON of a stored file, once its format number shows that this release can read it."""
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is damaged: it is not valid JSON ({error}).") from None
    if not isinstance(data, dict) or type(data.get("format")) is not int or data["format"] < 1:
        raise BadInput(f"{path} was not written by hubspec: it has no format number.")
    if data["format"] > newest:
        raise BadInput(
            f"{path} has format {data['format']}, and this release of hubspec reads up to format {newest}.",
            cure="Upgrade hubspec.",
        )
    return data


def typed(kind: type[T], data: object, path: Path) -> T:
    """`data`, which came from `path`, as a `kind`."""
    try:
        return cast(T, _adapter(cast(Any, kind)).validate_python(data))
    except pydantic_core.ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise BadInput(f'{path} is damaged at "{place}": {fault["msg"]}.') from None


_adapter = functools.cache(TypeAdapter)


@functools.cache
def _stored_fields(kind: Any) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(kind) if field.metadata.get("stored", True))


def _plain(value: Any) -> object:
    if dataclasses.is_dataclass(value):
        return {name: getattr(value, name) for name in _stored_fields(value.__class__)}
    return "" if isinstance(value, bytes) else repr(value)
