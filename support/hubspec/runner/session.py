"""One run, from loading to its exit code."""

import gc
import sys
import time
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from hubspec.profiles import Options
from hubspec.reports.folder import ALLURE, claim_folder
from hubspec.reports.live import Reports
from hubspec.results import Attempt, Outcome, Run, ScenarioResult, Verdict
from hubspec.results.record import exit_code
from hubspec.results.trials import decide_stopped
from hubspec.runner import shards
from hubspec.runner.behave.formatters import Formatters
from hubspec.runner.behave.project_code import load_code
from hubspec.runner.events import (
    AllureGlobal,
    Done,
    Job,
    Printed,
    Reached,
    RunProblem,
    Said,
    TargetFacts,
    WorkerEvent,
)
from hubspec.runner.executors import Executor, open_executor
from hubspec.runner.masked_streams import masked
from hubspec.runner.plan import RunPlan, make_plan
from hubspec.runner.recorded_rows import RecordedRows, row_info, row_jobs
from hubspec.runner.rule_counts import RuleCounts, in_shard
from hubspec.runner.schedule import Schedule
from hubspec.runner.setup import Setup, find_project, set_up
from hubspec.runner.signals import Signals
from hubspec.runner.verdicts import Verdicts
from hubspec.scene import Description, describe
from hubspec.scene.provenance import what_was_tested
from hubspec.text.wording import count


def run_suite(config: Any, started: float) -> int:
    project = find_project(config)
    if config.steps_catalog:
        load_code(config, project)
        Formatters(config, []).close()
        return 0
    setup = set_up(config, project, Options.read(config.userdata, project))
    plan = make_plan(setup)
    formatters = Formatters(config, [*plan.cases, *plan.rules])
    console = masked(sys.stderr if formatters.owns_stdout else sys.stdout)
    if config.dry_run:
        return _dry_run(plan, formatters, console)
    if plan.workers > 1:
        _spare_the_collector()
    with Signals() as signals, ExitStack() as until_the_end:
        return SuiteRun(setup, plan, formatters, console, signals).run(started, until_the_end)


def _spare_the_collector() -> None:
    """It would spend a sixth of a large run on reading the loaded suite, and the open scenes, over and over.

    In a forked worker, that reading would also copy them.
    """
    gc.freeze()
    gc.set_threshold(10_000, 3, 3)


def _dry_run(plan: RunPlan, formatters: Formatters, console: TextIO) -> int:
    for case in (*plan.cases, *plan.rules):
        formatters.add(case, Verdict(Outcome.NOT_RUN), [])
    formatters.close()
    skipped = {case.info.id: reason for case, reason in plan.skipped}
    for unit in plan.units:
        reason = skipped.get(unit.cases[0].info.id)
        print(
            f"{unit.info.location}  {unit.info.title}" + f"  (skipped: {reason})" * bool(reason), file=console
        )
    print(f"Dry run: {count(len(plan.units), 'scenario')} loaded, none was run.", file=console)
    return 0


