"""What gets one verdict: a scenario, or the rows of an outline that count together."""

from dataclasses import dataclass, field

from hubspec.results import ScenarioInfo
from hubspec.runner.loading import Case


@dataclass
class Unit:
    info: ScenarioInfo
    rows_must_pass: int | None = None
    cases: list[Case] = field(default_factory=list)


def units_of(cases: list[Case]) -> list[Unit]:
    units: dict[str, Unit] = {}
    for case in cases:
        group = case.row_group
        unit = Unit(case.info) if group is None else Unit(group.info, group.must_pass)
        units.setdefault(unit.info.id, unit).cases.append(case)
    return list(units.values())
