"""Gemini's generateContent and streamGenerateContent: requests and answers, read and written."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import quote, urlsplit

from hubspec.conversation import PromptEntry, Tokens, ToolCall, ToolState
from hubspec.errors import Unreadable
from hubspec.net.streams import read_sse
from hubspec.protocols import forms, parsing
from hubspec.protocols.forms import SAMPLING, TOKEN_LIMITS, Completion, Json, ModelAnswer, Prompt
from hubspec.protocols.parsing import checked, misshapen, table, tables, text_of

_UNSIGNED = "skip_thought_signature_validator"
"""Gemini refuses a history with unsigned calls. It takes this signature for calls that it did not make."""
_OPTIONS = {"stop": "stopSequences"} | dict.fromkeys(TOKEN_LIMITS, "maxOutputTokens")
_BESIDE_CONFIG = ("safetySettings", "toolConfig", "labels", "serviceTier")
_ERRORS = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}


def endpoint(url: str, model: str = "", *, stream: bool = False) -> str:
    """`url` may be the server, or end just before /models. The path holds what others put in the body."""
    address = urlsplit(url)
    base = address.path.partition("/models/")[0].rstrip("/").removesuffix("/models") or "/v1beta"
    name = quote(model.removeprefix("models/"), safe="")
    path = f"{base}/models/{name}:{'streamGenerateContent' if stream else 'generateContent'}"
    query = "&".join(filter(None, (address.query, "alt=sse" if stream else "")))
    return address._replace(path=path, query=query).geturl()


def headers(api_key: str) -> dict[str, str]:
    return {"x-goog-api-key": api_key} if api_key else {}


def _camel(name: str) -> str:
    return re.sub(r"_([a-z])", lambda letter: letter[1].upper(), name)


def _fields(value: Any, what: str) -> Json:
    """The protocol takes each key in two spellings, and the vendor's own client mixes them."""
    return {_camel(key): item for key, item in table(value or {}, what).items() if item is not None}


def _each(value: Any, what: str) -> list[Json]:
    """It also takes one item in place of a list."""
    return [_fields(item, what) for item in tables([value] if isinstance(value, dict) else value, what)]


def read_request(body: Json, *, stream: bool = False) -> Prompt:
    given = _fields(body, "The request")
    if given.get("cachedContent"):
        raise parsing.NotServed('"cachedContent"')
    if not given.get("contents"):
        raise Unreadable('"contents" should hold at least one message.')
    config, tools = (
        _fields(given.get("generationConfig"), '"generationConfig"'),
        _each(given.get("tools"), '"tools"'),
    )
    is_json = config.get("responseMimeType") == "application/json"
    schema = _schema_in(config, "responseSchema", "responseJsonSchema") if is_json else None
    declared = (
        each for tool in tools for each in _each(tool.get("functionDeclarations"), '"functionDeclarations"')
    )
    sampling = {key: config.get(_OPTIONS.get(key, _camel(key))) for key in (*SAMPLING, "max_tokens")}
    prompt = Prompt(
        parsing.model_in(body),
        _read_entries(given),
        tuple(map(_read_function, declared)),
        schema,
        str((schema or {}).get("title", "")),
        stream=stream,
        sampling=parsing.read_sampling(sampling),
        choices=parsing.choices_in(config, "candidateCount"),
        protocol="gemini",
        body=body,
        built_in_tools=tuple(key for tool in tools for key in tool if key != "functionDeclarations"),
    )
    calling = _fields(
        _fields(given.get("toolConfig"), '"toolConfig"').get("functionCallingConfig"), '"toolConfig"'
    )
    mode, allowed = str(calling.get("mode")).upper(), calling.get("allowedFunctionNames")
    if mode != "ANY":
        return parsing.with_tool_choice(prompt, "none" if mode == "NONE" else "auto")
    if isinstance(allowed, list) and allowed:
        prompt = replace(
            prompt, functions=tuple(each for each in prompt.functions if each.get("name") in allowed)
        )
    return parsing.with_tool_choice(prompt, "any")


def count_tokens(body: Json) -> Json:
    given = _fields(body.get("generateContentRequest") or body, "The request")
    return {"totalTokens": sum(len(entry.text.split()) for entry in _read_entries(given))}


def _read_function(declared: Json) -> Json:
    parameters = _schema_in(declared, "parameters", "parametersJsonSchema")
    return forms.function(declared.get("name"), declared.get("description"), parameters)


def _schema_in(fields: Json, own: str, standard: str) -> Json:
    return table(fields[standard], f'"{standard}"') if standard in fields else _json_schema(fields.get(own))


