"""The life of a worker: `before_all`, attempts inside their feature and rule, `after_all`."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import lru_cache, partial

from allure_behave.utils import TEST_PLAN_SKIP_REASON
from allure_commons import plugin_manager
from behave.model import Rule

from hubspec import recordings
from hubspec.conversation import ASSISTANT, Conventions, Message, Transcript
from hubspec.results import Attempt, Outcome
from hubspec.runner.behave.attempt import AttemptRunner
from hubspec.runner.behave.capture import captured
from hubspec.runner.behave.hooks import CaughtError, HookCaller, Layer, SceneContext
from hubspec.runner.behave.problems import as_text, problem_of
from hubspec.runner.behave.step_recorder import AllureCalls, StepRecorder
from hubspec.runner.behave.steps import containers_of, results_for
from hubspec.runner.cases import Case
from hubspec.runner.events import Done, Emit, Job, Reached, RunProblem, Said, TargetFacts, WorkerEvent
from hubspec.runner.loading.selecting import is_in_test_plan
from hubspec.runner.recorded_rows import is_kept
from hubspec.runner.setup import Setup
from hubspec.runner.signals import Signals
from hubspec.scene import Scene, Stage
from hubspec.scene.recorded import Recordings
from hubspec.secrets import mask


class Worker:
    def __init__(
        self, setup: Setup, signals: Signals, emit: Emit, *, in_thread: Callable[[Case], Case] | None = None
    ) -> None:
        """With `in_thread`, which copies a case for one attempt, it leaves alone what a process shares."""
        self._in_thread = in_thread
        self._setup = setup
        self._signals = signals
        self._send = emit
        self._cases = setup.suite.by_id
        self._stage = Stage(setup.profile, setup.project, setup.options)
        self._recordings = Recordings(setup.profile, setup.project, setup.options)
        target = setup.profile.target
        conventions = Conventions(target.agents or (ASSISTANT,), target.tool_error, target.tool_declined)
        self._load = lru_cache(maxsize=1)(partial(recordings.load, conventions=conventions))
        self._rules_for = lru_cache(maxsize=32)(setup.suite.rules_for)
        self._hooks = HookCaller(setup.hooks, SceneContext(setup.config), signals)
        self._layers: list[Layer] = []
        self._facts = TargetFacts((), {}, {})
        self._recorder = StepRecorder()
        self._allure_calls = AllureCalls(self._recorder, self._emit)
        if in_thread:
            return
        plugin_manager.register(self._allure_calls)
        if not setup.config.capture_log and "before_all" not in setup.hooks:
            setup.config.setup_logging()

    def run(self, job: Job) -> None:
        """Emits `Done` last, whatever happens in the user's code or the target."""
        attempts = []
        for scenario in (job.scenario, *job.also):
            attempts.append(self._attempt_of(self._cases[scenario], job))
            self._share_what_is_new()
            if self._signals.received or self._hooks.context.aborted:
                self._emit(RunProblem(self._signals.reason or "A hook or step aborted the run.", stops=True))
                break
        self._emit(Done(job, attempts[0], tuple(attempts[1:])))

    def _attempt_of(self, case: Case, job: Job) -> Attempt:
        earlier = self._setup.earlier
        reason = "" if is_in_test_plan(self._setup.config, case) else TEST_PLAN_SKIP_REASON
        if reason := reason or (earlier.why_skipped(case) if earlier else ""):
            return Attempt(Outcome.SKIPPED, time.time(), 0, results_for(case), skip_reason=reason)
        attempt = self._attempt(case, partial(self._open_scene, case, job))
        if job.row is not None and not (self._setup.options.keep or is_kept(job.row, attempt)):
            attempt.transcript = Transcript()
        return attempt

    def recheck(self, case: Case, recording: Transcript) -> Attempt:
        """The scenario's checks, on a conversation that it has had. Nothing is emitted."""
        return self._attempt(case, partial(self._recordings.from_the_start, recording))

    def _attempt(self, case: Case, opener: Callable[[], Scene]) -> Attempt:
        inherited = self._move_to(case)
        own = self._in_thread(case) if self._in_thread else case
        runner = AttemptRunner(own, self._hooks, self._recorder, opener, self._rules_for(case))
        if (self._setup.options.verbose or self._setup.options.event_log) and not case.conversations:
            runner.on_step = lambda steps, index: self._emit(Reached(case.info.id, steps, index))
        with captured(self._setup.config, runner.attempt) if self._may_print(case) else nullcontext():
            runner.run(inherited)
        return runner.attempt

    def _may_print(self, case: Case) -> bool:
        """Only the project's code does, or a library that talks to a target."""
        if self._in_thread:
            return False
        if self._setup.hooks or not case.conversations:
            return True
        return not all(each.is_ours for each in (case, *self._rules_for(case)))

    def close(self) -> None:
        self._leave_all_but(0)
        self._report(self._hooks.guard("stopping the target", self._stage.close, cleaning_up=True))
        if not self._in_thread:
            plugin_manager.unregister(self._allure_calls)
        self._share_what_is_new()

    def _emit(self, event: WorkerEvent) -> None:
        self._send(mask(event))

    def _open_scene(self, case: Case, job: Job) -> Scene:
        if job.row is not None:
            return self._recordings.whole(self._load(case.conversations[job.row]))
        if self._setup.earlier:
            return self._recordings.from_the_start(self._setup.earlier.recording(case, job.trial))
        scene = self._stage.open_scene(case.info.id)
        if self._setup.options.verbose or self._setup.options.event_log:
            scene.timeline.on_message = partial(self._pass_on, case.info.id)
        return scene

    def _pass_on(self, scenario: str, message: Message) -> None:
        self._emit(Said(scenario, message))

    def _move_to(self, case: Case) -> list[CaughtError]:
        """Leaves and enters layers until those around `case` are open. Returns the faults of entering."""
        for depth, subject in enumerate((None, *containers_of(case.scenario))):
            if depth == len(self._layers) or self._layers[depth].subject is not subject:
                self._leave_all_but(depth)
                kind = "all" if subject is None else "rule" if isinstance(subject, Rule) else "feature"
                self._layers.append(self._hooks.enter(kind, subject))
            if self._layers[depth].errors or (subject is not None and subject.should_skip):
                break
        self._leave_all_but(depth + 1)
        return self._layers[-1].errors

    def _leave_all_but(self, depth: int) -> None:
        while len(self._layers) > depth:
            layer = self._layers.pop()
            place = "" if layer.subject is None else f" of {layer.subject.location}"
            self._report(self._hooks.leave(layer), place)

    def _report(self, errors: list[CaughtError], place: str = "") -> None:
        for caught in errors:
            self._emit(
                RunProblem(f"{caught.where}{place}: {as_text(problem_of(caught.error, caught.where))}")
            )

    @property
    def _doubts(self) -> dict[str, bool]:
        both = self._stage.doubts, self._recordings.doubts
        return {doubt: all(each.get(doubt, True) for each in both) for doubt in (*both[0], *both[1])}

    def _share_what_is_new(self) -> None:
        facts = TargetFacts(tuple(self._stage.caveats), dict(self._stage.tested), self._doubts)
        if facts != self._facts:
            self._facts = facts
            self._emit(facts)
