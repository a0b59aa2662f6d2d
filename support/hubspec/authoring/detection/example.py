"""A target that is known by an example: one request that it takes, with somebody's message in it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from hubspec.authoring.detection.answers import CONVERSATION_KEYS, Place, Said
from hubspec.authoring.detection.asking import Asker, Found, NeedsKey
from hubspec.authoring.detection.curl import FORM, MULTIPART, Request
from hubspec.authoring.detection.endpoints import FORGETFUL, MESSAGE_KEYS, known_shape, values_of_hello
from hubspec.authoring.detection.services import identify
from hubspec.checks import fields
from hubspec.errors import BadInput, Broken
from hubspec.net.http import Response
from hubspec.protocols.openai import ROUTE
from hubspec.targets.http.bodies import content
from hubspec.targets.http.settings import PlainText
from hubspec.targets.http.shapes import search
from hubspec.targets.http.templates import fill_url, placeholders_in

_Route = tuple[str | int, ...]

_PART = re.compile(r'; name="([^"]*)"\r?\n\r?\n(.*?)\r?\n--', re.DOTALL)
_MESSAGE_KEYS = (*MESSAGE_KEYS, "q", "msg", "chatInput", "userInput", "userMessage", "user_message")
_OF_A_SERVICE = {"app_name", "appName", "assistant_id", "jsonrpc"}
_ROUTE_OF_A_SERVICE = re.compile(r"/(?:run|run_sse|(?:threads/[^/]+/)?runs(?:/\w+)?)$")


class Example:
    def __init__(self, request: Request) -> None:
        self._method, self._headers = request.method, dict(request.headers)
        self._address = urlsplit(request.url)
        self._query = [each.partition("=") for each in self._address.query.split("&") if each]
        self._body = self._read_body(request.body)
        # The first step of a route is "query" or "body".
        query = [{unquote_plus(name): unquote_plus(value)} for name, _, value in self._query]
        self._values = dict(_leaves({"body": self._body, "query": query}))
        self._texts = [
            route for route, each in self._values.items() if isinstance(each, str) and each.strip()
        ]

    @property
    def texts(self) -> list[Place]:
        """Where the message may be."""
        return [Place(_named(route), self._values[route]) for route in self._texts]

    def by_protocol(self, asker: Asker) -> Found | None:
        """If the request itself shows that the target has a kind of its own."""
        body, url = self._body if isinstance(self._body, dict) else {}, self._address.geturl()
        if body.keys() >= {"threadId", "runId"}:
            return Found("ag-ui", url)
        if body.keys() & _OF_A_SERVICE:
            found = identify(asker, _ROUTE_OF_A_SERVICE.sub("", asker.path), "")
            if found and found.kind != "openai":
                chosen = search("app_name || appName", body) if found.kind == "adk" else None
                key, chosen = ("app", chosen) if chosen else ("graph", body.get("assistant_id"))
                return replace(found, keys={key: chosen}, notes=[]) if isinstance(chosen, str) else found
        if search("messages[0].parts", body):
            return Found("http", url, extends="vercel")
        if asker.path.endswith(ROUTE) and "messages" in body:
            own = {key: body[key] for key in ("model", "stream") if key in body}
            system = search("messages[?role == 'system'].content | [0]", body)
            others = {key: value for key, value in body.items() if key not in (*own, "messages")}
            keys = own | {"system": isinstance(system, str) and system, "body": others}
            return Found("openai", url, {key: value for key, value in keys.items() if value})
        return None

    def usual_place(self) -> int | None:
        """Which of the texts is the message, if just one has a name that is usual for it."""
        usual = [route for route in self._texts if route[-1] in _MESSAGE_KEYS or route == ("body",)]
        if history := self._history():
            usual = [route for route in usual if route[:2] != history] or usual[-1:]
        return self._texts.index(usual[0]) if len(usual) == 1 else None

    def greet(self, asker: Asker, message: int) -> Found:
        """Says "hello" where the example has its message. What is found lacks "reply" if that is unclear."""
        if not 0 <= message < len(self._texts):
            raise BadInput("The command has no such text.")
        url, body = self._template(self._texts[message])
        values, keys = values_of_hello(body), dict[str, Any]()
        is_named = "conversation" in placeholders_in(url, body)
        response = self._send(asker, url, body, values)
        if is_named and response.status in (400, 404, 422):  # it may know only the names that it gave
            values["conversation"] = None
            response = self._send(asker, url, body, values)
        if not (said := Said.of(response)):
            raise _turned_away(asker, response)
        if found := known_shape(url, response, said):
            return found
        key = said.conversation_key()
        if key and is_named and all(search(key, each) != values["conversation"] for each in said.values):
            keys["conversation_id"] = key
        elif key and not is_named and isinstance(body, dict) and "history" not in placeholders_in(body):
            body, keys["conversation_id"] = body | {key: "{conversation}"}, key
        path, words = said.reply()
        keys |= {"method": self._method != "POST" and self._method, "headers": self._headers, "body": body}
        keys |= {"format": said.format != "json" and said.format, "reply": words and path, "end": said.end()}
        return Found(
            "http",
            url,
            {key: value for key, value in keys.items() if value},
            notes=[] if placeholders_in(url, body) & {"conversation", "history"} else [FORGETFUL],
            places=said.places(),
            is_unclear=not words.strip(),
            # A profile with "conversation_id" sends none at first, which this greeting may not have tried.
            heard="" if "conversation_id" in keys and values["conversation"] else words,
        )

    def _read_body(self, text: str) -> Any:
        media_type = self._headers.get("content-type", "").lower()
        if MULTIPART in media_type:
            self._headers["content-type"] = MULTIPART  # the boundary is new each time
            return dict(_PART.findall(text) or parse_qsl(text, keep_blank_values=True))
        if isinstance(value := fields.parse(text), dict | list):
            if FORM in media_type:
                del self._headers["content-type"]
            return value
        if "json" in media_type and text:
            raise BadInput("What this command sends should be JSON, but is not.", cure="Copy it again.")
        if "=" in text and "text/" not in media_type:
            self._headers["content-type"] = FORM
            return dict(parse_qsl(text, keep_blank_values=True))
        return PlainText(text) if text else None

    def _history(self) -> _Route:
        """The list of the messages so far, if they have the usual shape."""
        for key, value in self._body.items() if isinstance(self._body, dict) else ():
            is_usual = search("[-1].role && type([-1].content) == 'string'", value)
            if is_usual or (key in ("history", "chat_history", "messages") and value == []):
                return "body", key
        return ()

    def _template(self, message: _Route) -> tuple[str, Any]:
        """The address and the body, without the example's conversation: each scenario has a new one."""
        changes = {route: "{conversation}" for route in self._values if route[-1] in CONVERSATION_KEYS}
        changes |= {message: "{message}"} | ({self._history(): "{history}"} if self._history() else {})
        query = [
            name + equals + changes.get(("query", number, unquote_plus(name)), value)
            for number, (name, equals, value) in enumerate(self._query)
        ]
        body = _changed(self._body, ("body",), changes)
        url = self._address._replace(query="&".join(query), fragment="").geturl()
        return url, PlainText(body) if isinstance(body, str) else body

    def _send(self, asker: Asker, url: str, body: Any, values: dict[str, Any]) -> Response:
        if unknown := placeholders_in(url, body) - values.keys():
            raise BadInput(f"The command still has the blank {{{min(unknown)}}}.", cure="Fill it in.")
        sent = content(body, self._headers, values.__getitem__)
        return asker.send(self._method, fill_url(url, values.__getitem__), sent)


def _turned_away(asker: Asker, response: Response) -> Broken | NeedsKey:
    if response.status in (401, 403):
        return NeedsKey(f"The bot did not let hubspec in (HTTP {response.status}). The key may have expired.")
    if response.ok:
        return Broken(
            f"{asker.shown} answers with a web page, and not with a reply.",
            cure="Copy the request that is sent when you say something to the bot.",
        )
    return Broken(
        "The bot did not take the greeting.",
        details=asker.tried[-1:],
        cure=f"The command may not be what it expects. Try its address alone: {asker.shown}",
    )


def _leaves(value: Any, route: _Route = ()) -> Iterator[tuple[_Route, Any]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(inner, (*route, key))
    else:
        yield route, value


def _changed(value: Any, route: _Route, changes: dict[_Route, str]) -> Any:
    if route in changes:
        return changes[route]
    if isinstance(value, dict):
        return {key: _changed(inner, (*route, key), changes) for key, inner in value.items()}
    if isinstance(value, list):
        return [_changed(inner, (*route, number), changes) for number, inner in enumerate(value)]
    return value


def _named(route: _Route) -> str:
    steps = (route[0], route[-1]) if route[0] == "query" else route
    return ".".join(map(str, steps))
