"""A worker process on a machine of a cluster: the project that it is sent, and how it is started.

Attempts do not run in the Dask worker itself: behave's registry, the current folder and signals belong to a
whole process, and a Dask worker outlives the run and serves others.
"""

import io
import os
import time
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from behave.configuration import Configuration
from behave.runner_util import collect_feature_locations

from hubspec.errors import BadInput, HubspecError
from hubspec.processes import workers
from hubspec.processes.signals import describe_end
from hubspec.profiles import Options, Project
from hubspec.runner.behave.steps import lost_attempt
from hubspec.runner.events import Done, Job, RunProblem, WorkerEvent
from hubspec.runner.executors.serving import serve, worker_signals
from hubspec.runner.setup import Setup, set_up
from hubspec.secrets import mask
from hubspec.text import limits

MOST_BYTES = 256 * limits.MIB

_LEFT_OUT = {"__pycache__", "node_modules"}
_SETTINGS = (
    *("tags", "name", "name_re", "include_re", "exclude_re", "lang", "userdata", "use_nested_step_modules"),
    *("steps_dir", "environment_file", "stage", "capture_stdout", "capture_stderr", "capture_log"),
    *("logging_level", "logging_format", "logging_filter", "tag_expression_protocol"),
)


@dataclass(frozen=True)
class Shipment:
    archive: bytes
    paths: list[str]
    settings: dict[str, Any]
    """Of behave's configuration."""
    options: Options

    def unpack(self, folder: Path) -> None:
        with zipfile.ZipFile(io.BytesIO(self.archive)) as archive:
            for entry in archive.infolist():
                Path(archive.extract(entry, folder)).chmod(entry.external_attr >> 16 & 0o777 | 0o600)

    def configuration(self) -> Any:
        """For a process whose current folder is the unpacked project."""
        config = Configuration(self.paths)
        vars(config).update(self.settings)
        config.setup_tag_expression()
        return config


def pack(setup: Setup) -> Shipment:
    config, project, options = setup.config, setup.project, setup.options
    if setup.profile.model.mode == "record":
        raise BadInput(
            "A cluster cannot record: the cassettes would stay on its workers.", cure="Use -j instead."
        )
    if setup.profile.has_stand_in and setup.profile.model.port:
        raise BadInput(
            'A cluster cannot serve "model.port": the target sends its model calls to one machine.',
            cure="Launch the target, or run without a cluster.",
        )
    if Path(options.profile).is_file():
        options = replace(options, profile="./" + _inside(options.profile, project))
    paths = [_inside(location, project) for path in config.paths for location in _locations(path)]
    settings = {name: getattr(config, name) for name in _SETTINGS}
    return Shipment(_archive(project.root), paths, settings, replace(options, cluster=None))


def _locations(path: str) -> list[str]:
    return list(map(str, collect_feature_locations([path]))) if path.startswith("@") else [path]


def _inside(location: str, project: Project) -> str:
    path = Path(location).resolve()
    if not path.is_relative_to(project.root):
        raise BadInput(f"{location} is outside the project, and only the project is sent to a cluster.")
    return path.relative_to(project.root).as_posix()


def _archive(root: Path) -> bytes:
    buffer, size = io.BytesIO(), 0
    with zipfile.ZipFile(
        buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as archive:
        for path in _files(root):
            if (size := size + path.stat().st_size) > MOST_BYTES:
                raise BadInput(
                    f"The project is over {limits.in_mib(MOST_BYTES)}, too much to send to a cluster.",
                    details=[f"The limit was reached at {path.relative_to(root)}."],
                )
            archive.write(path, path.relative_to(root))
    return buffer.getvalue()


def _files(root: Path) -> Iterator[Path]:
    """Hidden files stay here, as .env must. A fixture's are part of what is tested, so they go along."""
    for folder, folders, names in os.walk(root, followlinks=True):
        here = Path(folder)
        if not here.is_relative_to(root / "fixtures"):
            folders[:] = [name for name in folders if _is_sent(here / name, root)]
            names = [name for name in names if not name.startswith(".")]
        yield from (here / name for name in sorted(names) if (here / name).is_file())


def _is_sent(folder: Path, root: Path) -> bool:
    if folder.name.startswith(".") or folder.name in _LEFT_OUT or folder == root / "reports":
        return False
    return not any((folder / mark).exists() for mark in ("pyvenv.cfg", "run.json"))


class RemoteWorker:
    def __init__(self, shipment: Shipment, folder: Path) -> None:
        """`folder` holds the unpacked project."""
        self._process, self._connection = workers.spawn(__name__, folder=folder)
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
            death = f"The worker process {describe_end(self._process.wait())} during this scenario."
            cause = next((each.text for each in events if isinstance(each, RunProblem) and each.stops), death)
            events.append(Done(job, lost_attempt(cause, started=started)))
        return events

    def signal(self, number: int) -> None:
        self._process.send_signal(number)

    def close(self) -> list[WorkerEvent]:
        self._send(None)
        events = self._receive()
        if exit_code := self._process.wait():
            events.append(
                RunProblem(f"The worker process {describe_end(exit_code)} before it had cleaned up.")
            )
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


def _main() -> None:
    connection, _ = workers.inherited()
    with worker_signals() as signals:
        shipment: Shipment = connection.recv()
        try:
            setup = set_up(shipment.configuration(), Project(Path.cwd()), shipment.options)
        except HubspecError as error:
            connection.recv()  # leaving with its job unread would reset the connection, and lose the cause
            connection.send(RunProblem(mask(f"On a worker of the cluster: {error}"), stops=True))
            return
        serve(connection, setup, signals)


if __name__ == "__main__":
    _main()
