"""The shapes that a step's table can have."""

from collections.abc import Callable, Sequence

from hubspec.checks.fields import Cells
from hubspec.errors import BadInput
from hubspec.text.folding import fold
from hubspec.text.wording import quoted, suggest

Table = Sequence[Sequence[str]]
"""Every row, the first included."""

_NAMES = ("field", "fields", "argument", "arguments", "arg", "parameter", "param", "name", "key", "path")
_VALUES = ("values", "expected", "expected value", "is", "equals")


def items(table: Table) -> tuple[str, ...]:
    """A list in one column. The first row is an item like the others."""
    if any(len(row) != 1 for row in table):
        raise BadInput("A list is a table with one column.")
    return tuple(row[0] for row in table)


def pairs(table: Table) -> dict[str, str]:
    """Names and their values, with or without the heading `| field | value |`."""
    if any(len(row) != 2 for row in table):
        raise BadInput("This table has two columns: | field | value |.")
    first, second = map(fold, table[0])
    is_heading = second == "value" or (first in _NAMES and second in _VALUES and len(table) > 1)
    rows = table[1:] if is_heading else table
    names = [name for name, _ in rows]
    if not names or not all(names):
        raise BadInput("This table needs at least one row, and a name in each.")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise BadInput(f'The table gives "{repeated[0]}" twice.')
    cells = Cells({row[0]: row[1] for row in rows})
    if rows is not table and first != "field" and table[0][0] not in cells:
        cells.heading = table[0][0], table[0][1]
    return cells


def columns(*required: str, optional: Sequence[str] = ()) -> Callable[[Table], list[dict[str, str]]]:
    """Rows under a heading. An optional column that is left out reads as empty cells."""

    def read(table: Table) -> list[dict[str, str]]:
        heading, known = [fold(cell) for cell in table[0]], (*required, *optional)
        for name in heading:
            if name not in known:
                raise BadInput(f'This table has no column "{name}". {suggest(name, known)}')
            if heading.count(name) > 1:
                raise BadInput(f'The table has the column "{name}" twice.')
        if missing := [name for name in required if name not in heading]:
            raise BadInput(f"The table's first row must name {quoted(missing)}.")
        rows = [dict.fromkeys(known, "") | dict(zip(heading, row, strict=True)) for row in table[1:]]
        if not rows:
            raise BadInput("The table has a heading but no rows.")
        for number, row in enumerate(rows, start=1):
            if empty := [name for name in required if not row[name]]:
                raise BadInput(f"Row {number} of the table has no {quoted(empty)}.")
        return rows

    return read
