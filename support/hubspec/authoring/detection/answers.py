"""Where a chat endpoint's answer has the reply, as keys of an `http` profile."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from hubspec.errors import Unreadable
from hubspec.net.http import Response
from hubspec.net.streams import read_lines, read_sse
from hubspec.targets.http.events import Event
from hubspec.targets.http.shapes import search, text

_TEXTS = ("reply", "response", "answer", "text", "output", "content", "delta", "token", "result", "message")
_REPLIES = (
    *("choices[0].delta.content", "choices[0].message.content"),
    *(f"{outer}{key}" for outer in ("", "data.", *(f"{each}." for each in _TEXTS)) for key in _TEXTS),
    *("data", "[].text", "messages[-1].content", "messages[].text"),
)
_ENDS = ("done", "end", "finish", "finished", "complete", "completed", "final", "stop", "message_end")
CONVERSATION_KEYS = (
    *("conversation_id", "session_id", "thread_id", "chat_id", "conversationId", "sessionId", "threadId"),
    *("chatId", "conversation", "session", "thread"),
)
_KIND = r"[\w.:-]+"
_DEEPEST, _MOST_PLACES = 12, 100


@dataclass(frozen=True)
class Place:
    """A text in a request or an answer."""

    path: str
    text: str


@dataclass(frozen=True)
class Said:
    """One of `value`, `events` and `plain`, by its `format`."""

    format: str
    value: Any = None
    events: Sequence[Event] = field(default=())
    plain: str = ""

    @classmethod
    def of(cls, response: Response) -> Self | None:
        """By what the body holds, since many a stream has the wrong content type."""
        media_type = response.headers.get("content-type", "")
        if not response.ok or "html" in media_type:
            return None
        if response.text.lstrip().startswith(("data:", "event:", "id:", "retry:", ":")):
            return cls("sse", events=[Event(each.data, each.name) for each in read_sse([response.content])])
        lines = [line for line in read_lines([response.content]) if line.strip()]
        if len(lines) > 1 and all(line.startswith('{"') for line in lines):
            return cls("ndjson", events=list(map(Event, lines)))
        with suppress(Unreadable):
            return cls("json", response.json())
        return cls("text", plain=response.text)

    @property
    def values(self) -> list[Any]:
        with suppress(Unreadable):
            return [each.data for each in self.events if not each.is_last] if self.events else [self.value]
        return []

    def reply(self) -> tuple[str | None, str]:
        """The path to it, if it takes one, and the text, which is empty if there is none."""
        if self.format == "text" or isinstance(self.value, str):
            return None, self.plain or self.value or ""
        values = self.values
        if any(isinstance(each, dict) and each.get("error") for each in values):
            return None, ""
        is_plain = not any(each.text.lstrip().startswith(('{"', '"')) for each in self.events)
        if is_plain and len({each.name for each in self.events}) == 1:
            return None, "".join(each.text for each in self.events if not each.is_last)
        found = {path: [each for each in values if _words(path, each)] for path in _REPLIES}
        path = max(found, key=lambda each: len(found[each]))
        holders = found[path]
        # A status line, or a last event that repeats the reply, may use the same key as the pieces.
        for label in ("type", "event"):
            names = [name for each in holders if isinstance(name := search(label, each), str)]
            if len(set(names)) > 1 and (commonest := max(reversed(names), key=names.count)).isidentifier():
                path = f"{label} == '{commonest}' && {path}"
                break
        return path, "".join(_words(path, each) for each in holders)

    def places(self) -> list[Place]:
        """Each path that could be the profile's "reply", with what it would find."""
        paths: dict[str, None] = {}
        for value in (values := self.values):
            labels = ((label, search(label, value)) for label in ("type", "event") if self.events)
            kinds = (
                f"{label} == '{name}' && " for label, name in labels if re.fullmatch(_KIND, str(name or ""))
            )
            paths |= dict.fromkeys(map(next(kinds, "").__add__, _paths(value, "", _DEEPEST)))
        places = (
            Place(path, "".join(_words(path, each) for each in values)) for path in [*paths][:_MOST_PLACES]
        )
        return [each for each in places if each.text.strip()]

    def end(self) -> str | None:
        if self.events and self.events[-1].is_last:
            return "data == '[DONE]'"
        last = self.values[-1] if self.events and self.values else None
        for label in ("type", "event", "status"):
            if (name := search(label, last)) in _ENDS:
                return f"{label} == '{name}'"
        return "done" if search("done", last) is True else None

    def conversation_key(self) -> str | None:
        return next((key for key in CONVERSATION_KEYS for each in self.values if search(key, each)), None)


def _paths(value: Any, path: str, depth: int) -> Iterator[str]:
    """To its texts. A list may be the parts of one reply, or a history that ends with the reply."""
    if isinstance(value, str) and path:
        yield path
    elif isinstance(value, dict) and depth:
        for key, inner in value.items():
            step = key if key.isascii() and key.isidentifier() else json.dumps(key)
            yield from _paths(inner, f"{path}.{step}" if path else step, depth - 1)
    elif isinstance(value, list) and depth:
        is_history = any(search("role", each) == "user" for each in value)
        for inner in value[-1:] if is_history else value:
            yield from _paths(inner, path + ("[-1]" if is_history else "[]"), depth - 1)


def _words(path: str, value: Any) -> str:
    found = search(path, value)
    is_text = isinstance(found, str) or (isinstance(found, list) and all(isinstance(x, str) for x in found))
    return (text(found, " ") or "") if is_text else ""
