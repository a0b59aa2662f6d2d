"""`-j N` in threads of the run's own process. A conversation mostly waits, and a thread waits cheaply.

It is used only where no code of the user's runs, so nothing prints, crashes or notices its neighbours.
"""

import contextvars
import copy
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue

from hubspec.conversation import pulse
from hubspec.net import rate_limits
from hubspec.runner.behave.steps import lost_attempt
from hubspec.runner.cases import Case
from hubspec.runner.events import Done, Emit, Job, RunProblem, WorkerEvent
from hubspec.runner.setup import Setup
from hubspec.runner.signals import Interrupted, Signals
from hubspec.runner.worker import Worker

_POLL_SECONDS = 0.1
_SWITCH_SECONDS = 0.25
"""A thread that waits for the interpreter wakes this often. At the usual 5 ms, hundreds do little else."""
CLEAN_UP_SECONDS = 10
"""How long the scenarios of an interrupted run may take to end. A thread cannot be killed, only left."""


class Threaded:
    def __init__(self, setup: Setup, workers: int, signals: Signals, emit: Emit) -> None:
        self._setup, self._most, self._signals, self._emit = setup, workers, signals, emit
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._events: SimpleQueue[WorkerEvent] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._running: dict[Job, float] = {}
        self._heard: deque[WorkerEvent] = deque()
        self._unreported = 0
        """The jobs that are done, and whose event is still in `_heard`."""
        self._give_up_at: float | None = None
        sys.setswitchinterval(_SWITCH_SECONDS)

    @property
    def has_room(self) -> bool:
        """A worker need not wait until its last result is reported, unless that result may stop the run."""
        most_waiting = 0 if self._setup.config.stop else self._most
        return len(self._running) < self._most and self._unreported <= most_waiting

    def start(self, job: Job) -> None:
        self._running[job] = time.time()
        self._jobs.put(job)
        if len(self._threads) < len(self._running):
            self._threads.append(
                threading.Thread(target=contextvars.Context().run, args=(self._serve,), daemon=True)
            )
            self._threads[-1].start()

    def wait(self) -> None:
        self._pass_on(_POLL_SECONDS)
        while self._running and self._is_out_of_patience:
            job, started = self._running.popitem()
            self._emit(
                Done(job, lost_attempt(f"{self._signals.reason} This scenario did not end.", started=started))
            )

    def close(self) -> None:
        for _ in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            while thread.is_alive() and not self._is_out_of_patience:
                thread.join(_POLL_SECONDS)
        while self._heard or not self._events.empty():
            self._pass_on(0)

    @property
    def _is_out_of_patience(self) -> bool:
        if not self._signals.received:
            return False
        self._give_up_at = self._give_up_at or time.monotonic() + CLEAN_UP_SECONDS
        return self._signals.received > 1 or time.monotonic() > self._give_up_at

    def _pass_on(self, seconds: float) -> None:
        """Hears all that has happened, but emits one event, so that idle workers get their jobs first."""
        with suppress(Empty):
            while True:
                event = self._events.get(timeout=0 if self._heard else seconds)
                if not isinstance(event, Done) or self._running.pop(event.job, None) is not None:
                    self._heard.append(event)
                    self._unreported += isinstance(event, Done)
        if self._heard:
            self._unreported -= isinstance(event := self._heard.popleft(), Done)
            self._emit(event)

    def _serve(self) -> None:
        signals = _ThreadSignals(self._signals)
        pulse.BEFORE_SLEEP.set(signals.raise_if_due)
        rate_limits.begin_worker()
        worker = Worker(self._setup, signals, self._events.put, in_thread=_own_copy)
        while job := self._jobs.get():
            try:
                worker.run(job)
            except Exception:  # a bug of ours, which must not leave the run waiting
                self._events.put(RunProblem(traceback.format_exc()))
                self._events.put(
                    Done(job, lost_attempt("hubspec failed during this scenario.", started=time.time()))
                )
        worker.close()


def _own_copy(case: Case) -> Case:
    """behave keeps statuses on its scenario and steps, and two trials of one case may run at once."""
    steps = [replace(planned, step=copy.copy(planned.step)) for planned in case.steps]
    return replace(case, scenario=copy.copy(case.scenario), steps=steps)


class _ThreadSignals(Signals):
    """Only the main thread gets signals, so a step looks for one whenever it is about to wait."""

    def __init__(self, of_the_run: Signals) -> None:
        super().__init__()
        self._of_the_run = of_the_run

    @contextmanager
    def interruptible(self, *, cleaning_up: bool = False) -> Iterator[None]:
        self._look()
        with super().interruptible(cleaning_up=cleaning_up):
            yield

    def raise_if_due(self) -> None:
        self._look()
        if 0 < self._cut_at <= self.received:
            raise Interrupted(self.reason)

    def _look(self) -> None:
        self.received, self.first = self._of_the_run.received, self._of_the_run.first
