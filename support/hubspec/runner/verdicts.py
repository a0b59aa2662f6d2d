"""From the verdict on each case to the results of the run, in which some rows count together."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from hubspec.results import Attempt, Outcome, ScenarioResult, Verdict
from hubspec.results.trials import decide_rows, decide_stopped_rows, naming_unstable_judge
from hubspec.runner.behave.formatters import Formatters
from hubspec.runner.cases import Case, Unit
from hubspec.runner.known_failures import Expectation, allow_known_failure


@dataclass(slots=True)
class _Decided:
    verdict: Verdict
    attempts: list[Attempt]


class Verdicts:
    def __init__(
        self,
        units: list[Unit],
        expected: dict[str, list[Expectation]],
        formatters: Formatters,
        publish: Callable[[ScenarioResult], None],
    ) -> None:
        self._units = {case.info.id: unit for unit in units for case in unit.cases}
        self._expected = expected
        self._formatters = formatters
        self._publish = publish
        self._rows: dict[str, dict[str, _Decided]] = {}

    def add(self, case: Case, verdict: Verdict, attempts: list[Attempt]) -> None:
        unit = self._units[case.info.id]
        if unit.rows_must_pass is None:
            if verdict.outcome is not Outcome.NOT_RUN:
                verdict = self.judge(case, verdict, attempts)
            self._formatters.add(case, verdict, attempts)
            self._publish(ScenarioResult(case.info, verdict, attempts))
            return
        rows = self._rows.setdefault(unit.info.id, {})
        rows[case.info.id] = _Decided(verdict, attempts)
        if len(rows) == len(unit.cases):
            del self._rows[unit.info.id]
            self._add_group(unit, unit.rows_must_pass, [rows[each.info.id] for each in unit.cases])

    def judge(self, case: Case, verdict: Verdict, attempts: list[Attempt]) -> Verdict:
        verdict = allow_known_failure(verdict, attempts, self._expected.get(case.info.id, []))
        return naming_unstable_judge(verdict, attempts)

    def _add_group(self, unit: Unit, must_pass: int, rows: list[_Decided]) -> None:
        outcomes = [row.verdict.outcome for row in rows]
        attempts = []
        for case, row in zip(unit.cases, rows, strict=True):
            for attempt in row.attempts:
                attempt.label = case.info.row_source or f"line {case.info.line}"
            attempts += row.attempts
        if Outcome.NOT_RUN in outcomes:
            verdict = decide_stopped_rows(
                must_pass, outcomes, rows[outcomes.index(Outcome.NOT_RUN)].verdict.reason
            )
        elif set(outcomes) == {Outcome.SKIPPED}:
            verdict = rows[0].verdict
        else:
            verdict = self._judge_group(unit, decide_rows(must_pass, outcomes), attempts)
        for case, row in zip(unit.cases, rows, strict=True):
            self._formatters.add(case, _as_part_of(verdict, row.verdict), row.attempts)
        self._publish(ScenarioResult(unit.info, verdict, attempts))

    def _judge_group(self, unit: Unit, verdict: Verdict, attempts: list[Attempt]) -> Verdict:
        """A group that passes may hold failed rows. Those do not count as its known failure."""
        expected = [each for case in unit.cases for each in self._expected.get(case.info.id, [])]
        return allow_known_failure(verdict, [] if verdict.outcome is Outcome.PASSED else attempts, expected)


def _as_part_of(group: Verdict, row: Verdict) -> Verdict:
    """Formatters see rows, and must find a failure among them exactly when the group has failed."""
    is_red = {each.outcome in (Outcome.FAILED, Outcome.BROKEN) for each in (group, row)}
    if is_red != {True, False}:
        return row
    if row.outcome in (Outcome.FAILED, Outcome.BROKEN):
        return replace(group, outcome=Outcome.SKIPPED)
    return group if group.tally and group.tally.passed == group.tally.trials else row
