"""Allure's history of a project, kept as one file a report so that building again adds nothing."""

import json
from collections.abc import Sequence
from pathlib import Path

from hubspec.profiles import Project
from hubspec.reports.allure.identity import digest
from hubspec.reports.folder import REPORTS
from hubspec.results import Run

KEPT = 30


class History:
    def __init__(self, project: Project, runs: Sequence[Run]) -> None:
        self._folder = project.root / REPORTS / "history"
        self._started = int(max(run.started for run in runs) * 1000)
        which = digest(*sorted(f"{run.id} {run.started} {run.profile}" for run in runs))
        self._own = self._folder / f"{self._started:015}-{which[:12]}.allure.json"

    def write_earlier(self, path: Path) -> None:
        """Write the history of the runs before these, for Allure to read and append to."""
        entries = (entry.read_bytes() for entry in self._entries() if entry < self._own)
        path.write_bytes(b"".join(entry + b"\n" for entry in entries if _is_whole(entry)))

    def keep_last(self, path: Path) -> None:
        """Keep what Allure appended, dated by the run and not by the report."""
        entry = json.loads(path.read_bytes().splitlines()[-1])
        self._folder.mkdir(parents=True, exist_ok=True)
        self._own.write_bytes(json.dumps({**entry, "timestamp": self._started}).encode())
        for old in self._entries()[:-KEPT]:
            old.unlink(missing_ok=True)

    def _entries(self) -> list[Path]:
        return sorted(self._folder.glob("*.allure.json"))


def _is_whole(entry: bytes) -> bool:
    try:
        return b"\n" not in entry and "testResults" in json.loads(entry)
    except (ValueError, TypeError):
        return False
