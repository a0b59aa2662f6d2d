"""Which scenario catches which fault. A catch is a check that fails under the fault, and nothing else."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from hubspec.errors import BadInput
from hubspec.gherkin.keywords import LANGUAGES, keywords_of
from hubspec.mutate.faults import Fault
from hubspec.reports import prose
from hubspec.results import Attempt, Outcome, Run, ScenarioInfo, ScenarioResult, StepResult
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
    """A check timed out again when given more time. A catch, if the scenario is quick without the fault."""
    UNCLEAR = "unclear"
    """It timed out, and was slow without the fault too."""
    UNSTEADY = "unsteady"
    """A check failed once, and not when it was run again."""


@dataclass(frozen=True)
class FaultResult:
    finding: Detection
    step: str = ""
    message: str = ""


def detect(result: ScenarioResult, limit: float, *, again: bool) -> FaultResult:
    """`limit` is the shortest timeout that the run had. `again` says that it had timed out with less."""
    if result.verdict.outcome is Outcome.PASSED:
        return FaultResult(Detection.PASSED)
    if result.verdict.outcome is not Outcome.FAILED:
        return FaultResult(Detection.BROKEN, message=prose.headline(result))
    failures = [_failure(each, limit, again) for each in result.attempts if each.outcome is Outcome.FAILED]
    # Of several failed trials or rows, the weakest finding counts: without that one, it might have passed.
    for finding in (Detection.STOPPED, Detection.TIMED_OUT, Detection.TIMED_OUT_AGAIN, Detection.CAUGHT):
        if found := next((each for each in failures if each.finding is finding), None):
            return found
    return FaultResult(Detection.STOPPED, message=prose.headline(result))


def _failure(attempt: Attempt, limit: float, again: bool) -> FaultResult:
    problem = attempt.problems[0]
    message = " ".join([problem.message, *problem.details[:1]])
    steps = [step for step in attempt.steps if step.line]
    failed = next((index for index, step in enumerate(steps) if step.outcome is Outcome.FAILED), None)
    if failed is None or problem.where != f"{steps[failed].keyword} {steps[failed].text}":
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


def _is_check(steps: Sequence[StepResult], index: int) -> bool:
    """A phrase of the vocabulary says whether it is a check. Any other step is one if it is a Then."""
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


@dataclass
class CatchTable:
    baseline: Run
    faults: Sequence[Fault]
    scenarios: Sequence[ScenarioInfo]
    """Those that passed without a fault."""
    runs: int = 0
    seconds: float = 0.0
    results: dict[tuple[Fault, str], FaultResult] = field(default_factory=dict)
    """For each pair that was tried, by the fault and the scenario's id."""

    def revise(self, fault: Fault, scenario: ScenarioInfo, finding: Detection) -> None:
        self.results[fault, scenario.id] = replace(self.results[fault, scenario.id], finding=finding)

    def under(self, fault: Fault, finding: Detection | None) -> list[ScenarioInfo]:
        """The scenarios with that finding; with None, those that were not tried."""
        return [each for each in self.scenarios if self._finding(fault, each) is finding]

    def caught_by(self, scenario: ScenarioInfo) -> list[Fault]:
        return [fault for fault in self.faults if self._finding(fault, scenario) is Detection.CAUGHT]

    def is_caught(self, fault: Fault) -> bool:
        return bool(self.under(fault, Detection.CAUGHT))

    def is_proven(self, scenario: ScenarioInfo) -> bool:
        """Whether it has caught a fault other than an empty or missing reply."""
        return any(not fault.silence for fault in self.caught_by(scenario))

    def could_prove(self, fault: Fault, scenario: ScenarioInfo) -> bool:
        """Whether catching this fault would improve the scenario's place in the report."""
        return not (self.caught_by(scenario) if fault.silence else self.is_proven(scenario))

    @property
    def uncaught(self) -> list[Fault]:
        return [fault for fault in self.faults if not self.is_caught(fault)]

    @property
    def weak(self) -> list[ScenarioInfo]:
        return [scenario for scenario in self.scenarios if not self.is_proven(scenario)]

    @property
    def passed(self) -> bool:
        return not (self.uncaught or self.weak)

    def _finding(self, fault: Fault, scenario: ScenarioInfo) -> Detection | None:
        result = self.results.get((fault, scenario.id))
        return result.finding if result else None
