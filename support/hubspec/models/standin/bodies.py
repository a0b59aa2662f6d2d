"""The JSON that Ollama sends, on its own routes and on OpenAI's. Token counts are counts of words."""

import hashlib
import json
import re
import secrets
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from hubspec.models.exchange import Answer, Prompt

Json = dict[str, Any]

_DETAILS = {
    "parent_model": "",
    "format": "gguf",
    "family": "stand-in",
    "families": ["stand-in"],
    "parameter_size": "0",
    "quantization_level": "none",
}
_PIECES = 3
"""Enough to make a target join a stream's pieces; each one more costs it a broadcast."""


def ollama_chat(prompt: Prompt, answer: Answer) -> list[Json]:
    """One body, or the lines of a stream."""
    head = {"model": prompt.model, "created_at": _now()}
    calls = [
        {"id": _call_id(), "function": {"index": index, "name": call.name, "arguments": call.arguments}}
        for index, call in enumerate(answer.tool_calls)
    ]
    if not prompt.entries:
        return [head | {"message": _message(""), "done": True, "done_reason": "load"}]
    usage = _usage(prompt, answer)
    end = {
        "done": True,
        "done_reason": "length" if answer.cut_short else "stop",
        "total_duration": 3,
        "load_duration": 1,
        "prompt_eval_count": usage["prompt_tokens"],
        "prompt_eval_duration": 1,
        "eval_count": usage["completion_tokens"],
        "eval_duration": 1,
    }
    if not prompt.stream:
        return [head | {"message": _message(answer.text, thinking=answer.thinking, tool_calls=calls)} | end]
    lines = [head | {"message": delta, "done": False} for delta in _deltas(answer, "thinking", calls)]
    return [*lines, head | {"message": _message("")} | end]


def as_generated(line: Json) -> Json:
    """A line of /api/chat as /api/generate has it."""
    rest = {key: value for key, value in line.items() if key != "message"}
    return rest | {"response": line["message"]["content"]}


def openai_chat(prompt: Prompt, answer: Answer) -> list[Json]:
    """One body, or the events of a stream."""
    head: Json = {
        "id": f"chatcmpl-{secrets.token_hex(6)}",
        "object": "chat.completion.chunk" if prompt.stream else "chat.completion",
        "created": int(time.time()),
        "model": prompt.model,
        "system_fingerprint": "fp_stand_in",
    }
    calls = [
        {
            "id": _call_id(),
            "index": index,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
        }
        for index, call in enumerate(answer.tool_calls)
    ]
    reason = "tool_calls" if calls else "length" if answer.cut_short else "stop"
    usage = {"usage": _usage(prompt, answer)}
    if not prompt.stream:
        message = _message(answer.text, reasoning=answer.thinking, tool_calls=calls)
        return [head | {"choices": [{"index": 0, "message": message, "finish_reason": reason}]} | usage]
    steps = [*((delta, None) for delta in _deltas(answer, "reasoning", calls)), (_message(""), reason)]
    events = [
        head | {"choices": [{"index": 0, "delta": delta, "finish_reason": why}]} for delta, why in steps
    ]
    options = prompt.body.get("stream_options")
    if isinstance(options, dict) and options.get("include_usage"):
        events.append(head | {"choices": []} | usage)
    return events


def openai_error(message: str, status: int) -> Json:
    kind = {400: "invalid_request_error", 404: "not_found_error"}.get(status, "api_error")
    return {"error": {"message": message, "type": kind, "param": None, "code": None}}


def ollama_tags(models: Sequence[str]) -> Json:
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


def ollama_show() -> Json:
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


def openai_model(name: str) -> Json:
    return {"id": name, "object": "model", "created": int(time.time()), "owned_by": "hubspec"}


def _message(content: str, **extras: Any) -> Json:
    return {"role": "assistant", "content": content} | {key: value for key, value in extras.items() if value}


def _deltas(answer: Answer, thinking_key: str, calls: list[Json]) -> list[Json]:
    words = re.findall(r"\s*\S+|\s+", answer.text)
    size = len(words) // _PIECES + 1
    return [
        *([_message("", **{thinking_key: answer.thinking})] if answer.thinking else []),
        *(_message("".join(words[start : start + size])) for start in range(0, len(words), size)),
        *([_message("", tool_calls=calls)] if calls else []),
    ]


def _usage(prompt: Prompt, answer: Answer) -> dict[str, int]:
    asked, said = len(prompt.text.split()), len(answer.text.split())
    return {"prompt_tokens": asked, "completion_tokens": said, "total_tokens": asked + said}


def _call_id() -> str:
    return f"call_{secrets.token_hex(4)}"


def _now() -> str:
    return datetime.now(UTC).isoformat().replace("+00:00", "Z")
