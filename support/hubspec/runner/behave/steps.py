"""Between behave's steps and ours."""

import time
from typing import Any

from behave.matchers import Matcher
from behave.model import ScenarioContainer
from behave.model_type import Status
from behave.step_registry import registry

from hubspec.results import Attempt, Outcome, Problem, StepResult
from hubspec.runner.cases import Case, PlannedStep
from hubspec.vocabulary import VOCABULARY, BoundStep, StepText

AFTER_THE_STEPS = "after the last step"
"""Where a problem is, when the scene finds it only at the end."""

STATUSES = {
    Outcome.PASSED: Status.passed,
    Outcome.FAILED: Status.failed,
    Outcome.BROKEN: Status.error,
    Outcome.KNOWN: Status.skipped,  # behave has xfailed, but computes it away
    Outcome.SKIPPED: Status.skipped,
    Outcome.NOT_RUN: Status.untested,
}


def bind(step: Any) -> BoundStep | None:
    """For a step that is in no feature file, because `context.execute_steps` made it."""
    doc_string = None if step.text is None else str(step.text)
    return VOCABULARY.bind(StepText(step.name, doc_string, _rows(step) or None))


def argument_of(step: Any) -> str:
    if step.text is not None:
        return str(step.text)
    return "\n".join(f"| {' | '.join(row)} |" for row in _rows(step))


def words_of(planned: PlannedStep) -> str:
    """With its table or doc string."""
    return f"{planned.text}\n{argument_of(planned.step)}".strip()


def _rows(step: Any) -> tuple[tuple[str, ...], ...]:
    return () if step.table is None else tuple(map(tuple, (step.table.headings, *step.table.rows)))


def results_for(case: Case) -> list[StepResult]:
    """One for each step, not yet run."""
    return [
        StepResult(each.step.keyword, each.text, each.step.line, argument=argument_of(each.step))
        for each in case.steps
    ]


def lost_attempt(message: str, *, started: float) -> Attempt:
    """Stands in for an attempt that never came back."""
    return Attempt(Outcome.BROKEN, started, time.time() - started, problems=[Problem("worker", message)])


def containers_of(scenario: Any) -> list[Any]:
    """Its feature and, if it has one, its rule."""
    containers = []
    while (scenario := scenario.parent) is not None:
        if isinstance(scenario, ScenarioContainer):
            containers.append(scenario)
    return containers[::-1]


class _PhraseMatcher(Matcher):
    """Claims the steps that were bound to its phrase when the suite was loaded."""

    def __init__(self, phrase: Any, step_type: str, names: set[str]) -> None:
        super().__init__(phrase.function, phrase.expression, step_type)  # type: ignore[no-untyped-call]
        self._names = names

    def check_match(self, step_text: str) -> list[object] | None:
        return [] if step_text in self._names else None


def register_phrases(cases: list[Case], *, by_keyword: bool) -> None:
    """Shows our phrases to the formatters that read behave's registry. Any keyword may start any phrase."""
    used: dict[str, set[str]] = {}
    for case in cases:
        for planned in case.steps:
            if planned.bound is not None:
                used.setdefault(planned.bound.phrase.expression, set()).add(planned.step.name)
    for phrase in VOCABULARY.phrases:
        step_type = phrase.keyword.lower() if by_keyword else "step"
        registry.steps[step_type].append(
            _PhraseMatcher(phrase, step_type, used.get(phrase.expression, set()))
        )
