"""From finished runs to one Allure report: a single file that asks the network for nothing."""

import json
import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from hubspec.errors import BadInput, Broken
from hubspec.profiles import Project
from hubspec.reports import pages
from hubspec.reports.allure.identity import digest
from hubspec.reports.allure.program import NODE, VERSION, find_allure, run_program
from hubspec.reports.allure.results import copy_results, environment, write_run_facts, write_run_result
from hubspec.reports.folder import INDEX, REPORT, REPORTS, SIGNATURE, is_our_report
from hubspec.results import Run
from hubspec.results.record import read_run, run_faults, unseen_faults

KEPT = 30
"""How many reports the history remembers."""

# A result gets the first category that fits it.
_CATEGORIES = {
    "Known failures": {"statuses": ["skipped"], "message": "^Known failure"},
    "Not run": {"statuses": ["skipped"], "message": "^Not run"},
    "Skipped": {"statuses": ["skipped"]},
    "Bugs in a step or hook": {"statuses": ["broken"], "trace": "\n +Traceback \\(most recent call last\\)"},
    "Could not tell": {"statuses": ["broken"]},
    "Too few trials passed": {"statuses": ["failed"], "trace": "\\d+/\\d+ \\w+ passed; 95% interval"},
    "The target did not do as expected": {"statuses": ["failed"]},
}
_ANALYTICS = re.compile(
    rb'<script async src="https://www\.googletagmanager\.com/.*?</script>.*?</script>', re.DOTALL
)
_ADDITIONS = (
    # The policy also holds for attachments, which may name pictures on the web.
    b'<meta http-equiv="Content-Security-Policy" '
    b"content=\"default-src data: blob: 'unsafe-inline' 'unsafe-eval'\">"
    b'<style>iframe[title="HTML attachment"]{min-height:max(78vh,480px)}</style>'
    # Allure's script may start before the one that defines this, and then leaves a spinner for good.
    b"<script>window.allureReportData = {}</script>"
)


class History:
    """Allure's history of a project, kept as one file a report so that building again adds nothing."""

    def __init__(self, project: Project, runs: Sequence[Run]) -> None:
        self._folder = project.root / REPORTS / "history"
        self._started = int(max(run.started for run in runs) * 1000)
        which = digest(*sorted(f"{run.id} {run.started} {run.profile}" for run in runs))
        self._own = self._folder / f"{self._started:015}-{which[:12]}.allure.json"

    def write_earlier(self, path: Path) -> None:
        """Write the history of the runs before these, for Allure to read and append to."""
        entries = (entry.read_bytes() for entry in self._entries() if entry < self._own)
        path.write_bytes(b"".join(entry + b"\n" for entry in entries if _is_valid_entry(entry)))

    def keep_last(self, path: Path) -> None:
        """Keep what Allure appended, dated by the run and not by the report."""
        entry = json.loads(path.read_bytes().splitlines()[-1])
        self._folder.mkdir(parents=True, exist_ok=True)
        self._own.write_bytes(json.dumps({**entry, "timestamp": self._started}).encode())
        for old in self._entries()[:-KEPT]:
            old.unlink(missing_ok=True)

    def _entries(self) -> list[Path]:
        return sorted(self._folder.glob("*.allure.json"))


def _is_valid_entry(entry: bytes) -> bool:
    try:
        return b"\n" not in entry and "testResults" in json.loads(entry)
    except (ValueError, TypeError):
        return False


