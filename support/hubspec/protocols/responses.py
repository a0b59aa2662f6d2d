"""OpenAI's Responses API: requests and answers, read and written."""

import json
import time
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

from hubspec.conversation import PromptEntry, ToolCall
from hubspec.errors import Unreadable
from hubspec.net.statuses import error_text
from hubspec.net.streams import read_sse
from hubspec.protocols import forms, openai, parsing
from hubspec.protocols.chains import Chain, Chains
from hubspec.protocols.forms import TOKEN_LIMITS, Completion, Json, ModelAnswer, Prompt, new_id, pieces
from hubspec.protocols.parsing import checked, misshapen, table, tables, text_of

ROUTE = "/responses"
_CALLS = {"function_call": "arguments", "custom_tool_call": "input"}
"""The items that call a tool of the target, each with the field that holds what the tool is given."""
_RESULTS = ("function_call_output", "custom_tool_call_output")
_FINISHED = ("completed", "incomplete")
_NO_SUCH_OPTION = dict.fromkeys(("seed", "stop", "frequency_penalty", "presence_penalty"))

headers = forms.bearer


def endpoint(url: str) -> str:
    """`url` may be the server, or end with the route or just before it."""
    address = urlsplit(url)
    base = address.path.rstrip("/").removesuffix(ROUTE) or "/v1"
    return address._replace(path=base + ROUTE).geturl()


def read_request(body: Json, chains: Chains) -> Prompt:
    if body.get("conversation"):
        raise parsing.NotServed('"conversation"')
    items, previous = _history(body, chains), body.get("previous_response_id")
    if previous and not chains.up_to(previous).is_real:
        body = {key: body[key] for key in body if key != "previous_response_id"} | {"input": items}
    wanted = table(table(body.get("text") or {}, '"text"').get("format") or {}, '"text.format"')
    is_json = wanted.get("type") in ("json_schema", "json_object")
    tools = list(_tools(body.get("tools")))
    own = [tool for tool in tools if tool.get("type") in ("function", "custom")]
    prompt = Prompt(
        parsing.model_in(body),
        _read_entries(text_of(body.get("instructions")), items),
        tuple(map(_read_function, own)),
        table(wanted.get("schema", {}), '"schema"') if is_json else None,
        str(wanted.get("name", "")),
        stream=bool(body.get("stream")),
        sampling=parsing.read_sampling(body),
        protocol="responses",
        body=body,
        built_in_tools=tuple(str(tool.get("type")) for tool in tools if tool not in own),
    )
    if not prompt.entries:
        raise Unreadable('"input" should hold at least one message.')
    return openai.with_tool_choice(prompt, body.get("tool_choice"))


def _history(body: Json, chains: Chains) -> list[Json]:
    given, previous = body.get("input"), body.get("previous_response_id")
    items = [{"role": "user", "content": given}] if isinstance(given, str) else tables(given, '"input"')
    earlier = chains.up_to(previous).fields["input"] if previous else []
    return [*earlier, *(_resolved(item, chains) for item in items)]


def _resolved(item: Json, chains: Chains) -> Json:
    if item.get("type") != "item_reference" and item.keys() != {"id"}:
        return item
    known: Iterator[Json] = (each for chain in chains for each in chain.fields["input"])
    if found := next((each for each in known if each.get("id", "") == item.get("id")), None):
        return found
    raise Unreadable(f"Item with id '{item.get('id')}' not found.")


def _tools(given: Any) -> Iterator[Json]:
    for tool in tables(given, '"tools"'):
        if tool.get("type") == "namespace":
            yield from (
                each | {"namespace": tool.get("name")} for each in tables(tool.get("tools"), '"tools"')
            )
        else:
            yield tool


def _read_function(tool: Json) -> Json:
    """A custom tool takes free text, which counts as its one argument, "input"."""
    if not tool.get("name"):
        raise misshapen("A tool", 'flat, with its "name" beside its "type"', tool)
    free_text = {"type": "object", "properties": {"input": {"type": "string"}}}
    parameters = free_text if tool["type"] == "custom" else tool.get("parameters")
    return forms.function(tool["name"], tool.get("description"), parameters)


