"""What a model said, whichever protocol carried it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from hubspec.conversation import ToolCall
from hubspec.errors import Unreadable
from hubspec.text.thinking import split_thinking
from hubspec.text.wording import shorten


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    """What the user would see: a leading <think> block is moved to `thinking`."""
    thinking: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    raw: Any = None
    """The JSON body, or the list of a stream's JSON pieces."""
    finish_reason: str = ""
    """In the server's words; "length" means that a token limit cut it short."""
    written: str = ""
    """The text as the model wrote it, <think> block and all."""


class ReportedError(Unreadable):
    """The server sent an error where a completion should be. `reason` is in its own words."""

    def __init__(self, reason: str) -> None:
        super().__init__(f'The server sent an error instead of an answer: "{shorten(reason, 300)}".')
        self.reason = reason


def assemble(written: str, thinking: str, calls: Iterable[ToolCall], raw: Any, finish: Any) -> Completion:
    # A server that cuts UTF-16 text can put the halves of one emoji in two pieces.
    written, thinking = (_join_surrogates(text) for text in (written, thinking))
    text, thought = split_thinking(written)
    thinking = "\n".join(filter(None, (thinking, thought)))
    return Completion(text, thinking, tuple(calls), raw, str(finish or ""), written)


def error_text(body: Any) -> str:
    """The message of an error body in either protocol; empty if `body` is not one."""
    if not isinstance(body, dict):
        return ""
    error = body if body.get("object") == "error" else body.get("error")
    if isinstance(error, dict) and error.get("message"):
        return str(error["message"])
    return "" if not error else error if isinstance(error, str) else json.dumps(error)


def checked(body: Any) -> dict[str, Any]:
    """`body`, if it is a JSON object and no error."""
    if reason := error_text(body):
        raise ReportedError(reason)
    return table(body, "The answer")


def table(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise misshapen(what, "a JSON object", value)
    return value


def tables(value: Any, what: str) -> list[dict[str, Any]]:
    if value is not None and not isinstance(value, list):
        raise misshapen(what, "a list", value)
    return [table(item, f"Each item of {what}") for item in value or ()]


def text_of(content: Any) -> str:
    """The text of a message's content: null, a string, or a list of parts."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        raise misshapen("A message's content", "text", content)
    texts = (part.get("text") if isinstance(part, dict) else part for part in content)
    return "".join(text for text in texts if isinstance(text, str))


def tool_call(name: Any, arguments: Any) -> ToolCall:
    """`arguments` may be an object, or the JSON text of one."""
    if not name or not isinstance(name, str):
        raise misshapen("A tool call's name", "text", name)
    try:
        parsed = json.loads(arguments.strip() or "{}") if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        parsed = arguments
    return ToolCall(name, {} if parsed is None else table(parsed, f'The arguments of the tool "{name}"'))


def misshapen(what: str, expected: str, value: Any) -> Unreadable:
    return Unreadable(
        f"{what} should be {expected}, but got {shorten(json.dumps(value, ensure_ascii=False))}."
    )


def _join_surrogates(text: str) -> str:
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
