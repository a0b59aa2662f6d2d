"""Which heading a name means, and which row holds the headings."""

from collections.abc import Sequence

from hubspec.errors import BadInput
from hubspec.spreadsheets.xlsx import Grid, UnclearCell
from hubspec.text.folding import fold
from hubspec.text.wording import nearest, quoted, shorten

HEADER_WITHIN = 50
"""How many rows of title and notes may stand above the header."""


def column_key(name: str) -> str:
    """The form in which `Expected Answer` and `expected_answer` are the same column."""
    return fold(name.replace("_", " ").replace("-", " "))


def column_keys(row: Sequence[str | UnclearCell]) -> list[str]:
    return [column_key(str(cell)) for cell in row]


def header_index(grid: Grid, wanted: Sequence[str]) -> int | None:
    needed = set(column_keys(wanted))
    tops = enumerate(map(column_keys, grid[:HEADER_WITHIN]))
    return next((index for index, keys in tops if any(keys) and needed <= set(keys)), None)


def no_header(grids: list[Grid], wanted: Sequence[str], name: str) -> BadInput:
    rows = [row for grid in grids for row in grid[:HEADER_WITHIN] if any(column_keys(row))]
    if not rows:
        return BadInput(f"{name} is empty.")
    needed = set(column_keys(wanted))
    header = max(rows, key=lambda row: (len(needed & set(column_keys(row))), sum(map(bool, row))))
    missing = [column for column in wanted if column_key(column) not in column_keys(header)]
    columns = [shorten(str(cell), 40) for cell in header if cell]
    close = nearest(missing[0], (column for column in columns if column_key(column) not in needed))
    return BadInput(
        f"{name} has no column {quoted(missing, 'or')}.",
        cure=f'Did you mean "{close}"?' if close else f"Its columns are {quoted(columns)}.",
    )