def _read_entries(instructions: str, items: list[Json]) -> tuple[PromptEntry, ...]:
    entries = parsing.Entries()
    if instructions:
        entries.say("system", instructions)
    for item in items:
        if str(item.get("type")) in _CALLS:
            entries.call(item.get("name"), _arguments(item), item.get("call_id"))
        elif item.get("type") in _RESULTS:
            entries.result(text_of(item.get("output")), item.get("call_id"))
        elif "role" in item:
            entries.say(str(item["role"]), text_of(item.get("content")))
    return tuple(entries)


def _arguments(call: Json) -> Any:
    return {"input": call.get("input", "")} if call["type"] == "custom_tool_call" else call.get("arguments")


def write_request(prompt: Prompt) -> Json:
    wanted = {"type": "json_schema", "name": "answer", "schema": prompt.schema, "strict": False}
    named = {"type": "function", "name": (prompt.must_call or {}).get("name")}
    body = forms.without_empty(
        model=prompt.model,
        input=[item for entry in prompt.entries for item in _write_entry(entry, prompt)],
        tools=[{"type": "function", "strict": False, "parameters": None} | each for each in prompt.functions],
        tool_choice={"none": "none", "any": "required", "named": named}.get(prompt.tool_choice),
        text=prompt.schema is not None and {"format": wanted if prompt.schema else {"type": "json_object"}},
    )
    return with_options(body, forms.renamed(prompt.sampling, _NO_SUCH_OPTION))


def with_options(body: Json, options: Json) -> Json:
    return body | forms.renamed(options, dict.fromkeys(TOKEN_LIMITS, "max_output_tokens"))


def _write_entry(entry: PromptEntry, prompt: Prompt) -> list[Json]:
    if entry.result_of:
        return [{"type": "function_call_output", "call_id": entry.result_of.id, "output": entry.text}]
    if original := prompt.original_of(entry):
        return list(original["output"])
    said = [{"role": entry.role, "content": entry.text}] if entry.text or not entry.tool_calls else []
    return [*said, *map(_write_call, entry.tool_calls)]


def _write_call(call: ToolCall) -> Json:
    arguments = json.dumps(call.arguments)
    return {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments}


def read_completion(body: Any) -> Completion:
    if not isinstance(checked(body).get("output"), list) or body.get("status") not in (None, *_FINISHED):
        raise misshapen("The answer", 'a finished response with "output"', body)
    items = tables(body["output"], '"output"')

    def parts(kind: str, *keys: str) -> list[str]:
        found = (
            tables(item.get(key), f'"{key}"') for item in items if item.get("type") == kind for key in keys
        )
        return [text_of(part.get("text") or part.get("refusal")) for each in found for part in each]

    calls = [
        parsing.tool_call(item.get("name"), _arguments(item), item.get("call_id"))
        for item in items
        if str(item.get("type")) in _CALLS
    ]
    finish = table(body.get("incomplete_details") or {}, '"incomplete_details"').get("reason")
    tokens = parsing.token_counts(body.get("usage"), "input_tokens", "output_tokens")
    text, thinking = text_of(parts("message", "content")), "\n".join(parts("reasoning", "summary", "content"))
    return parsing.assemble(text, thinking, calls, body, finish or "completed", tokens, body)


def read_stream(chunks: Iterable[bytes]) -> Completion:
    """The last event holds the whole response. Some servers leave out the items that they have sent."""
    items = []
    for event in (checked(each.json()) for each in read_sse(chunks) if each.data.strip() != "[DONE]"):
        kind = str(event.get("type")).removeprefix("response.")
        if kind in ("error", "failed"):
            raise parsing.ReportedError(error_text(event.get("response")) or str(event.get("message")))
        if kind == "output_item.done":
            items.append(event.get("item"))
        if kind in _FINISHED:
            response = table(event.get("response"), '"response"')
            return read_completion(response | {"output": response.get("output") or items})
    raise parsing.cut_stream('"response.completed"')


