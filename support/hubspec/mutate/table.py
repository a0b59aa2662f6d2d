"""Faults by scenarios: what each pair that was tried has shown."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hubspec.mutate.detection import Detection, FaultResult
from hubspec.mutate.faults import Fault
from hubspec.results import Run, ScenarioInfo


@dataclass
class CatchTable:
    baseline: Run
    faults: Sequence[Fault]
    scenarios: Sequence[ScenarioInfo]
    """Those that passed without a fault."""
    runs: int = 0
    seconds: float = 0.0
    _cells: dict[tuple[Fault, str], FaultResult] = field(default_factory=dict)

    def get(self, fault: Fault, scenario: ScenarioInfo) -> FaultResult | None:
        return self._cells.get((fault, scenario.id))

    def evidence(self, fault: Fault, scenario: ScenarioInfo) -> FaultResult:
        """Of a pair that was tried."""
        return self._cells[fault, scenario.id]

    def put(self, fault: Fault, scenario: ScenarioInfo, evidence: FaultResult) -> None:
        self._cells[fault, scenario.id] = evidence

    def under(self, fault: Fault, finding: Detection | None) -> list[ScenarioInfo]:
        """The scenarios with that finding; with None, those that were not tried."""
        return [each for each in self.scenarios if self._finding(fault, each) is finding]

    def caught_by(self, scenario: ScenarioInfo) -> list[Fault]:
        return [fault for fault in self.faults if self._finding(fault, scenario) is Detection.CAUGHT]

    def is_caught(self, fault: Fault) -> bool:
        return bool(self.under(fault, Detection.CAUGHT))

    def is_proven(self, scenario: ScenarioInfo) -> bool:
        """Whether it has caught more than silence."""
        return any(not fault.silence for fault in self.caught_by(scenario))

    def could_prove(self, fault: Fault, scenario: ScenarioInfo) -> bool:
        """Whether a catch would change what is said of the scenario."""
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

    @property
    def tried(self) -> int:
        return len(self._cells)

    def _finding(self, fault: Fault, scenario: ScenarioInfo) -> Detection | None:
        evidence = self.get(fault, scenario)
        return evidence.finding if evidence else None
