"""From a step as written to a call that is ready to run. `within`, lists and doc strings are handled here."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from hamcrest import is_not
from hamcrest.core.base_matcher import BaseMatcher

from hubspec.checks.patterns import Pattern
from hubspec.checks.verifying import Check
from hubspec.conversation import Sight
from hubspec.errors import BadInput, Unseen
from hubspec.profiles import Need, Project
from hubspec.scene import Scene
from hubspec.text.folding import is_blank
from hubspec.vocabulary.parameters import COLUMN, DURATION, PARAMETERS, Parameter, Quotes, seconds
from hubspec.vocabulary.phrases import Phrase, Reading, Registry
from hubspec.vocabulary.quoting import separate
from hubspec.vocabulary.tables import Table, items

_WITHIN = re.compile(rf" within ({DURATION})(?= with$|$)", re.IGNORECASE)
_TEXTS = {"string", "list", "or_list", "and_list", "pattern", "patterns", "or_patterns", "and_patterns"}


@dataclass(frozen=True)
class StepText:
    text: str
    """Without its keyword. In an outline, with the `<column>`s left in."""
    doc_string: str | None = None
    table: Table | None = None
    cells: Mapping[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class BoundStep:
    phrase: Phrase
    arguments: list[Any]
    """Plain values, and a BoundStep for each nested subject, check or action."""
    needs: frozenset[Need]
    waives: frozenset[Need]
    to_vet: tuple[tuple[Parameter, Any], ...] = ()
    within: float | None = None
    to_fill: tuple[int, ...] = ()
    """The places of the arguments that a check looks for, and that may name an agent or the collaboration."""

    @property
    def is_check(self) -> bool:
        return self.phrase.keyword == "Then"

    @property
    def is_ours(self) -> bool:
        """Whether all its phrases come with hubspec."""
        values = (
            each
            for value in self.arguments
            for each in (value.values() if isinstance(value, dict) else [value])
        )
        return bool(self.phrase.tier) and all(each.is_ours for each in values if isinstance(each, BoundStep))

    @property
    def only_looks(self) -> bool:
        """Whether it leaves the conversation as it is: a check, or a step that notes or saves a subject."""
        inner = (each for each in self.arguments if isinstance(each, BoundStep))
        return self.is_check or any(each.phrase.keyword == "subject" for each in inner)

    def vet(self, project: Project) -> None:
        """Raise BadInput if the step names a fixture or the like that the project lacks."""
        for parameter, value in self.to_vet:
            if parameter.vet:
                parameter.vet(value, project)

    def run(self, scene: Scene) -> None:
        """For every step, also one inside another: the scenario's planning never saw that one."""
        scene.abilities.waive(self.waives)
        scene.abilities.require(self.needs)
        if self.within and Sight.TIMES not in scene.abilities.sights:
            raise Unseen('"within" needs to see when things happened, which the recording does not show.')
        with scene.waiting.at_most(self.within):
            if isinstance(check := self._call(scene), Check):
                scene.verify(check)

    def _call(self, scene: Scene) -> Any:
        values = [
            _filled(each, scene) if place in self.to_fill else each
            for place, each in enumerate(self.arguments)
        ]
        values = scene.noted.fill(values, in_check=self.phrase.keyword not in ("Given", "When"))
        values = [each._as_argument(scene) if isinstance(each, BoundStep) else each for each in values]
        result = self.phrase.function(scene, *values)
        if not self.phrase.negated:
            return result
        if not isinstance(result, Check | BaseMatcher):
            raise BadInput(
                f'"{self.phrase.expression}" is a negation, so its function must return a Check or a matcher.'
            )
        return result.negated() if isinstance(result, Check) else is_not(result)

    def include(self, inner: "BoundStep") -> None:
        self.needs, self.waives = _both(self.needs, inner.needs), _both(self.waives, inner.waives)
        self.to_vet += inner.to_vet

    def _as_argument(self, scene: Scene) -> Any:
        """An action is handed over to be performed; a subject or check, as what its function returns."""
        return partial(self._call, scene) if self.phrase.keyword == "When" else self._call(scene)


@cache
def _both(some: frozenset[Need], others: frozenset[Need]) -> frozenset[Need]:
    """A suite has thousands of steps, and they share a handful of sets."""
    return some | others


