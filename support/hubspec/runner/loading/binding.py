"""Give each step its meaning: one of the user's own steps, or else a phrase of the vocabulary."""

import dataclasses
import re

from hubspec.checks.patterns import Pattern
from hubspec.errors import BadInput
from hubspec.gherkin.escapes import is_json
from hubspec.gherkin.examples import Row, names_in
from hubspec.gherkin.outlines import DraftCase
from hubspec.gherkin.syntax import FeatureFile, WrittenStep
from hubspec.profiles import Need, Project
from hubspec.runner.behave import project_code
from hubspec.runner.cases import Meaning
from hubspec.text.wording import shorten
from hubspec.vocabulary import VOCABULARY, BoundStep, StepText, Table
from hubspec.vocabulary.suggest.related import related_steps
from hubspec.vocabulary.suggest.rewording import reworded

_NO_ROW = Row({})

_Key = tuple[str, str, str | None, Table | None, tuple[tuple[str, str], ...]]


def type_of(text: str) -> str | None:
    """Whether `text` is a known step, with or without what goes under it, and its usual type."""
    readings = [StepText(text)]
    if text.endswith(":"):
        readings += [StepText(text, doc_string="text"), StepText(text, table=(("item",),))]
    try:
        bound = next(filter(None, map(VOCABULARY.bind, readings)), None)
    except BadInput:
        return "when"
    return project_code.type_that_matches(text) if bound is None else bound.phrase.keyword.lower()


def _written(step: WrittenStep, row: Row, *, as_typed: bool) -> StepText:
    doc_string = None if step.doc_string is None else row.fill(step.doc_string)
    table = tuple(tuple(map(row.fill, each.as_typed if as_typed else each.cells)) for each in step.table)
    return StepText(step.text, doc_string, table or None, row.used_by(step.text))


def _key(step: WrittenStep, written: StepText) -> _Key:
    return step.type, written.text, written.doc_string, written.table, tuple(written.cells.items())


def has_own_escapes(typed: StepText) -> bool:
    """Whether the backslashes in the step's cells belong to a regular expression or to JSON."""
    return is_json(typed.doc_string or "") or _holds_pattern(VOCABULARY.bind(typed))


def stray_marks(text: str) -> list[str]:
    """Each "<name>" that is a whole quoted text. In an action outside an outline, that is a slip."""
    return [name for name in names_in(text) if re.search(f'["“]<{re.escape(name)}>["”]', text)]


def _holds_pattern(value: object) -> bool:
    if isinstance(value, BoundStep):
        value = value.arguments
    elif isinstance(value, dict):
        value = list(value.values())
    elif dataclasses.is_dataclass(value):
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    return any(map(_holds_pattern, value)) if isinstance(value, list | tuple) else isinstance(value, Pattern)


def _reworded(written: StepText, step_type: str) -> str | None:
    patterns = [own.pattern for own in project_code.own_steps() if own.type in (step_type, "step")]
    return reworded(
        written, step_type, patterns, lambda meant: bool(project_code.spelling_that_matches(meant, step_type))
    )


def _advice(related: tuple[str, ...]) -> str:
    bound = (VOCABULARY.bind(StepText(step.partition(" ")[2])) for step in related)
    advice = "`hubspec phrases WORD` lists the steps about a word."
    if any(each and Need.JUDGE in each.needs for each in bound):
        advice += "\nA step that asks the judge needs a model under [judge] in the profile."
    return advice


class Binder:
    """Binds the steps of one file. Equal steps are bound once, and share their meaning."""

    def __init__(self, file: FeatureFile, project: Project) -> None:
        self.file = file
        self.project = project
        self._meanings: dict[_Key, Meaning | None] = {}
        self._rewordings: dict[_Key, str | None] = {}
        self._faulty: set[WrittenStep] = set()

    def bind(self, draft: DraftCase) -> list[tuple[WrittenStep, Meaning]]:
        """The steps of `draft`, those of its backgrounds first. What is wrong is reported to the file."""
        scenario = draft.scenario
        written = (*(() if draft.has_only_checks else scenario.background_steps()), *scenario.steps)
        steps = [(step, self._meaning(step, draft)) for step in written]
        for step, meaning in steps if draft.has_only_checks else ():
            if meaning and not (meaning.is_check or (meaning.bound and meaning.bound.only_looks)):
                tag = "@always" if draft.is_rule else "@conversations"
                advice = "Remove this step: the conversation has already taken place."
                self.file.report(step.line, f"A scenario with {tag} can only check.", advice)
        own = [meaning for _, meaning in steps[len(steps) - len(scenario.steps) :]]
        if not scenario.garbled and not any(meaning is None or meaning.is_check for meaning in own):
            fault = "checks nothing" if own else "has no steps"
            advice = 'End it with what should happen, such as: Then the reply contains "hello"'
            self.file.report(scenario.line, f"This scenario {fault}, so it would always pass.", advice)
        return [(step, meaning) for step, meaning in steps if meaning is not None]

    def _meaning(self, step: WrittenStep, draft: DraftCase) -> Meaning | None:
        if step in self._faulty:
            return None
        row = draft.row or _NO_ROW
        written, typed = _written(step, row, as_typed=False), _written(step, row.as_typed, as_typed=True)
        try:
            if typed != written and has_own_escapes(typed):
                written, row = typed, row.as_typed
            key = _key(step, written)
            if key not in self._meanings:
                self._meanings[key] = self._look_up(written, step.type, row)
        except BadInput as error:
            has_marks = written.doc_string != step.doc_string or any("<" in str(r) for r in step.table)
            has_values = written.cells or has_marks
            source = f" (with {draft.info.row_source})" if draft.row and has_values else ""
            self.file.report(
                step.line, error.message + source, "\n".join([*error.details, error.cure]).strip()
            )
            return None
        meaning = self._meanings[key]
        if meaning is None:
            self._faulty.add(step)
            self._report_undefined(step, written, draft)
        elif draft.row is None and not meaning.is_check:
            self._refuse_stray_mark(step)
        return meaning

    def _look_up(self, written: StepText, step_type: str, row: Row) -> Meaning | None:
        text = row.fill(written.text)
        if spelling := project_code.spelling_that_matches(text, step_type):
            return Meaning(spelling, written.doc_string, written.table, None, is_check=step_type == "then")
        bound = VOCABULARY.bind(written)
        if bound is None:
            return None
        bound.vet(self.project)
        return Meaning(text, written.doc_string, written.table, bound, bound.is_check)

    def _refuse_stray_mark(self, step: WrittenStep) -> None:
        for name in stray_marks(step.text):
            advice = "Give the scenario Examples with that column, or write the value itself."
            self.file.report(step.line, f"<{name}> has no value, because there are no Examples.", advice)

    def _report_undefined(self, step: WrittenStep, written: StepText, draft: DraftCase) -> None:
        text = (draft.row or _NO_ROW).fill(step.text)
        if other := project_code.type_that_matches(text):
            self.file.report(step.line, f"This step of yours is defined only for use after {other.title()}.")
            return
        message = f"There is no step like this: {step.keyword} {shorten(text)}"
        if written.cells:
            message += f" (with {draft.info.row_source})"
        if (key := _key(step, written)) not in self._rewordings:
            self._rewordings[key] = _reworded(written, step.type)
        if meant := self._rewordings[key]:
            self.file.propose(step.line, message, f"{step.keyword} {meant}", certain=True)
        else:
            related = related_steps(text, step.type)
            self.file.report(step.line, message, _advice(related), related)
