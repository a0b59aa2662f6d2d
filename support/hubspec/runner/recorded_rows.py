"""`@conversations=FILE`: one result for each conversation, or one for all of them together.

A file may hold thousands, so a row is no case of its own: it is a job of the scenario's one case.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from hubspec.conversation import Transcript
from hubspec.results import Attempt, Outcome, ScenarioInfo, ScenarioResult, Verdict
from hubspec.results.trials import decide_rows, decide_stopped_rows
from hubspec.runner.cases import Case
from hubspec.runner.events import Job

KEPT_ROWS = 20
"""After these, a row that passes or is skipped keeps only its verdict."""

GROUP_TRANSCRIPTS = 100
"""Rows that count together share one page, and are held in memory until the last. Later ones lose theirs."""

_WORST_FIRST = (
    Outcome.FAILED,
    Outcome.BROKEN,
    Outcome.NOT_RUN,
    Outcome.KNOWN,
    Outcome.PASSED,
    Outcome.SKIPPED,
)

Judge = Callable[[Case, Verdict, list[Attempt]], Verdict]
"""Allows for known failures."""


def row_jobs(cases: Iterable[Case]) -> Iterator[Job]:
    """One for each conversation. It stays within a feature and a rule, so that their hooks run only once."""
    for _, group in groupby(cases, key=lambda case: (id(case.conversations), case.info.file, case.info.rule)):
        first, *others = group
        also = tuple(case.info.id for case in others)
        yield from (Job(first.info.id, 0, row, also) for row in range(len(first.conversations)))


def is_kept(row: int, attempt: Attempt) -> bool:
    return row < KEPT_ROWS or bool(attempt.problems)


def row_info(case: Case, row: int) -> ScenarioInfo:
    entry = case.conversations[row]
    cells, place = {"conversation": entry.name}, f"@1.{row + 1}"
    return replace(
        case.info,
        id=f"{case.info.id}[{entry.name}]",
        part_of=case.info.id,
        row=cells,
        row_source=entry.source,
        row_place=place,
    )


class RecordedRows:
    def __init__(
        self, case: Case, judge: Judge, publish: Callable[[ScenarioResult], None], *, keep: bool
    ) -> None:
        self.case, self._judge, self._publish, self._keep = case, judge, publish, keep
        self._outcomes = [Outcome.NOT_RUN] * len(case.conversations)
        self._kept: dict[int, Attempt] = {}
        self._skip_reason = ""
        self.to_come = len(case.conversations)

    def add(self, row: int, attempt: Attempt) -> None:
        case, attempts = self.case, [attempt] if self._keep or is_kept(row, attempt) else []
        self.to_come -= 1
        self._skip_reason = self._skip_reason or attempt.skip_reason
        verdict = Verdict(attempt.outcome, attempt.skip_reason)
        if case.conversations_must_pass is None:
            verdict = self._judge(case, verdict, [attempt])
            self._publish(ScenarioResult(row_info(case, row), verdict, attempts))
        if attempts and (case.conversations_must_pass or verdict.outcome not in self._outcomes):
            attempt.label = attempt.label or (
                case.conversations[row].source if case.conversations_must_pass else ""
            )
            if len(self._kept) >= GROUP_TRANSCRIPTS and not self._keep:
                attempt.transcript = Transcript()
            self._kept[row] = attempt
        self._outcomes[row] = verdict.outcome

    def finish(self, why_stopped: str) -> tuple[Verdict, list[Attempt]]:
        """The scenario as a whole, which is how behave's formatters see it. A group is published now."""
        case, outcomes = self.case, self._outcomes
        attempts = [self._kept[row] for row in sorted(self._kept)]
        if (must_pass := case.conversations_must_pass) is None:
            return Verdict(
                next(each for each in _WORST_FIRST if each in outcomes), self._skip_reason
            ), attempts
        if self.to_come:
            verdict = decide_stopped_rows(must_pass, outcomes, why_stopped)
        elif set(outcomes) == {Outcome.SKIPPED}:
            verdict = Verdict(Outcome.SKIPPED, self._skip_reason)
        else:
            verdict = decide_rows(must_pass, outcomes, are_trials=True)
            verdict = self._judge(case, verdict, [] if verdict.outcome is Outcome.PASSED else attempts)
        self._publish(ScenarioResult(case.info, verdict, [*attempts]))  # a copy, which loses its steps
        return verdict, attempts
