"""A table that misses only by how it is written. Without this, a check against it could never fail."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from hubspec.checks import fields
from hubspec.checks.worded_matcher import Worded
from hubspec.conversation.agent_names import letters
from hubspec.text.typos import typo_of

_NUMBER = re.compile(r"-?(0|[1-9]\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?")
_CONSTANTS = {"true": "true", "false": "false", "null": "null", "none": "null"}


def as_in_table(data: dict[str, Any], table: Mapping[str, str], *, anywhere: bool = True) -> dict[str, Any]:
    """The data, with the table's name and notation for each value that the table seems to mean.

    With `anywhere`, `order` may also mean `order_id` or `input.order`.
    """

    def candidates(name: str) -> Iterator[object]:
        if (value := fields.field(data, name)) is not fields.ABSENT:
            yield value
            return
        for key, value in _leaves(data) if anywhere else data.items():
            is_misspelt = key not in table and typo_of(letters(name), [letters(key)])
            if is_misspelt or (anywhere and letters(name) in letters(key)):
                yield value

    meant = {
        name: cell for name, cell in table.items() if any(_is_like(each, cell) for each in candidates(name))
    }
    return data | fields.as_values(meant)


def is_json_with(table: Mapping[str, str]) -> Worded:
    """A text that misses only by a slip passes neither this nor its negation."""
    exact = fields.is_json(table)

    def nearly(text: str) -> bool:
        data = fields.parse(text)
        return isinstance(data, dict) and not fields.differences(
            as_in_table(data, table, anywhere=False), table
        )

    def yes(text: str) -> str:
        return exact.fact(text) + ("" if exact.matches(text) else ", which differs only in how it is written")

    either = Worded(lambda text: exact.matches(text) or nearly(text), yes, wanted=exact.expectation)
    return replace(exact, forbidden=either)


def _is_like(value: object, cell: str) -> bool:
    is_same = not fields.differences({"it": value}, {"it": cell})
    return is_same or _plain(fields.as_text(value)) == _plain(re.sub(r"""\A(["'])(.*)\1\Z""", r"\2", cell))


def _plain(written: str) -> str | Decimal:
    """007 is a code, and no number."""
    if _NUMBER.fullmatch(written):
        return Decimal(written.replace(",", ""))
    return _CONSTANTS.get(written.lower(), written)


def _leaves(value: object, key: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(value, dict | list):
        for inner, each in value.items() if isinstance(value, dict) else ((key, each) for each in value):
            yield from _leaves(each, inner)
    else:
        yield key, value