def write_answer(prompt: Prompt, answer: ModelAnswer, chains: Chains) -> list[Json]:
    """One body, or the events of a stream."""
    response = answer.untouched or _response(prompt, answer)
    if prompt.body.get("store") is not False:
        items = [*_history(prompt.body, chains), *response["output"]]
        chains.keep(response.get("id"), Chain({"input": items}, is_real=bool(answer.untouched)))
    if not prompt.stream:
        return [response]
    return [event | {"sequence_number": number} for number, event in enumerate(_events(response))]


def _response(prompt: Prompt, answer: ModelAnswer) -> Json:
    status, tokens = "incomplete" if answer.cut_short else "completed", answer.usage(prompt)
    output: list[Json] = []
    if answer.thinking:
        summary = [{"type": "summary_text", "text": answer.thinking}]
        output.append({"type": "reasoning", "id": new_id("rs"), "summary": summary})
    if answer.text or not answer.tool_calls:
        content = [{"type": "output_text", "text": answer.text, "annotations": [], "logprobs": []}]
        message = {"type": "message", "id": new_id("msg"), "role": "assistant", "content": content}
        output.append(message | {"status": status})
    return {
        "id": new_id("resp"),
        "object": "response",
        "created_at": int(time.time()),
        "model": prompt.model,
        "status": status,
        "error": None,
        "incomplete_details": {"reason": "max_output_tokens"} if answer.cut_short else None,
        "output": [*output, *(_call_item(call, prompt) for call in answer.tool_calls)],
        "parallel_tool_calls": True,
        "tool_choice": prompt.body.get("tool_choice") or "auto",
        "tools": prompt.body.get("tools") or [],
        "usage": {
            "input_tokens": tokens.prompt,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": tokens.answer,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": tokens.prompt + tokens.answer,
        },
    }


def _call_item(call: ToolCall, prompt: Prompt) -> Json:
    tool = next((each for each in _tools(prompt.body.get("tools")) if each.get("name") == call.name), {})
    item = _write_call(call) | {"id": new_id("fc"), "status": "completed"}
    if tool.get("type") == "custom":
        given = str(call.arguments.get("input", item.pop("arguments")))
        item |= {"type": "custom_tool_call", "id": new_id("ctc"), "input": given}
    return item | forms.without_empty(namespace=tool.get("namespace"))


def _events(response: Json) -> Iterator[Json]:
    begun: Json = response | {
        "status": "in_progress",
        "output": [],
        "usage": None,
        "incomplete_details": None,
    }
    yield _event("created", response=begun)
    yield _event("in_progress", response=begun)
    for index, item in enumerate(response["output"]):
        lists: Json = {key: [] for key in ("content", "summary") if key in item}
        texts = {key: "" for kind, key in _CALLS.items() if item.get("type") == kind}
        status = {"status": "in_progress"} if "status" in item else {}
        yield _event("output_item.added", output_index=index, item=item | lists | texts | status)
        yield from (event | {"item_id": item.get("id"), "output_index": index} for event in _filling(item))
        yield _event("output_item.done", output_index=index, item=item)
    yield _event(response.get("status") or "completed", response=response)


def _filling(item: Json) -> Iterator[Json]:
    """The events between an item's first and its last."""
    if key := _CALLS.get(str(item.get("type"))):
        yield from _spelled(f"{item['type']}_{key}", key, item.get(key), name=item.get("name"))
    for index, part in enumerate(item.get("summary") or ()):
        yield _event("reasoning_summary_part.added", summary_index=index, part=part | {"text": ""})
        yield from _spelled("reasoning_summary_text", "text", part.get("text"), summary_index=index)
        yield _event("reasoning_summary_part.done", summary_index=index, part=part)
    for index, part in enumerate(item.get("content") or ()):
        key = "refusal" if "refusal" in part else "text"
        yield _event("content_part.added", content_index=index, part=part | {key: ""})
        yield from _spelled(str(part.get("type")), key, part.get(key), content_index=index, logprobs=[])
        yield _event("content_part.done", content_index=index, part=part)


def _spelled(kind: str, key: str, text: Any, **more: Any) -> Iterator[Json]:
    yield from (_event(f"{kind}.delta", delta=piece, **more) for piece in pieces(str(text or "")))
    yield _event(f"{kind}.done", **{key: text}, **more)


def _event(kind: str, **fields: Any) -> Json:
    return {"type": f"response.{kind}", **fields}
