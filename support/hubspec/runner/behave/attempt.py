"""One attempt at a scenario: its hooks, its steps and its clean-up."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from behave.exception import StepNotImplementedError
from behave.model_type import Status
from behave.parser import parse_steps
from behave.step_registry import registry

from hubspec.errors import BadInput, Failed, Unseen
from hubspec.results import Attempt, Outcome, Problem, StepResult
from hubspec.runner.behave.hooks import CaughtError, HookCaller
from hubspec.runner.behave.problems import as_text, outcome_of, problem_of
from hubspec.runner.behave.rules import apply_rule
from hubspec.runner.behave.step_recorder import StepRecorder
from hubspec.runner.behave.steps import AFTER_THE_STEPS, STATUSES, argument_of, bind, results_for, words_of
from hubspec.runner.cases import Case, PlannedStep
from hubspec.scene import Scene
from hubspec.secrets import mask
from hubspec.vocabulary import BoundStep, Check

_FAILURES = {status.name for status in Status if status.has_failed()}
_AFTER_A_FAILURE = 0.5
"""Seconds that a rule waits for a conversation to come to rest."""


class AttemptRunner:
    def __init__(
        self,
        case: Case,
        hooks: HookCaller,
        recorder: StepRecorder,
        opener: Callable[[], Scene],
        rules: Sequence[Case] = (),
    ) -> None:
        self._rules = rules
        self._results = results_for(case)
        self.attempt = Attempt(Outcome.PASSED, time.time(), 0.0, list(self._results))
        self.recorder = recorder
        self.on_step: Callable[[list[StepResult], int], None] | None = None
        self._case = case
        self._scenario: Any = case.scenario
        self._hooks = hooks
        self._context = hooks.context
        self._opener = opener
        self._scene: Scene | None = None
        self._unanswered = ""
        """Why a recording could not answer a check."""

    def run(self, inherited: list[CaughtError]) -> None:
        """`inherited` went wrong in the hooks of the run, the feature or the rule."""
        self._record(inherited)
        if self._goes_on:
            self._context._attempt_runner = self
            self.recorder.collect_for(self.attempt)
            self._run_scenario()
            self.recorder.collect_for(None)
            self._context._attempt_runner = None
        if self._scenario.should_skip and not self.attempt.problems:
            self.attempt.outcome = Outcome.SKIPPED
            self.attempt.skip_reason = str(self._scenario.skip_reason or "Skipped by a hook or step.")
        elif self._unanswered and not self.attempt.problems:
            self.attempt.outcome, self.attempt.skip_reason = Outcome.SKIPPED, self._unanswered
        self.attempt.seconds = time.time() - self.attempt.started

    def open_scene(self) -> Scene:
        if self._scene is None:
            self._scene = self._opener()
        return self._scene

    def execute_steps(self, text: str) -> None:
        outer = {name: getattr(self._context, name) for name in ("text", "table")}
        try:
            for step in parse_steps(text, self._scenario.feature.language, self._scenario.filename):
                self.recorder.open_nested(StepResult(step.keyword, step.name, 0, argument=argument_of(step)))
                if errors := self._run_step(step, step.name, partial(self._bind_and_perform, step)):
                    raise errors[0].error
        finally:
            self._context.layer.update(outer)

    @property
    def _goes_on(self) -> bool:
        return not self.attempt.problems and not self._scenario.should_skip

    def _run_scenario(self) -> None:
        self._reset_model()
        layer = self._hooks.enter("scenario", self._scenario)
        self._record(layer.errors)
        self._fail_if_status_says_so("before_scenario")
        if self._goes_on:
            self._record(self._hooks.guard("set-up", self.open_scene))
        if self._goes_on:
            self._run_steps()
        if self._goes_on:
            self._record(self._hooks.guard(AFTER_THE_STEPS, self.open_scene().finish))
        if self._scene and (self._goes_on or self.attempt.outcome is Outcome.FAILED):
            self._apply_rules()
        self._fail_if_status_says_so(AFTER_THE_STEPS)
        if self._goes_on:
            self._scenario.set_status(Status.passed)
        self._record(self._hooks.leave(layer))
        self._fail_if_status_says_so("after_scenario")
        if self._scene is not None:
            self._record(self._hooks.guard("clean-up", self._scene.close, cleaning_up=True), diagnose=False)
            self.attempt.transcript = self._scene.transcript

    def _reset_model(self) -> None:
        """Trials share behave's objects. `scenario.reset` would also forget the outline's row."""
        self._scenario.clear_status()
        for planned in self._case.steps:
            planned.step.reset()
        self._context._root["active_outline"] = self._scenario._row

    def _run_steps(self) -> None:
        for planned in self._case.steps:
            self.open_scene().abilities.waive(planned.bound.waives if planned.bound else ())
        standing: list[tuple[Check, Any, StepResult]] = []
        for index, (planned, result) in enumerate(zip(self._case.steps, self._results, strict=True)):
            if self.on_step:
                self.on_step([replace(each, attachments=[], steps=[]) for each in self._results], index)
            self.recorder.open(result)
            where = f"{result.keyword} {result.text}"
            self._record(self._run_step(planned.step, where, partial(self._perform_planned, planned)))
            carries_on = self._scenario.continue_after_failed_step and result.outcome is Outcome.FAILED
            if self._scenario.should_skip or not (self._goes_on or carries_on):
                return
            checks = self.open_scene().standing
            standing += [(check, planned.step, result) for check in checks]
            checks.clear()
        for each in standing:
            if self._goes_on:
                self._verify_at_the_end(*each)

    def _verify_at_the_end(self, check: Check, step: Any, result: StepResult) -> None:
        """A check about the whole scenario. If it does not hold, its own step is the one that fails."""
        where = f"{result.keyword} {result.text}"
        errors = self._hooks.guard(where, partial(self.open_scene().run, check.verify))
        if self._is_unanswered(errors):
            result.outcome = Outcome.SKIPPED
        elif errors:
            result.outcome = outcome_of(errors[0].error)
            step.status, step.error_message = (
                STATUSES[result.outcome],
                as_text(problem_of(errors[0].error, where)),
            )
            self._record(errors)

    def _apply_rules(self) -> None:
        """Also after a failure, which may be a known one. The target then gets no more time."""
        scene, has_failed = self.open_scene(), bool(self.attempt.problems)
        for rule in self._rules:
            with scene.waiting.at_most(_AFTER_A_FAILURE if has_failed else None):
                outcomes, problem = apply_rule(rule, scene, self._perform_planned, self._hooks, self.recorder)
            if not (has_failed and Outcome.BROKEN in outcomes):
                self.attempt.rules[rule.info.id] = outcomes
                if problem:
                    self._add(problem, outcomes[-1], diagnose=True)

    def _run_step(self, step: Any, where: str, action: Callable[[], None]) -> list[CaughtError]:
        """Runs the step that is open in the recorder, between its hooks, and closes it."""
        self._context.layer.update(text=step.text, table=step.table)
        errors = self._hooks.call("before_step", step)
        started = time.monotonic()
        if not errors and not self._scenario.should_skip:
            errors = self._hooks.guard(where, action)
        if is_pending := self._is_pending(errors):
            self.open_scene().transcript.notes.append(f"Not implemented, which @wip allows: {where}")
        if is_pending := is_pending or self._is_unanswered(errors):
            errors = []
        step.duration = time.monotonic() - started
        step.status = Status.pending_warn if is_pending else STATUSES[self._step_outcome(errors)]
        if errors:
            step.exception, step.exc_traceback = errors[0].error, errors[0].error.__traceback__
            step.error_message = as_text(problem_of(errors[0].error, where))
        errors += self._hooks.call("after_step", step)
        if not errors and step.status.name in _FAILURES:
            errors = [
                CaughtError("after_step", Failed(f"A hook set the step's status to {step.status.name}."))
            ]
        self.recorder.close(Outcome.SKIPPED if is_pending and not errors else self._step_outcome(errors))
        return errors

    def _is_pending(self, errors: list[CaughtError]) -> bool:
        """As in behave, a scenario tagged @wip goes on past a step that says it is not implemented."""
        is_unwritten = any(isinstance(each.error, StepNotImplementedError) for each in errors)
        return is_unwritten and "wip" in self._scenario.effective_tags

    def _is_unanswered(self, errors: list[CaughtError]) -> bool:
        """A check that a recording cannot answer is skipped. The others still run, since one may fail."""
        if not (errors and isinstance(errors[0].error, Unseen) and self.open_scene().abilities.is_recorded):
            return False
        self._unanswered = self._unanswered or errors[0].error.message
        return True

    def _step_outcome(self, errors: list[CaughtError]) -> Outcome:
        if errors:
            return outcome_of(errors[0].error)
        return Outcome.SKIPPED if self._scenario.should_skip else Outcome.PASSED

    def _bind_and_perform(self, step: Any) -> None:
        self._perform(step, bind(step))

    def _perform_planned(self, planned: PlannedStep) -> None:
        scene, perform = self.open_scene(), partial(self._perform, planned.step, planned.bound)
        words = words_of(planned)
        if planned.is_action:
            scene.act(mask(words), perform)
        elif scene.abilities.is_recorded and mask(words) != words:
            raise Unseen("This check names a secret, and recordings have secrets masked.")
        else:
            perform()

    def _perform(self, step: Any, bound: BoundStep | None) -> None:
        scene = self.open_scene()
        if bound is not None:
            scene.run(partial(bound.run, scene))
        elif match := registry.find_match(step):
            scene.run(partial(match.run, self._context))
        else:
            raise BadInput(f'There is no step "{step.keyword} {step.name}".')

    def _fail_if_status_says_so(self, where: str) -> None:
        """A hook or step may fail its scenario with `scenario.set_status`."""
        status = self._scenario._cached_status
        if status.name in _FAILURES and not self.attempt.problems:
            self._record([CaughtError(where, Failed(f"The scenario's status was set to {status.name}."))])

    def _record(self, errors: list[CaughtError], *, diagnose: bool = True) -> None:
        for caught in errors:
            has_time = not isinstance(caught.error, KeyboardInterrupt)
            self._add(problem_of(caught.error, caught.where), outcome_of(caught.error), diagnose and has_time)

    def _add(self, problem: Problem, outcome: Outcome, diagnose: bool) -> None:
        if not self.attempt.problems:
            self.attempt.outcome = outcome
            self._context._root["failed"] = True
            if diagnose:
                problem = replace(problem, diagnosis=self._diagnosis())
        self.attempt.problems.append(problem)
        self._scenario.set_status(STATUSES[self.attempt.outcome])

    def _diagnosis(self) -> tuple[str, ...]:
        lines: list[str] = []
        if scene := self._scene:
            for caught in self._hooks.guard("diagnosis", lambda: lines.extend(scene.diagnosis())):
                lines.append(f"No diagnosis: {problem_of(caught.error, caught.where).message}")
        return tuple(lines)
