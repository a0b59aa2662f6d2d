"""A run's folder: where it is, what it holds, and how it is used again."""

import contextlib
import itertools
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.results.record import RECORD, files_of, read_run

REPORTS = "reports"
LATEST = "reports/latest"

JUNIT = "junit.xml"
ALLURE = "allure-results"
ALLURE_PREFIX = "hubspec-"
"""Starts the name of every result and attachment of ours."""
ENVIRONMENT = "environment.properties"
TRANSCRIPTS = "transcripts"
INDEX = f"{TRANSCRIPTS}/index.html"
ARTIFACTS = "artifacts"
REPORT = "report.html"
SIGNATURE = b'<meta name="generator" content="hubspec">'

_FIXED_NAMES = (JUNIT, f"{ALLURE}/{ENVIRONMENT}", INDEX)
_locks: set[int] = set()
"""The open folders that this process has locked."""


@contextlib.contextmanager
def claim_folder(project: Project, out: str | None, run_id: str) -> Iterator[Path]:
    """A folder with no results in it: `out`, or else reports/<run id>, to which reports/latest then leads.

    Inside the `with`, any other run that asks for the folder is refused.
    """
    with contextlib.ExitStack() as stack:
        try:
            folder = (
                _new_folder(project.root / REPORTS, run_id)
                if out is None
                else Path(out).expanduser().resolve()
            )
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(_locked(folder))
            if out is None:
                _point_at(folder, project.root / LATEST)
            else:
                _remove_earlier_run(folder)
        except OSError as error:
            raise BadInput(
                f"Cannot write the reports to {out or project.root / REPORTS}: {error.strerror}.",
                cure="Choose another folder with -D out=FOLDER.",
            ) from None
        yield folder


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system holds this lock and drops it with the process, so a killed run leaves nothing behind."""
    if sys.platform == "win32":  # which cannot lock a folder
        yield
        return
    _locks.add(lock := os.open(folder, os.O_RDONLY))
    try:
        with contextlib.suppress(OSError):  # some network disks have no locks
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise BadInput(
                    f"Another run is writing its reports to {folder}.",
                    cure="Wait for it, or choose another folder with -D out=FOLDER.",
                ) from None
        yield
    finally:
        if lock in _locks:
            _locks.remove(lock)
            os.close(lock)


def _drop_locks() -> None:
    """A forked worker may outlive a killed run, and must not keep its folder locked."""
    while _locks:
        os.close(_locks.pop())


if sys.platform != "win32":
    import fcntl

    os.register_at_fork(after_in_child=_drop_locks)


def earlier_runs(project: Project) -> list[Path]:
    """The folders of the runs in reports/, the one that was written last first."""
    records = (each for each in (project.root / REPORTS).glob(f"*/{RECORD}") if not each.parent.is_symlink())
    return [each.parent for each in sorted(records, key=lambda each: each.lstat().st_mtime_ns, reverse=True)]


def shown_path(folder: Path, project: Project) -> Path:
    """`folder` as a person in the project would type it."""
    if (project.root / LATEST).resolve() == folder.resolve():
        return Path(LATEST)
    return folder.relative_to(project.root) if folder.is_relative_to(project.root) else folder


def is_our_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return SIGNATURE in file.read(1000)


def _new_folder(parent: Path, name: str) -> Path:
    parent.mkdir(parents=True, exist_ok=True)
    folder, numbers = parent / name, itertools.count(2)
    while True:
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            return folder
        folder = parent / f"{name}-{next(numbers)}"


def _point_at(folder: Path, link: Path) -> None:
    if link.exists() and not link.is_symlink():
        return  # somebody's own file
    draft = link.with_name(f".latest-{os.getpid()}")
    with contextlib.suppress(OSError):  # some file systems have no links; the console then names the folder
        draft.symlink_to(folder.name, target_is_directory=True)
        draft.replace(link)


def _remove_earlier_run(folder: Path) -> None:
    """Delete what the record there accounts for, and nothing else."""
    if not (folder / RECORD).exists():
        if taken := next((name for name in _FIXED_NAMES if (folder / name).exists()), None):
            raise _not_ours(folder, f"It holds {taken}, which belongs to no run of hubspec.")
        names = []
    else:
        try:
            earlier = read_run(folder)
        except BadInput as error:
            raise _not_ours(folder, error.message) from None
        names = [name for result in earlier.scenarios for name in files_of(result)]
    if is_our_report(folder / REPORT):
        names.append(REPORT)
    for path in [
        *(folder / ALLURE).glob(f"{ALLURE_PREFIX}*"),
        *(folder / n for n in (*names, *_FIXED_NAMES)),
    ]:
        path.unlink(missing_ok=True)
    (folder / RECORD).unlink(missing_ok=True)
    for emptied in {(folder / name).parent for name in names} - {folder}:
        with contextlib.suppress(OSError):
            emptied.rmdir()


def _not_ours(folder: Path, why: str) -> BadInput:
    return BadInput(
        f"Will not write the reports over what is in {folder}.",
        details=[why],
        cure="Choose another folder, or empty this one.",
    )
