"""Ollama's /api/chat and /api/generate: requests and answers, read and written."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from hubspec.conversation import PromptEntry, ToolCall
from hubspec.net.streams import read_ndjson
from hubspec.protocols import forms, parsing
from hubspec.protocols.forms import TOKEN_LIMITS, Completion, Json, ModelAnswer, Prompt, assistant_says
from hubspec.protocols.parsing import assemble, checked, misshapen, table, tables, text_of, tool_call

DEFAULT_URL = "http://127.0.0.1:11434"
_BESIDE_OPTIONS = ("think", "keep_alive", "truncate", "format")
_DETAILS = {
    "parent_model": "",
    "format": "gguf",
    "family": "stand-in",
    "families": ["stand-in"],
    "parameter_size": "0",
    "quantization_level": "none",
}

headers = forms.bearer


def endpoint(url: str, route: str = "chat") -> str:
    """`url` may be the server, its /v1, or its chat route."""
    address = urlsplit(url)
    base = address.path.rstrip("/").removesuffix("/api/chat").removesuffix("/v1")
    return address._replace(path=f"{base}/api/{route}").geturl()


def read_request(body: Json) -> Prompt:
    wanted = body.get("format")
    if wanted in (None, "", "json"):
        return parsing.read_prompt("ollama", body, {} if wanted else None, "")
    schema = table(wanted, '"format", unless it is "json",')
    return parsing.read_prompt("ollama", body, schema, str(schema.get("title", "")))


def read_generate(body: Json) -> Prompt:
    """A request to Ollama's /api/generate, as the request to /api/chat that means the same."""
    said = (("system", body.get("system")), ("user", body.get("prompt")))
    shared = {key: body[key] for key in ("model", "stream", "format", "options", "think") if key in body}
    messages = [{"role": role, "content": text} for role, text in said if text]
    return read_request(shared | {"messages": messages})


def write_request(prompt: Prompt) -> Json:
    body = forms.chat_request(prompt, map(_write_entry, prompt.entries))
    if prompt.schema is not None:
        body["format"] = prompt.schema or "json"
    return with_options(body, prompt.sampling)


def with_options(body: Json, options: Json) -> Json:
    beside = {key: value for key, value in options.items() if key in _BESIDE_OPTIONS}
    inside = {
        "num_predict" if key in TOKEN_LIMITS else key: value
        for key, value in options.items()
        if key not in beside
    }
    return body | beside | {"options": (body.get("options") or {}) | inside}


def _write_entry(entry: PromptEntry) -> Json:
    message: Json = {"role": entry.role, "content": entry.text}
    if entry.tool_calls:
        message["tool_calls"] = list(map(_write_call, entry.tool_calls))
    return message | ({"tool_name": entry.result_of.name} if entry.result_of else {})


def _write_call(call: ToolCall) -> Json:
    return {"function": {"name": call.name, "arguments": parsing.arguments_for("Ollama", call)}}


def read_completion(body: Any) -> Completion:
    if "message" not in checked(body) and "response" not in body:
        raise misshapen("The answer", 'an Ollama chat answer with "message"', body)
    return _join([body], body)


def read_stream(chunks: Iterable[bytes]) -> Completion:
    pieces = []
    for piece in map(checked, read_ndjson(chunks)):
        pieces.append(piece)
        if piece.get("done"):
            return _join(pieces, pieces)
    raise parsing.cut_stream('"done": true')


def _join(pieces: list[Json], raw: Any) -> Completion:
    messages = [table(piece.get("message") or _generated(piece), '"message"') for piece in pieces]
    functions = [
        table(call.get("function"), '"function"')
        for message in messages
        for call in tables(message.get("tool_calls"), '"tool_calls"')
    ]
    return assemble(
        "".join(text_of(message.get("content")) for message in messages),
        "".join(text_of(message.get("thinking")) for message in messages),
        [tool_call(function.get("name"), function.get("arguments")) for function in functions],
        raw,
        pieces[-1].get("done_reason"),
        parsing.token_counts(pieces[-1], "prompt_eval_count", "eval_count"),
    )


def _generated(piece: Json) -> Json:
    return {"content": piece.get("response"), "thinking": piece.get("thinking")}


def write_answer(prompt: Prompt, answer: ModelAnswer) -> list[Json]:
    """One body, or the lines of a stream."""
    head = {"model": prompt.model, "created_at": _now()}
    calls = [
        {
            "id": call.id,
            "function": {"index": index, "name": call.name, "arguments": call.arguments},
        }
        for index, call in enumerate(answer.tool_calls)
    ]
    if not prompt.entries:
        return [head | {"message": assistant_says(""), "done": True, "done_reason": "load"}]
    usage = answer.usage(prompt)
    end = {
        "done": True,
        "done_reason": "length" if answer.cut_short else "stop",
        "total_duration": 3,
        "load_duration": 1,
        "prompt_eval_count": usage.prompt,
        "prompt_eval_duration": 1,
        "eval_count": usage.answer,
        "eval_duration": 1,
    }
    if not prompt.stream:
        return [
            head | {"message": assistant_says(answer.text, thinking=answer.thinking, tool_calls=calls)} | end
        ]
    lines = [head | {"message": delta, "done": False} for delta in forms.stream_of(answer, "thinking", calls)]
    return [*lines, head | {"message": assistant_says("")} | end]


def write_generated(prompt: Prompt, answer: ModelAnswer) -> list[Json]:
    return list(map(_as_generated, write_answer(prompt, answer)))


def write_error(message: str, status: int) -> Json:
    return {"error": message}


def _as_generated(line: Json) -> Json:
    """A line of /api/chat as /api/generate has it."""
    rest = {key: value for key, value in line.items() if key != "message"}
    return rest | {"response": line["message"]["content"]}


def list_models(models: Sequence[str]) -> Json:
    names = (name if ":" in name else f"{name}:latest" for name in models)
    return {
        "models": [
            {
                "name": name,
                "model": name,
                "modified_at": _now(),
                "size": 0,
                "digest": hashlib.sha256(name.encode()).hexdigest(),
                "details": _DETAILS,
            }
            for name in names
        ]
    }


def list_running(models: Sequence[str]) -> Json:
    loaded = {"expires_at": "2999-01-01T00:00:00Z", "size_vram": 0}
    return {"models": [each | loaded for each in list_models(models)["models"]]}


def show_model() -> Json:
    return {
        "modelfile": "",
        "parameters": "",
        "template": "",
        "details": _DETAILS,
        "model_info": {},
        "tensors": [],
        "capabilities": ["completion", "tools"],
        "modified_at": _now(),
    }


def _now() -> str:
    return datetime.now(UTC).isoformat().replace("+00:00", "Z")
