"""Where attempts run. Every executor takes the same jobs and emits the same events."""

import os
from typing import Protocol

from hubspec.runner.events import Emit, Job
from hubspec.runner.executors.in_process import InProcess
from hubspec.runner.setup import Setup
from hubspec.runner.signals import Signals


class Executor(Protocol):
    @property
    def has_room(self) -> bool: ...

    def start(self, job: Job) -> None:
        """Exactly one `Done` will be emitted for it."""

    def wait(self) -> None:
        """Emits what happens next. Returns soon after a signal, and may return with nothing emitted."""

    def close(self) -> None:
        """Lets workers run their last hooks and stop their targets."""


def open_executor(setup: Setup, workers: int, signals: Signals, emit: Emit) -> Executor:
    if setup.options.cluster:
        from hubspec.runner.executors.cluster import Cluster

        return Cluster(setup, workers, signals, emit)
    if int(setup.config.jobs) > 1 and hasattr(os, "fork"):  # even one worker shields the run from its death
        from hubspec.runner.executors.forked import Forked

        return Forked(setup, workers, signals, emit)
    return InProcess(setup, signals, emit)
