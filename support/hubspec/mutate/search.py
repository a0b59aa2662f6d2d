"""Finding a catch for every fault that needs further runs, and for every scenario, in few runs.

Likely pairs of fault and scenario go first. Then each fault that is still uncaught is tried with every
scenario, and each scenario that has caught nothing with every fault. So no verdict rests on a guess.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from hubspec.mutate.catches import CatchTable, Detection, FaultResult, detect
from hubspec.mutate.faults import Fault
from hubspec.mutate.guessing import Guesses
from hubspec.mutate.runs import Batch, Runs
from hubspec.profiles import Profile
from hubspec.results import Outcome, ScenarioInfo
from hubspec.text.wording import join

LEAST_SECONDS = 2.0
SLOWDOWN = 5
"""Under a fault, a step may take this many times as long as the baseline's slowest."""
PATIENCE = 3
"""A scenario that has timed out is run again with timeouts this many times as long."""


class Search:
    def __init__(
        self,
        table: CatchTable,
        profile: Profile,
        runs: Runs,
        *,
        jobs: int,
        every_pair: bool,
        tell: Callable[[str], None],
    ) -> None:
        self._table, self._faults = table, [fault for fault in table.faults if fault.needs_runs]
        self._guesses = Guesses(self._faults, table.passes)
        self._runs, self._jobs, self._every_pair, self._tell = runs, jobs, every_pair, tell
        steps = (step for each in table.passes for attempt in each.attempts for step in attempt.steps)
        limit = max(LEAST_SECONDS, SLOWDOWN * max((step.seconds for step in steps), default=0))
        self._short, self._long = _timeouts(profile, limit), _timeouts(profile, PATIENCE * limit)

    def complete(self) -> None:
        if not self._every_pair:
            self._try(self._guessed())
        while self._is_open(None) or self._is_open(Detection.TIMED_OUT):
            self._repeat_catches(self._try(self._remaining()))

    def _guessed(self) -> Iterator[Batch]:
        table, guesses = self._table, self._guesses
        likely = {each.id: guesses.for_scenario(each) for each in table.scenarios}
        for fault in self._most_promising_first():
            chosen = guesses.for_fault(fault) + [each for each in table.unproven if fault in likely[each.id]]
            yield Batch(fault, [each for each in table.under(fault, None) if each in chosen], self._short)

    def _remaining(self) -> Iterator[Batch]:
        for fault in self._most_promising_first():
            yield Batch(fault, self._that_matter(fault, None), self._short)

    def _most_promising_first(self) -> list[Fault]:
        """Faults that many scenarios have caught go first. Catching silence proves least, so it is last."""
        table = self._table
        return sorted(
            self._faults, key=lambda each: (each.silence, -len(table.under(each, Detection.CAUGHT)))
        )

    def _that_matter(self, fault: Fault, finding: Detection | None) -> list[ScenarioInfo]:
        """Of the scenarios with that finding, those whose catch would tell us something."""
        table = self._table
        wanted = self._every_pair or not table.is_caught(fault)
        return [each for each in table.under(fault, finding) if wanted or table.could_prove(fault, each)]

    def _is_open(self, finding: Detection | None) -> bool:
        return any(self._that_matter(fault, finding) for fault in self._faults)

    def _try(self, batches: Iterable[Batch]) -> dict[Fault, list[ScenarioInfo]]:
        """Run the batches and settle their timeouts. Returns the catches that were seen only once."""
        catches = defaultdict(list)
        for fault, scenario, result in self._run(batches):
            self._table.results[fault, scenario.id] = result
            if result.finding is Detection.CAUGHT:
                catches[fault].append(scenario)
        while self._is_open(Detection.TIMED_OUT):
            for fault, scenario, result in self._run(self._timed_out(), again=True):
                self._table.results[fault, scenario.id] = result
            self._rule_out_slowness()
        return catches

    def _repeat_catches(self, catches: Mapping[Fault, Sequence[ScenarioInfo]]) -> None:
        """A scenario that is run under every fault may fail once by accident, so its catches must repeat."""
        batches = (Batch(fault, scenarios, self._short) for fault, scenarios in catches.items())
        for fault, scenario, result in self._run(batches):
            if result.finding is Detection.TIMED_OUT:
                self._table.results[fault, scenario.id] = result
            elif result.finding is not Detection.CAUGHT:
                self._table.revise(fault, scenario, Detection.UNSTEADY)

    def _timed_out(self) -> Iterator[Batch]:
        """A run for each pair that timed out, since each may wait long.

        A pair is put off if another in this round could already catch its fault and prove its scenario.
        """
        table, served = self._table, set[object]()
        for fault in self._most_promising_first():
            for scenario in self._that_matter(fault, Detection.TIMED_OUT):
                needs: set[object] = set() if table.is_caught(fault) else {fault}
                needs |= {scenario.id} if table.could_prove(fault, scenario) else set()
                if self._every_pair or needs - served:
                    served |= needs
                    yield Batch(fault, [scenario], self._long)

    def _rule_out_slowness(self) -> None:
        """Run them without the fault: if a busy machine is to blame, they are slow then too."""
        table = self._table
        pairs = [
            (fault, each) for fault in self._faults for each in table.under(fault, Detection.TIMED_OUT_AGAIN)
        ]
        scenarios = list({scenario.id: scenario for _, scenario in pairs}.values())
        batches = [Batch(None, scenarios, self._short)] if scenarios else []
        for _, run in self._runs.side_by_side(batches, 1):
            quick = {each.scenario.id for each in run.scenarios if each.verdict.outcome is Outcome.PASSED}
            for fault, scenario in pairs:
                finding = Detection.CAUGHT if scenario.id in quick else Detection.UNCLEAR
                table.revise(fault, scenario, finding)

    def _run(
        self, batches: Iterable[Batch], *, again: bool = False
    ) -> Iterator[tuple[Fault, ScenarioInfo, FaultResult]]:
        for batch, run in self._runs.side_by_side((each for each in batches if each.scenarios), self._jobs):
            assert batch.fault
            results, limit = {each.scenario.id: each for each in run.scenarios}, min(batch.timeouts.values())
            missing = FaultResult(Detection.BROKEN, message="It was not run.")
            found = [
                detect(results[each.id], limit, again=again) if each.id in results else missing
                for each in batch.scenarios
            ]
            yield from ((batch.fault, *pair) for pair in zip(batch.scenarios, found, strict=True))
            tally = Counter(each.finding for each in found)
            self._tell(f"{batch.fault.name}: {join(f'{number} {name}' for name, number in tally.items())}")


def _timeouts(profile: Profile, limit: float) -> dict[str, float]:
    """The profile's timeouts for the target's answers, each cut to at most `limit`."""
    return {key: min(limit, getattr(profile.timeouts, key)) for key in ("reply", "collaboration", "memory")}
