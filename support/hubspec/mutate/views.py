"""The table of catches, for a person and for a program."""

from collections.abc import Iterator
from typing import Any

from hubspec.mutate.catches import CatchTable, Detection
from hubspec.mutate.faults import Fault
from hubspec.results import Outcome, ScenarioInfo
from hubspec.results.record import outcomes
from hubspec.text.wording import count, duration, join, shorten

FORMAT = 1

_NEAR_MISSES = {
    Detection.STOPPED: "failed, but not at a check",
    Detection.BROKEN: "was broken",
    Detection.UNCLEAR: "timed out, but was slow without the fault too",
    Detection.UNSTEADY: "failed once, but not again",
}


def as_lines(table: CatchTable) -> Iterator[str]:
    for fault in filter(table.is_caught, table.faults):
        yield _title(fault)
        for scenario in table.under(fault, Detection.CAUGHT):
            yield f"  {_name(scenario)}"
            yield f"      {shorten(table.results[fault, scenario.id].step, 100)}"
    if table.uncaught:
        yield from ["", "Faults that nothing caught:"]
    for fault in table.uncaught:
        yield f"  {_title(fault)}"
        for finding, words in _NEAR_MISSES.items():
            if near := table.under(fault, finding):
                more = f", and so for {len(near) - 1} more" if near[1:] else ""
                yield f"      {_name(near[0])} {words}{more}"
    yield from _weak(table)
    yield from ["", *table.baseline.caveats, *_summary(table)]


def as_json(table: CatchTable) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "profile": table.baseline.profile,
        "target": table.baseline.target,
        "passed": table.passed,
        "uncaught": [fault.name for fault in table.uncaught],
        "weak": [scenario.id for scenario in table.weak],
        "faults": [_fault_as_json(table, fault) for fault in table.faults],
        "scenarios": [
            {
                "id": each.id,
                "name": each.name,
                "location": each.location,
                "caught": [fault.name for fault in table.caught_by(each)],
            }
            for each in table.scenarios
        ],
        "left_out": [
            {"id": each.scenario.id, "name": each.scenario.name, "outcome": each.verdict.outcome}
            for each in table.baseline.scenarios
            if each.verdict.outcome is not Outcome.PASSED
        ],
        "runs": table.runs,
        "seconds": round(table.seconds, 1),
    }


def _fault_as_json(table: CatchTable, fault: Fault) -> dict[str, Any]:
    tried = ((scenario, table.results.get((fault, scenario.id))) for scenario in table.scenarios)
    return {
        **vars(fault),
        "tried": [{"scenario": scenario.id, **vars(result)} for scenario, result in tried if result],
    }


def _weak(table: CatchTable) -> Iterator[str]:
    for heading, caught_silence in (("nothing but silence", True), ("nothing", False)):
        scenarios = [each for each in table.weak if bool(table.caught_by(each)) is caught_silence]
        if scenarios:
            yield from ["", f"Scenarios that caught {heading}:", *(f"  {_name(each)}" for each in scenarios)]
    if table.weak:
        yield "Give each a check on what was said or done, such as: Then the reply contains ..."


def _summary(table: CatchTable) -> Iterator[str]:
    faults, scenarios, counts = len(table.faults), len(table.scenarios), outcomes(table.baseline)
    labels = {Outcome.KNOWN: "known failure", Outcome.SKIPPED: "skipped scenario"}
    if left_out := [count(counts[outcome], label) for outcome, label in labels.items() if counts[outcome]]:
        yield f"Left out: {join(left_out)}."
    yield (
        f"Tried {len(table.results)} of {count(faults * scenarios, 'pair')}, "
        f"in {count(table.runs, 'run')} and {duration(table.seconds)}."
    )
    yield (
        f"{faults - len(table.uncaught)} of {count(faults, 'fault')} caught; "
        f"{scenarios - len(table.weak)} of {count(scenarios, 'scenario')} caught more than silence."
    )


def _title(fault: Fault) -> str:
    return f"{fault.name} ({fault.kind}): {fault.description}"


def _name(scenario: ScenarioInfo) -> str:
    return f"{scenario.name} ({scenario.row_source or scenario.location})"
