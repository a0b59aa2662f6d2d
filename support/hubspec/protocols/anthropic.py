"""Anthropic's Messages: requests and answers, read and written."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from hubspec.conversation import PromptEntry, Tokens, ToolCall
from hubspec.errors import Unreadable
from hubspec.net.streams import load_json, read_sse
from hubspec.protocols import forms, parsing
from hubspec.protocols.chains import Chain, Chains
from hubspec.protocols.forms import TOKEN_LIMITS, Completion, Json, ModelAnswer, Prompt, ToolChoice, pieces
from hubspec.protocols.parsing import assemble, checked, misshapen, table, tables, text_of, tool_call

DEFAULT_URL = "https://api.anthropic.com"
ROUTE = "/v1/messages"
_MOST_TOKENS = 4096
"""The protocol insists on a limit, where others need none."""
_JSON_TOOL = "answer"
"""The tool that stands for a schema. Unlike the protocol's own JSON output, it takes any schema."""
_CHOICES: dict[str, ToolChoice] = {"none": "none", "any": "any", "tool": "named"}
_NO_SUCH_OPTION = dict.fromkeys(("seed", "frequency_penalty", "presence_penalty"))
_ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


def endpoint(url: str) -> str:
    """`url` may be the server, its /v1, or the whole route."""
    address = urlsplit(url)
    base = address.path.rstrip("/").removesuffix(ROUTE).removesuffix("/v1")
    return address._replace(path=base + ROUTE).geturl()


def headers(api_key: str) -> dict[str, str]:
    return {"anthropic-version": "2023-06-01", **({"x-api-key": api_key} if api_key else {})}


def read_request(given: Json, chains: Chains) -> Prompt:
    body, earlier = _whole(given, chains), _continued(given, chains)
    if not isinstance(body.get("max_tokens"), int):
        raise misshapen('"max_tokens"', "a whole number", body.get("max_tokens"))
    if not body.get("messages"):
        raise Unreadable('"messages" should hold at least one message.')
    config = table(body.get("output_config") or {}, '"output_config"')
    wanted = table(config.get("format") or body.get("output_format") or {}, '"output_config.format"')
    schema = table(wanted.get("schema"), '"schema"') if wanted else None
    tools = tables(body.get("tools"), '"tools"')
    prompt = Prompt(
        parsing.model_in(body),
        _read_entries(body),
        tuple(
            forms.function(each.get("name"), each.get("description"), each.get("input_schema"))
            for each in tools
        ),
        schema,
        str((schema or {}).get("title", "")),
        stream=bool(body.get("stream")),
        sampling=parsing.read_sampling(body | {"stop": body.get("stop_sequences")}),
        protocol="anthropic",
        body=body | {"thread": {"type": "create"}} if earlier and not earlier.is_real else given,
        built_in_tools=tuple(str(each["type"]) for each in tools if each.get("type") not in (None, "custom")),
    )
    choice = table(body.get("tool_choice") or {}, '"tool_choice"')
    return parsing.with_tool_choice(prompt, _CHOICES.get(str(choice.get("type")), "auto"), choice.get("name"))


def _continued(body: Json, chains: Chains) -> Chain | None:
    thread = table(body.get("thread") or {}, '"thread"')
    return chains.up_to(thread.get("previous_message_id")) if thread.get("type") == "continue" else None


def _whole(body: Json, chains: Chains) -> Json:
    """A request that continues a thread has only the new messages, and no system prompt or tools."""
    if not (earlier := _continued(body, chains)):
        return body
    messages = [*earlier.fields["messages"], *tables(body.get("messages"), '"messages"')]
    return earlier.fields | body | {"messages": messages}


def count_tokens(body: Json) -> Json:
    return {"input_tokens": sum(len(entry.text.split()) for entry in _read_entries(body))}


