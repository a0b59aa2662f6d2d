"""Rows from a CSV, TSV or xlsx file, as a spreadsheet program saves them."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.spreadsheets.column_names import HEADER_WITHIN, column_key, column_keys, header_index, no_header
from hubspec.spreadsheets.xlsx import Grid, UnclearCell, read_sheets
from hubspec.text.decoding import decode, read_bytes
from hubspec.text.limits import FILE_BYTES
from hubspec.text.wording import quoted

_DELIMITERS = ",;\t|"
_MARKDOWN_FENCE = "```"
"""Rows pasted from a chat end with this line. The one above them is skipped like any title."""


@dataclass(frozen=True, slots=True)
class SheetRow:
    source: str
    """Where a spreadsheet program shows it, such as "faq.csv row 12"."""
    cells: dict[str, str]
    """A wanted column goes by the name it was asked for, any other by its `column_key`."""


def read_rows(path: Path, wanted_columns: Sequence[str]) -> list[SheetRow]:
    """The rows under the first one that names every wanted column. There is at least one."""
    data = read_bytes(path)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadInput(
            f"{path.name} is in Excel's old format, or has a password.", cure="Save it as .xlsx or as CSV."
        )
    if data.startswith(b"PK\x03\x04"):
        grid = _choose_sheet(read_sheets(data, path.name), wanted_columns, path.name)
    else:
        grid = _read_delimited(decode(data, path.name), wanted_columns, path)
    rows = list(_rows(grid, wanted_columns, path.name))
    if not rows:
        raise BadInput(f"{path.name} has no rows under its header.")
    return rows


def _choose_sheet(sheets: dict[str, Grid], wanted: Sequence[str], name: str) -> Grid:
    fitting = [title for title, grid in sheets.items() if header_index(grid, wanted) is not None]
    if len(fitting) > 1:
        raise BadInput(
            f"{name} has the same columns on the sheets {quoted(fitting)}.",
            cure="Keep the rows on one sheet, and hide or remove the others.",
        )
    if not fitting:
        raise no_header(list(sheets.values()), wanted, name)
    grid = sheets[fitting[0]]
    # Unlike in a CSV file, a cell beyond the header is only a note.
    header = grid[header_index(grid, wanted) or 0]
    return [row[: len(header)] for row in grid]


def _read_delimited(text: str, wanted: Sequence[str], path: Path) -> Grid:
    """The delimiter is the one that makes the widest header, whatever the file is called."""
    csv.field_size_limit(FILE_BYTES)
    usual = "\t" if path.suffix.lower() == ".tsv" else ","
    tops = {delimiter: _top(text, delimiter) for delimiter in usual + _DELIMITERS}
    widths = {
        delimiter: len(top[index])
        for delimiter, top in tops.items()
        if (index := header_index(top, wanted)) is not None
    }
    if not widths:
        raise no_header(list(tops.values()), wanted, path.name)
    delimiter = max(widths, key=widths.__getitem__)
    grid: Grid = []
    try:
        grid.extend(map(list, _split(text, delimiter, strict=True)))
    except csv.Error:
        raise BadInput(
            f"{path.name} row {len(grid) + 1} has a cell that opens with a quote and does not end with one.",
            cure='Put the whole cell in quotes, and write each quote inside it twice ("").',
        ) from None
    return grid


def _split(text: str, delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _top(text: str, delimiter: str) -> Grid:
    rows = zip(range(HEADER_WITHIN), _split(text, delimiter, strict=False), strict=False)
    return [list(row) for _, row in rows]


def _rows(grid: Grid, wanted: Sequence[str], name: str) -> Iterator[SheetRow]:
    start = header_index(grid, wanted) or 0
    header = column_keys(grid[start])
    for column in wanted:
        if header.count(column_key(column)) > 1:
            raise BadInput(f'{name} has two columns called "{column}".', cure="Rename one of them.")
    asked = {column_key(column): column for column in wanted}
    columns = [asked.get(key, key) for key in header]
    for number, row in enumerate(grid[start + 1 :], start + 2):
        texts = [str(cell).strip() for cell in row]
        if "".join(texts) in ("", _MARKDOWN_FENCE) or column_keys(texts) == header:
            continue
        source = f"{name} row {number}"
        if any(texts[len(columns) :]):
            raise BadInput(
                f"{source} has more cells than the header has columns.",
                cure="Put quotes around a cell that holds a comma or a semicolon.",
            )
        for column, cell in zip(columns, row, strict=False):
            if isinstance(cell, UnclearCell) and column in wanted:
                raise BadInput(f"{name} cell {cell.address} {cell.fault}.", cure=cell.cure)
        texts += [""] * (len(columns) - len(texts))
        yield SheetRow(source, {column: text for column, text in zip(columns, texts, strict=False) if column})
