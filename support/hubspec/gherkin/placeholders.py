"""The `<column>` marks of an outline, and the row values that take their place."""

import re
from collections.abc import Iterable, Iterator, Mapping

from hubspec.gherkin.syntax import WrittenStep
from hubspec.spreadsheets.rows import column_key

_MARK = re.compile(r"<([^<>\n]+)>")
_NAME = re.compile(r"\w(?:[\w .#?-]*[\w#?])?")
_MARKUP = re.compile("br|hr|div|span|html|script|think|thinking|tool_call", re.IGNORECASE)


class Row:
    """The values of one row. A mark finds its column in any case."""

    def __init__(self, cells: Mapping[str, str]) -> None:
        self.cells = dict(cells)
        self._by_key = {column_key(column): value for column, value in cells.items()}

    def get(self, name: str) -> str | None:
        return self.cells[name] if name in self.cells else self._by_key.get(column_key(name))

    def fill(self, text: str) -> str:
        """In one pass, so that a value that looks like a mark stays as it is."""
        return _MARK.sub(lambda mark: mark[0] if (value := self.get(mark[1])) is None else value, text)

    def used_by(self, text: str) -> dict[str, str]:
        return {name: value for name in _MARK.findall(text) if (value := self.get(name)) is not None}


def names_in(text: str) -> Iterator[str]:
    """The marks that must be columns: not HTML, a comparison or a group of a regular expression."""
    for mark in _MARK.finditer(text):
        name = mark[1]
        is_markup = _MARKUP.fullmatch(name) or f"</{name}>" in text
        if _NAME.fullmatch(name) and not is_markup and not text.endswith(("(?P", "(?"), 0, mark.start()):
            yield name


def names_in_steps(steps: Iterable[WrittenStep]) -> Iterator[tuple[str, int]]:
    """Each mark that must be a column, with its line."""
    for step in steps:
        yield from ((name, step.line) for name in names_in(step.text))
        yield from ((name, step.line) for name in names_in(step.doc_string or ""))
        yield from ((name, row.line) for row in step.table for cell in row.cells for name in names_in(cell))
