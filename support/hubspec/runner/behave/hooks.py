"""behave's `context` with the scene on it, and the user's hooks and clean-ups for each of its layers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from behave.runner import Context, ModelRunner
from behave.step_registry import registry

from hubspec.runner.behave.project_code import Hooks
from hubspec.runner.behave.step_recorder import StepRecorder, attachment_of
from hubspec.runner.signals import Signals
from hubspec.scene import Scene


class RunningAttempt(Protocol):
    recorder: StepRecorder

    def open_scene(self) -> Scene: ...

    def execute_steps(self, text: str) -> None: ...


class SceneContext(Context):
    _attempt_runner: RunningAttempt | None = None
    _stack: list[dict[str, Any]]

    def __init__(self, config: Any) -> None:
        self._owner = ModelRunner(config, step_registry=registry)  # a context holds its runner only weakly
        self._owner.context = self
        super().__init__(self._owner)

    @property
    def scene(self) -> Scene:
        """Opened on first use, so that a hook may skip the scenario, or start its target, before that."""
        if self._attempt_runner is None:
            raise AttributeError("context.scene exists only during a scenario")
        return self._attempt_runner.open_scene()

    def execute_steps(self, steps_text: str) -> bool:
        """Unlike behave's own, which turns every error into a failure, this lets the error through."""
        if self._attempt_runner is None:
            raise ValueError("context.execute_steps works only during a scenario")
        self._attempt_runner.execute_steps(steps_text)
        return True

    def attach(self, mime_type: str, data: bytes) -> None:
        if self._attempt_runner is not None:
            self._attempt_runner.recorder.attach(attachment_of(data, None, mime_type))

    def push(self, kind: str, subject: Any) -> None:
        """Opens a layer. behave reads the stack for each attribute that is set, so it sets only the first."""
        self._push(kind)
        tags = set(subject.effective_tags if kind == "scenario" else subject.tags)
        for name, value in {kind: subject, "tags": tags}.items():
            if name in self._record:
                self.layer[name] = value
            else:
                setattr(self, name, value)

    @property
    def layer(self) -> dict[str, Any]:
        """The innermost layer's attributes."""
        return self._stack[0]


@dataclass(frozen=True, slots=True)
class CaughtError:
    where: str
    error: BaseException


@dataclass(slots=True)
class Layer:
    kind: str
    """"all", "feature", "rule" or "scenario"."""
    subject: Any = None
    errors: list[CaughtError] = field(default_factory=list)
    """From entering it. They count against every scenario inside."""


class HookCaller:
    """No exception gets past it: each comes back as a `CaughtError`."""

    def __init__(self, hooks: Hooks, context: SceneContext, signals: Signals) -> None:
        self.context = context
        self._hooks = hooks
        self._signals = signals

    def guard(
        self, where: str, action: Callable[[], object], *, cleaning_up: bool = False
    ) -> list[CaughtError]:
        try:
            with self._signals.interruptible(cleaning_up=cleaning_up):
                action()
        except BaseException as error:  # SystemExit too: a step must not end the run, least of all with 0
            return [CaughtError(where, error)]
        return []

    def call(self, name: str, *arguments: object) -> list[CaughtError]:
        if name not in self._hooks:
            return []
        where = f"{name} (@{arguments[0]})" if name.endswith("_tag") else name
        hook = partial(self._hooks[name], self.context, *arguments)
        with self.context.use_with_user_mode():
            return self.guard(where, hook, cleaning_up=name.startswith("after_"))

    def enter(self, kind: str, subject: Any = None) -> Layer:
        layer = Layer(kind, subject)
        if subject is None:
            layer.errors += self.call("before_all")
            return layer
        self.context.push(kind, subject)
        for tag in subject.tags:
            layer.errors += self.call("before_tag", tag)
        layer.errors += self.call(f"before_{kind}", subject)
        return layer

    def leave(self, layer: Layer) -> list[CaughtError]:
        if layer.subject is None:
            return self.call("after_all") + self._clean_up()
        errors = self.call(f"after_{layer.kind}", layer.subject)
        for tag in layer.subject.tags:
            errors += self.call("after_tag", tag)
        errors += self._clean_up()
        self.context._stack.pop(0)
        return errors

    def _clean_up(self) -> list[CaughtError]:
        errors, cleanups = [], self.context.layer["@cleanups"]
        while cleanups:
            errors += self.guard("clean-up", cleanups.pop(), cleaning_up=True)
        return errors
