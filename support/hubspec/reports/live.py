"""All the reports of one run, written as its results arrive."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol, TextIO

from hubspec.conversation import Message, Transcript
from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.reports.allure.results import AllureResults
from hubspec.reports.console import Console
from hubspec.reports.event_log import EventLog
from hubspec.reports.folder import JUNIT, shown_path
from hubspec.reports.junit import JUnitReport
from hubspec.reports.screens import Log, Terminal
from hubspec.reports.transcripts import TranscriptFiles
from hubspec.results import Run, ScenarioInfo, ScenarioResult, StepResult
from hubspec.results.record import RunWriter


class Writer(Protocol):
    def add(self, result: ScenarioResult) -> None: ...

    def finish(self) -> None: ...


class Reports:
    def __init__(self, writers: list[Writer], console: Console) -> None:
        self._writers, self._console = [*writers, console], console
        self._turn = threading.RLock()  # messages may come from a target's listening thread
        self._log: EventLog | None = None

    def keep_event_log(self, path: Path, folder: Path, run: Run) -> None:
        """It is written last, so that whoever reads of a result finds its files in `folder`."""
        with _writing():
            self._log = EventLog(path, folder, run)
        self._writers.append(self._log)

    def log_step(self, scenario: ScenarioInfo, steps: list[StepResult], index: int) -> None:
        if self._log:
            with self._turn, _writing():
                self._log.step(scenario, steps, index)

    def log_message(self, scenario: ScenarioInfo, message: Message) -> None:
        if self._log:
            with self._turn, _writing():
                self._log.message(scenario, message)

    def add(self, result: ScenarioResult) -> None:
        """Report `result` everywhere and append it to the run. It then loses what is bulky."""
        with self._turn, _writing():
            for writer in self._writers:
                writer.add(result)
        lighten(result)

    def message(self, scenario: ScenarioInfo, message: Message) -> None:
        """Show a message as it arrives."""
        with self._turn:
            self._console.message(scenario, message)

    def finish(self) -> None:
        with self._turn, _writing():
            for writer in self._writers:
                writer.finish()


def open_reports(
    run: Run,
    folder: Path,
    project: Project,
    *,
    console: TextIO,
    progress: bool,
    junit_directory: Path | None,
) -> Reports:
    """Start the reports in `folder`. With `progress`, `console` is a terminal and gets a progress bar."""
    with _writing():
        record = RunWriter(folder, run)
        junit = [folder / JUNIT, *([junit_directory / _junit_name(run)] if junit_directory else [])]
        # Transcripts come first: the others say where they are.
        writers: list[Writer] = [TranscriptFiles(folder, run), record, AllureResults(folder, run)]
        writers += [JUnitReport(path, run) for path in junit]
    screen = Terminal(console, run.planned) if progress else Log(console)
    return Reports(writers, Console(run, shown_path(folder, project), screen))


def lighten(result: ScenarioResult) -> None:
    """Let go of what is now on disk, so that memory stays flat however long the run."""
    for attempt in result.attempts:
        attempt.transcript, attempt.attachments = Transcript(), []
        _drop_attachments(attempt.steps)


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"Cannot write {error.filename or 'the reports'}: {error.strerror}.") from None


def _drop_attachments(steps: list[StepResult]) -> None:
    for step in steps:
        step.attachments = []
        _drop_attachments(step.steps)


def _junit_name(run: Run) -> str:
    """Named as behave names its own, and so that profiles and shards can share a folder."""
    shard = f"-{run.shard.index}-of-{run.shard.of}" if run.shard else ""
    return "TESTS-" + re.sub(r"[^\w.-]", "-", run.profile) + f"{shard}.xml"
