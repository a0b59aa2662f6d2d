"""Signs that a path looks in the wrong place. Without them, every `does not` on that path would pass."""

import re
from collections.abc import Iterator
from typing import Any

from hubspec.conversation import Sight, ToolResult
from hubspec.conversation.tool_outcomes import is_failure
from hubspec.errors import Broken
from hubspec.targets.http.settings import PATH_OF, HttpSettings
from hubspec.targets.http.shapes import search
from hubspec.text.wording import shorten

_USUAL_NAMES = {
    Sight.TOOL_CALLS: r"(used|called)?(tool|function)s?(calls?|used?|called|start)?|actions|calls",
    Sight.TOOL_RESULTS: r"(tool|function)s?(call)?(results?|outputs?|responses?|end)",
    Sight.HANDOVERS: r"hand(over|off)s?|(transfer(red)?|hand(ed)?(over|off))to(agent)?",
    Sight.APPROVALS: r"(needs|requires|pending|tool)?(approval|confirmation|interrupt)s?(request|required)?",
    Sight.BUTTONS: r"buttons|quickreplies|suggestedactions",
}
_DEEPEST = 6

_NOUNS = {
    Sight.AGENTS: "agent",
    Sight.TOOL_CALLS: "tool call",
    Sight.TOOL_RESULTS: "tool result",
    Sight.HANDOVERS: "hand-over",
    Sight.APPROVALS: "request for approval",
    Sight.BUTTONS: "button",
    Sight.TOKENS: "token count",
}


def paths(settings: HttpSettings) -> dict[Sight, str]:
    return {sight: path for sight in _NOUNS if (path := getattr(settings, PATH_OF[sight]))}


def doubt(sight: Sight, path: str) -> str:
    return (
        f'hubspec found no {_NOUNS[sight]} at "{shorten(path, 50)}" in any answer. '
        f'If "{PATH_OF[sight]}" is the wrong path, no check on {sight} counts.'
    )


def missed(sight: Sight, path: str, sign: str = "") -> Broken:
    return Broken(
        f'The answer has no {_NOUNS[sight]} at "{shorten(path, 50)}"{sign and f", but {sign}"}.',
        cure=f'Set "{PATH_OF[sight]}" in the profile to where they are.',
    )


def look_elsewhere(sight: Sight, path: str, data: Any) -> Broken | None:
    """For data in which `path` has found nothing. An empty list there shows that the path is right."""
    if sight not in _USUAL_NAMES:
        return None
    names = _USUAL_NAMES[sight] if search(path, data) in (None, False) else ""
    likely = next(_likely(data, names, sight is Sight.TOOL_CALLS, "", _DEEPEST), None)
    return missed(sight, path, f'seems to have one at "{likely}"') if likely else None


def no_arguments(tool: str, path: str) -> Broken:
    return Broken(
        f'The call of "{tool}" at "{shorten(path, 50)}" has no "arguments", so they could not be seen.',
        cure='Let "tool_calls" name them, as in "items[].{name: tool, arguments: input}". '
        "If the bot leaves out empty ones, write: arguments: input || `{}`",
    )


def lost_failure(result: ToolResult, path: str, data: Any) -> Broken | None:
    """A result that seems a success may be marked as failed where the path does not look."""
    if not any(is_failure(each) for each in _holders(data, result.call or result.name, _DEEPEST)):
        return None
    return Broken(
        f'The answer marks "{shorten(result.name or result.call, 60)}" as failed, '
        f'but "{shorten(path, 50)}" leaves that mark out.',
        cure='Let "tool_results" keep it, as in "items[].{name: tool, result: output, error: is_error}".',
    )


def _holders(data: Any, value: str, depth: int) -> Iterator[dict[str, Any]]:
    """The objects that have this value under one of their keys."""
    if isinstance(data, dict) and any(
        isinstance(each, str | int) and str(each) == value for each in data.values()
    ):
        yield data
    if isinstance(data, dict | list) and depth:
        for each in data.values() if isinstance(data, dict) else data:
            yield from _holders(each, value, depth - 1)


def _likely(data: Any, names: str, wants_calls: bool, path: str, depth: int) -> Iterator[str]:
    """Where a key or an event's type has one of the usual names, or there is a name with arguments."""
    if isinstance(data, list) and depth:
        for each in data:
            yield from _likely(each, names, wants_calls, f"{path}[]", depth - 1)
    elif isinstance(data, dict) and depth:
        keys = data.keys()
        if wants_calls and keys & {"name", "tool", "tool_name"} and keys & {"arguments", "args", "input"}:
            yield path.removesuffix(".function").removesuffix("[]") or "@"
        for key, value in data.items():
            inner = f"{path}.{key}".removeprefix(".")
            if key in ("type", "event") and isinstance(value, str) and _is_named(value, names):
                yield f"{inner} == '{value}'"
            is_filled = (value is True and not wants_calls) or (
                isinstance(value, list | dict | str) and value
            )
            if is_filled and _is_named(key, names):
                yield inner
            yield from _likely(value, names, wants_calls, inner, depth - 1)


def _is_named(name: str, names: str) -> bool:
    return bool(names and re.fullmatch(names, re.sub(r"[\W_]", "", name), re.IGNORECASE))