def _json_schema(own: Any) -> Json:
    """Gemini's own kind of schema as a JSON Schema."""
    schema = _fields(own, "A schema")
    schema.pop("propertyOrdering", None)
    for key, value in schema.items():
        if key == "type":
            schema[key] = str(value).lower()
        elif key == "items":
            schema[key] = _json_schema(value)
        elif key == "anyOf":
            schema[key] = list(map(_json_schema, tables(value, '"anyOf"')))
        elif key == "properties":
            schema[key] = {name: _json_schema(each) for name, each in table(value, '"properties"').items()}
    return {"anyOf": [schema, {"type": "null"}]} if schema.pop("nullable", False) else schema


def _read_entries(given: Json) -> tuple[PromptEntry, ...]:
    entries = parsing.Entries()
    instructions = _fields(given.get("systemInstruction"), '"systemInstruction"')
    if system := text_of(_each(instructions.get("parts"), '"parts"')):
        entries.say("system", system)
    for role, parts in _messages(given.get("contents")):
        results = _under("functionResponse", parts)
        for each in results:
            response = table(each.get("response") or {}, '"functionResponse.response"')
            entries.result(
                _result_text(response), each.get("id"), each.get("name"), failed=bool(response.get("error"))
            )
        if text_of(parts) or not results:
            entries.say(role, text_of(parts))
        for each in _under("functionCall", parts):
            entries.call(each.get("name"), each.get("args"), each.get("id"))
    return tuple(entries)


def _messages(contents: Any) -> list[tuple[str, list[Json]]]:
    """A client keeps each piece of a streamed answer as a message of its own. Here they are one again."""
    messages: list[tuple[str, list[Json]]] = []
    for content in _each(contents, '"contents"'):
        role = "assistant" if content.get("role") == "model" else "user"
        if role == "user" or not messages or messages[-1][0] != role:
            messages.append((role, []))
        messages[-1][1].extend(_each(content.get("parts"), '"parts"'))
    return messages


def _under(key: str, parts: list[Json]) -> list[Json]:
    return [table(part[key], f'"{key}"') for part in parts if key in part]


def _result_text(response: Json) -> str:
    """A result must be an object, so clients wrap what the tool gave."""
    is_wrapped = list(response) in (["result"], ["output"], ["error"])
    value = next(iter(response.values())) if is_wrapped else response
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def write_request(prompt: Prompt) -> Json:
    declared = [
        forms.without_empty(
            name=each.get("name"),
            description=each.get("description"),
            parametersJsonSchema=each.get("parameters"),
        )
        for each in prompt.functions
    ]
    named = {"mode": "ANY", "allowedFunctionNames": [(prompt.must_call or {}).get("name")]}
    calling = {"none": {"mode": "NONE"}, "any": {"mode": "ANY"}, "named": named}.get(prompt.tool_choice)
    turns = forms.turns(prompt, lambda entry: _write_entry(entry, prompt))
    body = forms.without_empty(
        contents=[{"role": "model" if is_model else "user", "parts": parts} for is_model, parts in turns],
        systemInstruction=prompt.system and {"parts": [{"text": prompt.system}]},
        tools=declared and [{"functionDeclarations": declared}],
        toolConfig=calling and {"functionCallingConfig": calling},
    )
    wanted = forms.without_empty(responseMimeType="application/json", responseJsonSchema=prompt.schema)
    return with_options(body, prompt.sampling | ({} if prompt.schema is None else wanted))


def with_options(body: Json, options: Json) -> Json:
    if not options:
        return body
    given, named = _fields(body, "The request"), _fields(forms.renamed(options, _OPTIONS), '"options"')
    beside = {key: named.pop(key) for key in _BESIDE_CONFIG if key in named}
    return (
        given
        | beside
        | {"generationConfig": _fields(given.get("generationConfig"), '"generationConfig"') | named}
    )


def _write_entry(entry: PromptEntry, prompt: Prompt) -> list[Json]:
    if call := entry.result_of:
        response = {"error" if call.state is ToolState.FAILED else "output": entry.text}
        return [{"functionResponse": {"id": call.id, "name": call.name, "response": response}}]
    if original := prompt.original_of(entry):
        return _with_ids(_parts_of(original["candidates"][0]), entry.tool_calls)
    return _parts(entry.text, entry.tool_calls)


def _parts(text: str, calls: Iterable[ToolCall]) -> list[Json]:
    made = (
        {"id": call.id, "name": call.name, "args": parsing.arguments_for("Gemini", call)} for call in calls
    )
    return [
        *([{"text": text}] if text else []),
        *({"functionCall": each, "thoughtSignature": _UNSIGNED} for each in made),
    ]


def _with_ids(parts: list[Json], calls: Iterable[ToolCall]) -> list[Json]:
    """Gemini may give its calls no ids."""
    ids = (call.id for call in calls)
    return [
        part | {"functionCall": part["functionCall"] | {"id": next(ids)}} if "functionCall" in part else part
        for part in parts
    ]


