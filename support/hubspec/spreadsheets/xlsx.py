"""The cells of an xlsx file as the text that Excel shows for them."""

import io
import re
import warnings
import zipfile
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from hubspec.errors import BadInput
from hubspec.text.limits import FILE_BYTES, in_mib

_UNPACKED_BYTES = 8 * FILE_BYTES
_PLAIN_NUMBER_FORMAT = re.compile(r"(0+)(?:\.(0+))?(%?)")
_AS_TEXT = "Format the cell as Text, then type its value again."


@dataclass(frozen=True, slots=True)
class UnclearCell:
    """A cell whose text cannot be known. That is an error only if its column is wanted."""

    address: str
    value: str
    fault: str
    cure: str

    def __str__(self) -> str:
        return self.value


Grid = list[list[str | UnclearCell]]
_Cells = dict[tuple[int, int], Any]
"""By row and column, from 1."""


def read_sheets(data: bytes, name: str) -> dict[str, Grid]:
    """Every sheet that is not hidden, by title."""
    try:
        _check_size(data, name)
        values, formulas = _cells(data, computed=True), _cells(data, computed=False)
    except BadInput:
        raise
    except Exception:  # a damaged file makes openpyxl raise nearly anything
        raise BadInput(f"{name} is not an Excel workbook.", cure="Save it as .xlsx or as CSV.") from None
    return {title: _grid(rows, formulas[title]) for title, rows in values.items()}


def _check_size(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > _UNPACKED_BYTES:
            raise BadInput(f"{name} unpacks to more than the limit of {in_mib(_UNPACKED_BYTES)}.")


def _cells(data: bytes, *, computed: bool) -> dict[str, _Cells]:
    import openpyxl

    # openpyxl warns of styles and extensions that it drops, none of which holds a value.
    with warnings.catch_warnings(action="ignore"):
        book: Any = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=computed)
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in shown:
            sheet.reset_dimensions()  # some programs record too small a size, which would drop rows
        return {sheet.title: _stored_cells(sheet) for sheet in shown}


def _stored_cells(sheet: Any) -> _Cells:
    from openpyxl.cell.read_only import ReadOnlyCell

    # openpyxl would pad each row up to its last cell, which may be a mere format in the farthest column.
    sheet._get_row = lambda row, *_, **__: [ReadOnlyCell(sheet, **cell) for cell in row]
    return {(cell.row, cell.column): cell for row in sheet.iter_rows() for cell in row}


def _grid(values: _Cells, formulas: _Cells) -> Grid:
    """Without the columns that hold nothing. Each row ends at its last value."""
    shown = {place: text for place, cell in values.items() if (text := _shown(cell, formulas[place]))}
    columns = {column: index for index, column in enumerate(sorted({column for _, column in shown}))}
    grid: Grid = [[] for _ in range(max((row for row, _ in shown), default=0))]
    for (row, column), text in sorted(shown.items()):
        grid[row - 1] += [""] * (columns[column] - len(grid[row - 1])) + [text]
    return grid


def _shown(cell: Any, written: Any) -> str | UnclearCell:
    value = cell.value
    if value is None:
        if written.data_type == "f" and cell.data_type == "n":
            fault = "holds a formula that was never calculated"
            return UnclearCell(written.coordinate, "=", fault, "Open the file in Excel and save it.")
        return ""
    if cell.data_type == "e":
        return UnclearCell(cell.coordinate, value, f"holds the error {value}", "Mend its formula.")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        return value.replace("_x000D_", "").replace("\r\n", "\n")
    if isinstance(value, int | float):
        return _number(cell)
    day = str(value).removesuffix(" 00:00:00")
    if cell.number_format.replace("\\", "").lower() == "yyyy-mm-dd":
        return day[:10]
    fault = f"holds a date or time ({day}), which each computer shows in its own way"
    return UnclearCell(cell.coordinate, day, fault, _AS_TEXT)


def _number(cell: Any) -> str | UnclearCell:
    plain = f"{cell.value:.15g}"  # Excel keeps 15 digits
    if cell.number_format in ("General", "@"):
        return plain
    found = _PLAIN_NUMBER_FORMAT.fullmatch(cell.number_format)
    if found is None:
        fault = f"holds a number ({plain}) in a format that each computer shows in its own way"
        return UnclearCell(cell.coordinate, plain, fault, _AS_TEXT)
    digits, decimals, percent = found.groups("")
    scaled = (Decimal(plain) * (100 if percent else 1)).scaleb(len(decimals))
    rounded = scaled.to_integral_value(ROUND_HALF_UP).scaleb(-len(decimals))
    width = len(digits) + (len(decimals) + 1 if decimals else 0)
    return f"{rounded:0{width}.{len(decimals)}f}{percent}"