def _read_entries(body: Json) -> tuple[PromptEntry, ...]:
    entries = parsing.Entries()
    if system := text_of(body.get("system")):
        entries.say("system", system)
    for message in tables(body.get("messages"), '"messages"'):
        content = message.get("content")
        blocks = [{"text": content}] if isinstance(content, str) else tables(content, '"content"')
        results = _of_type("tool_result", blocks)
        for each in results:
            entries.result(
                text_of(each.get("content")), each.get("tool_use_id"), failed=bool(each.get("is_error"))
            )
        if text_of(blocks) or not results:
            entries.say(str(message.get("role", "user")), text_of(blocks))
        for each in _of_type("tool_use", blocks):
            entries.call(each.get("name"), each.get("input"), each.get("id"))
    return tuple(entries)


def _of_type(kind: str, blocks: list[Json]) -> list[Json]:
    return [block for block in blocks if block.get("type") == kind]


def write_request(prompt: Prompt) -> Json:
    """A schema becomes a tool that the model must call."""
    functions, choice, name = list(prompt.functions), prompt.tool_choice, (prompt.must_call or {}).get("name")
    if prompt.schema is not None and choice in ("auto", "none"):
        choice, name = "any" if functions and choice == "auto" else "named", _JSON_TOOL
        functions.append(forms.function(_JSON_TOOL, "Give your answer.", prompt.schema))
    tools = [
        forms.without_empty(name=each.get("name"), description=each.get("description"))
        | {"input_schema": each.get("parameters") or {"type": "object"}}
        for each in functions
    ]
    turns = forms.turns(prompt, lambda entry: _write_entry(entry, prompt))
    body = forms.without_empty(
        model=prompt.model,
        max_tokens=_MOST_TOKENS,
        system=prompt.system,
        messages=[
            {"role": "assistant" if is_model else "user", "content": blocks} for is_model, blocks in turns
        ],
        tools=tools,
        tool_choice={"auto": None, "named": {"type": "tool", "name": name}}.get(choice, {"type": choice}),
    )
    return with_options(body, forms.renamed(prompt.sampling, _NO_SUCH_OPTION))


def json_as_text(said: Completion) -> Completion:
    """The answer to a request that `write_request` made from a schema, as it was asked for."""
    call = next((call for call in said.tool_calls if call.name == _JSON_TOOL), None)
    if call is None:
        return said
    text = json.dumps(call.arguments, ensure_ascii=False)
    return replace(said, text=text, written=text, tool_calls=())


def with_options(body: Json, options: Json) -> Json:
    return body | forms.renamed(
        options, dict.fromkeys(TOKEN_LIMITS, "max_tokens") | {"stop": "stop_sequences"}
    )


def _write_entry(entry: PromptEntry, prompt: Prompt) -> list[Json]:
    if entry.result_of:
        return [{"type": "tool_result", "tool_use_id": _allowed(entry.result_of.id), "content": entry.text}]
    if original := prompt.original_of(entry):
        return list(original["content"])
    return _blocks(entry.text, (replace(call, id=_allowed(call.id)) for call in entry.tool_calls))


