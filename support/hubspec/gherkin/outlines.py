"""One draft for each scenario of a file, and for each row of an outline, with its id and its tags."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.gherkin import tags
from hubspec.gherkin.examples import ExamplesReader, Row, SourcedRow, find_file
from hubspec.gherkin.syntax import FeatureFile, Section, SectionKind, WrittenTag
from hubspec.profiles import Project
from hubspec.results import ScenarioInfo
from hubspec.results.trials import Repetition
from hubspec.spreadsheets.column_names import column_key
from hubspec.text.wording import count

_ROW_TAGS = ("examples", "rows_must_pass")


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


def draft_cases(file: FeatureFile, project: Project) -> list[DraftCase]:
    return [] if file.feature is None else list(_Drafter(file, project).drafts(file.feature))


class _Drafter:
    def __init__(self, file: FeatureFile, project: Project) -> None:
        self.file = file
        self.project = project
        self.examples = ExamplesReader(file, project)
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

    def _draft(self, scenario: Section, examples: Section | None, sourced: SourcedRow | None) -> DraftCase:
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
                draft.conversations = find_file(log.value, self.file, self.project)
            except BadInput as error:
                self.file.report(log.line, error.message, error.cure)
        tags.refuse_clashes(self.file, settings, is_outline=examples is not None)
        return draft

    def _info(self, section: Section, scenario: Section, sourced: SourcedRow | None) -> ScenarioInfo:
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
            rows = self.examples.rows(outline, block, self._settings(block).get("examples"), sheet)
            for number, sourced in enumerate(rows, 1):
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


def _filled(written: list[WrittenTag], row: Row) -> list[WrittenTag]:
    return [WrittenTag("_".join(row.fill(name).split()), line) for name, line in written]
