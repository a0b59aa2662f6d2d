"""OpenAI's chat completions, as its many servers speak them: requests and answers, read and written."""

import json
import secrets
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from typing import Any
from urllib.parse import urlsplit

from hubspec.conversation import PromptEntry, Tokens, ToolCall
from hubspec.errors import Unreadable
from hubspec.net.statuses import error_text
from hubspec.net.streams import ServerEvent, read_sse
from hubspec.protocols import forms, parsing
from hubspec.protocols.forms import TOKEN_LIMITS, Completion, Json, ModelAnswer, Prompt, assistant_says
from hubspec.protocols.parsing import assemble, checked, misshapen, table, tables, text_of, tool_call

DEFAULT_URL = "https://api.openai.com/v1"
ROUTE = "/chat/completions"
_OTHER_ROLES = ("user", "human", "tool", "function", "system", "developer")
_CALL_PARTS = ("tool_use", "tool_call", "tool-call", "function_call")
_OUR_FIELDS = (
    "role",
    "content",
    "reasoning",
    "tool_calls",
    "function_call",
    "id",
    "index",
    "type",
    "function",
    "custom",
)
"""The fields of a message, and of a call, that the neutral forms have terms for."""

headers = forms.bearer


def endpoint(url: str, *, bare: str = "/v1") -> str:
    """`url` may end with the route, or just before it. `bare` goes after a url that has no path at all."""
    address = urlsplit(url)
    base = address.path.rstrip("/")
    return address._replace(path=(base.removesuffix(ROUTE) if base else bare) + ROUTE).geturl()


def read_request(body: Json) -> Prompt:
    wanted = table(body.get("response_format") or {}, '"response_format"')
    schema: Json | None = {} if wanted.get("type") == "json_object" else None
    named = {}
    if wanted.get("type") == "json_schema":
        named = table(wanted.get("json_schema"), '"json_schema"')
        schema = table(named.get("schema", {}), '"schema"')
    prompt = parsing.read_prompt("openai", body, schema, str(named.get("name", "")))
    choices = parsing.choices_in(body, "n")
    if not prompt.entries:
        raise Unreadable('"messages" should hold at least one message.')
    return with_tool_choice(replace(prompt, choices=choices), body.get("tool_choice"))


def with_tool_choice(prompt: Prompt, choice: Any) -> Prompt:
    """The Responses API has it in the same form, but for where it puts the name."""
    if isinstance(choice, dict) and choice.get("type") == "function":
        name = table(choice.get("function", choice), '"tool_choice.function"').get("name")
        return parsing.with_tool_choice(prompt, "named", name)
    return parsing.with_tool_choice(
        prompt, "any" if choice == "required" else "none" if choice == "none" else "auto"
    )


def read_plain(body: Json) -> Prompt:
    """A request to /completions, as the request to /chat/completions that means the same."""
    given = body.get("prompt")
    text = given[0] if isinstance(given, list) and len(given) == 1 else given
    if not isinstance(text, str):
        raise misshapen('"prompt"', "one text", given)
    rest = {key: body[key] for key in body if key not in ("prompt", "suffix", "echo", "best_of", "logprobs")}
    return read_request(rest | {"messages": [{"role": "user", "content": text}]})


def write_plain(prompt: Prompt, answer: ModelAnswer) -> list[Json]:
    return list(map(_as_plain, write_answer(prompt, answer)))


def _as_plain(event: Json) -> Json:
    """A body or an event of /chat/completions as /completions has it."""
    choices = [
        {
            "index": choice["index"],
            "text": (choice.get("message") or choice["delta"])["content"],
            "finish_reason": choice["finish_reason"],
        }
        for choice in event["choices"]
    ]
    return event | {"object": "text_completion", "choices": choices}


def write_request(prompt: Prompt) -> Json:
    body = forms.chat_request(prompt, (_write_entry(entry, prompt) for entry in prompt.entries))
    named = {"type": "function", "function": {"name": (prompt.must_call or {}).get("name")}}
    if choice := {"none": "none", "any": "required", "named": named}.get(prompt.tool_choice):
        body["tool_choice"] = choice
    if prompt.schema:
        # Strict mode refuses many schemas. Ours are made for it; one that a target sent may not be.
        strict = {"strict": True} if not prompt.protocol else {}
        body["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "answer", **strict, "schema": prompt.schema},
        }
    elif prompt.schema is not None:
        body["response_format"] = {"type": "json_object"}
    return with_options(body, prompt.sampling)


def with_options(body: Json, options: Json) -> Json:
    if options.keys() & TOKEN_LIMITS:
        body = {key: value for key, value in body.items() if key not in TOKEN_LIMITS}
    return body | {"max_tokens" if key == "num_predict" else key: value for key, value in options.items()}