def build_report(
    folders: Sequence[Path],
    project: Project,
    out: Path | None = None,
    *,
    labels: Sequence[str] = (),
    say: Callable[[str], None] = lambda _: None,
) -> Path:
    """Build one report of the runs in `folders`, and return its path.

    It goes into the folder `out`; or else into the run's own or, for several runs, into reports/.
    `labels` tell several runs apart. They default to the profiles or, where those repeat, to the folders.
    Raises Broken, pointing to the transcript pages, if Allure cannot be had.
    """
    runs = [read_run(folder) for folder in folders]
    report = (out or (folders[0] if len(folders) == 1 else project.root / REPORTS)) / REPORT
    if report.exists() and not is_our_report(report):
        raise BadInput(
            f"Will not write over {report}: hubspec did not make it.", cure="Choose another folder."
        )
    try:
        indexes = [_index(folder, run) for folder, run in zip(folders, runs, strict=True)]
        with tempfile.TemporaryDirectory(prefix="hubspec-report-") as scratch:
            _gather(folders, runs, labels or _labels(folders, runs), Path(scratch, "results"))
            page = _generate(find_allure(say), Path(scratch), runs, History(project, runs))
        report.parent.mkdir(parents=True, exist_ok=True)
        report.write_bytes(page)
    except OSError as error:
        raise BadInput(f"Cannot build the report: {error.filename}: {error.strerror}.") from None
    except Broken as error:
        instead = [f"The transcripts need only a browser: {index}" for index in indexes]
        cure = "\n".join(filter(None, [error.cure, *instead]))
        raise Broken(error.message, details=error.details, cure=cure) from None
    return report


def _index(folder: Path, run: Run) -> Path:
    index = folder / INDEX
    if not index.exists():  # the run was killed before it could write one
        index.parent.mkdir(exist_ok=True)
        index.write_bytes(pages.index_page(run))
    return index


def _labels(folders: Sequence[Path], runs: Sequence[Run]) -> list[str]:
    paths = [folder.resolve() for folder in folders]
    for labels in ([run.profile for run in runs], [path.name for path in paths], list(map(str, paths))):
        if len(set(labels)) == len(runs):
            return labels
    raise BadInput(f"{max(paths, key=paths.count)} is given twice.")


def _gather(folders: Sequence[Path], runs: Sequence[Run], labels: Sequence[str], results: Path) -> None:
    results.mkdir()
    several = len(runs) > 1
    faults = []
    for folder, run, label in zip(folders, runs, labels, strict=True):
        copy_results(folder, run, results, label=label if several else "")
        faults += [f"{label}: {fault}" if several else fault for fault in run_faults(run)]
    write_run_facts(results, _environment(runs, labels), faults)
    write_run_result(results, faults if any(map(unseen_faults, runs)) else [])


def _environment(runs: Sequence[Run], labels: Sequence[str]) -> dict[str, str]:
    """What the runs share, once; then what sets each apart, under its label."""
    each = [environment(run) for run in runs]
    shared = {name: value for name, value in each[0].items() if all(e.get(name) == value for e in each)}
    return shared | {
        f"{label}: {name}": value
        for label, facts in zip(labels, each, strict=True)
        for name, value in facts.items()
        if name not in shared
    }


def _generate(allure: list[str], scratch: Path, runs: Sequence[Run], history: History) -> bytes:
    """Run Allure on `scratch`/results."""
    profiles = ", ".join(dict.fromkeys(run.profile for run in runs))
    settings = {
        "name": "hubspec: " + re.sub(r"[^\w.,+ -]", "-", profiles),
        "output": "report",
        # These are always the same. Were "severity" hidden too, every scenario would show as Normal.
        "hideLabels": ["framework", "language"],
        "historyPath": "history.jsonl",
        "categories": {"rules": [{"name": name, "matchers": rule} for name, rule in _CATEGORIES.items()]},
        "plugins": {"awesome": {"options": {"singleFile": True, "reportLanguage": "en"}}},
    }
    (scratch / "allurerc.json").write_text(json.dumps(settings))
    history.write_earlier(scratch / "history.jsonl")
    cure = f"hubspec expects Allure {VERSION}, on Node.js {NODE} or later."
    run_program([*allure, "generate", "results"], scratch, purpose="build the Allure report", cure=cure)
    page = scratch / "report/index.html"
    if not page.is_file():
        raise Broken("Allure ran, but wrote no report.", cure=cure)
    history.keep_last(scratch / "history.jsonl")
    return _ANALYTICS.sub(b"", page.read_bytes()).replace(b"<head>", b"<head>" + SIGNATURE + _ADDITIONS, 1)
