"""A run's folder: where it is, what it holds, and how it is used again."""

import contextlib
import itertools
from collections.abc import Iterator
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.processes.files import link_to_sibling, only_user_of
from hubspec.profiles import Project
from hubspec.results.record import LATEST_NOTE, RECORD, files_of, read_run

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
            if not stack.enter_context(only_user_of(folder)):
                raise BadInput(
                    f"Another run is writing its reports to {folder}.",
                    cure="Wait for it, or choose another folder with -D out=FOLDER.",
                )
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


def earlier_runs(project: Project) -> list[Path]:
    """The folders of the runs in reports/, the one that was written last first."""
    records = (
        each for each in (project.root / REPORTS).glob(f"*/{RECORD}") if each.parent != project.root / LATEST
    )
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
    """Where there are no links, a note names the folder for hubspec's commands, and so does the console."""
    if not link_to_sibling(link, folder) and not link.exists():
        link.with_name(LATEST_NOTE).write_text(folder.name, encoding="utf-8")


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
