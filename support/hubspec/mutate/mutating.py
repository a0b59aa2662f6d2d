"""One run without a fault, then the faults in its recordings, and then those that need further runs."""

import time
from collections.abc import Callable, Sequence

from hubspec.errors import BadInput
from hubspec.mutate.catches import CatchTable
from hubspec.mutate.faults import Fault, changes_an_answer
from hubspec.mutate.rechecks import try_on_recordings
from hubspec.mutate.runs import Runs
from hubspec.mutate.search import Search
from hubspec.profiles import Profile
from hubspec.reports import prose
from hubspec.results import Run
from hubspec.results.record import read_transcripts, run_faults
from hubspec.runner.recheck import EarlierRun
from hubspec.scene import workers_allowed
from hubspec.targets.hub.driver import PRACTICE_CAVEAT
from hubspec.text.wording import quoted, shorten


def mutate(
    profile: Profile,
    faults: Sequence[Fault],
    runs: Runs,
    *,
    by_name: bool,
    jobs: int,
    every_pair: bool,
    every_offer: bool,
    tell: Callable[[str], None],
) -> CatchTable:
    """`by_name` says that the user asked for these faults, so none may be left out."""
    started, jobs = time.monotonic(), min(jobs, workers_allowed(profile) or jobs)
    faults = _for_profile(faults, profile, by_name=by_name, is_recheck=bool(runs.recheck))
    tell("Checking that run again, with no fault" if runs.recheck else "Running the scenarios with no fault")
    baseline = runs.baseline((jobs + 1) // 2 if profile.is_launched else jobs)  # a target is a process too
    faults = _for_target(faults, profile, baseline.run, by_name=by_name)
    table = CatchTable.of(baseline.run, faults)
    _check_baseline(table)
    tell("Putting faults into the recorded conversations")
    with runs.rechecker(table.scenarios) as rechecker:  # it also loads the steps, which the search needs
        if not all(fault.needs_runs for fault in faults):
            try_on_recordings(table, rechecker, runs.recheck or baseline, every_offer=every_offer)
    if any(fault.needs_runs for fault in faults):
        _find_reach(table, baseline)
        Search(table, profile, runs, jobs=jobs, every_pair=every_pair, tell=tell).complete()
    if not table.results:
        raise BadInput(
            "No fault could be tried in these scenarios, so there is no verdict.",
            cure="A fault needs something to strike, such as a reply, and checks that can read a recording.",
        )
    table.runs, table.seconds = runs.count, time.monotonic() - started
    return table


def _for_profile(
    faults: Sequence[Fault], profile: Profile, *, by_name: bool, is_recheck: bool
) -> list[Fault]:
    """Unless asked, further runs are made only where they cost nothing and come out the same each time."""
    if not by_name:
        is_free = profile.is_launched and profile.model.mode in ("scripted", "replay") and not is_recheck
        return [fault for fault in faults if is_free or not fault.needs_runs]
    if names := quoted(fault.name for fault in faults if fault.needs_runs):
        if is_recheck:
            raise BadInput(f"{names} cannot be put into a recording.", cure="Leave out -D recheck.")
        if not profile.has_stand_in:
            raise BadInput(
                f'The model calls of "{profile.name}" do not pass through hubspec, so {names} cannot go in.',
                cure='Use a profile that launches its target, with mode = "scripted" under [model].',
            )
        if profile.model.mode == "record":
            raise BadInput("Runs with faults would overwrite the cassettes.", cure='Use mode = "replay".')
    return list(faults)


def _for_target(faults: Sequence[Fault], profile: Profile, baseline: Run, *, by_name: bool) -> list[Fault]:
    if profile.is_launched and PRACTICE_CAVEAT in baseline.caveats:
        return list(faults)
    if by_name and (names := [fault.name for fault in faults if fault.kind == "hub"]):
        raise BadInput(
            f'Only the practice hub can have {quoted(names)}, and "{profile.name}" does not launch it.'
        )
    return [fault for fault in faults if fault.kind != "hub"]


def _check_baseline(table: CatchTable) -> None:
    """A run of a real target has had its cost, so what passed in it is used although others failed."""
    run, must_pass = table.baseline, not table.passes or any(fault.needs_runs for fault in table.faults)
    if run_faults(run) or not run.finished or (table.failing and must_pass):
        red = [
            f"{each.scenario.name} ({each.scenario.location}): {shorten(prose.headline(each))}"
            for each in table.failing
        ]
        raise BadInput(
            "The suite does not pass without a fault, so a failure with one would show nothing:",
            details=[*red, *run_faults(run)],
            cure="Mend these, or list them as known failures.",
        )
    if not table.passes:
        raise BadInput(
            f"No selected scenario talks to the target and passes ({prose.counts_line(run)}), "
            "so none can catch a fault."
        )


def _find_reach(table: CatchTable, baseline: EarlierRun) -> None:
    """Mark the scenarios in which a fault of the model would change nothing."""
    for result in table.passes:
        recordings = read_transcripts(baseline.folder, result)
        for fault in (each for each in table.faults if each.kind == "model"):
            if not any(changes_an_answer(fault, each) for each in recordings):
                table.out_of_reach.add((fault, result.scenario.id))
