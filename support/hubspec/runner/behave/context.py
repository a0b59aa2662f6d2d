"""behave's `context`, with the scene on it."""

from typing import Any, Protocol

from behave.runner import Context, ModelRunner
from behave.step_registry import registry

from hubspec.runner.behave.step_recorder import StepRecorder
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
            self._attempt_runner.recorder.attach(data, "attachment", mime_type)

    @property
    def layer(self) -> dict[str, Any]:
        """The innermost layer's attributes."""
        return self._stack[0]
