"""Where attempts run. Every executor takes the same jobs and emits the same events."""

from typing import Protocol

from hubspec.runner.events import Emit, Job
from hubspec.runner.executors.threaded import Threaded
from hubspec.runner.setup import Setup
from hubspec.runner.signals import Signals
from hubspec.runner.worker import Worker


class Executor(Protocol):
    @property
    def has_room(self) -> bool: ...

    def start(self, job: Job) -> None:
        """Exactly one `Done` will be emitted for it."""

    def wait(self) -> None:
        """Emits what happens next. Returns soon after a signal, and may return with nothing emitted."""

    def close(self) -> None:
        """Lets workers run their last hooks and stop their targets."""


def open_executor(setup: Setup, workers: int, signals: Signals, emit: Emit, *, in_threads: bool) -> Executor:
    if setup.options.cluster:
        from hubspec.runner.executors.cluster import Cluster

        return Cluster(setup, workers, signals, emit)
    if in_threads:
        return Threaded(setup, workers, signals, emit)
    if int(setup.config.jobs) > 1:  # so that a crash ends only a worker
        from hubspec.runner.executors.pool import Pool

        return Pool(setup, workers, signals, emit)
    return InProcess(setup, signals, emit)


class InProcess:
    """One attempt at a time, in this process. Nothing is copied, and a debugger works."""

    def __init__(self, setup: Setup, signals: Signals, emit: Emit) -> None:
        self._worker = Worker(setup, signals, emit)
        self._jobs: list[Job] = []

    @property
    def has_room(self) -> bool:
        return not self._jobs

    def start(self, job: Job) -> None:
        self._jobs.append(job)

    def wait(self) -> None:
        self._worker.run(self._jobs.pop())

    def close(self) -> None:
        self._worker.close()
