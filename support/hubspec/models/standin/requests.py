"""Read a target's chat request, in either protocol. A malformed one raises Unreadable."""

from typing import Any

from hubspec.conversation import PromptEntry
from hubspec.errors import Unreadable
from hubspec.models.completion import misshapen, table, tables, text_of
from hubspec.models.exchange import Prompt, Protocol

Json = dict[str, Any]


def read_prompt(protocol: Protocol, body: Json) -> Prompt:
    if not body.get("model") or not isinstance(body["model"], str):
        raise Unreadable("model is required")
    messages = tables(body.get("messages"), '"messages"')
    schema, schema_name = _ollama_format(body) if protocol == "ollama" else _openai_format(body)
    return Prompt(
        protocol,
        body["model"],
        tuple(PromptEntry(str(each.get("role", "user")), text_of(each.get("content"))) for each in messages),
        tools=tuple(str(function.get("name")) for function in _functions(body.get("tools"), '"tools"')),
        called=_called(protocol, messages),
        schema=schema,
        schema_name=schema_name,
        stream=protocol == "ollama" if body.get("stream") is None else bool(body["stream"]),
        body=body,
    )


def as_chat(body: Json) -> Json:
    """A request to Ollama's /api/generate, as the request to /api/chat that means the same."""
    said = (("system", body.get("system")), ("user", body.get("prompt")))
    shared = {key: body[key] for key in ("model", "stream", "format", "options", "think") if key in body}
    return shared | {"messages": [{"role": role, "content": text} for role, text in said if text]}


def _functions(items: Any, what: str) -> list[Json]:
    return [table(item.get("function", item), '"function"') for item in tables(items, what)]


def _called(protocol: Protocol, messages: list[Json]) -> tuple[str, ...]:
    names: list[str] = []
    for message in messages:
        if message.get("role") == "user":
            names.clear()
        for function in _functions(message.get("tool_calls"), '"tool_calls"'):
            # Real servers refuse the other protocol's form, so a target that sends it must not pass here.
            form, expected = (dict, "a JSON object") if protocol == "ollama" else (str, "a string of JSON")
            if not isinstance(function.get("arguments", form()), form | None):
                raise misshapen("A tool call's arguments", expected, function["arguments"])
            names.append(str(function.get("name")))
    return tuple(names)


def _ollama_format(body: Json) -> tuple[Json | None, str]:
    wanted = body.get("format")
    if wanted in (None, "", "json"):
        return {} if wanted else None, ""
    return table(wanted, '"format", unless it is "json",'), str(wanted.get("title", ""))


def _openai_format(body: Json) -> tuple[Json | None, str]:
    wanted = table(body.get("response_format") or {}, '"response_format"')
    if wanted.get("type") != "json_schema":
        return {} if wanted.get("type") == "json_object" else None, ""
    named = table(wanted.get("json_schema"), '"json_schema"')
    return table(named.get("schema", {}), '"schema"'), str(named.get("name", ""))
