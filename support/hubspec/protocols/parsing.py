"""What every protocol's reader needs: JSON of the expected shape, or an error that says what came instead."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from hubspec.conversation import PromptEntry, Tokens, ToolCall, ToolState
from hubspec.errors import OverLimit, Unreadable
from hubspec.net.statuses import error_text
from hubspec.net.streams import load_json
from hubspec.protocols.forms import (
    CUT_OFF,
    FAILED,
    GARBLED,
    SAMPLING,
    TOKEN_LIMITS,
    Completion,
    Json,
    Prompt,
    ToolChoice,
)
from hubspec.text.thinking import split_thinking
from hubspec.text.wording import shorten

_MOST_CHOICES = 128
_TOTALS = ("total_tokens", "totalTokens", "totalTokenCount")
_FINISH_KEYS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")


class ReportedError(Unreadable):
    """The server sent an error where a completion should be. `reason` is in its own words."""

    def __init__(self, reason: str) -> None:
        super().__init__(f'The server sent an error instead of an answer: "{shorten(reason, 300)}".')
        self.reason = reason


class NotServed(Unreadable):
    """A request that its protocol allows, and that rests on something which only the vendor keeps."""


class Entries:
    """Builds a prompt's entries. Each result has the role "tool" and is paired with its call."""

    def __init__(self) -> None:
        self._entries: list[PromptEntry] = []
        self._unanswered: list[ToolCall] = []

    def __iter__(self) -> Iterator[PromptEntry]:
        return iter(self._entries)

    def say(self, role: str, text: str) -> None:
        self._entries.append(PromptEntry("system" if role == "developer" else role, text))

    def call(self, name: Any, arguments: Any, identifier: Any) -> None:
        """A target may send back arguments that its model garbled. The request is not refused for that."""
        if not self._entries or self._entries[-1].role != "assistant":
            self.say("assistant", "")
        last = self._entries[-1]
        identifier = str(identifier or f"call_{len(self._entries) - 1}_{len(last.tool_calls)}")
        try:
            call = tool_call(name, arguments, identifier)
        except (Unreadable, OverLimit):
            call = ToolCall(str(name), {GARBLED: arguments}, id=identifier)
        self._entries[-1] = replace(last, tool_calls=(*last.tool_calls, call))
        self._unanswered.append(call)

    def result(self, text: str, identifier: Any, name: Any = None, *, failed: bool = False) -> None:
        """Without an id, it belongs to the oldest open call, of that name if it gives one."""
        with_id = [each for each in self._unanswered if each.id == identifier]
        with_name = [each for each in self._unanswered if each.name == name]
        unknown = ToolCall(str(name or ""), id=str(identifier or ""))  # the target has cut its history
        call = next(iter(with_id or with_name or self._unanswered), unknown)
        self._unanswered = [each for each in self._unanswered if each is not call]
        answered = replace(call, state=ToolState.FAILED) if failed else call
        self._entries.append(PromptEntry("tool", text, result_of=answered))


def assemble(
    written: str,
    thinking: str,
    calls: Iterable[ToolCall],
    raw: Any,
    finish: Any,
    tokens: Tokens | None = None,
    whole: Json | None = None,
) -> Completion:
    # A server that cuts UTF-16 text can put the halves of one emoji in two pieces.
    written, thinking = (_join_surrogates(text) for text in (written, thinking))
    text, thought = split_thinking(written)
    thinking = "\n".join(filter(None, (thinking, thought)))
    return Completion(text, thinking, tuple(calls), raw, str(finish or ""), written, tokens, whole or {})


def checked(body: Any) -> Json:
    """`body`, if it is a JSON object and no error."""
    if reason := error_text(body):
        raise ReportedError(reason)
    return table(body, "The answer")


def table(value: Any, what: str) -> Json:
    if not isinstance(value, dict):
        raise misshapen(what, "a JSON object", value)
    return value


def tables(value: Any, what: str) -> list[Json]:
    if value is not None and not isinstance(value, list):
        raise misshapen(what, "a list", value)
    return [table(item, f"Each item of {what}") for item in value or ()]


def text_of(content: Any) -> str:
    """The text of a message's content: null, a string, or a list of parts."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        raise misshapen("A message's content", "text", content)
    parts = (part if isinstance(part, dict) else {"text": part} for part in content)
    texts = (part.get("text") or part.get("refusal") for part in parts if not _is_thought(part))
    joined = ""
    for text in (text for text in texts if isinstance(text, str)):
        # Parts must not run into one word, unless a word in small letters was split between them.
        runs_on = joined[-1:].strip() and joined[-1] not in "([\"'" and text[:1].isalnum()
        is_split_word = joined[-1:].isalpha() and text[:1].islower()
        joined += f"\n{text}" if runs_on and not is_split_word else text
    return joined


def _is_thought(part: Json) -> bool:
    return bool(part.get("thought")) or str(part.get("type")).startswith(("reasoning", "thinking"))


def tool_call(name: Any, arguments: Any, identifier: Any = None) -> ToolCall:
    """`arguments` may be an object, or the JSON text of one."""
    if not name or not isinstance(name, str):
        raise misshapen("A tool call's name", "text", name)
    try:
        parsed = (
            load_json(arguments.strip() or "{}", "The target") if isinstance(arguments, str) else arguments
        )
    except ValueError:
        parsed = arguments
    checked_arguments = {} if parsed is None else table(parsed, f'The arguments of the tool "{name}"')
    return ToolCall(name, checked_arguments, id=str(identifier or ""))


def ended_early(data: Any) -> bool:
    """Whether it gives a limit, a filter or a fault as the reason for its end, in any vendor's words."""
    if not isinstance(data, dict):
        return False
    choices = data["choices"][:1] if isinstance(data.get("choices"), list) else []
    holders = (data, data.get("metadata"), data.get("response_metadata"), *choices)
    reasons = (each.get(key) for each in holders if isinstance(each, dict) for key in _FINISH_KEYS)
    return any(str(each).lower() in CUT_OFF | FAILED for each in filter(None, reasons))


