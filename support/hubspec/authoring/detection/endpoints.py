"""Chat endpoints. Each usual form of request says "hello", until one gets an answer that makes sense."""

import re
import uuid
from collections.abc import Iterator
from typing import Any

from hubspec.authoring.detection.answers import CONVERSATION_KEYS, Said
from hubspec.authoring.detection.asking import GREETING, Asker, Found
from hubspec.net.http import Response
from hubspec.protocols.openai import ROUTE
from hubspec.targets.http.events import Event
from hubspec.targets.http.shapes import search
from hubspec.targets.http.templates import fill_json, placeholders_in

Body = dict[str, Any]

MESSAGE_KEYS = ("message", "text", "query", "input", "prompt", "question", "content", "user_input")
_PLACEHOLDERS = {
    **dict.fromkeys(MESSAGE_KEYS, "{message}"),
    **dict.fromkeys((*CONVERSATION_KEYS, "sender"), "{conversation}"),
    **dict.fromkeys(("user", "user_id", "userId", "username"), "{user.name}"),
    **dict.fromkeys(("messages", "history"), "{history}"),
}
_RASA = {"sender": "{conversation}", "message": "{message}"}
_VERCEL = {
    "trigger": "submit-message",
    "id": "{conversation}",
    "messages": [{"id": "1", "role": "user", "parts": [{"type": "text", "text": "{message}"}]}],
}
_AG_UI = {
    **dict.fromkeys(("threadId", "runId"), "{conversation}"),
    "state": {},
    "tools": [],
    "context": [],
    "forwardedProps": {},
    "messages": [{"id": "1", "role": "user", "content": "{message}"}],
}
_USUAL_ROUTES = (f"/v1{ROUTE}", "/webhooks/rest/webhook", "/api/chat", "/chat")
_CHAT_ROUTE = re.compile(r"(/[\w-]+)*/(chat|ag[_-]?ui|agent|ask)/?")
FORGETFUL = "It is not known how it tells conversations apart. Add {conversation} or {history} to the body."
_LENIENT = 'It also answers an empty request, so "body" is a guess. Check that the bot reads those keys.'


def greet(asker: Asker, model: str) -> Found | None:
    if asker.is_socket:
        return _over_socket(asker)
    paths = [asker.path]
    if not asker.path.strip("/"):
        listed = search("paths", asker.get("/openapi.json"))
        paths += [*filter(_CHAT_ROUTE.fullmatch, listed if isinstance(listed, dict) else ()), *_USUAL_ROUTES]
    elif asker.path.rstrip("/").endswith("/v1"):
        paths = [asker.path.rstrip("/") + ROUTE]
    return next(filter(None, (_at(asker, path, model) for path in dict.fromkeys(paths))), None)


def _at(asker: Asker, path: str, model: str) -> Found | None:
    """An empty request comes first. An answer that is the same as its answer shows nothing."""
    empty = asker.request("POST", path, {})
    if empty and empty.status in (301, 302, 303, 307, 308, 401, 403, 404, 405, 501):
        return None
    unasked = Said.of(empty) if empty else None
    for body in _bodies(asker, path, model):
        response = asker.request("POST", path, _hello(body))
        if not (response and (said := Said.of(response))):
            continue
        url = asker.url(path)
        if found := known_shape(url, response, said):
            return found
        if search("[0].choices", said.values) and path.endswith(ROUTE):
            return Found("openai", asker.url(path.removesuffix(ROUTE)), {"model": model or "default"})
        if body not in (_AG_UI, _VERCEL) and (found := _described(asker, url, body, said, unasked)):
            return found
    return None


def known_shape(url: str, response: Response, said: Said) -> Found | None:
    if "x-vercel-ai-ui-message-stream" in response.headers or _has_type(said, "text-start"):
        return Found("http", url, extends="vercel")
    if _has_type(said, "RUN_STARTED"):
        return Found("ag-ui", url)
    if search("[0][0].recipient_id", said.values):
        return Found("http", url, extends="rasa")
    return None


def _over_socket(asker: Asker) -> Found | None:
    def answer(body: Any) -> Said:
        return Said("", events=list(map(Event, asker.exchange_frames(body))))

    unasked = answer({})
    # One that answers in plain text takes plain text, and would take any JSON for what I say.
    is_plain = bool(unasked.events) and unasked.reply()[0] is None and bool(unasked.reply()[1])
    bodies: list[Any] = [{key: "{message}"} for key in ("message", "text", "content")]
    for body in ["{message}"] if is_plain else [*bodies, "{message}"]:
        said = answer(_hello(body))
        if found := _described(asker, asker.url(asker.path), body, said, None if is_plain else unasked):
            found.timeouts.update({"join": "1s"} if asker.was_greeted else {})
            return found
    return None


def _bodies(asker: Asker, path: str, model: str) -> Iterator[Body]:
    with_history = {"model": model or "default", "messages": "{history}"}
    if path.endswith(ROUTE):
        yield with_history
        return
    if placeholders_in(documented := _documented_body(asker, path)) & {"message", "history"}:
        yield documented
    yield from (_AG_UI, _VERCEL)
    if "/webhooks/" in path:
        yield _RASA
    yield from ({key: "{message}"} for key in MESSAGE_KEYS[:6])
    yield from ({"messages": "{history}"}, with_history, _RASA)


def _documented_body(asker: Asker, path: str) -> Body:
    """The fields with a usual name, from the server's OpenAPI description."""
    description = asker.get("/openapi.json")
    route = search("paths", description)
    schema = search(
        'post.requestBody.content."application/json".schema', isinstance(route, dict) and route.get(path)
    )
    if isinstance(name := search('"$ref"', schema), str) and isinstance(
        schemas := search("components.schemas", description), dict
    ):
        schema = schemas.get(name.rpartition("/")[2])
    fields = search("properties", schema)
    return (
        {key: _PLACEHOLDERS[key] for key in fields if key in _PLACEHOLDERS}
        if isinstance(fields, dict)
        else {}
    )


def values_of_hello(body: Any) -> dict[str, Any]:
    history = [] if "message" in placeholders_in(body) else [{"role": "user", "content": GREETING}]
    return {
        "message": GREETING,
        "history": history,
        "conversation": str(uuid.uuid4()),
        "user.name": "hubspec",
    }


def _hello(body: Any) -> Any:
    return fill_json(body, values_of_hello(body).__getitem__)


def _has_type(said: Said, name: str) -> bool:
    return any(search("type", each) == name for each in said.values)


def _described(asker: Asker, url: str, body: Any, said: Said, unasked: Said | None) -> Found | None:
    (path, words), idle = said.reply(), unasked.reply()[1] if unasked else ""
    if words.strip() and words == idle:
        return None
    keys, notes = {"body": body, "reply": path, "end": said.end()}, [_LENIENT] if idle else []
    keys["format"] = said.format != "json" and said.format
    if said.format and not placeholders_in(body) & {"conversation", "history"}:
        if key := said.conversation_key():
            keys |= {"body": body | {key: "{conversation}"}, "conversation_id": key}
        else:
            notes.append(FORGETFUL)
    keys = {key: value for key, value in keys.items() if value}
    found = Found("http", url, keys, notes=notes, places=said.places(), is_unclear=not words.strip())
    if not found.is_unclear:
        return found
    if found.places and not (asker.unclear or (unasked and unasked.places() == found.places)):
        asker.unclear = found
    return None
