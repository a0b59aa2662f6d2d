"""One draft for each scenario of a file, and for each row of an outline, written or from a spreadsheet."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.gherkin import tags
from hubspec.gherkin.syntax import FeatureFile, Section, SectionKind, WrittenStep, WrittenTag
from hubspec.profiles import Project
from hubspec.results import ScenarioInfo
from hubspec.results.record import run_folder
from hubspec.results.trials import Repetition
from hubspec.spreadsheets.rows import column_key, read_rows
from hubspec.text.typos import typo_of
from hubspec.text.wording import count, nearest, quoted

_MARK = re.compile(r"<([^<>\n]+)>")
_NAME = re.compile(r"\w(?:[\w .#?-]*[\w#?])?")
_MARKUP = re.compile("br|hr|div|span|html|script|think|thinking|tool_call", re.IGNORECASE)
_ROW_TAGS = ("examples", "rows_must_pass")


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


@dataclass(frozen=True, slots=True, eq=False)
class RowGroup:
    """The rows of an outline that give one verdict together."""

    info: ScenarioInfo
    must_pass: int


@dataclass(slots=True, eq=False)
class DraftCase:
    """A case whose steps have no meaning yet."""

    info: ScenarioInfo
    scenario: Section
    repetition: Repetition
    known_failure: bool
    examples: Section | None = None
    row: Row | None = None
    position: tuple[int, int] = (0, 0)
    """Of its Examples in the outline, and of its row in them; from 1."""
    row_group: RowGroup | None = None
    is_rule: bool = False
    conversations: Path | None = None
    conversations_must_pass: int | None = None

    @property
    def has_only_checks(self) -> bool:
        """Its conversations come from elsewhere, so no Background leads up to it."""
        return self.is_rule or self.conversations is not None

    @property
    def behave_name(self) -> str:
        """behave tells rows apart by their position, and `--name` can pick one by it."""
        if self.examples is None:
            return self.info.name
        return "{} -- @{}.{} {}".format(self.info.name, *self.position, self.examples.name)


@dataclass(frozen=True, slots=True)
class _SourcedRow:
    row: Row
    line: int
    source: str


def draft_cases(file: FeatureFile, project: Project) -> list[DraftCase]:
    return [] if file.feature is None else list(_Drafter(file, project).drafts(file.feature))


class _Drafter:
    def __init__(self, file: FeatureFile, project: Project) -> None:
        self.file = file
        self.project = project
        self.ids: dict[str, int] = {}
        self.settings: dict[Section, dict[str, tags.TagSetting]] = {}

    def drafts(self, section: Section) -> Iterator[DraftCase]:
        settings = self._settings(section)
        if section.kind in (SectionKind.FEATURE, SectionKind.RULE):
            self._refuse_row_tags(settings)
            if not section.children and not section.garbled:
                self.file.report(section.line, f"This {section.kind} has no scenario, so it tests nothing.")
            for child in section.children:
                yield from self.drafts(child)
        elif section.kind is SectionKind.OUTLINE or section.children or "examples" in settings:
            yield from self._outline(section)
        else:
            yield (draft := self._draft(section, None, None))
            if draft.conversations and (quota := settings.get("rows_must_pass")):
                draft.conversations_must_pass = int(quota.value)
            else:
                self._refuse_row_tags(settings)

    def _settings(self, section: Section, row: Row | None = None) -> dict[str, tags.TagSetting]:
        """A tag such as `@trials=<times>` is read once for each row."""
        if row is not None and any("<" in tag.name for tag in section.tags):
            return tags.read_settings(self.file, _filled(section.tags, row))
        if section not in self.settings:
            is_outline = section.kind in (SectionKind.OUTLINE, SectionKind.EXAMPLES)
            fixed = (tag for tag in section.tags if not (is_outline and "<" in tag.name))
            self.settings[section] = tags.read_settings(self.file, fixed)
        return self.settings[section]

    def _refuse_row_tags(self, settings: dict[str, tags.TagSetting]) -> None:
        for name in _ROW_TAGS:
            if name in settings:
                advice = "Put it just above a Scenario Outline, or above its Examples."
                self.file.report(settings[name].line, f"@{name} has no meaning here.", advice)

    def _draft(self, scenario: Section, examples: Section | None, sourced: _SourcedRow | None) -> DraftCase:
        row = sourced.row if sourced else None
        settings = tags.nearest_wins(
            [self._settings(above, row) for above in (examples or scenario).lineage()]
        )
        info = self._info(examples or scenario, scenario, sourced)
        repetition = tags.repetition(self.file, settings)
        draft = DraftCase(info, scenario, repetition, "known_failure" in settings, examples, row)
        draft.is_rule = "always" in settings
        if log := settings.get("conversations"):
            try:
                draft.conversations = self._find_file(log.value)
            except BadInput as error:
                self.file.report(log.line, error.message, error.cure)
        tags.refuse_clashes(self.file, settings, is_outline=examples is not None)
        return draft

    def _info(self, section: Section, scenario: Section, sourced: _SourcedRow | None) -> ScenarioInfo:
        feature, *rules = scenario.lineage()[:-1]
        row = sourced.row if sourced else None
        written = [tag for above in section.lineage() for tag in above.tags]
        name = scenario.name if row is None else " ".join(row.fill(scenario.name).split())
        return ScenarioInfo(
            id=self._unique_id([self.file.name, *(rule.name for rule in rules), scenario.name], row),
            file=self.file.name,
            line=sourced.line if sourced else section.line,
            feature=feature.name,
            name=name,
            rule=rules[0].name if rules else "",
            description="\n".join(scenario.description),
            tags=tuple(dict.fromkeys(tag.name for tag in (_filled(written, row) if row else written))),
            row=row.cells if row else {},
            row_source=sourced.source if sourced else "",
        )

    def _unique_id(self, names: list[str], row: Row | None) -> str:
        """Made of names and values, never of positions; only twins are told apart by their order."""
        stem = "::".join(" ".join(name.split()) for name in names)
        if row is not None:
            cells = row.as_typed.cells
            values = json.dumps(sorted((column_key(column), value) for column, value in cells.items()))
            stem += f"[{hashlib.sha256(values.encode()).hexdigest()[:12]}]"
        candidate = stem
        while candidate in self.ids:
            self.ids[stem] += 1
            candidate = f"{stem}#{self.ids[stem]}"
        self.ids[candidate] = 1
        return candidate

    def _outline(self, outline: Section) -> Iterator[DraftCase]:
        sheet = self._settings(outline).get("examples")
        if sheet and all(block.table or "examples" in self._settings(block) for block in outline.children):
            outline.children.append(
                Section(SectionKind.EXAMPLES, "Examples", sheet.value, outline.line, [], outline)
            )
        if not outline.children and not outline.garbled:
            advice = "Add Examples with a table under its steps, or a tag such as @examples=faq.csv above it."
            self.file.report(outline.line, "This outline has no rows, so it would never run.", advice)
        groups: dict[Section, list[DraftCase]] = {}
        drafts = []
        for index, block in enumerate(outline.children, 1):
            owner = block if "rows_must_pass" in self._settings(block) else outline
            for number, sourced in enumerate(self._rows(outline, block), 1):
                drafts.append(self._draft(outline, block, sourced))
                drafts[-1].position = (index, number)
                groups.setdefault(owner, []).append(drafts[-1])
        for owner, members in groups.items():
            self._group(owner, outline, members)
        yield from drafts

    def _group(self, owner: Section, outline: Section, members: list[DraftCase]) -> None:
        quota = self._settings(owner).get("rows_must_pass")
        if quota is None:
            return
        if not 1 <= int(quota.value) <= len(members):
            message = (
                f"@rows_must_pass={quota.value} is out of range: there are {count(len(members), 'row')}."
            )
            self.file.report(quota.line, message, f"Choose a number from 1 to {len(members)}.")
        group = RowGroup(self._info(owner, outline, None), int(quota.value))
        for draft in members:
            draft.row_group = group

    def _rows(self, outline: Section, block: Section) -> list[_SourcedRow]:
        marks = list(names_in_steps([*outline.background_steps(), *outline.steps]))
        marks += [(name, tag.line) for tag in (*outline.tags, *block.tags) for name in names_in(tag.name)]
        own_sheet = self._settings(block).get("examples")
        if own_sheet and block.table:
            self.file.report(
                own_sheet.line, "These Examples have both a spreadsheet and a table.", "Keep one."
            )
        elif block.table:
            return self._written_rows(block, marks)
        elif sheet := own_sheet or self._settings(outline).get("examples"):
            return self._sheet_rows(block, sheet, marks)
        elif not block.garbled:
            self.file.report(block.line, "These Examples have no table, so they would never run.")
        return []

    def _written_rows(self, block: Section, marks: list[tuple[str, int]]) -> list[_SourcedRow]:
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
            _SourcedRow(Row(by_column(cells), by_column(as_typed)), line, f"{self.file.name}:{line}")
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
        self, block: Section, sheet: tags.TagSetting, marks: list[tuple[str, int]]
    ) -> list[_SourcedRow]:
        columns = list({column_key(name): name for name, _ in marks}.values())
        try:
            if not columns:
                raise BadInput(
                    f"No step uses a column of {sheet.value}, so every row would test the same.",
                    cure='Name a column in angle brackets: When I say "<question>"',
                )
            rows = read_rows(self._find_file(sheet.value), columns)
        except BadInput as error:
            self.file.report(sheet.line, error.message, error.cure)
            return []
        return [_SourcedRow(Row(row.cells), block.line, row.source) for row in rows]

    def _find_file(self, name: str) -> Path:
        relative = name.replace("\\", "/")
        beside = self.file.path.parent / relative
        places = (beside, self.project.find(f"fixtures/{relative}"), self.project.root / relative)
        found = next((each for each in places if each and run_folder(each).exists()), None)
        if found is not None:
            return found
        folders = (beside.parent, (self.project.root / "fixtures" / relative).parent)
        sheets = [path.name for folder in folders for path in folder.glob("*.*") if path.suffix != ".feature"]
        close = nearest(beside.name, sheets)
        raise BadInput(
            f"There is no file {name} beside this feature, or in fixtures/.",
            cure=f'Did you mean "{close}"?' if close else "",
        )


def _filled(written: list[WrittenTag], row: Row) -> list[WrittenTag]:
    return [WrittenTag("_".join(row.fill(name).split()), line) for name, line in written]
