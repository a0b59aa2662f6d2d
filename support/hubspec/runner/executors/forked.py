"""`-j N`: long-lived workers, forked when needed from a process that has already loaded everything."""

import os
import signal
import sys
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from typing import NoReturn

from hubspec.runner.behave.steps import lost_attempt
from hubspec.runner.events import Done, Emit, Job, RunProblem
from hubspec.runner.executors.serving import describe_death, serve
from hubspec.runner.setup import Setup
from hubspec.runner.signals import Signals, stop_signals
from hubspec.secrets import mask

_POLL_SECONDS = 0.1


@dataclass
class _Child:
    pid: int
    connection: Connection
    job: Job | None = None
    since: float = 0.0


class Forked:
    def __init__(self, setup: Setup, workers: int, signals: Signals, emit: Emit) -> None:
        self._setup = setup
        self._most = workers
        self._signals = signals
        self._emit = emit
        self._children: list[_Child] = []

    @property
    def has_room(self) -> bool:
        return sum(child.job is not None for child in self._children) < self._most

    def start(self, job: Job) -> None:
        child = next((each for each in self._children if each.job is None), None) or self._fork()
        child.job, child.since = job, time.time()
        self._send(child, job)

    def wait(self) -> None:
        if number := self._signals.take_for_workers():
            for child in self._children:
                os.kill(child.pid, number)
        ready = wait([child.connection for child in self._children], _POLL_SECONDS)
        for child in list(self._children):
            if child.connection in ready and not self._receive(child):
                self._reap(child, 0)
            elif not ready:  # a process that the worker forked may hold a dead worker's connection open
                self._reap(child, os.WNOHANG)

    def close(self) -> None:
        for child in self._children:
            self._send(child, None)
        while self._children:
            self.wait()

    def _send(self, child: _Child, job: Job | None) -> None:
        with suppress(OSError):  # `wait` will find it dead
            child.connection.send(job)

    def _receive(self, child: _Child) -> bool:
        """False once the connection has ended."""
        try:
            event = child.connection.recv()
        except (EOFError, OSError):
            return False
        if isinstance(event, Done):
            child.job = None
        self._emit(event)
        return True

    def _reap(self, child: _Child, flags: int) -> None:
        pid, status = os.waitpid(child.pid, flags)
        if not pid:
            return
        self._children.remove(child)
        while child.connection.poll() and self._receive(child):
            pass  # pass on the events that it sent before it ended
        child.connection.close()
        death = describe_death(os.waitstatus_to_exitcode(status))
        if child.job is not None:
            self._emit(Done(child.job, lost_attempt(f"{death} during this scenario.", started=child.since)))
        elif status:
            self._emit(RunProblem(f"{death} before it had cleaned up."))

    def _fork(self) -> _Child:
        ours, theirs = Pipe()
        sys.stdout.flush()
        sys.stderr.flush()
        signal.pthread_sigmask(signal.SIG_BLOCK, stop_signals())  # until the child has handlers of its own
        try:
            if (pid := os.fork()) == 0:
                for connection in (ours, *(child.connection for child in self._children)):
                    connection.close()
                self._be_worker(theirs)
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, stop_signals())
        theirs.close()
        self._children.append(_Child(pid, ours))
        return self._children[-1]

    def _be_worker(self, connection: Connection) -> NoReturn:
        exit_code = 1
        try:
            with Signals(escalates=False) as signals:
                signal.pthread_sigmask(signal.SIG_UNBLOCK, stop_signals())
                serve(connection, self._setup, signals)
                signal.pthread_sigmask(signal.SIG_BLOCK, stop_signals())
                exit_code = 0
        except BaseException:
            os.write(2, mask(traceback.format_exc()).encode(errors="replace"))
        finally:
            os._exit(exit_code)  # the parent's reports and exit handlers are not the child's to finish
