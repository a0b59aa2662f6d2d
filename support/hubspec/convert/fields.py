"""Read a JSON object field by field. A field that no converter reads is reported as unknown."""

import json
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from hubspec.errors import BadInput
from hubspec.text.wording import nearest, shorten, suggest


class Fields:
    """Each reader takes a field's name and then its other names. A null reads as a missing field."""

    def __init__(self, values: Mapping[str, Any], place: str = "") -> None:
        self._values = values
        self._place = place
        self._asked: set[str] = set()
        self._inner: dict[str, Fields] = {}

    def __contains__(self, name: str) -> bool:
        return self._values.get(name) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def place(self, name: str) -> str:
        """Such as `steps[2].timeout`."""
        return f"{self._place}.{name}" if self._place else name

    def wrong(self, name: str, expected: str) -> BadInput:
        if name not in self:
            return BadInput(f"{self.place(name)} is missing; it should be {expected}.")
        found = shorten(json.dumps(self._values[name], ensure_ascii=False), 60)
        return BadInput(f"{self.place(name)} should be {expected}, not {found}.")

    def value(self, *names: str) -> Any:
        """Whatever is there, unchecked, or None."""
        return self._find(names)[1]

    def text(self, *names: str, default: str = "") -> str:
        name, value = self._find(names)
        if not isinstance(value, str | None):
            raise self.wrong(name, "text")
        return value or default

    def required_text(self, *names: str) -> str:
        if not (text := self.text(*names)).strip():
            raise self.wrong(self._find(names)[0], "some text")
        return text

    def choice(self, name: str, known: Collection[str], default: str = "") -> str:
        if (text := self.text(name)) and text not in known:
            raise BadInput(
                f'{self.place(name)} is "{shorten(text, 60)}", which is unknown. {suggest(text, known)}'
            )
        return text or default

    def required_choice(self, name: str, known: Collection[str]) -> str:
        self.required_text(name)
        return self.choice(name, known)

    def texts(self, *names: str) -> list[str]:
        """A list of texts, or one text alone."""
        name, value = self._find(names)
        texts = [] if value is None else value if isinstance(value, list) else [value]
        if not all(isinstance(text, str) and text.strip() for text in texts):
            raise self.wrong(name, "a list of texts, none of them empty")
        return texts

    def flag(self, *names: str) -> bool | None:
        name, value = self._find(names)
        if value is None or isinstance(value, bool):
            return value
        raise self.wrong(name, "true or false")

    def number(self, *names: str) -> float | None:
        name, value = self._find(names)
        if value is None:
            return None
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not 0 <= number < math.inf:
            raise self.wrong(name, "a number, 0 or more")
        return number

    def integer(self, *names: str) -> int | None:
        number = self.number(*names)
        if number is not None and not number.is_integer():
            raise self.wrong(self._find(names)[0], "a whole number")
        return None if number is None else int(number)

    def at_least(self, *names: str) -> int:
        """A lower bound, such as `min_count`. A missing one reads as 1."""
        return 1 if (least := self.integer(*names)) is None else least

    def child(self, name: str) -> "Fields":
        """An object inside this one. A missing one reads as empty, which is false."""
        value = self.value(name)
        if not isinstance(value, dict | None):
            raise self.wrong(name, "an object")
        return self._adopt(value or {}, self.place(name))

    def children(self, *names: str) -> list["Fields"]:
        name, value = self._find(names)
        if not isinstance(value, list | None) or not all(isinstance(each, dict) for each in value or ()):
            raise self.wrong(name, "a list of objects")
        return [self._adopt(each, f"{self.place(name)}[{index}]") for index, each in enumerate(value or ())]

    def used(self, *names: str) -> list[str]:
        """Mark these fields as read. Returns those whose value is not false or empty."""
        self._asked.update(names)
        return [name for name in names if self._values.get(name)]

    def rest(self) -> dict[str, Any]:
        """The fields not read so far, for an object whose names are the user's own."""
        rest = {name: value for name, value in self._values.items() if name not in self._asked}
        self._asked.update(rest)
        return rest

    def unknown(self) -> Iterator[str]:
        """A sentence for each field, at any depth, that nobody has read. Each is reported once."""
        known = self._asked - set(self._values)
        for name in self.rest():
            yield f"The field {self.place(name)} is unknown, and has no effect.{did_you_mean(name, known)}"
        for inner in self._inner.values():
            yield from inner.unknown()

    def _find(self, names: tuple[str, ...]) -> tuple[str, Any]:
        """The first of the names that is given. A second one stays unread, so that it is reported."""
        name = next((name for name in names if name in self), names[0])
        self._asked.update(each for each in names if each == name or each not in self)
        return name, self._values.get(name)

    def _adopt(self, values: Mapping[str, Any], place: str) -> "Fields":
        return self._inner.setdefault(place, Fields(values, place))


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a note, or nothing if no name is close."""
    return f' Did you mean "{close}"?' if (close := nearest(name, known, cutoff=0.75)) else ""
