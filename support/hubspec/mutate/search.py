"""Finding a catch for every fault and every scenario in few runs.

Likely pairs go first. Then whatever still lacks a catch meets everything that it has not met, so nothing
is named as uncaught or weak on a guess.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from hubspec.errors import BadInput
from hubspec.mutate.detection import Detection, FaultResult, examine
from hubspec.mutate.faults import Fault
from hubspec.mutate.guessing import Guesses
from hubspec.mutate.runs import Batch, Runs
from hubspec.mutate.table import CatchTable
from hubspec.profiles import Profile
from hubspec.reports import prose
from hubspec.results import Outcome, Run, ScenarioInfo
from hubspec.results.record import exit_code, run_faults
from hubspec.scene import workers_allowed
from hubspec.targets.hub.driver import PRACTICE_CAVEAT
from hubspec.text.wording import join, quoted, shorten

LEAST_SECONDS = 2.0
SLOWDOWN = 5
"""Under a fault, a step may take this many times as long as the baseline's slowest."""
PATIENCE = 3
"""And this many times that, when it has timed out once."""


def mutate(
    profile: Profile,
    faults: Sequence[Fault],
    runs: Runs,
    *,
    by_name: bool,
    jobs: int,
    every_pair: bool,
    tell: Callable[[str], None],
) -> CatchTable:
    """`by_name` says that the user asked for these faults, so none may be left out."""
    _check_profile(profile)
    started, jobs = time.monotonic(), min(jobs, workers_allowed(profile) or jobs)
    tell("Running the scenarios with no fault")
    baseline = runs.baseline((jobs + 1) // 2)  # each worker launches a target
    _check_baseline(baseline)
    faults = _possible(faults, profile, baseline, by_name=by_name)
    table = _Search(profile, baseline, faults, runs, jobs, every_pair, tell).complete()
    table.runs, table.seconds = runs.count, time.monotonic() - started
    return table


def _check_profile(profile: Profile) -> None:
    if not profile.has_stand_in:
        raise BadInput(
            f'The model calls of "{profile.name}" do not pass through hubspec, so no fault can go in.',
            cure='Use a profile that launches its target, with mode = "scripted" under [model].',
        )
    if profile.model.mode == "record":
        raise BadInput("Runs with faults would overwrite the cassettes.", cure='Use mode = "replay".')


def _check_baseline(run: Run) -> None:
    if exit_code(run) or not run.finished:
        red = (each for each in run.scenarios if each.verdict.outcome in (Outcome.FAILED, Outcome.BROKEN))
        lines = [
            f"{each.scenario.name} ({each.scenario.location}): {shorten(prose.headline(each))}"
            for each in red
        ]
        raise BadInput(
            "The suite does not pass without a fault, so a failure with one would show nothing:",
            details=[*lines, *run_faults(run)],
            cure="Mend these, or list them as known failures.",
        )
    if not any(each.verdict.outcome is Outcome.PASSED for each in run.scenarios):
        raise BadInput(f"No selected scenario passes ({prose.counts_line(run)}), so none can catch a fault.")


def _possible(faults: Sequence[Fault], profile: Profile, baseline: Run, *, by_name: bool) -> list[Fault]:
    if profile.is_launched and PRACTICE_CAVEAT in baseline.caveats:
        return list(faults)
    if by_name and (names := [fault.name for fault in faults if fault.kind == "hub"]):
        raise BadInput(
            f'Only the practice hub can have {quoted(names)}, and "{profile.name}" does not launch it.'
        )
    return [fault for fault in faults if fault.kind == "model"]


class _Search:
    def __init__(
        self,
        profile: Profile,
        baseline: Run,
        faults: Sequence[Fault],
        runs: Runs,
        jobs: int,
        every_pair: bool,
        tell: Callable[[str], None],
    ) -> None:
        passed = [each for each in baseline.scenarios if each.verdict.outcome is Outcome.PASSED]
        self._table = CatchTable(baseline, faults, [each.scenario for each in passed])
        self._guesses = Guesses(faults, passed)
        self._runs, self._jobs, self._every_pair, self._tell = runs, jobs, every_pair, tell
        steps = (step for each in passed for attempt in each.attempts for step in attempt.steps)
        limit = max(LEAST_SECONDS, SLOWDOWN * max((step.seconds for step in steps), default=0))
        self._short, self._long = _timeouts(profile, limit), _timeouts(profile, PATIENCE * limit)

    def complete(self) -> CatchTable:
        if not self._every_pair:
            self._try(self._guessed())
        while self._is_open(None) or self._is_open(Detection.TIMED_OUT):
            self._repeat_catches(self._try(self._remaining()))
        return self._table

    def _guessed(self) -> Iterator[Batch]:
        table, guesses = self._table, self._guesses
        likely = {each.id: guesses.for_scenario(each) for each in table.scenarios}
        for fault in self._most_promising_first():
            chosen = guesses.for_fault(fault) + [each for each in table.weak if fault in likely[each.id]]
            yield Batch(fault, [each for each in table.scenarios if each in chosen], self._short)

    def _remaining(self) -> Iterator[Batch]:
        for fault in self._most_promising_first():
            yield Batch(fault, self._that_matter(fault, None), self._short)

    def _most_promising_first(self) -> list[Fault]:
        """What many have caught, more are likely to catch. Silence proves least, so it is last."""
        table = self._table
        return sorted(
            table.faults, key=lambda each: (each.silence, -len(table.under(each, Detection.CAUGHT)))
        )

    def _that_matter(self, fault: Fault, finding: Detection | None) -> list[ScenarioInfo]:
        """Of the scenarios with that finding, those whose catch would tell us something."""
        table = self._table
        wanted = self._every_pair or not table.is_caught(fault)
        return [each for each in table.under(fault, finding) if wanted or table.could_prove(fault, each)]

    def _is_open(self, finding: Detection | None) -> bool:
        return any(self._that_matter(fault, finding) for fault in self._table.faults)

    def _try(self, batches: Iterable[Batch]) -> dict[Fault, list[ScenarioInfo]]:
        """Gives the catches that have been seen only once."""
        catches = defaultdict(list)
        for fault, scenario, evidence in self._run(batches):
            self._table.put(fault, scenario, evidence)
            if evidence.finding is Detection.CAUGHT:
                catches[fault].append(scenario)
        while self._is_open(Detection.TIMED_OUT):
            self._repeat_timeouts()
            self._control_timeouts()
        return catches

    def _repeat_catches(self, catches: Mapping[Fault, Sequence[ScenarioInfo]]) -> None:
        """A scenario that meets every fault has many chances to fail by accident."""
        batches = (Batch(fault, scenarios, self._short) for fault, scenarios in catches.items())
        for fault, scenario, evidence in self._run(batches):
            first = self._table.evidence(fault, scenario)
            if evidence.finding is Detection.TIMED_OUT:
                self._table.put(fault, scenario, evidence)
            elif evidence.finding is not Detection.CAUGHT:
                self._table.put(fault, scenario, replace(first, finding=Detection.UNSTEADY))

    def _repeat_timeouts(self) -> None:
        for fault, scenario, evidence in self._run(self._timed_out(), again=True):
            self._table.put(fault, scenario, evidence)

    def _timed_out(self) -> Iterator[Batch]:
        """Each has a long wait ahead, so it gets a run of its own, and no need gets two at a time."""
        table, served = self._table, set[object]()
        for fault in self._most_promising_first():
            for scenario in self._that_matter(fault, Detection.TIMED_OUT):
                needs: set[object] = set() if table.is_caught(fault) else {fault}
                needs |= {scenario.id} if table.could_prove(fault, scenario) else set()
                if self._every_pair or needs - served:
                    served |= needs
                    yield Batch(fault, [scenario], self._long)

    def _control_timeouts(self) -> None:
        """If the machine is to blame, the scenario is slow without the fault too."""
        table = self._table
        pairs = [
            (fault, each) for fault in table.faults for each in table.under(fault, Detection.TIMED_OUT_AGAIN)
        ]
        scenarios = list({scenario.id: scenario for _, scenario in pairs}.values())
        batches = [Batch(None, scenarios, self._short)] if scenarios else []
        for _, run in self._runs.side_by_side(batches, 1):
            quick = {each.scenario.id for each in run.scenarios if each.verdict.outcome is Outcome.PASSED}
            for fault, scenario in pairs:
                finding = Detection.CAUGHT if scenario.id in quick else Detection.UNCLEAR
                table.put(fault, scenario, replace(table.evidence(fault, scenario), finding=finding))

    def _run(
        self, batches: Iterable[Batch], *, again: bool = False
    ) -> Iterator[tuple[Fault, ScenarioInfo, FaultResult]]:
        for batch, run in self._runs.side_by_side((each for each in batches if each.scenarios), self._jobs):
            assert batch.fault
            results, limit = {each.scenario.id: each for each in run.scenarios}, min(batch.timeouts.values())
            missing = FaultResult(Detection.BROKEN, message="It was not run.")
            found = [
                examine(results[each.id], limit, again=again) if each.id in results else missing
                for each in batch.scenarios
            ]
            yield from ((batch.fault, *pair) for pair in zip(batch.scenarios, found, strict=True))
            tally = Counter(each.finding for each in found)
            self._tell(f"{batch.fault.name}: {join(f'{number} {name}' for name, number in tally.items())}")


def _timeouts(profile: Profile, limit: float) -> dict[str, float]:
    """Of the waits for the target to do something. None grows."""
    return {key: min(limit, getattr(profile.timeouts, key)) for key in ("reply", "collaboration", "memory")}