def _parts_of(candidate: Json) -> list[Json]:
    return tables(table(candidate.get("content") or {}, '"content"').get("parts"), '"parts"')


def _with_parts(candidate: Json, parts: list[Json]) -> Json:
    return candidate | {"content": {"role": "model", "parts": parts}}


def read_completion(body: Any) -> Completion:
    candidate = next(iter(tables(checked(body).get("candidates"), '"candidates"')), {})
    if not candidate and not _blocked(body):
        raise misshapen("The answer", 'a Gemini answer with "candidates"', body)
    parts = _parts_of(candidate)
    calls = [
        parsing.tool_call(each.get("name"), each.get("args"), each.get("id"))
        for each in _under("functionCall", parts)
    ]
    text = "".join(text_of(part.get("text")) for part in parts if not part.get("thought"))
    thinking = "".join(text_of(part.get("text")) for part in parts if part.get("thought"))
    finish = candidate.get("finishReason") or _blocked(body)
    return parsing.assemble(text, thinking, calls, body, finish, _tokens(body.get("usageMetadata")), body)


def _blocked(body: Json) -> Any:
    return table(body.get("promptFeedback") or {}, '"promptFeedback"').get("blockReason")


def _tokens(usage: Any) -> Tokens | None:
    """The protocol counts thoughts apart, and leaves out a count of 0."""
    if not (prompt := parsing.total(usage, "promptTokenCount", "toolUsePromptTokenCount")):
        return None
    answer = parsing.total(usage, "candidatesTokenCount", "thoughtsTokenCount")
    return parsing.up_to_total(Tokens(prompt, answer), usage)


def read_stream(chunks: Iterable[bytes]) -> Completion:
    whole: Json = {}
    candidates: dict[str, Json] = {}
    for piece in (checked(event.json()) for event in read_sse(chunks)):
        whole |= piece
        for later in tables(piece.get("candidates"), '"candidates"'):
            earlier = candidates.get(index := str(later.get("index", 0)), {})
            candidates[index] = _with_parts(earlier | later, [*_parts_of(earlier), *_parts_of(later)])
    if not _blocked(whole) and not (
        candidates and all(each.get("finishReason") for each in candidates.values())
    ):
        raise parsing.cut_stream('a "finishReason"')
    return read_completion(whole | forms.without_empty(candidates=list(candidates.values())))


def write_answer(prompt: Prompt, answer: ModelAnswer) -> list[Json]:
    """One body, or the pieces of a stream."""
    body = answer.untouched or _body(prompt, answer)
    if answer.tool_calls:
        first, *others = body["candidates"]
        body = body | {
            "candidates": [_with_parts(first, _with_ids(_parts_of(first), answer.tool_calls)), *others]
        }
    return list(_stream(body)) if prompt.stream else [body]


def _body(prompt: Prompt, answer: ModelAnswer) -> Json:
    thought = [{"text": answer.thinking, "thought": True}] if answer.thinking else []
    parts = [*thought, *(_parts(answer.text, answer.tool_calls) or [{"text": ""}])]
    candidate = _with_parts({"finishReason": "MAX_TOKENS" if answer.cut_short else "STOP"}, parts)
    tokens = answer.usage(prompt)
    return {
        "candidates": [candidate | {"index": index} for index in range(prompt.choices)],
        "usageMetadata": {
            "promptTokenCount": tokens.prompt,
            "candidatesTokenCount": tokens.answer,
            "totalTokenCount": tokens.prompt + tokens.answer,
        },
        "modelVersion": prompt.model,
        "responseId": forms.new_id("response"),
    }


def _stream(body: Json) -> Iterator[Json]:
    """Plain text goes ahead in pieces. The last piece has the rest, so that calls come together."""
    head = {key: body[key] for key in ("modelVersion", "responseId") if key in body}
    ends = []
    for index, candidate in enumerate(body.get("candidates") or ()):
        parts = [piece for part in _parts_of(candidate) for piece in _in_pieces(part)]
        while len(parts) > 1 and "text" in parts[0]:
            yield head | {"candidates": [_with_parts({"index": index}, [parts.pop(0)])]}
        ends.append(_with_parts(candidate, parts))
    yield body | forms.without_empty(candidates=ends)


def _in_pieces(part: Json) -> list[Json]:
    """A signature holds for its part as it is."""
    can_be_cut = part.get("text") and "thoughtSignature" not in part
    return [part | {"text": text} for text in forms.pieces(text_of(part["text"]))] if can_be_cut else [part]


def write_error(message: str, status: int) -> Json:
    kind = _ERRORS.get(status, "INTERNAL" if status >= 500 else "INVALID_ARGUMENT")
    return {"error": {"code": status, "message": message, "status": kind}}
