"""One conversation of a log, in OpenAI's or Anthropic's form, as what was said and done.

Whatever could hold words or a call, and is not understood, is refused: a check against it would else pass.
"""

import json
import re
from dataclasses import dataclass, field, replace
from typing import Any

from hubspec.conversation import ToolCall, ToolResult
from hubspec.conversation.tool_outcomes import is_failure
from hubspec.errors import OverLimit, Unreadable
from hubspec.profiles.validation import is_too_deep
from hubspec.protocols import openai
from hubspec.protocols.forms import GARBLED, Completion, Json
from hubspec.protocols.parsing import assemble, ended_early, misshapen, table, tables, text_of, tool_call
from hubspec.recordings.items import TOO_DEEP, is_message
from hubspec.text.wording import quoted, shorten

_ROLES = ("user", "assistant", "system", "developer", "tool", "function")
_WORDS = ("text", "input_text", "output_text", "refusal")
_THOUGHTS = ("thinking", "redacted_thinking", "reasoning")
_FILES = ("image", "image_url", "input_image", "input_audio", "file", "input_file", "document")
_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use", "function_call")
_FOREIGN_KEY = re.compile(r"(tool|function)_?(call|invocation|use|result|response)|parts$", re.IGNORECASE)
_REPLY_KEY = re.compile(
    r"(final|last|assistant|model|bot)?_?((response|reply|completion|choices|message)|output|answer)(_?text)?",
    re.IGNORECASE,
)
_UNFINISHED = ("incomplete", "in_progress", "cancelled", "failed")


@dataclass(slots=True)
class Said:
    """A message of the user's or of an agent's."""

    is_mine: bool
    name: str
    words: Completion
    attachments: tuple[str, ...] = ()
    error: str = ""


@dataclass(slots=True)
class Log:
    steps: list[Said | ToolResult] = field(default_factory=list)
    system: list[str] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)
    """Those that it lists as on offer."""


def read_log(item: Any) -> Log:
    body = {"messages": item} if isinstance(item, list) else item
    if not isinstance(body, dict) or not isinstance(body.get("messages"), list):
        raise Unreadable(
            f'A conversation is a list of messages, or an object with such a list in "messages". {_is(item)}'
        )
    log = Log(system=[text for text in [text_of(body.get("system"))] if text], tools=_tools(body))
    for number, message in enumerate(body["messages"], 1):
        try:
            _read_message(table(message, "It"), log)
        except Unreadable as error:
            raise Unreadable(f"Message {number}: {error.message}") from None
    if not log.steps:
        raise Unreadable("Nobody says anything in it.")
    last = log.steps[-1]
    reply = last if isinstance(last, Said) and not last.is_mine and not last.words.tool_calls else None
    _refuse_reply_apart(body, reply)
    # Beside the messages, another status may be that of a ticket.
    if reply and _is_cut_off(body, ("incomplete",)):
        reply.words = replace(reply.words, finish_reason="length")
    return log


def _refuse_reply_apart(body: Json, last: Said | None) -> None:
    """Unless it repeats the last reply. After one, an "answer" or "output" may be what was expected."""
    for key, value in body.items():
        if value and isinstance(value, str | list | dict) and (named := _REPLY_KEY.fullmatch(key)):
            if last and (not named[3] or value in (last.words.written, body["messages"][-1])):
                continue
            raise Unreadable(
                f'It has "{key}" beside "messages", which may be a reply that no check would see. '
                'Put the reply at the end of "messages", or rename the key.'
            )


def _is_cut_off(given: Json, statuses: tuple[str, ...] = _UNFINISHED) -> bool:
    """Whether a limit, a filter or a fault ended it early, by any vendor's mark."""
    return bool(
        ended_early(given)
        or given.get("status") in statuses
        or given.get("incomplete_details")
        or given.get("truncated") is True
    )


def _is(item: Any) -> str:
    if is_message(item):
        return "This is one message."
    if isinstance(item, dict) and item and "messages" not in item:
        return f"This has {shorten(quoted(item))}."
    return f"This is {shorten(json.dumps(item), 80)}."


def _tools(body: Json) -> list[str]:
    """By name, or as either vendor declares them."""
    listed = body.get("tools") or body.get("functions") or []
    if not isinstance(listed, list):
        raise misshapen('"tools"', "a list", listed)
    inner = (
        each.get("function") or each.get("custom") or each if isinstance(each, dict) else each
        for each in listed
    )
    names = (each.get("name") if isinstance(each, dict) else each for each in inner)
    return [name for name in names if isinstance(name, str)]


def _read_message(message: Json, log: Log) -> None:
    if "role" not in message and message.get("type") in (
        "function_call",
        "function_call_output",
        "reasoning",
    ):
        # The Responses API has as items what the others have as parts.
        message = {"role": "assistant", "content": [message]}
    role = str(message.get("role")).lower()
    if role not in _ROLES:
        raise misshapen('Its "role"', quoted(_ROLES, "or"), message.get("role"))
    _refuse_foreign(message, role)
    if role in ("tool", "function"):
        log.steps.append(_result(message))
        return
    parts = _parts(message)
    results = [_result(part) for part in parts if _is_result(part)]
    said = _said(message, [part for part in parts if not _is_result(part)], is_mine=role == "user")
    if said.words.tool_calls and role != "assistant":
        raise Unreadable(f'It calls a tool, which only the role "assistant" can, and its role is "{role}".')
    has_more = said.words.written or said.words.tool_calls or said.attachments or not results
    if role in ("system", "developer"):
        log.system += filter(None, [said.words.written])
        has_more = False
    spoken = [said] if has_more else []
    # A vendor's own tool gives its result in the message that calls it.
    log.steps += [*spoken, *results] if role == "assistant" else [*results, *spoken]


