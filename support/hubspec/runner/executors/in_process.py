"""One attempt at a time, in this process. Nothing is copied, and a debugger works."""

from hubspec.runner.events import Emit, Job
from hubspec.runner.setup import Setup
from hubspec.runner.signals import Signals
from hubspec.runner.worker import Worker


class InProcess:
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
