"""Which scenario catches which fault. A catch is a check that fails under the fault, and nothing else."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self

from hubspec.errors import BadInput
from hubspec.gherkin.keywords import LANGUAGES, keywords_of
from hubspec.mutate.faults import Fault
from hubspec.reports import prose
from hubspec.results import Attempt, Outcome, Run, ScenarioInfo, ScenarioResult, StepResult
from hubspec.runner.behave import rules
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


@dataclass(frozen=True)
class Offer:
    """A step that passes on the real conversation and fails on the faulty one."""

    step: str
    after_line: int


@dataclass(frozen=True)
class Miss:
    """A fault in a recording that got through a scenario, or through one row of it."""

    fault: Fault
    scenario: ScenarioInfo
    change: str
    offer: Offer | None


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


def detect_in_recording(attempt: Attempt) -> FaultResult:
    """A recording keeps its times, so nothing here depends on how busy the machine is."""
    if attempt.outcome is Outcome.PASSED:
        return FaultResult(Detection.PASSED)
    if attempt.outcome is Outcome.BROKEN:
        return _found(Detection.BROKEN, attempt)
    return _found(Detection.CAUGHT if _failed_at_a_check(attempt) else Detection.STOPPED, attempt)


def _failure(attempt: Attempt, limit: float, again: bool) -> FaultResult:
    timed = any(
        step.seconds >= limit or _OWN_TIME_LIMIT.search(separate(step.text, {})[0])
        for step in attempt.steps
        if step.outcome is Outcome.FAILED
    )
    if timed and not again:
        return _found(Detection.TIMED_OUT, attempt)
    if not _failed_at_a_check(attempt):
        return _found(Detection.STOPPED, attempt)
    return _found(Detection.TIMED_OUT_AGAIN if timed else Detection.CAUGHT, attempt)


def _found(finding: Detection, attempt: Attempt) -> FaultResult:
    problem = attempt.problems[0]
    return FaultResult(finding, problem.where, " ".join([problem.message, *problem.details[:1]]))


def _failed_at_a_check(attempt: Attempt) -> bool:
    """One of its own, or a rule."""
    where, steps = attempt.problems[0].where, [step for step in attempt.steps if step.line]
    failed = next((index for index, step in enumerate(steps) if step.outcome is Outcome.FAILED), None)
    if failed is None:
        return where.startswith(f"{rules.KEYWORD} ")
    return where == f"{steps[failed].keyword} {steps[failed].text}" and _is_check(steps, failed)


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
    passes: Sequence[ScenarioResult]
    """The scenarios that talked to the target and passed without a fault."""
    runs: int = 0
    seconds: float = 0.0
    results: dict[tuple[Fault, str], FaultResult] = field(default_factory=dict)
    """For each pair that was tried, by the fault and the scenario's id."""
    out_of_reach: set[tuple[Fault, str]] = field(default_factory=set)
    """The pairs that need no run, because the fault would change nothing."""
    strikes: Counter[tuple[Fault, Detection]] = field(default_factory=Counter)
    """For the faults in a recording, which may strike a scenario at several places."""
    misses: list[Miss] = field(default_factory=list)
    """Those of scenarios that caught no fault in a recording come first."""

    @classmethod
    def of(cls, baseline: Run, faults: Sequence[Fault]) -> Self:
        passes = (each for each in baseline.scenarios if each.verdict.outcome is Outcome.PASSED)
        return cls(
            baseline, faults, [each for each in passes if each.attempts and not each.scenario.is_recorded]
        )

    @property
    def scenarios(self) -> list[ScenarioInfo]:
        return [each.scenario for each in self.passes]

    def add_strike(self, fault: Fault, scenario: ScenarioInfo, result: FaultResult) -> None:
        """A scenario has caught a fault if it has at any one place."""
        self.strikes[fault, result.finding] += 1
        if self._finding(fault, scenario) is not Detection.CAUGHT:
            self.results[fault, scenario.id] = result

    def revise(self, fault: Fault, scenario: ScenarioInfo, finding: Detection) -> None:
        self.results[fault, scenario.id] = replace(self.results[fault, scenario.id], finding=finding)

    def under(self, fault: Fault, finding: Detection | None) -> list[ScenarioInfo]:
        """The scenarios with that finding; with None, those that are yet to be tried."""
        in_reach = (each for each in self.scenarios if (fault, each.id) not in self.out_of_reach)
        return [each for each in in_reach if self._finding(fault, each) is finding]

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
    def struck(self) -> list[Fault]:
        tried = {fault for fault, _ in self.results}
        return [fault for fault in self.faults if fault in tried]

    @property
    def could_not_strike(self) -> list[Fault]:
        struck = self.struck
        return [fault for fault in self.faults if fault not in struck]

    @property
    def uncaught(self) -> list[Fault]:
        return [fault for fault in self.struck if not self.is_caught(fault)]

    @property
    def unproven(self) -> list[ScenarioInfo]:
        return [scenario for scenario in self.scenarios if not self.is_proven(scenario)]

    @property
    def weak(self) -> list[ScenarioInfo]:
        return [scenario for scenario in self.unproven if self._was_tried(scenario)]

    @property
    def untried(self) -> list[ScenarioInfo]:
        return [scenario for scenario in self.scenarios if not self._was_tried(scenario)]

    @property
    def left_out(self) -> list[ScenarioResult]:
        """Never a rule: one that the real conversations did not put to the test may still catch a fault."""
        others = (each for each in self.baseline.scenarios if each.verdict.outcome is not Outcome.PASSED)
        return [each for each in others if "always" not in each.scenario.tags]

    @property
    def failing(self) -> list[ScenarioResult]:
        """Without any fault."""
        red = (Outcome.FAILED, Outcome.BROKEN)
        return [each for each in self.baseline.scenarios if each.verdict.outcome in red]

    @property
    def passed(self) -> bool:
        return not (self.uncaught or self.weak or self.failing)

    def _was_tried(self, scenario: ScenarioInfo) -> bool:
        return any((fault, scenario.id) in self.results for fault in self.faults)

    def _finding(self, fault: Fault, scenario: ScenarioInfo) -> Detection | None:
        result = self.results.get((fault, scenario.id))
        return result.finding if result else None
