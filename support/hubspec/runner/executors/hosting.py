"""The part of a run that lives inside each Dask worker."""

import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from distributed import WorkerPlugin, get_worker

from hubspec.runner.behave.steps import lost_attempt
from hubspec.runner.events import Done, Job, WorkerEvent
from hubspec.runner.executors.remote import RemoteWorker
from hubspec.runner.executors.shipment import Shipment

IDLE_SECONDS = 300
"""A run that is killed outright cannot say goodbye, so its processes end once they have had no work."""


class Host(WorkerPlugin):
    """Dask hands it to every worker, also to those that join or restart later."""

    def __init__(self, shipment: Shipment) -> None:
        self._shipment = shipment

    def setup(self, worker: Any) -> None:
        self._lock = threading.Lock()
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._idle: dict[RemoteWorker, threading.Timer] = {}
        self._busy: set[RemoteWorker] = set()
        self._unreported: list[WorkerEvent] = []
        self._interrupted = False

    def teardown(self, worker: Any) -> None:
        if self._folder is not None:
            self._folder.cleanup()

    def run(self, job: Job) -> list[WorkerEvent]:
        if self._interrupted:
            return [Done(job, lost_attempt("The run was interrupted before it began.", started=time.time()))]
        remote = self._take()
        events = remote.run(job)
        with self._lock:
            self._busy.remove(remote)
            if remote.is_alive:
                self._idle[remote] = timer = threading.Timer(IDLE_SECONDS, self._retire, [remote])
                timer.daemon = True
                timer.start()
        return events

    def signal(self, number: int) -> None:
        with self._lock:
            self._interrupted = True
            for remote in self._busy:
                remote.signal(number)

    def close(self) -> list[WorkerEvent]:
        for remote in list(self._idle):
            self._retire(remote)
        return self._unreported

    def _take(self) -> RemoteWorker:
        with self._lock:
            if self._folder is None:
                self._folder = tempfile.TemporaryDirectory(
                    prefix="hubspec-", dir=get_worker().local_directory
                )
                self._shipment.unpack(Path(self._folder.name))
            if remote := next((each for each in self._idle if each.is_alive), None):
                self._idle.pop(remote).cancel()
            else:
                remote = RemoteWorker(replace(self._shipment, archive=b""), Path(self._folder.name))
            self._busy.add(remote)
            return remote

    def _retire(self, remote: RemoteWorker) -> None:
        with self._lock:
            timer = self._idle.pop(remote, None)
        if timer is not None:
            timer.cancel()
            self._unreported += remote.close()


def run_job(name: str, job: Job) -> list[WorkerEvent]:
    host: Host = get_worker().plugins[name]  # type: ignore[assignment]
    return host.run(job)


def pass_on_signal(name: str, number: int, dask_worker: Any) -> None:
    if host := dask_worker.plugins.get(name):  # a worker that is just joining has none yet
        host.signal(number)


async def close_host(name: str, dask_worker: Any) -> list[WorkerEvent]:
    """In a thread, because a worker that blocks its event loop is taken for dead."""
    host = dask_worker.plugins.get(name)
    return await dask_worker.loop.run_in_executor(None, host.close) if host else []
