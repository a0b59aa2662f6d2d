"""behave's formatters, which are told each verdict once it is in, in the order of the files."""

import shutil
import sys
from collections import deque
from itertools import zip_longest
from pathlib import Path
from typing import Any, TextIO

from behave.capture import Captured
from behave.formatter._registry import make_formatters  # type: ignore[import-not-found]
from behave.formatter.base import StreamOpener  # type: ignore[import-not-found]
from behave.matchers import Match
from behave.model_type import Status
from behave.step_registry import registry

from hubspec.reports.allure.identity import use_link_patterns
from hubspec.results import Attempt, Outcome, StepResult, Verdict
from hubspec.runner.behave.problems import as_text
from hubspec.runner.behave.steps import STATUSES, containers_of, register_phrases
from hubspec.runner.cases import Case, PlannedStep
from hubspec.runner.masked_streams import masked
from hubspec.text.escaping import visible, without_commands

_WORST_FIRST = (Status.error, Status.failed, Status.untested, Status.passed, Status.skipped)


class Formatters:
    def __init__(self, config: Any, cases: list[Case]) -> None:
        use_link_patterns(config.userdata)
        chosen = _chosen(config)
        # allure-behave's formatter misreports rules and hooks, so its folder gets the run's own results.
        self._allure_folders = [
            Path(out.name) for name, out in chosen if _is_allure(name, config) and out.name
        ]
        chosen = [(name, out) for name, out in chosen if not _is_allure(name, config)]
        self.owns_stdout = any(out.name is None for _, out in chosen)
        for _, out in chosen:
            out.stream = out.stream and _for_a_log(out.stream)
        config.format = [name for name, _ in chosen]
        self._formatters = make_formatters(config, [out for _, out in chosen])
        if self._formatters:
            register_phrases(cases, by_keyword=config.steps_catalog)
        self._dry_run = config.dry_run
        self._to_tell = deque(cases)
        self._ready: dict[str, tuple[Verdict, Attempt | None]] = {}
        self._open: list[tuple[Any, set[Any]]] = []
        """The feature and rule being told, each with the statuses of its scenarios."""

    def add(self, case: Case, verdict: Verdict, attempts: list[Attempt]) -> None:
        if not self._formatters:
            return
        deciding = next((each for each in attempts if each.outcome is verdict.outcome), None)
        attempt = deciding or next(
            (each for each in attempts if each.problems), attempts[0] if attempts else None
        )
        self._ready[case.info.id] = verdict, attempt
        while self._to_tell and self._to_tell[0].info.id in self._ready:
            due = self._to_tell.popleft()
            self._tell_scenario(due, *self._ready.pop(due.info.id))

    def close(self, allure_results: Path | None = None) -> None:
        self._leave_all_but(0)
        self._tell("close")
        masked(sys.stdout).flush()
        for folder in self._allure_folders:
            if allure_results and allure_results.resolve() != folder.resolve():
                shutil.copytree(allure_results, folder, dirs_exist_ok=True)

    def _tell(self, event: str, *arguments: object) -> None:
        for formatter in self._formatters:
            if listener := getattr(formatter, event, None):
                listener(*arguments)

    def _tell_scenario(self, case: Case, verdict: Verdict, attempt: Attempt | None) -> None:
        self._move_to(containers_of(case.scenario))
        _write_verdict(case, verdict, attempt)
        for _, statuses in self._open:
            statuses.add(STATUSES[verdict.outcome])
        self._tell("scenario", case.scenario)
        for planned in case.steps:
            self._tell("step", planned.step)
        reached = _reached(attempt)
        for index, planned in enumerate(case.steps if self._dry_run else case.steps[: len(reached)]):
            self._tell("match", _match(planned))
            for attachment in reached[index].attachments if reached else ():
                self._tell("embedding", attachment.media_type, attachment.content)
            self._tell("result", planned.step)

    def _move_to(self, containers: list[Any]) -> None:
        for depth, container in enumerate(containers):
            if depth == len(self._open) or self._open[depth][0] is not container:
                self._leave_all_but(depth)
                self._open.append((container, set()))
                if depth == 0:
                    self._tell("uri", container.filename)
                self._tell(container.type, container)
                if container.background:
                    self._tell("background", container.background)
        self._leave_all_but(len(containers))

    def _leave_all_but(self, depth: int) -> None:
        while len(self._open) > depth:
            container, statuses = self._open.pop()
            container.set_status(next(status for status in _WORST_FIRST if status in statuses))
            self._tell("rule_finished" if self._open else "eof")


def _chosen(config: Any) -> list[tuple[str, Any]]:
    """The formatters that were asked for, each with its output. Ours is the default in place of "pretty"."""
    names = list(config.format)
    # Only identity tells the default that behave added from a "-f pretty" that was typed.
    if names[-1] is config.default_format and names[-1] == "pretty" and len(names) > _files(config):
        names.pop()
    spare = [StreamOpener(stream=sys.stdout) for _ in names]
    return list(zip(names, [*config.outputs, *spare], strict=False))


def _for_a_log(stream: TextIO) -> TextIO:
    """Control characters pass, for a formatter's own colours. `_mark` spells out those of a reply."""
    return masked(stream, write=lambda text: stream.write(without_commands(text)))


def _files(config: Any) -> int:
    return sum(output.name is not None for output in config.outputs)


def _is_allure(name: str, config: Any) -> bool:
    return str((config.more_formatters or {}).get(name, name)).startswith("allure_behave.")


def _reached(attempt: Attempt | None) -> list[StepResult]:
    """The scenario's own steps, as far as they were run."""
    steps = attempt.steps if attempt else []
    return [step for step in steps if step.line and step.outcome is not Outcome.NOT_RUN]


def _match(planned: PlannedStep) -> Any:
    return Match(planned.bound.phrase.function, []) if planned.bound else registry.find_match(planned.step)


def _write_verdict(case: Case, verdict: Verdict, attempt: Attempt | None) -> None:
    """Writes the verdict on behave's objects, which is where formatters read it."""
    scenario, problems = case.scenario, list(attempt.problems) if attempt else []
    for planned, result in zip_longest(case.steps, _reached(attempt)):
        step = planned.step
        step.reset()
        if result is None:
            step.status = Status.untested if verdict.outcome is Outcome.NOT_RUN else Status.skipped
            continue
        step.status, step.duration = STATUSES[result.outcome], result.seconds
        if attempt and result.outcome is Outcome.SKIPPED and attempt.outcome is not Outcome.SKIPPED:
            step.status = Status.pending_warn
        if step.status.has_failed() and problems:
            step.error_message = visible(as_text(problems.pop(0)))
            if STATUSES[verdict.outcome] is Status.skipped:
                step.status = Status.skipped
    scenario.set_status(STATUSES[verdict.outcome])
    scenario.skip_reason = visible(verdict.reason) if STATUSES[verdict.outcome] is Status.skipped else None
    remarks = [verdict.reason, *(f"{problem.where}: {as_text(problem)}" for problem in problems)]
    scenario.error_message = visible("\n".join(filter(None, remarks))) or None
    scenario.captured.add_captured(
        Captured(attempt and visible(attempt.output), scenario.error_message, name="scenario")
    )
