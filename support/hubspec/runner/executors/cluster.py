"""`-D cluster=ADDRESS`: attempts as Dask tasks. Dask runs the task of a dead worker again elsewhere."""

import signal
import time
import uuid
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from hubspec.errors import BadInput, Unreachable
from hubspec.runner.behave.steps import lost_attempt
from hubspec.runner.events import Done, Emit, Job, RunProblem, WorkerEvent
from hubspec.runner.executors.shipment import pack
from hubspec.runner.setup import Setup
from hubspec.runner.signals import Signals
from hubspec.text.wording import duration, shorten

try:
    from distributed import Client, KilledWorker

    from hubspec.runner.executors import hosting
except ImportError:
    raise BadInput("-D cluster needs Dask.", cure='Install it with: pip install "hubspec[dask]"') from None

_LOOK_SECONDS = 0.2


class Cluster:
    def __init__(self, setup: Setup, workers: int, signals: Signals, emit: Emit) -> None:
        self._most, self._signals, self._emit = workers, signals, emit
        self._address = setup.options.cluster
        self._patience = setup.profile.timeouts.launch
        self._name = f"hubspec-{uuid.uuid4().hex}"
        self._running: dict[Any, tuple[Job, float]] = {}
        self._finished: SimpleQueue[Any] = SimpleQueue()
        self._signals_passed_on = 0
        host = hosting.Host(pack(setup))
        with signals.interruptible():
            self._client = self._connect(host)
        self._last_had_threads = time.monotonic()
        self._count_threads()

    def _connect(self, host: hosting.Host) -> Any:
        try:
            client: Any = Client(self._address, timeout=self._patience, set_as_default=False)  # type: ignore[no-untyped-call]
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
            future = self._client.submit(hosting.run_job, self._name, job, pure=False)
        except Exception as error:
            self._lose(job, time.time(), f"The cluster took no more work: {shorten(str(error))}")
            return
        self._running[future] = job, time.time()
        future.add_done_callback(self._finished.put)

    def wait(self) -> None:
        self._pass_on_signals()
        if time.monotonic() - self._counted > _LOOK_SECONDS:
            self._count_threads()
        while self._running and (why := self._reason_to_give_up()):
            _, (job, started) = self._running.popitem()
            self._lose(job, started, why)
        with suppress(Empty):
            if (future := self._finished.get(timeout=_LOOK_SECONDS)) in self._running:
                self._collect(future)

    def close(self) -> None:
        try:
            if self._client.status == "running":
                for events in self._client.run(hosting.close_host, self._name).values():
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
            events = future.result(timeout=self._patience if future.done() else _LOOK_SECONDS)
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
        """Workers come and go."""
        self._threads, self._counted = 0, time.monotonic()
        with suppress(Exception):
            if self._client.status == "running":
                self._threads = sum(self._client.nthreads().values())
        if self._threads:
            self._last_had_threads = self._counted

    def _reason_to_give_up(self) -> str:
        if self._signals.received > (1 if self._threads else 0):
            return self._signals.reason
        if not self._threads and self._counted - self._last_had_threads > self._patience:
            return f"The cluster at {self._address} has had no worker for {duration(self._patience)}."
        return ""

    def _pass_on_signals(self) -> None:
        if self._signals.received > self._signals_passed_on:
            self._signals_passed_on = self._signals.received
            number = self._signals.first if self._signals.received == 1 else signal.SIGKILL
            with suppress(Exception):  # then the cluster is gone, which `wait` finds out
                self._client.run(hosting.pass_on_signal, self._name, int(number))


def _loss(job: Job, started: float, why: str) -> list[WorkerEvent]:
    return [RunProblem(why, stops=True), Done(job, lost_attempt(why, started=started))]
