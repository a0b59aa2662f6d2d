"""A worker in a process of its own: it takes jobs from a connection and sends events back."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue

from hubspec.processes.signals import hold_back, stop_main_thread
from hubspec.processes.workers import Connection
from hubspec.runner.events import Emit, Job, Printed, WorkerEvent
from hubspec.runner.masked_streams import masked
from hubspec.runner.setup import Setup
from hubspec.runner.signals import Signals
from hubspec.runner.worker import Worker
from hubspec.secrets import mask

ORPHAN_SECONDS = 10
"""How long a worker may clean up after its parent has died."""


@contextmanager
def worker_signals() -> Iterator[Signals]:
    """Takes the requests to stop, which have been held back since the process began."""
    with Signals(escalates=False) as signals:
        hold_back(held=False)
        yield signals
        hold_back(held=True)


def serve(connection: Connection, setup: Setup, signals: Signals) -> None:
    """Until it is sent None, or the other end is gone."""
    jobs: SimpleQueue[Job | None] = SimpleQueue()
    events: SimpleQueue[WorkerEvent | None] = SimpleQueue()
    threading.Thread(target=_receive, args=(connection, jobs), daemon=True).start()
    # Sent from a thread, so that a signal cannot cut an event in half.
    sender = threading.Thread(target=_send, args=(connection, events), daemon=True)
    sender.start()
    lines = _Lines(events.put)
    sys.stdout = sys.stderr = masked(sys.stderr, write=lines.write)
    worker = Worker(setup, signals, events.put)
    try:
        while job := jobs.get():
            worker.run(job)
    finally:
        worker.close()
        lines.end()
        events.put(None)
        sender.join()


class _Lines:
    """Passes on whole lines only, so that those of different workers do not mix."""

    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._begun = ""

    def write(self, text: str) -> None:
        whole, newline, self._begun = (self._begun + text).rpartition("\n")
        if newline:
            self._emit(Printed(mask(whole) + newline))

    def end(self) -> None:
        if self._begun:
            self.write("\n")


def _receive(connection: Connection, jobs: SimpleQueue[Job | None]) -> None:
    with suppress(EOFError, OSError):
        while True:
            jobs.put(connection.recv())
    jobs.put(None)
    stop_main_thread()
    time.sleep(ORPHAN_SECONDS)
    os._exit(1)


def _send(connection: Connection, events: SimpleQueue[WorkerEvent | None]) -> None:
    while event := events.get():
        try:
            connection.send(event)
        except OSError:
            return  # the parent is gone, as `_receive` has noticed too
        except Exception as error:  # cannot be pickled; ending is better than leaving the parent to wait
            os.write(2, f"A worker could not send its result: {type(error).__name__}\n".encode())
            os._exit(1)
