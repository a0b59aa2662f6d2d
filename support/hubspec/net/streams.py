"""Server-sent events and newline-delimited JSON, from bytes that may be cut anywhere."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from hubspec.errors import OverLimit, Unreadable
from hubspec.profiles.validation import DEEPEST, is_too_deep
from hubspec.text.wording import shorten

# Not `splitlines`, which also cuts at characters that JSON leaves unescaped, such as U+2028.
_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True, slots=True)
class ServerEvent:
    data: str
    name: str = "message"

    def json(self) -> Any:
        return parse_json(self.data)


def read_lines(chunks: Iterable[bytes]) -> Iterator[str]:
    """Each line as soon as it ends, and at the close whatever is left."""
    decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")
    pending: list[str] = []
    after_return = False
    for chunk in chunks:
        if not (text := decoder.decode(chunk)):
            continue
        *ended, rest = _LINE_END.split(text.removeprefix("\n") if after_return else text)
        after_return = text.endswith("\r")
        for piece in ended:
            yield "".join(pending) + piece
            pending.clear()
        pending.append(rest)
    if last := "".join(pending) + decoder.decode(b"", final=True):
        yield last


def read_sse(chunks: Iterable[bytes]) -> Iterator[ServerEvent]:
    """The events. A last one without its blank line counts too, since servers often close that way.

    An error that is sent outside the format, as `error: ...` or as bare JSON, is an event named "error".
    """
    name, data = "", list[str]()
    for line in read_lines(chunks):
        field, _, value = line.partition(":")
        if field == "data":
            data.append(value.removeprefix(" "))
        elif field == "event":
            name = value.removeprefix(" ")
        elif field.strip('{" ') == "error":
            yield ServerEvent(value.strip() if field == "error" else line, "error")
        elif not line:
            if data or name == "error":
                yield ServerEvent("\n".join(data), name or "message")
            name, data = "", []
    if data or name == "error":
        yield ServerEvent("\n".join(data), name or "message")


def read_ndjson(chunks: Iterable[bytes]) -> Iterator[Any]:
    return (parse_json(line) for line in read_lines(chunks) if line.strip())


def parse_json(text: str) -> Any:
    try:
        return load_json(text, "The stream")
    except ValueError:
        raise Unreadable(f'The stream should hold JSON, but one piece of it is "{shorten(text)}".') from None


def load_json(text: str, source: str) -> Any:
    """Raises ValueError if it is not JSON. A deeper value would overflow whatever masks or stores it."""
    with suppress(RecursionError):
        value = json.loads(text)
        if text.count("[") + text.count("{") <= DEEPEST or not is_too_deep(value):
            return value
    raise OverLimit(
        f"{source} sent JSON that is nested more than {DEEPEST} levels deep, which is hubspec's limit."
    )
