"""The table of catches, for a person and for a program."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from hubspec.mutate.catches import CatchTable, Detection, Miss
from hubspec.mutate.faults import Fault
from hubspec.reports import prose
from hubspec.results import Outcome, ScenarioInfo
from hubspec.text.wording import count, duration, join, shorten

FORMAT = 1

_NEAR_MISSES = {
    Detection.STOPPED: "failed, but not at a check",
    Detection.BROKEN: "was broken",
    Detection.UNCLEAR: "timed out, but was slow without the fault too",
    Detection.UNSTEADY: "failed once, but not again",
}


def as_lines(table: CatchTable, *, every_miss: bool) -> Iterator[str]:
    for fault in filter(table.is_caught, table.faults):
        if fault.needs_runs:
            yield _title(fault)
            for scenario in table.under(fault, Detection.CAUGHT):
                yield f"  {_name(scenario)}"
                yield f"      {shorten(table.results[fault, scenario.id].step, 100)}"
        else:
            yield from _in_recordings(table, fault, every_miss)
    if table.uncaught:
        yield from [""] * any(map(table.is_caught, table.faults))
        yield "Faults that nothing caught:"
    for fault in table.uncaught:
        lines = [_title(fault)] if fault.needs_runs else _in_recordings(table, fault, every_miss)
        yield from (f"  {line}" for line in lines)
        for finding, words in _NEAR_MISSES.items():
            if near := table.under(fault, finding):
                yield f"      {_name(near[0])} {words}{_and_more(near)}"
    yield from _weak(table)
    yield from ["", *table.baseline.caveats, *_summary(table, every_miss)]


def as_json(table: CatchTable) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "profile": table.baseline.profile,
        "target": table.baseline.target,
        "passed": table.passed,
        "uncaught": [fault.name for fault in table.uncaught],
        "could_not_strike": [fault.name for fault in table.could_not_strike],
        "weak": [scenario.id for scenario in table.weak],
        "untried": [scenario.id for scenario in table.untried],
        "misses": list(map(_miss_as_json, table.misses)),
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
            for each in table.left_out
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


def _miss_as_json(miss: Miss) -> dict[str, Any]:
    return {
        "id": miss.scenario.id,
        "scenario": miss.scenario.name,
        "file": miss.scenario.file,
        "line": miss.scenario.line,
        "fault": miss.fault.name,
        "change": miss.change,
        "step": miss.offer and miss.offer.step,
        "after_line": miss.offer and miss.offer.after_line,
    }


def _in_recordings(table: CatchTable, fault: Fault, every_miss: bool) -> Iterator[str]:
    """Unless every miss is wanted, one stands for all: the first that has a step."""
    places = sum(table.strikes[fault, finding] for finding in Detection)
    yield f"{fault.name}: caught in {table.strikes[fault, Detection.CAUGHT]} of {count(places, 'place')}"
    misses = [each for each in table.misses if each.fault == fault]
    if not every_miss:
        misses = sorted(misses, key=lambda each: not each.offer)[:1]
    for miss in misses:
        yield f"  {miss.change}"
        yield f"  Missed by: {_name(miss.scenario)}"
        if miss.offer:
            first, *below = miss.offer.step.split("\n")
            yield f"  Add after line {miss.offer.after_line}: {first}"
            yield from (f"  {line}" for line in below)


def _weak(table: CatchTable) -> Iterator[str]:
    for heading, caught_silence in (("nothing but silence", True), ("nothing", False)):
        scenarios = [each for each in table.weak if bool(table.caught_by(each)) is caught_silence]
        if scenarios:
            yield from ["", f"Scenarios that caught {heading}:", *(f"  {_name(each)}" for each in scenarios)]
    if table.weak and not any(miss.offer for miss in table.misses):
        yield "Give each a check on what was said or done, such as: Then the reply contains ..."
    if table.failing:
        yield from ["", "Scenarios that do not pass even without a fault:"]
        yield from (f"  {_name(each.scenario)}: {shorten(prose.headline(each))}" for each in table.failing)


def _summary(table: CatchTable, every_miss: bool) -> Iterator[str]:
    faults, scenarios = len(table.struck), len(table.scenarios) - len(table.untried)
    enough = "more than silence" if any(fault.silence for fault in table.struck) else "a fault"
    counts = Counter(each.verdict.outcome for each in table.left_out)
    left_out = {"known failure": counts[Outcome.KNOWN], "skipped scenario": counts[Outcome.SKIPPED]}
    if any(left_out.values()):
        yield f"Left out: {join(count(number, label) for label, number in left_out.items() if number)}."
    if untried := table.untried:
        yield f"No fault could be tried in {_name(untried[0])}{_and_more(untried)}."
    if table.could_not_strike:
        yield f"Faults that do not apply here: {', '.join(fault.name for fault in table.could_not_strike)}."
    if not every_miss and len(table.misses) > (shown := len({each.fault for each in table.misses})):
        yield f"Shown: {shown} of {len(table.misses)} misses. --all or --json gives every one, with its step."
    yield (
        f"Tried {count(len(table.results), 'pair')} of fault and scenario, "
        f"in {count(table.runs, 'run')} and {duration(table.seconds)}."
    )
    yield (
        f"{faults - len(table.uncaught)} of {count(faults, 'fault')} caught; "
        f"{scenarios - len(table.weak)} of {count(scenarios, 'scenario')} caught {enough}."
    )


def _and_more(scenarios: Sequence[ScenarioInfo]) -> str:
    return f", and so for {len(scenarios) - 1} more" if scenarios[1:] else ""


def _title(fault: Fault) -> str:
    return f"{fault.name} ({fault.kind}): {fault.description}"


def _name(scenario: ScenarioInfo) -> str:
    return f"{scenario.name} ({scenario.row_source or scenario.location})"
