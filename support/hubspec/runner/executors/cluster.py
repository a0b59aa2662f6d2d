"""`-D cluster=ADDRESS`: attempts as Dask tasks. Dask runs the task of a dead worker again elsewhere."""

import tempfile
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from hubspec.errors import BadInput, Unreachable
from hubspec.runner.behave.steps import lost_attempt
from hubspec.runner.events import Done, Emit, Job, RunProblem, WorkerEvent
from hubspec.runner.executors.remote import RemoteWorker, Shipment, pack
from hubspec.runner.setup import Setup
from hubspec.runner.signals import Signals
from hubspec.text.wording import duration, shorten

try:
    from distributed import Client, KilledWorker, WorkerPlugin, get_worker
except ImportError:
    raise BadInput("-D cluster needs Dask.", cure='Install it with: pip install "hubspec[dask]"') from None

_POLL_SECONDS = 0.2
IDLE_SECONDS = 300
"""A run that is killed cannot stop its worker processes, so they end after this long without work."""


class Cluster:
    def __init__(self, setup: Setup, workers: int, signals: Signals, emit: Emit) -> None:
        self._most, self._signals, self._emit = workers, signals, emit
        self._address = setup.options.cluster
        self._timeout = setup.profile.timeouts.launch
        self._name = f"hubspec-{uuid.uuid4().hex}"
        self._running: dict[Any, tuple[Job, float]] = {}
        self._finished: SimpleQueue[Any] = SimpleQueue()
        host = Host(pack(setup))
        with signals.interruptible():
            self._client = self._connect(host)
        self._last_had_threads = time.monotonic()
        self._count_threads()

    def _connect(self, host: "Host") -> Any:
        try:
            client: Any = Client(self._address, timeout=self._timeout, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise Unreachable(
                f"No Dask scheduler answers at {self._address}.",
                details=[shorten(str(error))],
                cure='Start one with "dask scheduler", and give the address that it prints.',
            ) from None
        try:
            client.register_plugin(host, name=self._name)
        except Exception as error:
            client.close()
            raise BadInput(
                f"The cluster at {self._address} cannot run hubspec: {shorten(str(error))}",
                cure="Install the same version of hubspec on its scheduler and on every worker.",
            ) from None
        return client

    @property
    def has_room(self) -> bool:
        return len(self._running) < min(self._most, max(self._threads, 1))

    def start(self, job: Job) -> None:
        try:
            future = self._client.submit(run_job, self._name, job, pure=False)
        except Exception as error:
            self._lose(job, time.time(), f"The cluster took no more work: {shorten(str(error))}")
            return
        self._running[future] = job, time.time()
        future.add_done_callback(self._finished.put)

    def wait(self) -> None:
        if number := self._signals.take_for_workers():
            with suppress(Exception):  # the cluster is gone, which the lines below find out
                self._client.run(pass_on_signal, self._name, int(number))
        if time.monotonic() - self._counted > _POLL_SECONDS:
            self._count_threads()
        while self._running and (why := self._reason_to_give_up()):
            _, (job, started) = self._running.popitem()
            self._lose(job, started, why)
        with suppress(Empty):
            if (future := self._finished.get(timeout=_POLL_SECONDS)) in self._running:
                self._collect(future)

    def close(self) -> None:
        try:
            if self._client.status == "running":
                for events in self._client.run(close_host, self._name).values():
                    for event in events:
                        self._emit(event)
                self._client.unregister_worker_plugin(self._name)
        except Exception as error:
            self._emit(RunProblem(f"The cluster's workers could not clean up: {shorten(str(error))}"))
        finally:
            self._client.close()

    def _collect(self, future: Any) -> None:
        job, started = self._running[future]
        try:
            events = future.result(timeout=self._timeout if future.done() else _POLL_SECONDS)
        except KilledWorker:
            message = "Every worker of the cluster that took this scenario died."
            events = [Done(job, lost_attempt(message, started=started))]
        except BaseException as error:  # Dask's errors share no class, and a cancellation is no Exception
            if isinstance(error, TimeoutError) and future.status != "error":
                self._finished.put(future)  # its worker died before handing it over, so Dask runs it again
                return
            events = _loss(job, started, f"The cluster failed: {type(error).__name__}: {shorten(str(error))}")
        del self._running[future]
        for event in events:
            self._emit(event)

    def _lose(self, job: Job, started: float, why: str) -> None:
        for event in _loss(job, started, why):
            self._emit(event)

    def _count_threads(self) -> None:
        """Asked again and again, because workers may join or leave during the run."""
        self._threads, self._counted = 0, time.monotonic()
        with suppress(Exception):
            if self._client.status == "running":
                self._threads = sum(self._client.nthreads().values())
        if self._threads:
            self._last_had_threads = self._counted

    def _reason_to_give_up(self) -> str:
        if self._signals.received > (1 if self._threads else 0):
            return self._signals.reason
        if not self._threads and self._counted - self._last_had_threads > self._timeout:
            return f"The cluster at {self._address} has had no worker for {duration(self._timeout)}."
        return ""


def _loss(job: Job, started: float, why: str) -> list[WorkerEvent]:
    return [RunProblem(why, stops=True), Done(job, lost_attempt(why, started=started))]


class Host(WorkerPlugin):
    """The part of a run that lives in each Dask worker, also in one that joins or restarts later."""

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
