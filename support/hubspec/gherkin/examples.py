"""The rows of an outline's Examples: from its table, or from the spreadsheet that `@examples=` names."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.gherkin.syntax import FeatureFile, Section, WrittenStep
from hubspec.gherkin.tags import TagSetting
from hubspec.profiles import Project
from hubspec.results.record import run_folder
from hubspec.spreadsheets.column_names import column_key
from hubspec.spreadsheets.reader import read_rows
from hubspec.text.typos import typo_of
from hubspec.text.wording import nearest, quoted

_MARK = re.compile(r"<([^<>\n]+)>")
_NAME = re.compile(r"\w(?:[\w .#?-]*[\w#?])?")
_MARKUP = re.compile("br|hr|div|span|html|script|think|thinking|tool_call", re.IGNORECASE)


class Row:
    """The values of one row. A mark such as `<column>` finds its column in upper or lower case."""

    def __init__(self, cells: Mapping[str, str], as_typed: Mapping[str, str] | None = None) -> None:
        self.cells = dict(cells)
        self.as_typed: Row = Row(as_typed) if as_typed and as_typed != cells else self
        """The same row with its backslashes left in."""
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


@dataclass(frozen=True, slots=True)
class SourcedRow:
    row: Row
    line: int
    source: str


class ExamplesReader:
    """What is wrong with them is reported to the file."""

    def __init__(self, file: FeatureFile, project: Project) -> None:
        self.file = file
        self.project = project

    def rows(
        self,
        outline: Section,
        block: Section,
        own_sheet: TagSetting | None,
        outlines_sheet: TagSetting | None,
    ) -> list[SourcedRow]:
        """Those of one block of Examples. The sheets are what `@examples` says on it, and on its outline."""
        marks = list(names_in_steps([*outline.background_steps(), *outline.steps]))
        marks += [(name, tag.line) for tag in (*outline.tags, *block.tags) for name in names_in(tag.name)]
        if own_sheet and block.table:
            self.file.report(
                own_sheet.line, "These Examples have both a spreadsheet and a table.", "Keep one."
            )
        elif block.table:
            return self._written_rows(block, marks)
        elif sheet := own_sheet or outlines_sheet:
            return self._sheet_rows(block, sheet, marks)
        elif not block.garbled:
            self.file.report(block.line, "These Examples have no table, so they would never run.")
        return []

    def _written_rows(self, block: Section, marks: list[tuple[str, int]]) -> list[SourcedRow]:
        header, *rows = block.table
        keys = [column_key(column) for column in header.cells]
        for column, key in zip(header.cells, keys, strict=True):
            if key and keys.count(key) > 1:
                self.file.report(header.line, f'Two columns are called "{column}".', "Rename one of them.")
                return []
        if not rows and not block.garbled:
            advice = "Add a row of values under the names of the columns."
            self.file.report(
                header.line, "These Examples have only a header, so they would never run.", advice
            )
        missing = [(name, line) for name, line in marks if column_key(name) not in keys]
        for name, line in missing:
            self._report_missing_column(name, line, header.cells)

        def by_column(cells: tuple[str, ...]) -> dict[str, str]:
            return dict(zip(header.cells, cells, strict=True))

        return [
            SourcedRow(Row(by_column(cells), by_column(as_typed)), line, f"{self.file.name}:{line}")
            for cells, line, as_typed in ([] if missing else rows)
        ]

    def _report_missing_column(self, name: str, line: int, columns: tuple[str, ...]) -> None:
        message = f"<{name}> is not a column of the Examples."
        written = self.file.lines[line - 1].strip()
        close = typo_of(name, columns) or nearest(name, columns)
        if close and f"<{name}>" in written:
            meant = written.replace(f"<{name}>", f"<{close}>")
            self.file.propose(line, message, meant, certain=False)
        else:
            advice = f"The columns are {quoted(columns)}. To use <{name}> as plain text, put it in a cell."
            self.file.report(line, message, advice)

    def _sheet_rows(
        self, block: Section, sheet: TagSetting, marks: list[tuple[str, int]]
    ) -> list[SourcedRow]:
        columns = list({column_key(name): name for name, _ in marks}.values())
        try:
            if not columns:
                raise BadInput(
                    f"No step uses a column of {sheet.value}, so every row would test the same.",
                    cure='Name a column in angle brackets: When I say "<question>"',
                )
            rows = read_rows(find_file(sheet.value, self.file, self.project), columns)
        except BadInput as error:
            self.file.report(sheet.line, error.message, error.cure)
            return []
        return [SourcedRow(Row(row.cells), block.line, row.source) for row in rows]


def find_file(name: str, file: FeatureFile, project: Project) -> Path:
    """The one that a tag of this feature file names."""
    relative = name.replace("\\", "/")
    beside = file.path.parent / relative
    places = (beside, project.find(f"fixtures/{relative}"), project.root / relative)
    found = next((each for each in places if each and run_folder(each).exists()), None)
    if found is not None:
        return found
    folders = (beside.parent, (project.root / "fixtures" / relative).parent)
    sheets = [path.name for folder in folders for path in folder.glob("*.*") if path.suffix != ".feature"]
    close = nearest(beside.name, sheets)
    raise BadInput(
        f"There is no file {name} beside this feature, or in fixtures/.",
        cure=f'Did you mean "{close}"?' if close else "",
    )
