"""What a tool's result says of its call: that it failed, or that it was declined."""

import json
import re
from collections.abc import Iterator
from typing import Any

TOOL_ERROR = r"^(an )?error|^\W{1,6}error\**[\]:]"
"""The OpenAI Agents SDK says "An error occurred" in place of a tool's exception. Others say "[ERROR]"."""
TOOL_DECLINED = (
    r"(?<!\bthe )(?<!\ba )(?<!\byour )"  # "the rejected parcel" says nothing of the call
    r"\b(declined|denied|rejected|refused|interrupted|not (been )?(approved|executed))\b"
    r"""(?!["']?\s*[:=]\s*(false|null|none)\b|["']:\s*([\d\[]|""|''|\{\}))"""  # nor does `"rejected": []`
)

_WRAPPERS = ("result", "output", "content", "structuredContent")
_DEEPEST = 4
_OPENING = re.compile(r"""\A[\s{"']+((result|output|content)["']\s*:[\s{"']*)?""")
_PAIR = re.compile(r"""["'](\w+)["']:\s*(?:(true|false)|["'](\w+)["'])""", re.IGNORECASE)


def is_failure(given: dict[str, Any]) -> bool:
    """By the usual marks. An error with a fraction is a measurement."""
    error = given.get("error")
    return (
        bool(error and not isinstance(error, float) and str(error).lower() != "none")
        or any(given.get(key) for key in ("is_error", "isError"))
        or any(given.get(key) is False for key in ("ok", "success"))
        or str(given.get("status")).lower() in ("error", "failed")
    )


def says_failed(pattern: str, result: str) -> bool:
    return any(
        is_failure(each)
        if isinstance(each, dict)
        else each.startswith("Traceback (most") or says(pattern, each)
        for each in _layers(result, _DEEPEST)
    )


def says(pattern: str, result: str) -> bool:
    """Frameworks wrap a result in JSON, so the pattern may also fit after `{"` or `{"result": "`."""
    unwrapped = _OPENING.sub("", result)
    if re.match(r"""error["']\s*:\s*(null|false|None|False|0\b|""|''|\[\]|\{\})""", unwrapped):
        return False
    return any(re.search(pattern, text, re.IGNORECASE) for text in (result, unwrapped))


def _layers(value: Any, depth: int) -> Iterator[str | dict[str, Any]]:
    """A result, and what a framework or MCP has wrapped in it."""
    inner: list[Any] = []
    if isinstance(value, str):
        yield value
        inner = [_data(value)]
    elif isinstance(value, list):
        inner = [
            each.get("text") for each in value[:1] if isinstance(each, dict) and each.get("type") == "text"
        ]
    elif isinstance(value, dict):
        yield value
        # Beside "ok": true, a result that has failed is one that the tool has looked up.
        inner = [] if True in (value.get("ok"), value.get("success")) else [*map(value.get, _WRAPPERS)]
    for each in inner if depth else ():
        yield from _layers(each, depth - 1)


def _data(text: str) -> Any:
    """Of an object that is cut short, or written as Python prints it, only the first plain fields."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        pairs = _PAIR.findall(re.split(r"[{\[]", "'" + _OPENING.sub("", text), maxsplit=1)[0])
        return {key: word or truth.lower() == "true" for key, truth, word in pairs}
