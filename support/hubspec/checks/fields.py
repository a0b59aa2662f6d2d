"""Fields of JSON: in a reply, or among a tool call's arguments."""

import json
import re
from collections.abc import Mapping
from typing import Any

from hubspec.checks.matchers import Finding, TextCheck
from hubspec.text.wording import shorten

ABSENT: Any = object()

_FENCED = re.compile(r"\s*```(?:json)?\s*\n(.*)\n\s*```\s*", re.DOTALL | re.IGNORECASE)


def parse(text: str) -> Any:
    """The JSON that `text` is, with or without a code fence around it; else ABSENT."""
    fenced = _FENCED.fullmatch(text)
    try:
        return json.loads(fenced[1] if fenced else text)
    except (ValueError, RecursionError):
        return ABSENT


def field(data: Any, path: str) -> Any:
    """The value at a key, or at a path such as `order.items[0].name`; else ABSENT."""
    if isinstance(data, dict) and path in data:
        return data[path]
    for key in re.findall(r"[^.\[\]]+", path) or [path]:
        if isinstance(data, dict) and key in data:
            data = data[key]
        elif isinstance(data, list) and key.isdecimal() and int(key) < len(data):
            data = data[int(key)]
        else:
            return ABSENT
    return data


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def differences(data: Any, expected: Mapping[str, str]) -> list[str]:
    """How `data` departs from a table of fields and values. Fields that the table leaves out are free."""
    found = []
    for path, cell in expected.items():
        value = field(data, path)
        if value is ABSENT:
            found.append(f'no field "{path}"')
        elif not _equal(value, cell):
            found.append(f'"{path}" is {shorten(json.dumps(value, ensure_ascii=False))}, not {cell}')
    return found


def _equal(value: Any, cell: str) -> bool:
    """A cell has no types: 7 stands for the number and for the text, and "7" for the text alone."""
    if value == cell:
        return True
    wanted = parse(cell)
    return bool(value == wanted) and isinstance(value, bool) == isinstance(wanted, bool)


def is_json(expected: Mapping[str, str]) -> TextCheck:
    def examine(text: str) -> Finding:
        data = parse(text)
        if data is ABSENT:
            return Finding(False, "is not JSON")
        if wrong := differences(data, expected):
            return Finding(False, f"is JSON, but {'; '.join(wrong)}")
        return Finding(True, "is JSON with those fields" if expected else "is JSON")

    return TextCheck("is JSON with the given fields", examine)
