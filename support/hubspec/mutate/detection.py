"""What a scenario's result under a fault shows. Only a check that fails has noticed anything."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from hubspec.errors import BadInput
from hubspec.gherkin.keywords import LANGUAGES, keywords_of
from hubspec.reports import prose
from hubspec.results import Attempt, Outcome, ScenarioResult, StepResult
from hubspec.vocabulary import VOCABULARY, StepText
from hubspec.vocabulary.quoting import separate

_OWN_TIME_LIMIT = re.compile(r"\b(within|took)\b", re.IGNORECASE)


class Detection(StrEnum):
    CAUGHT = "caught"
    PASSED = "passed"
    STOPPED = "stopped"
    """It failed at an action or in a hook, before any check could."""
    BROKEN = "broken"
    TIMED_OUT = "timed out"
    """A step ran out of time, which a busy machine can cause too."""
    TIMED_OUT_AGAIN = "timed out again"
    """At a check, with more time. It is a catch if the scenario is quick without the fault."""
    UNCLEAR = "unclear"
    """It timed out, and was slow without the fault too."""
    UNSTEADY = "unsteady"
    """A check failed once, and not when it was run again."""


@dataclass(frozen=True)
class FaultResult:
    finding: Detection
    step: str = ""
    message: str = ""


def examine(result: ScenarioResult, limit: float, *, again: bool) -> FaultResult:
    """`limit` is the shortest timeout that the run had. `again` says that it had timed out with less."""
    if result.verdict.outcome is Outcome.PASSED:
        return FaultResult(Detection.PASSED)
    if result.verdict.outcome is not Outcome.FAILED:
        return FaultResult(Detection.BROKEN, message=prose.headline(result))
    failures = [_failure(each, limit, again) for each in result.attempts if each.outcome is Outcome.FAILED]
    # Of several trials or rows, the least telling: without it, the verdict might have been a pass.
    for finding in (Detection.STOPPED, Detection.TIMED_OUT, Detection.TIMED_OUT_AGAIN, Detection.CAUGHT):
        if found := next((each for each in failures if each.finding is finding), None):
            return found
    return FaultResult(Detection.STOPPED, message=prose.headline(result))


def _failure(attempt: Attempt, limit: float, again: bool) -> FaultResult:
    problem = attempt.problems[0]
    message = " ".join([problem.message, *problem.details[:1]])
    steps = [step for step in attempt.steps if step.line]
    failed = next((index for index, step in enumerate(steps) if step.outcome is Outcome.FAILED), None)
    if failed is None or problem.where != _written(steps[failed]):
        return FaultResult(Detection.STOPPED, problem.where, message)
    step = steps[failed]
    timed = step.seconds >= limit or _OWN_TIME_LIMIT.search(separate(step.text, {})[0])
    if timed and not again:
        finding = Detection.TIMED_OUT
    elif _is_check(steps, failed):
        finding = Detection.TIMED_OUT_AGAIN if timed else Detection.CAUGHT
    else:
        finding = Detection.STOPPED
    return FaultResult(finding, problem.where, message)


def _written(step: StepResult) -> str:
    return f"{step.keyword} {step.text}"


def _is_check(steps: Sequence[StepResult], index: int) -> bool:
    """A phrase knows, whatever keyword it was given. For any other step, the keyword says."""
    try:
        if bound := VOCABULARY.bind(StepText(steps[index].text)):
            return bound.is_check
    except BadInput:
        pass  # it has a table, which the record holds only as text
    keywords = [step.keyword for step in steps]
    for language in ("en", *LANGUAGES.values()):
        types = keywords_of(language).steps
        if types.keys() >= set(keywords):
            said = [types[keyword] for keyword in keywords[: index + 1] if types[keyword] != "and"]
            return said[-1:] == ["then"]
    return False