def _allowed(identifier: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", identifier)


def _blocks(text: str, calls: Iterable[ToolCall]) -> list[Json]:
    uses = (
        {
            "type": "tool_use",
            "id": call.id,
            "name": call.name,
            "input": parsing.arguments_for("Anthropic", call),
        }
        for call in calls
    )
    return [*([{"type": "text", "text": text}] if text else []), *uses]


def read_completion(body: Any) -> Completion:
    if not isinstance(checked(body).get("content"), list):
        raise misshapen("The answer", 'a message with "content"', body)
    blocks = tables(body["content"], '"content"')
    calls = [
        tool_call(each.get("name"), each.get("input"), each.get("id"))
        for each in _of_type("tool_use", blocks)
    ]
    thinking = "\n".join(text_of(each.get("thinking")) for each in _of_type("thinking", blocks))
    return assemble(text_of(blocks), thinking, calls, body, body.get("stop_reason"), _tokens(body), body)


def _tokens(body: Json) -> Tokens | None:
    return parsing.token_counts(body.get("usage"), "input_tokens", "output_tokens")


def read_stream(chunks: Iterable[bytes]) -> Completion:
    message: Json = {}
    blocks: dict[str, Json] = {}
    for event in (checked(each.json()) for each in read_sse(chunks)):
        kind, index, delta = (
            event.get("type"),
            str(event.get("index")),
            table(event.get("delta") or {}, '"delta"'),
        )
        if kind == "message_start":
            message = table(event.get("message"), '"message"')
        elif kind == "content_block_start":
            blocks[index] = table(event.get("content_block"), '"content_block"')
        elif kind == "content_block_delta":
            _extend(table(blocks.get(index), "The block that a delta belongs to"), delta)
        elif kind == "message_delta":
            usage = forms.without_empty(**table(event.get("usage") or {}, '"usage"'))
            message |= delta | {"usage": table(message.get("usage") or {}, '"usage"') | usage}
        elif kind == "message_stop":
            return read_completion(message | {"content": list(map(_finished, blocks.values()))})
    raise parsing.cut_stream('"message_stop"')


def _extend(block: Json, delta: Json) -> None:
    for key, piece in delta.items():
        if key == "citation":
            block["citations"] = [*(block.get("citations") or ()), piece]
        elif key != "type":
            block[key] = text_of(block.get(key)) + piece if isinstance(piece, str) else piece


def _finished(block: Json) -> Json:
    if text := text_of(block.pop("partial_json", "")):
        block["input"] = text
        with suppress(ValueError):  # `tool_call` says what is wrong with it
            block["input"] = load_json(text, "The stream")
    return block


def write_answer(prompt: Prompt, answer: ModelAnswer, chains: Chains) -> list[Json]:
    """One body, or the events of a stream."""
    message = answer.untouched or _message(prompt, answer)
    if prompt.body.get("thread"):
        body = _whole(prompt.body, chains)
        fields: Json = {key: body[key] for key in ("system", "tools") if key in body}
        fields["messages"] = [*body["messages"], {"role": "assistant", "content": message["content"]}]
        chains.keep(message.get("id"), Chain(fields, is_real=bool(answer.untouched)))
    return list(_events(message)) if prompt.stream else [message]


def _message(prompt: Prompt, answer: ModelAnswer) -> Json:
    if answer.original:
        thoughts = [each for each in answer.original.whole["content"] if "thinking" in str(each.get("type"))]
    elif answer.thinking and prompt.body.get("thinking") not in (None, {"type": "disabled"}):
        thoughts = [{"type": "thinking", "thinking": answer.thinking, "signature": "stand-in"}]
    else:
        thoughts = []  # a target that asks for none may take the first block for the text
    tokens = answer.usage(prompt)
    return {
        "id": forms.new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": prompt.model,
        "content": [*thoughts, *_blocks(answer.text, answer.tool_calls)],
        "stop_reason": "max_tokens" if answer.cut_short else "tool_use" if answer.tool_calls else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": tokens.prompt, "output_tokens": tokens.answer},
    }


def _events(message: Json) -> Iterator[Json]:
    end = {key: message[key] for key in message if key.startswith("stop_")}
    usage = message["usage"] if _tokens(message) else {}
    begun: Json = {"content": [], "usage": usage | {"output_tokens": 0}}
    yield {"type": "message_start", "message": message | dict.fromkeys(end) | begun}
    for index, block in enumerate(message["content"]):
        start, deltas = _in_pieces(block)
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": end, "usage": {"output_tokens": usage.get("output_tokens", 0)}}
    yield {"type": "message_stop"}


def _in_pieces(block: Json) -> tuple[Json, list[Json]]:
    """The block as it starts, and the deltas that fill it."""
    if "input" in block:
        parts = pieces(json.dumps(block["input"]))
        return block | {"input": {}}, [{"type": "input_json_delta", "partial_json": each} for each in parts]
    keys = [key for key in ("text", "thinking", "signature") if isinstance(block.get(key), str)]
    deltas = [{"type": f"{key}_delta", key: each} for key in keys for each in pieces(block[key])]
    return block | dict.fromkeys(keys, ""), deltas


def write_error(message: str, status: int) -> Json:
    kind = _ERRORS.get(status, "api_error" if status >= 500 else _ERRORS[400])
    return {"type": "error", "error": {"type": kind, "message": message}}
