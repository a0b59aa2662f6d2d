"""The objects of behave that hooks, formatters and users' own steps see, built only for what will run."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import behave.model
import behave.parser

from hubspec.gherkin.outlines import DraftCase
from hubspec.gherkin.syntax import FeatureFile, Section, SectionKind, TableRow, WrittenStep
from hubspec.recordings import Entry
from hubspec.runner.cases import Case, Meaning, PlannedStep

# behave has no type hints here.
model: Any = behave.model
parser: Any = behave.parser


class ModelBuilder:
    """Builds one feature, a case at a time. A rule or an outline appears with its first case."""

    def __init__(self, file: FeatureFile, section: Section) -> None:
        self._path = str(file.path)
        self.feature = model.Feature(*self._heading(section), _tags(section), section.description)
        self.feature.language = file.language
        self.feature.parser = parser.Parser(file.language)  # `context.execute_steps` parses with it
        self._add_background(self.feature, section)
        self._built: dict[Section, Any] = {section: self.feature}

    def add(
        self, draft: DraftCase, meanings: list[tuple[WrittenStep, Meaning]], conversations: Sequence[Entry]
    ) -> Case:
        steps = [self._step(written, meaning) for written, meaning in meanings]
        inherited = len(steps) - len(draft.scenario.steps)
        scenario = model.Scenario(
            self._path,
            draft.info.line,
            draft.scenario.keyword,
            draft.behave_name,
            steps=steps[inherited:],
            description=draft.scenario.description,
            background_steps=steps[:inherited],
        )
        if draft.examples is None:
            scenario.tags = _tags(draft.scenario)
            self._container(draft.scenario).add_scenario(scenario)
        else:
            self._add_row(scenario, draft, draft.examples)
        bound = [meaning.bound for _, meaning in meanings if meaning.bound is not None]
        needs = {need for step in bound for need in step.needs} - {n for step in bound for n in step.waives}
        planned = [PlannedStep(step, m.text, m.bound) for step, (_, m) in zip(steps, meanings, strict=True)]
        return Case(
            replace(draft.info, row_place=f"@{scenario._row.id}") if draft.examples else draft.info,
            scenario,
            planned,
            frozenset(needs),
            draft.repetition,
            draft.known_failure,
            draft.row_group,
            draft.is_rule,
            conversations,
            draft.conversations_must_pass,
        )

    def _heading(self, section: Section) -> tuple[str, int, str, str]:
        return self._path, section.line, section.keyword, section.name

    def _container(self, scenario: Section) -> Any:
        section = scenario.lineage()[-2]
        if section not in self._built and section.kind is SectionKind.RULE:
            rule = self._built[section] = model.Rule(
                *self._heading(section), _tags(section), section.description
            )
            self.feature.add_rule(rule)
            self._add_background(rule, section)
        return self._built[section]

    def _add_background(self, container: Any, section: Section) -> None:
        if written := section.background:
            steps = [self._template(step) for step in written.steps]
            container.add_background(model.Background(*self._heading(written), steps, written.description))

    def _outline(self, section: Section) -> Any:
        if section not in self._built:
            steps = [self._template(step) for step in section.steps]
            self._built[section] = model.ScenarioOutline(
                *self._heading(section), _tags(section), steps, description=section.description
            )
            self._container(section).add_scenario(self._built[section])
        return self._built[section]

    def _add_row(self, scenario: Any, draft: DraftCase, section: Section) -> None:
        outline = self._outline(draft.scenario)
        if section not in self._built:
            table = model.Table(
                list(draft.info.row), line=section.table[0].line if section.table else section.line
            )
            self._built[section] = model.Examples(*self._heading(section), _tags(section), table)
            self._built[section].index = draft.position[0]
            outline.examples.append(self._built[section])
        table = self._built[section].table
        table.add_row(list(draft.info.row.values()), draft.info.line)
        table.modified = False  # or behave would expand the outline again, in its own way
        row = scenario._row = table.rows[-1]
        row.index, row.id = draft.position[1], "{}.{}".format(*draft.position)
        inherited = outline.parent.effective_tags
        scenario.tags = [model.Tag(name, section.line) for name in draft.info.tags if name not in inherited]
        scenario.parent, scenario.feature, scenario.background = outline, self.feature, outline.background
        outline.scenarios.append(scenario)

    def _template(self, written: WrittenStep) -> Any:
        table = tuple(row.cells for row in written.table)
        return self._step(written, Meaning(written.text, written.doc_string, table, None, is_check=False))

    def _step(self, written: WrittenStep, meaning: Meaning) -> Any:
        step = model.Step(self._path, written.line, written.keyword, written.type, meaning.text)
        if meaning.doc_string is not None:
            step.text = model.Text(meaning.doc_string, line=written.line + 1)
        if meaning.table:
            step.table = _table(
                [row._replace(cells=tuple(c)) for row, c in zip(written.table, meaning.table, strict=True)]
            )
        return step


def _tags(section: Section) -> list[Any]:
    return [model.Tag(*tag) for tag in section.tags]


def _table(rows: list[TableRow]) -> Any:
    table = model.Table(list(rows[0].cells), line=rows[0].line)
    for cells, line, _ in rows[1:]:
        table.add_row(list(cells), line)
    return table