def token_counts(usage: Any, prompt: str, answer: str) -> Tokens | None:
    """`prompt` and `answer` are the protocol's keys for them."""
    if not isinstance(usage, dict):
        return None
    if not (all(isinstance(usage.get(key), int) for key in (prompt, answer)) or total(usage, *_TOTALS)):
        return None
    # Anthropic counts the cached part of a prompt apart.
    cached = ("cache_creation_input_tokens", "cache_read_input_tokens") if prompt == "input_tokens" else ()
    return up_to_total(Tokens(total(usage, prompt, *cached), total(usage, answer)), usage)


def up_to_total(tokens: Tokens, usage: Any) -> Tokens:
    """What only the total holds, such as thinking that is counted apart, is taken for part of the answer."""
    stated = max(total(usage, key) for key in _TOTALS)
    return replace(tokens, answer=max(tokens.answer, stated - tokens.prompt))


def total(usage: Any, *keys: str) -> int:
    """The sum of those counts that are given."""
    counts = map(usage.get, keys) if isinstance(usage, dict) else ()
    return sum(each for each in counts if isinstance(each, int))


def choices_in(body: Json, key: str) -> int:
    choices = 1 if body.get(key) is None else body[key]
    if not isinstance(choices, int) or not 1 <= choices <= _MOST_CHOICES:
        raise misshapen(f'"{key}"', f"a whole number from 1 to {_MOST_CHOICES}", choices)
    return choices


def model_in(body: Json) -> str:
    if not isinstance(model := body.get("model"), str) or not model:
        raise Unreadable("model is required")
    return model


def with_tool_choice(prompt: Prompt, choice: ToolChoice, name: Any = None) -> Prompt:
    if choice in ("auto", "none"):
        return replace(prompt, tool_choice=choice)
    forced = next((each for each in prompt.functions if choice == "any" or each.get("name") == name), None)
    if forced is None and not prompt.built_in_tools:
        raise misshapen('"tool_choice"', 'for a tool that is in "tools"', name or choice)
    return replace(prompt, tool_choice=choice, must_call=forced)


def read_prompt(protocol: str, body: Json, schema: Json | None, schema_name: str) -> Prompt:
    """A request to "ollama" or "openai". Ollama took the form from OpenAI, so the two differ little."""
    is_ollama = protocol == "ollama"
    return Prompt(
        model_in(body),
        _read_entries(body.get("messages"), is_ollama),
        tuple(
            _function(each) for key in ("tools", "functions") for each in tables(body.get(key), f'"{key}"')
        ),
        schema,
        schema_name,
        stream=is_ollama if body.get("stream") is None else bool(body["stream"]),
        sampling=read_sampling(body.get("options") if is_ollama else body),
        protocol=protocol,
        body=body,
    )


def _read_entries(messages: Any, is_ollama: bool) -> tuple[PromptEntry, ...]:
    arguments_are, expected = (dict, "a JSON object") if is_ollama else (str, "a string of JSON")
    entries = Entries()
    for message in tables(messages, '"messages"'):
        role, text = str(message.get("role", "user")), text_of(message.get("content"))
        if role in ("tool", "function"):
            entries.result(text, message.get("tool_call_id"), message.get("tool_name") or message.get("name"))
            continue
        entries.say(role, text)
        older = tables(list(filter(None, [message.get("function_call")])), '"function_call"')
        for call in [*tables(message.get("tool_calls"), '"tool_calls"'), *older]:
            function = _function(call)
            # Real servers refuse the other protocol's form, so a target that sends it must not pass here.
            if not isinstance(function.get("arguments"), arguments_are | None):
                raise misshapen("A tool call's arguments", expected, function["arguments"])
            entries.call(function.get("name"), function.get("arguments"), call.get("id"))
    return tuple(entries)


def _function(item: Json) -> Json:
    if isinstance(custom := item.get("custom"), dict):  # a tool that takes free text
        return custom | ({"arguments": json.dumps({"input": custom["input"]})} if "input" in custom else {})
    return table(item.get("function", item), '"function"')


def read_sampling(options: Any) -> Json:
    given = options if isinstance(options, dict) else {}
    sampling = {key: given[key] for key in SAMPLING if given.get(key) not in (None, [])}
    if isinstance(sampling.get("stop"), str):
        sampling["stop"] = [sampling["stop"]]
    # Below zero is Ollama's way to say "no limit".
    limits = [given[key] for key in TOKEN_LIMITS if isinstance(given.get(key), int) and given[key] >= 0]
    return sampling | ({"max_tokens": limits[-1]} if limits else {})


def arguments_for(vendor: str, call: ToolCall) -> Json:
    """For a protocol that takes an earlier call's arguments only as an object."""
    if GARBLED in call.arguments:
        what = f'For {vendor}, the arguments of the tool "{call.name}" in the target\'s prompt'
        raise misshapen(what, "a JSON object", call.arguments[GARBLED])
    return call.arguments


def cut_stream(end_marker: str) -> Unreadable:
    return Unreadable(f"The stream closed before its end marker, {end_marker}, so the answer is incomplete.")


def misshapen(what: str, expected: str, value: Any) -> Unreadable:
    return Unreadable(
        f"{what} should be {expected}, but got {shorten(json.dumps(value, ensure_ascii=False))}."
    )


def _join_surrogates(text: str) -> str:
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
