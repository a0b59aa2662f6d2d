"""Which attempt starts next, and when a scenario's verdict is in. No I/O."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from hubspec.results import Attempt, Outcome, Verdict
from hubspec.results.trials import Repetition, decide
from hubspec.runner.cases import Case
from hubspec.runner.events import Job


@dataclass(eq=False, slots=True)
class ScheduledCase:
    """A scenario and its trials so far."""

    case: Case
    repetition: Repetition
    takes_turns: bool
    started: int = 0
    running: int = 0
    attempts: list[Attempt] = field(default_factory=list)
    """Those that count, in the order of starting."""
    ahead: dict[int, Attempt] = field(default_factory=dict)
    """Finished before an earlier trial. Counting them first would favour whichever outcome is quicker."""


class Schedule:
    def __init__(self, entries: list[ScheduledCase], rows: Iterable[Job] = ()) -> None:
        """`rows` are on recorded conversations. Each is its own verdict, and they fill the gaps."""
        self._rows = iter(rows)
        self.running = 0
        self._entries = {entry.case.info.id: entry for entry in entries}
        self._waiting = deque(entries)
        self._undecided: list[ScheduledCase] = []
        self._turn_is_taken = False

    def next_job(self) -> Job | None:
        """None if nothing may start now."""
        entry = self._choose()
        if entry is None:
            job = next(self._rows, None)
            self.running += job is not None
            return job
        if entry.started == 0:
            self._waiting.remove(entry)
            self._undecided.append(entry)
        entry.started += 1
        entry.running += 1
        self.running += 1
        self._turn_is_taken |= entry.takes_turns
        return Job(entry.case.info.id, entry.started - 1)

    def _choose(self) -> ScheduledCase | None:
        """A trial that may prove needless starts only when there is nothing else to do."""
        begun = [each for each in self._undecided if each.started < each.repetition.most]
        next_in_line = min(filter(self._may_start, begun), key=lambda each: each.running, default=None)
        if next_in_line is not None and next_in_line.running == 0:
            return next_in_line
        return next(filter(self._may_start, self._waiting), next_in_line)

    def _may_start(self, entry: ScheduledCase) -> bool:
        return not (entry.takes_turns and self._turn_is_taken)

    def finish(self, job: Job, attempt: Attempt) -> tuple[ScheduledCase, Verdict] | None:
        """The scenario and its verdict, if this attempt decides it."""
        self.running -= 1
        if job.row is not None:
            return None
        entry = self._entries[job.scenario]
        entry.running -= 1
        self._turn_is_taken &= not entry.takes_turns
        if entry not in self._undecided:
            return None
        entry.ahead[job.trial] = attempt
        while len(entry.attempts) in entry.ahead:
            entry.attempts.append(entry.ahead.pop(len(entry.attempts)))
            if verdict := decide(entry.repetition, [each.outcome for each in entry.attempts]):
                self._undecided.remove(entry)
                entry.ahead.clear()
                if verdict.outcome is Outcome.SKIPPED:
                    verdict = Verdict(Outcome.SKIPPED, entry.attempts[0].skip_reason)
                return entry, verdict
        return None

    @property
    def without_verdict(self) -> list[ScheduledCase]:
        return [*self._undecided, *self._waiting]
