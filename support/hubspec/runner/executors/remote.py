"""A worker process on a machine of a cluster, and the handle by which a Dask worker holds it.

Attempts do not run in the Dask worker itself: behave's registry, the current folder and signals belong to a
whole process, and a Dask worker outlives the run and serves others.
"""

import subprocess
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

from hubspec.errors import HubspecError
from hubspec.profiles import Project
from hubspec.runner.behave.steps import lost_attempt
from hubspec.runner.events import Done, Job, RunProblem, WorkerEvent
from hubspec.runner.executors.serving import describe_death, serve
from hubspec.runner.executors.shipment import Shipment
from hubspec.runner.setup import set_up
from hubspec.runner.signals import Signals
from hubspec.secrets import mask


class RemoteWorker:
    def __init__(self, shipment: Shipment, folder: Path) -> None:
        """`folder` holds the unpacked project."""
        self._connection, theirs = Pipe()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
        )
        theirs.close()
        self._send(shipment)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, job: Job) -> list[WorkerEvent]:
        """Everything that it emitted, with `Done` last."""
        started = time.time()
        self._send(job)
        events = self._receive()
        if not events or not isinstance(events[-1], Done):
            death = f"{describe_death(self._process.wait())} during this scenario."
            cause = next((each.text for each in events if isinstance(each, RunProblem) and each.stops), death)
            events.append(Done(job, lost_attempt(cause, started=started)))
        return events

    def signal(self, number: int) -> None:
        self._process.send_signal(number)

    def close(self) -> list[WorkerEvent]:
        self._send(None)
        events = self._receive()
        if exit_code := self._process.wait():
            events.append(RunProblem(f"{describe_death(exit_code)} before it had cleaned up."))
        self._connection.close()
        return events

    def _send(self, item: Shipment | Job | None) -> None:
        with suppress(OSError):  # `_receive` will find it gone
            self._connection.send(item)

    def _receive(self) -> list[WorkerEvent]:
        events: list[WorkerEvent] = []
        with suppress(EOFError, OSError):
            while not events or not isinstance(events[-1], Done):
                events.append(self._connection.recv())
        return events


def _main(connection: Connection) -> None:
    with Signals(escalates=False) as signals:
        shipment: Shipment = connection.recv()
        try:
            setup = set_up(shipment.configuration(), Project(Path.cwd()), shipment.options)
        except HubspecError as error:
            connection.recv()  # leaving with its job unread would reset the connection, and lose the cause
            connection.send(RunProblem(mask(f"On a worker of the cluster: {error}"), stops=True))
            return
        serve(connection, setup, signals)


if __name__ == "__main__":
    _main(Connection(int(sys.argv[1])))