def _refuse_foreign(message: Json, role: str) -> None:
    for key, value in message.items():
        is_ours = key in ("content", "tool_calls", "function_call")
        if value and not is_ours and isinstance(value, list | dict) and _FOREIGN_KEY.match(key):
            raise Unreadable(f"It has \"{key}\", which neither OpenAI's nor Anthropic's form has.")
    if "content" not in message and not any(
        map(message.get, ("tool_calls", "function_call", "refusal", "audio"))
    ):
        raise Unreadable(f'It has no "content", only {shorten(quoted(message))}.')
    if message.get("text") and not message.get("content"):
        raise Unreadable(f'The words of the role "{role}" should be in "content", and not in "text".')


def _parts(message: Json) -> list[Json]:
    content = message.get("content")
    listed = content if isinstance(content, list) else [] if content is None else [content]
    parts = [{"type": "text", "text": each} if isinstance(each, str) else each for each in listed]
    if message.get("refusal"):
        parts.append({"type": "refusal", "refusal": message["refusal"]})
    if message.get("audio"):
        parts.append({"type": "text", "text": table(message["audio"], '"audio"').get("transcript")})
    return [table(each, 'Each part of "content"') for each in parts]


def _said(message: Json, parts: list[Json], *, is_mine: bool) -> Said:
    texts, thoughts, files = [], [openai.thought_in(message)], []
    calls = list(map(_call, openai.calls_in(message)))
    error = "" if is_mine else _result_text(message.get("error") or None)
    for part in parts:
        kind = part.get("type", "text")
        if kind in _WORDS:
            if not isinstance(text := part.get("refusal" if kind == "refusal" else "text"), str):
                raise misshapen("A part with words", 'an object with the words in "text"', part)
            texts.append(text)
        elif kind in _THOUGHTS:
            thoughts.append(text_of(part.get("thinking") or part.get("text") or part.get("summary")))
        elif kind in _FILES:
            files.append(_file_name(part))
        elif kind in _CALLS:
            calls.append(_call(part))
        else:
            raise Unreadable(f'It has a part of the type "{shorten(str(kind))}", which hubspec cannot read.')
    if not calls and isinstance(more := message.get("additional_kwargs"), dict):  # LangChain's place for them
        calls = list(map(_call, openai.calls_in(more)))
    is_cut_off = error or message.get("done") is False or any(map(_is_cut_off, [message, *parts]))
    # The parts of a log are whole, so they never split a word.
    written, thinking = "\n".join(filter(None, texts)), "\n".join(filter(None, thoughts))
    words = Completion(written, written=written) if is_mine and not calls else None
    words = words or assemble(written, thinking, calls, None, "length" if is_cut_off else "")
    return Said(is_mine, str(message.get("name") or ""), words, tuple(files), error)


def _file_name(part: Json) -> str:
    inner = part.get("file") if isinstance(part.get("file"), dict) else part
    return str((inner or {}).get("filename") or part.get("title") or part["type"])


def _call(call: Json) -> ToolCall:
    """A model may garble its arguments. The call is kept, with `GARBLED` in their place."""
    identifier = call.get("call_id") or call.get("id")
    function = table(call.get("function") or call.get("custom") or call, '"function"')
    name = tool_call(function.get("name"), None).name
    arguments = next((function[key] for key in ("arguments", "input", "args") if key in function), "(none)")
    if is_too_deep(arguments):
        raise Unreadable(TOO_DEEP)
    try:
        return tool_call(name, {"input": arguments} if call.get("custom") else arguments, identifier)
    except (Unreadable, OverLimit):
        return ToolCall(name, {GARBLED: arguments}, id=str(identifier or ""))


def _is_result(part: Json) -> bool:
    return str(part.get("type")).endswith(("tool_result", "function_call_output"))


def _result(given: Json) -> ToolResult:
    call = given.get("tool_call_id") or given.get("tool_use_id") or given.get("call_id") or ""
    content = given.get("content", given.get("output"))
    failed = is_failure(given) or (isinstance(content, dict) and str(content.get("type")).endswith("_error"))
    name = given.get("tool_name") or given.get("name") or ""
    return ToolResult(str(call), _result_text(content), failed, str(name))


def _result_text(content: Any) -> str:
    """A result that is not made of words is kept as JSON."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and content and all(isinstance(each, dict) for each in content):
        parts = [each for each in tables(content, '"content"') if each.get("type") not in _FILES]
        if all(each.get("type") in _WORDS and isinstance(each.get("text"), str) for each in parts):
            return "\n".join(each["text"] for each in parts)
    return json.dumps(content, ensure_ascii=False)
