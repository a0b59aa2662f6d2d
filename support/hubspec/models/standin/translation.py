"""A target's request, rewritten for a real model that speaks the other protocol."""

import json
from typing import Any

from hubspec.models.completion import text_of, tool_call
from hubspec.models.exchange import Prompt, Protocol

Json = dict[str, Any]

_SAMPLING = ("temperature", "top_p", "seed", "stop", "frequency_penalty", "presence_penalty")
_TOKEN_LIMITS = ("max_tokens", "max_completion_tokens", "num_predict")
_BESIDE_OLLAMA_OPTIONS = ("think", "keep_alive", "truncate", "format")


def request_for(kind: Protocol, prompt: Prompt, model: str | None, options: Json) -> Json:
    """The body to send. `model` and `options`, from the profile, win over the target's own."""
    if prompt.protocol == kind:
        body = dict(prompt.body)
    else:
        body = _for_ollama(prompt) if kind == "ollama" else _for_openai(prompt)
    # Ollama answers one call at a time, and only a stream can be dropped when its scenario ends.
    body |= {"model": model or prompt.model, "stream": prompt.stream or kind == "ollama"}
    return _with_ollama_options(body, options) if kind == "ollama" else _with_openai_options(body, options)


def _with_ollama_options(body: Json, options: Json) -> Json:
    beside = {key: value for key, value in options.items() if key in _BESIDE_OLLAMA_OPTIONS}
    inside = {
        "num_predict" if key in _TOKEN_LIMITS else key: value
        for key, value in options.items()
        if key not in beside
    }
    return body | beside | {"options": (body.get("options") or {}) | inside}


def _with_openai_options(body: Json, options: Json) -> Json:
    if options.keys() & _TOKEN_LIMITS:
        body = {key: value for key, value in body.items() if key not in _TOKEN_LIMITS}
    return body | {"max_tokens" if key == "num_predict" else key: value for key, value in options.items()}


def _for_ollama(prompt: Prompt) -> Json:
    messages, tool_names = [], {}
    for given in prompt.body["messages"]:
        role = given.get("role")
        message: Json = {
            "role": "system" if role == "developer" else role,
            "content": text_of(given.get("content")),
        }
        for call in given.get("tool_calls") or ():
            read = tool_call(call["function"].get("name"), call["function"].get("arguments"))
            tool_names[call.get("id")] = read.name
            message.setdefault("tool_calls", []).append(
                {"function": {"name": read.name, "arguments": read.arguments}}
            )
        if role == "tool":
            message["tool_name"] = tool_names.get(given.get("tool_call_id"), "")
        messages.append(message)
    body = {"messages": messages, **_picked(prompt.body, ("tools",))}
    if prompt.schema is not None:
        body["format"] = prompt.schema or "json"
    options = _picked(prompt.body, _SAMPLING + _TOKEN_LIMITS)
    if isinstance(options.get("stop"), str):
        options["stop"] = [options["stop"]]
    return _with_ollama_options(body, options)


def _for_openai(prompt: Prompt) -> Json:
    messages: list[Json] = []
    unanswered: list[str] = []
    for given in prompt.body["messages"]:
        message = {"role": given.get("role"), "content": text_of(given.get("content"))}
        for index, call in enumerate(given.get("tool_calls") or ()):
            # Ollama pairs a result with its call by their order, and OpenAI by an id.
            unanswered.append(call.get("id") or f"call_{len(messages)}_{index}")
            function = {
                "name": call["function"].get("name"),
                "arguments": json.dumps(call["function"].get("arguments") or {}),
            }
            message.setdefault("tool_calls", []).append(
                {"id": unanswered[-1], "type": "function", "function": function}
            )
        if given.get("role") == "tool" and unanswered:
            message["tool_call_id"] = unanswered.pop(0)
        messages.append(message)
    body = {"messages": messages, **_picked(prompt.body, ("tools",))}
    if prompt.schema:
        body["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "answer", "schema": prompt.schema},
        }
    elif prompt.schema is not None:
        body["response_format"] = {"type": "json_object"}
    options = _picked(prompt.body.get("options") or {}, _SAMPLING + _TOKEN_LIMITS)
    if options.get("num_predict", 0) < 0:  # Ollama's way to say "no limit"
        del options["num_predict"]
    return _with_openai_options(body, options)


def _picked(table: Json, keys: tuple[str, ...]) -> Json:
    return {key: table[key] for key in keys if table.get(key) not in (None, [])}
