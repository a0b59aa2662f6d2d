"""The user's hooks and clean-ups, and the layers of the context that they belong to."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from hubspec.runner.behave.context import SceneContext
from hubspec.runner.behave.project_code import Hooks
from hubspec.runner.signals import Signals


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
        self.context._push(kind)
        setattr(self.context, kind, subject)
        self.context.tags = set(subject.effective_tags if kind == "scenario" else subject.tags)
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
