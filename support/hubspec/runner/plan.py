"""Which scenarios this run takes, in what order, how often, and on how many workers."""

import random
from dataclasses import dataclass, field
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.results import Shard
from hubspec.results.trials import Repetition
from hubspec.runner import shards
from hubspec.runner.cases import Case, Unit, units_of
from hubspec.runner.known_failures import Expectation, expectations
from hubspec.runner.schedule import ScheduledCase
from hubspec.runner.setup import Setup
from hubspec.scene import Abilities, takes_turns, workers_allowed
from hubspec.targets.kinds import is_built_in
from hubspec.text.wording import count


@dataclass
class RunPlan:
    units: list[Unit]
    cases: list[Case]
    """Those of the units, in the order of the files."""
    shard: Shard | None
    timings: dict[str, float]
    expected: dict[str, list[Expectation]]
    rules: list[Case]
    entries: list[ScheduledCase] = field(default_factory=list)
    """What is to be run, in order."""
    recorded: list[Case] = field(default_factory=list)
    """Those that are run on recorded conversations."""
    skipped: list[tuple[Case, str]] = field(default_factory=list)
    workers: int = 1
    in_threads: bool = False
    about_workers: str = ""
    """For people, where there are several."""
    caveats: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        """How many results the run will have."""
        rows = sum(len(case.conversations) - 1 for case in self.recorded if not case.conversations_must_pass)
        return len(self.units) + rows + len(self.rules)


def make_plan(setup: Setup) -> RunPlan:
    options, units = setup.options, units_of(setup.suite.cases)
    timings = shards.read_timings(Path(options.timings)) if options.timings else {}
    shard = Shard(*options.shard, tuple(unit.info.id for unit in units)) if options.shard else None
    if shard:
        sizes = {unit.info.id: sum(_repetition(case, setup).most for case in unit.cases) for unit in units}
        ours = set(shards.split(sizes, shard.of, timings)[shard.index - 1])
        units = [unit for unit in units if unit.info.id in ours]
    taken = {case for unit in units for case in unit.cases}
    cases = [case for case in setup.suite.cases if case in taken]
    if options.seed is not None:
        random.Random(options.seed).shuffle(units)
    plan = RunPlan(units, cases, shard, timings, expectations(setup), setup.suite.rules)
    _add_entries(plan, setup)
    _add_workers(plan, setup)
    _add_caveats(plan, setup)
    return plan


def _repetition(case: Case, setup: Setup) -> Repetition:
    trials = setup.options.trials
    return case.repetition.with_trials(trials) if trials else case.repetition


def _add_entries(plan: RunPlan, setup: Setup) -> None:
    abilities = Abilities(setup.profile)
    for case in (case for unit in plan.units for case in unit.cases):
        if case.conversations:
            plan.recorded.append(case)
        elif reason := abilities.explain(case.needs):
            plan.skipped.append((case, reason))
        else:
            plan.entries.append(
                ScheduledCase(
                    case,
                    _repetition(case, setup),
                    not setup.earlier and takes_turns(setup.profile, case.needs),
                )
            )


def _add_workers(plan: RunPlan, setup: Setup) -> None:
    jobs = str(setup.config.jobs)  # from a configuration file it comes as text
    if not jobs.isdecimal() or int(jobs) < 1:
        raise BadInput(f"-j {jobs} should be a whole number, at least 1.")
    attempts = sum(entry.repetition.most for entry in plan.entries)
    attempts += sum(len(case.conversations) for case in plan.recorded)
    # Without -j a cluster is used as far as it goes.
    wanted = attempts if setup.options.cluster and int(jobs) == 1 else min(int(jobs), attempts)
    allowed = workers_allowed(setup.profile) if plan.entries and not setup.earlier else None
    why_processes = _why_processes(plan, setup) if int(jobs) > 1 else ""
    plan.in_threads = int(jobs) > 1 and not (why_processes or setup.options.cluster)
    plan.workers = max(1, min(wanted, allowed or wanted))
    if plan.workers > 1 and not setup.options.cluster:
        plan.about_workers = f"{plan.workers} " + (
            f"processes, since {why_processes}" if why_processes else "threads"
        )
    if plan.workers < wanted:
        why = "the target has one stand-in model"
        plan.caveats.append(f"Only {count(plan.workers, 'scenario')} ran at a time, because {why}.")


def _why_processes(plan: RunPlan, setup: Setup) -> str:
    """Empty where threads are safe, and worth it."""
    cases = (*plan.cases, *plan.rules)
    reasons = {
        "each launches its own target": setup.profile.is_launched,
        "the target uses the stand-in": setup.profile.has_stand_in,
        "environment.py has hooks": bool(setup.hooks),
        "the driver is the project's own": not is_built_in(setup.profile.target.kind),
        "the scenarios have steps of the project's own": not all(case.is_ours for case in cases),
        "checking recordings keeps a processor busy": bool(plan.recorded or setup.earlier),
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def _add_caveats(plan: RunPlan, setup: Setup) -> None:
    if setup.profile.model.mode == "replay" and any(entry.repetition.most > 1 for entry in plan.entries):
        plan.caveats.append(
            "Trials of a replayed cassette are not independent evidence: they repeat what was recorded."
        )
    if plan.shard and setup.options.timings and not plan.timings:
        plan.caveats.append(f"There are no timings at {setup.options.timings}, so shards are split by count.")
    if plan.shard and not plan.units:
        raise BadInput(
            f"Shard {plan.shard.index}/{plan.shard.of} would run nothing: "
            f"the suite has only {count(len(plan.shard.suite), 'scenario')}.",
            cure="Use fewer shards.",
        )
