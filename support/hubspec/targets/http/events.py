"""Whatever a target streams, as events that paths can search."""

import codecs
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from hubspec.errors import Unreachable
from hubspec.net.http import Stream, charset_of
from hubspec.net.streams import load_json, parse_json, read_lines, read_sse
from hubspec.targets.http.settings import HttpSettings

_FORMATS = {"event-stream": "sse", "ndjson": "ndjson", "jsonl": "ndjson", "json-lines": "ndjson"}


@dataclass(frozen=True)
class Event:
    text: str
    """As it was sent."""
    name: str = ""

    @property
    def is_last(self) -> bool:
        """Many servers end a stream as OpenAI does."""
        return self.text.strip() == "[DONE]"

    @property
    def data(self) -> Any:
        """An object gains its event's name as `event`. A bare value or plain text is put under `data`."""
        if self.text.lstrip().startswith('{"'):  # an object that is cut must not pass for plain text
            value = parse_json(self.text)
        else:
            try:
                value = load_json(self.text, "The stream")
            except ValueError:
                value = self.text
        if isinstance(value, list):
            return value
        given = value if isinstance(value, dict) else {"data": value if isinstance(value, str) else self.text}
        return {"event": self.name, **given} if self.name else given


@dataclass(frozen=True)
class Feed:
    events: Iterator[Event]
    stop_after: Callable[[float], None]
    """Wait no longer than that for more."""
    is_socket: bool = False


def format_of(stream: Stream, settings: HttpSettings) -> str:
    media_type = stream.headers.get("content-type", "").lower()
    is_text = settings.reply is None and not any(word in media_type for word in ("json", "html"))
    stated = next((name for word, name in _FORMATS.items() if word in media_type), None)
    return settings.format or stated or ("text" if is_text else "json")


def read_events(stream: Stream, form: str) -> Feed:
    is_stopping = False

    def stop_after(seconds: float) -> None:
        nonlocal is_stopping
        if not is_stopping:  # or keep-alive events would hold it open
            is_stopping, stream.deadline.at = True, time.monotonic() + seconds

    def events() -> Iterator[Event]:
        try:
            if form == "sse":
                yield from (Event(each.data, each.name) for each in read_sse(stream.chunks))
            else:
                yield from (Event(line) for line in read_lines(stream.chunks) if line.strip())
        except Unreachable:
            if not is_stopping:
                raise

    return Feed(events(), stop_after)


def read_text(stream: Stream) -> Iterator[str]:
    return codecs.iterdecode(stream.chunks, charset_of(stream.headers), "replace")
