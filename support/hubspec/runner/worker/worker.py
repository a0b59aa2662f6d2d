"""The life of a worker: `before_all`, attempts inside their feature and rule, `after_all`."""

from functools import partial

from behave.model import Rule

from hubspec.conversation import Message
from hubspec.runner.events import Done, Emit, Event, Job, Learnt, Reached, Said, Trouble
from hubspec.runner.loading import Case
from hubspec.runner.setup import Setup
from hubspec.runner.signals import Signals
from hubspec.runner.steps import containers_of
from hubspec.runner.worker.attempt import Go
from hubspec.runner.worker.capture import captured
from hubspec.runner.worker.context import SceneContext
from hubspec.runner.worker.evidence import AllureCalls, Evidence
from hubspec.runner.worker.hooks import Fault, HookCaller, Layer
from hubspec.runner.worker.problems import as_text, problem_of
from hubspec.scene import Scene, Stage
from hubspec.text.secrets import mask


class Worker:
    def __init__(self, setup: Setup, signals: Signals, emit: Emit) -> None:
        self._setup = setup
        self._signals = signals
        self._send = emit
        self._cases = {case.info.id: case for case in setup.suite.cases}
        self._stage = Stage(setup.profile, setup.project, setup.options)
        self._hooks = HookCaller(setup.hooks, SceneContext(setup.config), signals)
        self._layers: list[Layer] = []
        self._learnt = Learnt((), {})
        self._evidence = Evidence()
        AllureCalls(self._evidence).listen()
        if not setup.config.capture_log and "before_all" not in setup.hooks:
            setup.config.setup_logging()

    def run(self, job: Job) -> None:
        """Emits `Done` last, whatever happens in the user's code or the target."""
        case = self._cases[job.scenario]
        inherited = self._move_to(case)
        go = Go(case, self._hooks, self._evidence, partial(self._open_scene, case))
        if self._setup.options.event_log:
            go.on_step = lambda steps, index: self._emit(Reached(job.scenario, steps, index))
        with captured(self._setup.config, go.attempt):
            go.run(inherited)
        self._share_what_is_new()
        if self._signals.received or self._hooks.context.aborted:
            self._emit(Trouble(self._signals.reason or "A hook or step aborted the run.", stops=True))
        self._emit(Done(job, go.attempt))

    def close(self) -> None:
        self._leave_all_but(0)
        self._report(self._hooks.guard("stopping the target", self._stage.close, cleaning_up=True))
        self._share_what_is_new()

    def _emit(self, event: Event) -> None:
        self._send(mask(event))

    def _open_scene(self, case: Case) -> Scene:
        scene = self._stage.open_scene(case.info.id)
        if self._setup.options.verbose or self._setup.options.event_log:
            scene.on_message = partial(self._pass_on, case.info.id)
        return scene

    def _pass_on(self, scenario: str, message: Message) -> None:
        self._emit(Said(scenario, message))

    def _move_to(self, case: Case) -> list[Fault]:
        """Leaves and enters layers until those around `case` are open. Returns the faults of entering."""
        for depth, subject in enumerate((None, *containers_of(case.scenario))):
            if depth == len(self._layers) or self._layers[depth].subject is not subject:
                self._leave_all_but(depth)
                kind = "all" if subject is None else "rule" if isinstance(subject, Rule) else "feature"
                self._layers.append(self._hooks.enter(kind, subject))
            if self._layers[depth].faults or (subject is not None and subject.should_skip):
                break
        self._leave_all_but(depth + 1)
        return self._layers[-1].faults

    def _leave_all_but(self, depth: int) -> None:
        while len(self._layers) > depth:
            layer = self._layers.pop()
            place = "" if layer.subject is None else f" of {layer.subject.location}"
            self._report(self._hooks.leave(layer), place)

    def _report(self, faults: list[Fault], place: str = "") -> None:
        for fault in faults:
            self._emit(Trouble(f"{fault.where}{place}: {as_text(problem_of(fault.error, fault.where))}"))

    def _share_what_is_new(self) -> None:
        learnt = Learnt(tuple(self._stage.caveats), dict(self._stage.tested))
        if learnt != self._learnt:
            self._learnt = learnt
            self._emit(learnt)