def _filled(value: Any, scene: Scene) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(_filled(each, scene) for each in value)
    if isinstance(value, Pattern):
        return value if (source := scene.fill(value.source)) == value.source else Pattern(source)
    return scene.fill(value)


class Vocabulary:
    def __init__(self) -> None:
        self.phrases = Registry(self._nested)
        self.subjects = Registry(self._nested)
        self.checks = Registry(self._nested)

    def bind(self, step: StepText) -> BoundStep | None:
        """None if no phrase fits. Raises BadInput if one fits but the step has no meaning."""
        skeleton, texts = separate(step.text, step.cells)
        within = _WITHIN.search(skeleton)
        if within:
            skeleton = _WITHIN.sub("", skeleton)
        for spelling in _spellings(skeleton, step, len(texts)):
            if reading := self.phrases.read(spelling):
                bound = _bind_whole(reading, step, texts, spelled_out=spelling == skeleton)
                if bound.is_check and " exactly " not in skeleton.lower():
                    _refuse_blank_cells(step)
                return _limit(bound, seconds(within[1])) if within else bound
        return None

    def _nested(self, kind: str, words: str) -> Reading | None:
        if kind != "action":
            return (self.subjects if kind == "subject" else self.checks).read(words)
        reading = self.phrases.read(f"I {words}")
        return reading if reading and reading.phrase.keyword == "When" else None


def _refuse_blank_cells(step: StepText) -> None:
    """A blank cell leaves only the signs around it, as in `contains "<answer>."`, which most texts have."""
    blank = [name for name, cell in step.cells.items() if is_blank(cell)]
    for quote in separate(step.text)[1] if blank else ():
        if names := [name for name in blank if f"<{name}>" in quote]:
            rest = re.sub("|".join(re.escape(f"<{name}>") for name in blank), "", quote)
            if not re.search(r"\w", re.sub(r"\\[a-zA-Z]", "", rest)):
                raise BadInput(f"The cell for <{names[0]}> is empty, so this step checks nothing.")


def _spellings(skeleton: str, step: StepText, quotes: int) -> Iterator[str]:
    """The skeleton with the doc string or table in each place where it may belong, then as it is."""
    if step.doc_string is not None:
        words = skeleton.split()
        for place in range(len(words), 0, -1):
            yield " ".join([*words[:place], f'"{quotes}"', *words[place:]])
    elif step.table is not None:
        yield f"{skeleton} {COLUMN}"
    yield skeleton


def _bind_whole(reading: Reading, step: StepText, texts: list[str], *, spelled_out: bool) -> BoundStep:
    if step.doc_string is not None and spelled_out:
        raise BadInput("This step has all its text already, so the doc string below it would be ignored.")
    is_list = step.table is not None and step.doc_string is None and not spelled_out
    tables = [step.table] if step.table is not None and not is_list else []
    quotes = Quotes([*texts, step.doc_string or ""], items(step.table or ()) if is_list else ())
    bound = _bind(reading, quotes, tables)
    if tables:
        raise BadInput("This step takes no table, so the one below it would be ignored.")
    return bound


def _bind(reading: Reading, quotes: Quotes, tables: list[Table]) -> BoundStep:
    """`tables` holds the step's table until a phrase takes it."""
    phrase = reading.phrase
    bound = BoundStep(phrase, [], phrase.needs, phrase.waives)
    for argument in reading.arguments:
        if isinstance(argument, Reading):
            value = _bind(argument, quotes, tables)
            bound.include(value)
        else:
            parameter = PARAMETERS[argument[0]]
            value = parameter.convert(argument[1], quotes)
            if parameter.vet:
                bound.to_vet += ((parameter, value),)
            if argument[0] in _TEXTS and phrase.keyword not in ("Given", "When"):
                bound.to_fill += (len(bound.arguments),)
        bound.arguments.append(value)
    if phrase.table:
        if not tables:
            raise BadInput("This step needs a table below it.")
        bound.arguments.append(rows := phrase.table(tables.pop()))
        for row in rows.values() if isinstance(rows, dict) else ():
            if isinstance(row, BoundStep):
                bound.include(row)
    if phrase.vet:
        phrase.vet(*bound.arguments)
    return bound


def _limit(bound: BoundStep, within: float) -> BoundStep:
    if not (bound.is_check and bound.phrase.waits):
        raise BadInput('"within" goes with a check that waits for something to happen; this step does not.')
    bound.within = within
    return bound
