"""The feature files that the paths of a command line name: folders, files, FILE:LINE and @listfile."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.gherkin.syntax import Finding
from hubspec.profiles import Project
from hubspec.text.decoding import read_text
from hubspec.text.wording import nearest

WHOLE_FILE = 0

_WITH_LINE = re.compile(r"(.*):(\d+)")
_RENAMED_BY_AN_EDITOR = (".feature.txt", ".feature.rtf", ".feature.docx", ".features")


class Locations:
    def __init__(self, paths: Iterable[str], project: Project) -> None:
        self.project = project
        self.lines: dict[Path, set[int]] = {}
        """The lines asked for in each file, with the files in the order in which they were named."""
        self.findings: list[Finding] = []
        for path in paths:
            if path.startswith("@"):
                self._add_listed(Path(path[1:]))
            else:
                self._add(path)

    def _add_listed(self, listing: Path) -> None:
        try:
            entries = [line.strip() for line in read_text(listing).split("\n")]
        except BadInput as error:
            self.findings.append(Finding("", 0, error.message, error.cure))
            return
        for entry in entries:
            if entry and not entry.startswith("#"):
                # behave reads entries from the list's folder, but its rerun formatter writes them from ours.
                folder = listing.parent if not Path(entry.partition(":")[0]).exists() else Path()
                matches = sorted(glob.glob(entry, root_dir=folder))  # noqa: PTH207 (an entry may be absolute)
                for match in matches or [entry]:
                    self._add(str(folder / match))

    def _add(self, given: str) -> None:
        found = _WITH_LINE.fullmatch(given)
        path = Path(found[1] if found else given).resolve()
        if path.is_dir():
            files = list(self._files_in(path))
            if not files:
                self._report(path, "This folder holds no feature file.", "Its name must end in .feature.")
            for file in files:
                self.lines.setdefault(file, set()).add(WHOLE_FILE)
        elif not path.is_file():
            close = nearest(path.name, (sibling.name for sibling in path.parent.glob("*")))
            self._report(
                path, "There is no such file or folder.", f'Did you mean "{close}"?' if close else ""
            )
        elif path.suffix.lower() != ".feature":
            self._report(path, "This is not a feature file.", "Its name must end in .feature.")
        else:
            self.lines.setdefault(path, set()).add(int(found[2]) if found else WHOLE_FILE)

    def _files_in(self, folder: Path) -> Iterator[Path]:
        seen = set()
        for parent, folders, names in os.walk(folder, followlinks=True):
            seen.add(Path(parent).resolve())
            unseen = (name for name in folders if Path(parent, name).resolve() not in seen)
            folders[:] = sorted(name for name in unseen if not name.startswith("."))
            for name in sorted(name for name in names if not name.startswith((".", "~$"))):
                if name.lower().endswith(".feature"):
                    yield Path(parent, name)
                elif name.lower().endswith(_RENAMED_BY_AN_EDITOR):
                    advice = "Save it as plain text, with a name that ends in .feature."
                    self._report(
                        Path(parent, name), "This file would never run, because of its name.", advice
                    )

    def _report(self, path: Path, message: str, suggestion: str) -> None:
        self.findings.append(Finding(self.project.show(path), 0, message, suggestion))
