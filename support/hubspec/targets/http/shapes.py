"""What a path finds, read as text, calls, results, hand-overs, approvals, buttons or token counts."""

from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from hubspec.conversation import Approval, Handover, Tokens, ToolCall, ToolResult
from hubspec.conversation.tool_outcomes import is_failure
from hubspec.errors import Unreadable
from hubspec.protocols.parsing import token_counts, tool_call
from hubspec.targets.http.templates import as_text
from hubspec.text.wording import shorten

_COUNTS = (("prompt", "answer"), ("prompt_tokens", "completion_tokens"), ("input_tokens", "output_tokens"))


def search(path: str | None, data: Any) -> Any:
    try:
        return None if path is None else jmespath.search(path, data)
    except JMESPathError as error:
        raise Unreadable(f'"{path}" does not fit the answer: {shorten(str(error))}') from None


def each_of(found: Any) -> list[Any]:
    """A path may find one thing or a list, and gives `false` where its condition does not hold."""
    return [each for each in (found if isinstance(found, list) else [found]) if each]


def text(found: Any, between: str) -> str | None:
    """None for a value that says nothing."""
    values = found if isinstance(found, list) else [found]
    parts = [each for each in values if not isinstance(each, bool) and each not in (None, {}, [], [None])]
    if not parts:
        return None
    return between.join(parts) if all(isinstance(each, str) for each in parts) else as_text(found)


def call(found: Any) -> ToolCall:
    given = found if isinstance(found, dict) else {"name": found}
    function = _function(given)
    if not isinstance(function, dict) or not isinstance(function.get("name"), str):
        raise _lacking("A tool call has no name", found, "tool_calls", "{name: tool, arguments: input}")
    return tool_call(function["name"], function.get("arguments"), given.get("id"))


def result(found: Any) -> ToolResult:
    given = found if isinstance(found, dict) else {}
    if not ((given.get("id") or given.get("name")) and given.keys() & {"result", "error"}):
        what = "A tool's result lacks its call's id or name, or the result itself"
        raise _lacking(what, found, "tool_results", "{name: tool, result: output}")
    error = given.get("error")
    said = error if error and error is not True else given.get("result")
    return ToolResult(as_text(given.get("id")), as_text(said), is_failure(given), as_text(given.get("name")))


def is_error_event(data: Any) -> bool:
    """By the usual names. An "error" among other keys may be that of a tool, which the bot gets over."""
    given = data if isinstance(data, dict) else {}
    return "error" in (given.get("type"), given.get("event")) or (
        len(given) == 1 and bool(given.get("error"))
    )


def lacks_arguments(found: Any) -> bool:
    """A call without any has `{}`. Null is what a path gives for a key that is not there."""
    return not isinstance(found, dict) or _function(found).get("arguments") is None


def _function(call: dict[str, Any]) -> Any:
    return call.get("custom") or call.get("function", call)


def handover(found: Any) -> Handover:
    given = found if isinstance(found, dict) else {"to": found}
    if not (given.get("to") and isinstance(given["to"], str)):
        raise _lacking(
            "A hand-over names nobody to take it", found, "handovers", "{from: source, to: target}"
        )
    return Handover(as_text(given.get("from")), given["to"])


def approval(found: Any) -> Approval:
    given = found if isinstance(found, dict) else {"text": "Approve?" if found is True else found}
    identifier, asked, tool, waiting = (as_text(given.get(key)) for key in ("id", "text", "tool", "call"))
    return Approval(asked or tool or as_text(found), tool=tool, call=waiting, id=identifier)


def button(found: Any) -> tuple[str, str]:
    """Its label and its payload."""
    given = found if isinstance(found, dict) else {"label": found}
    if not (label := as_text(given.get("label") or given.get("title"))):
        raise _lacking("A button has no label", found, "buttons", "{label: text, payload: value}")
    return label, as_text(given.get("payload")) or label


def tokens(found: Any) -> Tokens | None:
    """None where the path has built a table out of nothing."""
    if isinstance(found, dict) and all(each is None for each in found.values()):
        return None
    # A total alone fits any of the forms, so the one whose keys it has comes first.
    for keys in sorted(_COUNTS, key=lambda keys: not (isinstance(found, dict) and keys[0] in found)):
        if counts := token_counts(found, *keys):
            return counts
    raise _lacking(
        "A token count is not two whole numbers", found, "tokens", "{prompt: read, answer: written}"
    )


def _lacking(what: str, found: Any, key: str, shape: str) -> Unreadable:
    return Unreadable(
        f"{what}: {shorten(as_text(found))}", cure=f'Let "{key}" reshape it, as in "items[].{shape}".'
    )
