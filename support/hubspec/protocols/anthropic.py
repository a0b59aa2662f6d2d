"""Anthropic's Messages, as far as it takes to ask for one JSON object."""

from typing import Any
from urllib.parse import urlsplit

from hubspec.protocols.forms import Completion, Json, Prompt
from hubspec.protocols.parsing import assemble, checked, tables, text_of, token_counts, tool_call

DEFAULT_URL = "https://api.anthropic.com"
ROUTE = "/v1/messages"


def endpoint(url: str) -> str:
    """`url` may be the server, its /v1, or the whole route."""
    address = urlsplit(url)
    base = address.path.rstrip("/").removesuffix(ROUTE).removesuffix("/v1")
    return address._replace(path=base + ROUTE).geturl()


def headers(api_key: str) -> dict[str, str]:
    return {"anthropic-version": "2023-06-01", **({"x-api-key": api_key} if api_key else {})}


def write_request(prompt: Prompt) -> Json:
    """The schema becomes a tool that the model must call."""
    said = [entry for entry in prompt.entries if entry.role != "system"]
    return {
        "model": prompt.model,
        "system": "\n\n".join(entry.text for entry in prompt.entries if entry.role == "system"),
        "messages": [{"role": entry.role, "content": entry.text} for entry in said],
        "tools": [{"name": "answer", "description": "Give your answer.", "input_schema": prompt.schema}],
        "tool_choice": {"type": "tool", "name": "answer"},
        **prompt.sampling,
    }


def read_completion(body: Any) -> Completion:
    blocks = tables(checked(body).get("content"), '"content"')
    calls = [
        tool_call(b.get("name"), b.get("input"), b.get("id")) for b in blocks if b.get("type") == "tool_use"
    ]
    tokens = token_counts(body.get("usage"), "input_tokens", "output_tokens")
    return assemble(text_of(blocks), "", calls, body, body.get("stop_reason"), tokens)
