"""The items of a file of JSON Lines, or of a JSON list, found without holding the file in memory."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from hubspec.errors import BadInput, Unreadable
from hubspec.profiles.validation import DEEPEST
from hubspec.text.decoding import decode, likely_encodings
from hubspec.text.limits import FILE_BYTES, in_mib

_CHUNK = 256 * 1024
_SPACE = re.compile("[ \t\r\n\ufeff]*")
_DECODER = json.JSONDecoder()
TOO_DEEP = f"Its JSON is nested more than {DEEPEST} levels deep, which is hubspec's limit."


@dataclass(frozen=True, slots=True)
class Item:
    place: str
    """Such as "line 12" or "item 3"."""
    start: int
    end: int
    """In bytes."""
    encoding: str
    fault: str = ""
    """Why it is no JSON."""

    def value(self, path: Path) -> Any:
        if self.fault:
            raise Unreadable(self.fault)
        try:
            with path.open("rb") as file:
                file.seek(self.start)
                data = file.read(self.end - self.start)
            return json.loads(decode(data, "It") if self.encoding == "utf-8" else data.decode(self.encoding))
        except OSError as error:
            raise Unreadable(f"{error.strerror}.") from None
        except (ValueError, RecursionError):
            raise Unreadable("The file has changed since the run began.") from None


def items_in(path: Path) -> Iterator[tuple[Item, Any]]:
    """Each with its value. What the file holds decides its form, whatever its name."""
    try:
        with path.open("rb") as file:
            encoding = likely_encodings(file.read(200))[0]
        errors = "surrogateescape" if encoding == "utf-8" else "surrogatepass"
        with path.open(encoding=encoding, errors=errors, newline="") as text:
            is_list = _Scanner(text).is_list_of_conversations()
            text.seek(0)
            scanner = _Scanner(text)
            yield from scanner.list_items() if is_list else ()
            yield from scanner.lines()
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise BadInput(f"{path} is not plain text.", cure="Save it as JSON Lines, in UTF-8.") from None


def is_message(value: Any) -> bool:
    return isinstance(value, dict) and "messages" not in value and ("role" in value or "content" in value)


class _Scanner:
    """Moves through a file, and keeps only the text of the value that it is at."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._text, self._at = "", 0
        self._byte, self._line = 0, 1

    def is_list_of_conversations(self) -> bool:
        """A line of JSON Lines may be a list too: one of messages, with more lines after it."""
        if not self._take("["):
            return False
        if self._next() == "]":
            return self._take("]") and not self._next()
        try:
            first = self._value()
        except Unreadable:
            return self._line > 1
        if is_message(first) or not isinstance(first, list | dict):
            return False
        if isinstance(first, list) or "messages" in first or self._line > 1:
            return True
        self._skip_line()
        return not self._next()

    def list_items(self) -> Iterator[tuple[Item, Any]]:
        self._take("[")
        number = 0
        while not self._take("]"):
            number += 1
            item, value = self._item(f"item {number}")
            yield item, value
            if item.fault:
                return self._skip_rest()
            self._take(",")
        return None

    def lines(self) -> Iterator[tuple[Item, Any]]:
        """A value may also take several lines, as `jq` writes it."""
        while self._next():
            item, value = self._item(f"line {self._line}")
            yield item, value
            if item.fault and self._skip_line().strip() in ("{", "["):
                while self._has_more() and self._text[self._at] not in "{[":
                    self._skip_line()
            self._take(",")

    def _item(self, place: str) -> tuple[Item, Any]:
        self._next()
        start, value, fault = self._byte, None, ""
        try:
            value = self._value()
        except Unreadable as error:
            rest = " So the rest of the list cannot be read either." if place.startswith("item") else ""
            fault = error.message + rest
        return Item(place, start, self._byte, self._file.encoding, fault), value

    def _value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                # No token spans lines, so more text can help only where the fault is in the last line.
                if self._text.find("\n", error.pos) >= 0 or not self._read_more():
                    raise Unreadable(self._why(error)) from None
            except RecursionError:
                raise Unreadable(TOO_DEEP) from None
            except ValueError:
                raise Unreadable("It holds a number with too many digits.") from None
            else:
                self._move(end)
                return value

    def _why(self, error: json.JSONDecodeError) -> str:
        if error.pos >= len(self._text) or error.msg.startswith("Unterminated"):
            return "It is not valid JSON: it is cut off."
        line = self._line + self._text.count("\n", self._at, error.pos)
        near = " ".join(self._text[max(self._at, error.pos - 30) : error.pos + 30].split())
        near = near.encode(errors="replace").decode()
        return f"It is not valid JSON: {error.msg.removesuffix(' at').lower()} in line {line}, near: {near}"

    def _read_more(self) -> bool:
        held = len(self._text) - self._at
        if held > FILE_BYTES:
            raise Unreadable(f"It is larger than the limit of {in_mib(FILE_BYTES)} for one conversation.")
        more = self._file.read(max(_CHUNK, held))
        if more:
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _has_more(self) -> bool:
        return self._at < len(self._text) or self._read_more()

    def _move(self, end: int) -> str:
        passed, self._at = self._text[self._at : end], end
        self._byte += len(passed.encode(self._file.encoding, self._file.errors or ""))
        self._line += passed.count("\n")
        return passed

    def _next(self) -> str:
        """Moves to the next character that is no space. Empty at the end."""
        while self._has_more():
            space = _SPACE.match(self._text, self._at)
            self._move(space.end() if space else self._at)
            if self._at < len(self._text):
                return self._text[self._at]
        return ""

    def _take(self, sign: str) -> bool:
        return self._next() == sign and bool(self._move(self._at + 1))

    def _skip_line(self) -> str:
        """Returns its end."""
        passed = ""
        while not passed.endswith("\n") and self._has_more():
            passed = self._move(self._text.find("\n", self._at) + 1 or len(self._text))
        return passed

    def _skip_rest(self) -> None:
        while self._has_more():
            self._at = len(self._text)
