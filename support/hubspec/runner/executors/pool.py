"""`-j N` in long-lived worker processes, started when needed: forked where that is safe, or else spawned."""

import os
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass

from hubspec.net import rate_limits
from hubspec.processes import workers
from hubspec.processes.signals import describe_end
from hubspec.runner.behave.steps import lost_attempt
from hubspec.runner.events import Done, Emit, Job, RunProblem
from hubspec.runner.executors import spawned
from hubspec.runner.executors.serving import serve, worker_signals
from hubspec.runner.setup import Setup
from hubspec.runner.signals import Signals
from hubspec.secrets import mask

_POLL_SECONDS = 0.1


@dataclass
class _Child:
    process: workers.WorkerProcess
    connection: workers.Connection
    unsent: list[spawned.Briefing | Job | None]
    """What waits until a spawned worker is ready. Sending it sooner could block, and hold up the others."""
    job: Job | None = None
    since: float = 0.0


class Pool:
    def __init__(self, setup: Setup, most: int, signals: Signals, emit: Emit) -> None:
        self._setup = setup
        self._most = most
        self._signals = signals
        self._emit = emit
        self._children: list[_Child] = []

    @property
    def has_room(self) -> bool:
        return sum(child.job is not None for child in self._children) < self._most

    def start(self, job: Job) -> None:
        child = next((each for each in self._children if each.job is None), None) or self._add_child()
        child.job, child.since = job, time.time()
        self._send(child, job)

    def wait(self) -> None:
        if number := self._signals.take_for_workers():
            for child in self._children:
                child.process.send_signal(number)
        ready = workers.readable([child.connection for child in self._children], _POLL_SECONDS)
        for child in list(self._children):
            has_hung_up = child.connection in ready and not self._receive(child)
            # A process that the worker forked may hold a dead worker's connection open.
            if has_hung_up or (not ready and child.process.poll() is not None):
                self._reap(child)

    def close(self) -> None:
        for child in self._children:
            self._send(child, None)
        while self._children:
            self.wait()

    def _send(self, child: _Child, item: spawned.Briefing | Job | None) -> None:
        if child.unsent:
            child.unsent.append(item)
            return
        with suppress(OSError):  # `wait` will find it dead
            child.connection.send(item)

    def _receive(self, child: _Child) -> bool:
        """False once the connection has ended."""
        try:
            event = child.connection.recv()
        except (EOFError, OSError):
            return False
        if event == spawned.READY:
            unsent, child.unsent = child.unsent, []
            for item in unsent:
                self._send(child, item)
            return True
        if isinstance(event, Done):
            child.job = None
        self._emit(event)
        return True

    def _reap(self, child: _Child) -> None:
        exit_code = child.process.wait()
        self._children.remove(child)
        with suppress(BrokenPipeError):
            while child.connection.poll() and self._receive(child):
                pass  # pass on the events that it sent before it ended
        child.connection.close()
        death = f"The worker process {describe_end(exit_code)}"
        if child.job is not None:
            self._emit(Done(child.job, lost_attempt(f"{death} during this scenario.", started=child.since)))
        elif exit_code:
            self._emit(RunProblem(f"{death} before it had cleaned up."))

    def _add_child(self) -> _Child:
        bookings = rate_limits.bookings()  # opened first, so that all workers share the run's rate limits
        if workers.can_fork():
            siblings = [child.connection for child in self._children]
            child = _Child(*workers.fork(self._be_worker, closing=siblings), unsent=[])
        else:
            started = workers.spawn(spawned.__name__, shared=bookings)
            child = _Child(*started, unsent=[spawned.Briefing.of(self._setup)])
        self._children.append(child)
        return child

    def _be_worker(self, connection: workers.Connection) -> int:
        try:
            with worker_signals() as signals:
                serve(connection, self._setup, signals)
        except BaseException:
            os.write(2, mask(traceback.format_exc()).encode(errors="replace"))
            return 1
        return 0