class SuiteRun:
    def __init__(
        self, setup: Setup, plan: RunPlan, formatters: Formatters, console: TextIO, signals: Signals
    ) -> None:
        self._setup, self._plan, self._formatters = setup, plan, formatters
        self._console, self._signals = console, signals
        self._run = _new_run(setup, plan)
        self._schedule = Schedule(plan.entries, row_jobs(plan.recorded))
        self._verdicts = Verdicts(plan.units, plan.expected, formatters, self._publish)
        self._rules = RuleCounts(plan.rules)
        rows = partial(
            RecordedRows, judge=self._verdicts.judge, publish=self._publish, keep=setup.options.keep
        )
        self._rows = {case.info.id: rows(case) for case in plan.recorded}
        self._infos = {case.info.id: case.info for case in plan.cases}
        self._units = {case.info.id: unit.info for unit in plan.units for case in unit.cases}
        self._disproved: set[str] = set()
        self._why_stopped = ""

    def run(self, started: float, until_the_end: ExitStack) -> int:
        setup, run = self._setup, self._run
        executor = open_executor(
            setup, self._plan.workers, self._signals, self._handle, in_threads=self._plan.in_threads
        )
        try:
            folder = until_the_end.enter_context(claim_folder(setup.project, setup.options.out, run.id))
            self._open_reports(folder)
        except BaseException:
            executor.close()
            raise
        run.started, run.load_seconds = started, time.time() - started
        with redirect_stdout(self._console), redirect_stderr(masked(sys.stderr)):
            try:
                self._execute(executor)
            finally:
                executor.close()
        self._account_for_the_rest()
        run.run_seconds = time.time() - started - run.load_seconds
        self._keep_timings(folder)
        run.finished = not self._why_stopped
        self._reports.finish()
        self._formatters.close(folder / ALLURE)
        return exit_code(run)

    def _open_reports(self, folder: Path) -> None:
        config, project = self._setup.config, self._setup.project
        has_terminal = self._console.isatty() and config.has_colored_mode(self._console)
        self._reports = Reports(
            self._run,
            folder,
            project,
            console=self._console,
            progress=has_terminal and config.capture_stdout and not self._formatters.owns_stdout,
            junit_directory=Path(config.junit_directory or "reports") if config.junit else None,
            slowest=self._setup.options.slowest,
        )
        if event_log := self._setup.options.event_log:
            self._reports.keep_event_log(Path(event_log), folder, self._run)

    def _execute(self, executor: Executor) -> None:
        for case, reason in self._plan.skipped:
            self._verdicts.add(case, Verdict(Outcome.SKIPPED, reason), [])
        while True:
            while not self._is_stopping and executor.has_room and (job := self._schedule.next_job()):
                executor.start(job)
            if not self._schedule.running:
                return
            executor.wait()

    @property
    def _is_stopping(self) -> bool:
        return bool(self._why_stopped or self._signals.received)

    def _handle(self, event: WorkerEvent) -> None:
        match event:
            case Done(job, attempt, also):
                self._take(job, attempt, also)
            case Said(scenario, message):
                self._reports.log_message(self._units[scenario], message)
                if self._setup.options.verbose:
                    self._reports.message(self._infos[scenario], message)
            case Reached(scenario, steps, index):
                self._reports.log_step(self._units[scenario], steps, index)
                if self._setup.options.verbose:
                    self._reports.step(self._infos[scenario], steps[index])
            case Printed(text):
                print(text, end="", file=self._console, flush=True)
            case AllureGlobal(item):
                self._reports.add_allure_global(item)
            case TargetFacts():
                self._learn(event)
            case RunProblem(text, stops):
                self._note_problem(text, stops=stops)

    def _learn(self, facts: TargetFacts) -> None:
        self._disproved.update(doubt for doubt, stands in facts.doubts.items() if not stands)
        known = dict.fromkeys([*self._run.caveats, *facts.caveats, *facts.doubts])
        self._run.caveats[:] = (each for each in known if each not in self._disproved)
        self._run.tested.update(facts.tested)

    def _note_problem(self, text: str, *, stops: bool) -> None:
        self._run.problems[:] = dict.fromkeys([*self._run.problems, text])
        if stops:
            self._why_stopped = self._why_stopped or text

    def _take(self, job: Job, attempt: Attempt, also: tuple[Attempt, ...]) -> None:
        if decided := self._schedule.finish(job, attempt):
            entry, verdict = decided
            for each in entry.attempts:
                self._rules.add(entry.case.info, each)
            self._verdicts.add(entry.case, verdict, entry.attempts)
        elif job.row is not None:
            if not (also or self._is_stopping):  # the worker was lost, and all of its job with it
                also = tuple(deepcopy(attempt) for _ in job.also)
            for scenario, each in zip((job.scenario, *job.also), (attempt, *also), strict=False):
                self._take_row(self._rows[scenario], job.row, each)

    def _take_row(self, rows: RecordedRows, row: int, attempt: Attempt) -> None:
        self._rules.add(row_info(rows.case, row), attempt)
        rows.add(row, attempt)
        if not rows.to_come:
            self._formatters.add(rows.case, *self._rows.pop(rows.case.info.id).finish(""))

    def _publish(self, result: ScenarioResult) -> None:
        self._reports.add(result)
        if self._setup.config.stop and result.verdict.outcome in (Outcome.FAILED, Outcome.BROKEN):
            self._why_stopped = self._why_stopped or "--stop ended the run at its first failure."

    def _account_for_the_rest(self) -> None:
        if self._signals.received:
            self._note_problem(self._signals.reason, stops=True)
        for entry in self._schedule.without_verdict:
            outcomes = [attempt.outcome for attempt in entry.attempts]
            verdict = decide_stopped(entry.repetition, outcomes, self._why_stopped)
            self._verdicts.add(entry.case, verdict, entry.attempts)
        for rows in self._rows.values():
            self._formatters.add(rows.case, *rows.finish(self._why_stopped))
        for rule, verdict in self._rules.verdicts():
            self._formatters.add(rule, verdict, [])
            self._reports.add(ScenarioResult(in_shard(rule.info, self._plan.shard), verdict))

    def _keep_timings(self, folder: Path) -> None:
        """A shard leaves the file that it read alone: the other shards must read the same."""
        timings = shards.timings_of(self._run.scenarios)
        files = {folder / shards.TIMINGS: timings}
        given = self._setup.options.timings
        if given and not self._plan.shard and not Path(given).is_dir():
            files[Path(given)] = self._plan.timings | timings
        for path, content in files.items():
            try:
                shards.write_timings(path, content)
            except OSError as error:
                self._run.problems.append(f"Cannot write {path}: {error.strerror}.")


def _new_run(setup: Setup, plan: RunPlan) -> Run:
    profile, options = setup.profile, setup.options
    description = _describe(setup, plan)
    return Run(
        id=time.strftime("%Y%m%d-%H%M%S"),
        started=time.time(),
        profile=profile.name,
        target=description.target,
        model=description.model,
        model_mode=profile.model.mode,
        caveats=[*description.caveats, *plan.caveats],
        tested=what_was_tested(profile, setup.project, options),
        rerun_options=[
            *_rerun_options(options),
            *(["-D", f"recheck={setup.project.show(setup.earlier.folder)}"] if setup.earlier else []),
        ],
        workers=plan.about_workers,
        seed=options.seed,
        shard=plan.shard,
        planned=plan.size,
    )


def _describe(setup: Setup, plan: RunPlan) -> Description:
    if earlier := setup.earlier:
        caveat = f"No target was called: the checks read the conversations of the run {earlier.run.id}."
        return Description(f"recorded from {earlier.run.target}", earlier.run.model, [caveat])
    if plan.recorded and not plan.entries:
        return Description(
            "recorded conversations", "none", ["No target was called: the checks read recordings."]
        )
    return describe(setup.profile, setup.project)


def _rerun_options(options: Options) -> list[str]:
    words = []
    for name in ("profile", "url", "rounds", "messages", "trials"):
        if (value := getattr(options, name)) != getattr(Options(), name):
            words += ["-D", f"{name}={value}"]
    return words
