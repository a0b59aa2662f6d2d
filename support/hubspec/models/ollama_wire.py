"""Read an answer of Ollama's /api/chat or /api/generate."""

from collections.abc import Iterable
from typing import Any

from hubspec.errors import Unreadable
from hubspec.models.completion import (
    Completion,
    assemble,
    checked,
    misshapen,
    table,
    tables,
    text_of,
    tool_call,
)
from hubspec.models.streams import read_ndjson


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
    raise Unreadable('The stream closed before its end marker, "done": true, so the answer is incomplete.')


def _join(pieces: list[dict[str, Any]], raw: Any) -> Completion:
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
    )


def _generated(piece: dict[str, Any]) -> dict[str, Any]:
    return {"content": piece.get("response"), "thinking": piece.get("thinking")}