def _write_entry(entry: PromptEntry, prompt: Prompt) -> Json:
    original = prompt.original_of(entry)
    message: Json = {"role": entry.role, "content": entry.text} | _servers_own(original)
    if entry.tool_calls:
        message["content"] = entry.text or None  # some servers refuse an empty text beside a call
        message["tool_calls"] = _write_calls(entry.tool_calls, original)
    return message | ({"tool_call_id": entry.result_of.id} if entry.result_of else {})


def _write_calls(calls: Iterable[ToolCall], original: Json) -> list[Json]:
    """`original` is the message in which a real model made them, if one did."""
    theirs = iter(calls_in(original))
    return [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
        }
        | _servers_own(next(theirs, {}))
        for call in calls
    ]


def _servers_own(fields: Json) -> Json:
    """What a server adds to a message or a call, such as the signature of a thought, and may want back."""
    return {key: value for key, value in fields.items() if value and key not in _OUR_FIELDS}


def read_completion(body: Any) -> Completion:
    choice = next(iter(tables(checked(body).get("choices"), '"choices"')), {})
    if not isinstance(message := checked(choice).get("message"), dict):
        raise misshapen("The answer", 'a chat completion with "choices[0].message"', body)
    message = _models_message(message)
    calls = map(_read_call, calls_in(message))
    return assemble(
        _said(message), thought_in(message), calls, body, choice.get("finish_reason"), _tokens(body), message
    )


def _models_message(message: Json) -> Json:
    """Refuses anyone else's. Calls that came as parts of the content are moved to "tool_calls"."""
    if str(checked(message).get("role")).lower() in _OTHER_ROLES:
        raise misshapen("The role of the answer", '"assistant"', message["role"])
    content = message["content"] if isinstance(message.get("content"), list) else []
    parts = [
        each for each in content if isinstance(each, dict) and str(each.get("type")).endswith(_CALL_PARTS)
    ]
    if not parts:
        return message
    known = calls_in(message)
    more = [call for call in map(_as_call, parts) if all(call["id"] != each.get("id") for each in known)]
    return message | {"content": text_of(content), "tool_calls": known + more}


def _as_call(part: Json) -> Json:
    given = _function(part) or part
    arguments = given.get("input") or given.get("arguments") or given.get("args") or {}
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    function = {"name": given.get("name") or given.get("toolName"), "arguments": written}
    return {"id": part.get("id") or f"call_{secrets.token_hex(4)}", "type": "function", "function": function}


def read_stream(chunks: Iterable[bytes]) -> Completion:
    answer = StreamedAnswer()
    for _ in answer.read(chunks):
        pass
    return answer.complete()


def message_in(raw: Any) -> Json:
    """The model's message with all its fields, from the `raw` of a completion."""
    if isinstance(raw, dict):
        return dict(_models_message(raw["choices"][0]["message"]))
    answer = StreamedAnswer()
    for piece in raw:
        answer.add(piece)
    return answer.message()


def calls_in(message: Json) -> list[Json]:
    """Those under "tool_calls", or else the one in the older field, "function_call"."""
    older = [{"function": message["function_call"]}] if message.get("function_call") else []
    return tables(message.get("tool_calls"), '"tool_calls"') or older


class StreamedAnswer:
    def __init__(self) -> None:
        self._finish_reason: Any = None
        self._raw: list[Any] = []
        self._deltas: list[Json] = []
        self._calls: list[Json] = []

    def read(self, chunks: Iterable[bytes]) -> Iterator[tuple[str, str]]:
        """Each piece's text and thinking. It ends with [DONE], or with a finish reason and then the close."""
        for event in read_sse(chunks):
            if event.name == "error":
                raise parsing.ReportedError(_reason(event) or "The stream reported an error.")
            if event.data.strip() == "[DONE]":
                return
            if event.data.strip() and event.name != "ping":
                yield from ((_said(delta), thought_in(delta)) for delta in self.add(checked(event.json())))
        if not self._finish_reason:
            raise parsing.cut_stream('"data: [DONE]"')

    def add(self, piece: Json) -> list[Json]:
        """Returns the deltas that it holds."""
        self._raw.append(piece)
        known = len(self._deltas)
        for choice in tables(piece.get("choices"), '"choices"'):
            if choice.get("index"):
                continue  # an alternative answer
            self._finish_reason = max(checked(choice).get("finish_reason"), self._finish_reason, key=_gravity)
            delta = _models_message(table(choice.get("delta") or choice.get("message") or {}, '"delta"'))
            self._deltas.append(delta)
            for part in calls_in(delta):
                self._add_to_call(part)
        return self._deltas[known:]

    def complete(self) -> Completion:
        if self._raw and not self._deltas:
            raise misshapen("The stream", 'chat completion chunks with "choices"', self._raw[0])
        text, thinking = _said(*self._deltas), "".join(map(thought_in, self._deltas))
        tokens = next(filter(None, map(_tokens, reversed(self._raw))), None)
        return assemble(
            text,
            thinking,
            map(_read_call, self._calls),
            self._raw,
            self._finish_reason,
            tokens,
            self.message(),
        )

    def message(self) -> Json:
        message: Json = reduce(_joined, self._deltas, {})
        calls = [{key: call[key] for key in call if key != "index"} for call in self._calls]
        return message | ({"tool_calls": calls} if message.get("tool_calls") else {})

    def _add_to_call(self, part: Json) -> None:
        call = next((call for call in reversed(self._calls) if call.get("index") == part.get("index")), None)
        has_new_id = call is not None and part.get("id") and part["id"] != call.get("id")
        # Some servers give parallel calls one index, or none: a new id and name starts a new call.
        if call is None or (has_new_id and _function(call).get("name") and _function(part).get("name")):
            self._calls.append(dict(part))
        else:
            call.update(_joined(call, part))


def _gravity(finish_reason: Any) -> list[bool]:
    """A gateway may add a "stop" of its own, which must not hide why the model ended."""
    reason = str(finish_reason or "").lower()
    return [reason in forms.FAILED, reason in forms.CUT_OFF, reason in forms.CALLED, bool(reason)]


def _joined(earlier: Any, later: Any, key: str = "") -> Any:
    """Two pieces of a streamed value as one. Text runs on, except for labels, which some servers repeat."""
    if isinstance(earlier, dict) and isinstance(later, dict):
        return earlier | {key: _joined(earlier.get(key), value, key) for key, value in later.items()}
    if earlier and (not later or key in ("id", "role", "type") or (key == "name" and earlier == later)):
        return earlier
    runs_on = type(earlier) is type(later) and type(later) in (str, list)
    return earlier + later if runs_on else later


def _read_call(call: Json) -> ToolCall:
    """A custom tool takes free text, which counts as its one argument, "input"."""
    function = _function(call)
    arguments = {"input": function.get("input", "")} if call.get("custom") else function.get("arguments")
    return tool_call(function.get("name"), arguments, call.get("id"))


def _function(call: Json) -> Json:
    return table(call.get("custom") or call.get("function") or {}, '"function"')


def _tokens(body: Json) -> Tokens | None:
    return parsing.token_counts(body.get("usage"), "prompt_tokens", "completion_tokens")


def _said(*pieces: Json) -> str:
    """The content and then the refusal, of a message or of its streamed pieces."""
    texts = ("".join(text_of(each.get(key)) for each in pieces) for key in ("content", "refusal"))
    return "\n".join(dict.fromkeys(filter(None, texts)))


def thought_in(message: Json) -> str:
    thought = message.get("reasoning_content") or message.get("reasoning")
    return thought if isinstance(thought, str) else ""


def _reason(event: ServerEvent) -> str:
    try:
        return error_text(event.json()) or event.data
    except Unreadable:
        return event.data


def write_answer(prompt: Prompt, answer: ModelAnswer) -> list[Json]:
    """One body, or the events of a stream."""
    head: Json = {
        "id": f"chatcmpl-{secrets.token_hex(6)}",
        "object": "chat.completion.chunk" if prompt.stream else "chat.completion",
        "created": int(time.time()),
        "model": prompt.model,
        "system_fingerprint": "fp_stand_in",
    }
    original = answer.original.whole if answer.original else {}
    calls = [call | {"index": index} for index, call in enumerate(_write_calls(answer.tool_calls, original))]
    reason = "tool_calls" if calls else "length" if answer.cut_short else "stop"
    tokens, indexes = answer.usage(prompt), range(prompt.choices)
    usage = {
        "usage": {
            "prompt_tokens": tokens.prompt,
            "completion_tokens": tokens.answer,
            "total_tokens": tokens.prompt + tokens.answer,
        }
    }
    if not prompt.stream:
        message = assistant_says(answer.text, reasoning=answer.thinking, tool_calls=calls) | _servers_own(
            original
        )
        choices = [{"index": index, "message": message, "finish_reason": reason} for index in indexes]
        return [head | {"choices": choices} | usage]
    deltas = [*forms.stream_of(answer, "reasoning", calls), assistant_says("")]
    deltas[0] |= _servers_own(original)
    for delta in deltas[1:]:
        del delta["role"]  # clients join each field's pieces
    reasons = [*(None for _ in deltas[1:]), reason]
    events = [
        head | {"choices": [{"index": index, "delta": delta, "finish_reason": why}]}
        for delta, why in zip(deltas, reasons, strict=True)
        for index in indexes
    ]
    options = prompt.body.get("stream_options")
    if isinstance(options, dict) and options.get("include_usage"):
        events.append(head | {"choices": []} | usage)
    return events


def write_error(message: str, status: int) -> Json:
    kind = {400: "invalid_request_error", 404: "not_found_error"}.get(status, "api_error")
    return {"error": {"message": message, "type": kind, "param": None, "code": None}}


def show_model(name: str) -> Json:
    return {"id": name, "object": "model", "created": int(time.time()), "owned_by": "hubspec"}
