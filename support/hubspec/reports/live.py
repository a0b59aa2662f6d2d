"""All the reports of one run, written as its results arrive."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, Protocol, TextIO

from hubspec.conversation import Message, Transcript
from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.reports.allure.results import AllureResults
from hubspec.reports.console import Console, Log, Terminal
from hubspec.reports.folder import JUNIT, shown_path
from hubspec.reports.junit import JUnitReport
from hubspec.reports.transcripts import TranscriptFiles
from hubspec.results import Attachment, Problem, Run, ScenarioInfo, ScenarioResult, StepResult, stored
from hubspec.results.record import RunWriter, without_scenarios


class Writer(Protocol):
    def add(self, result: ScenarioResult) -> None: ...

    def finish(self) -> None: ...


class Reports:
    def __init__(
        self,
        run: Run,
        folder: Path,
        project: Project,
        *,
        console: TextIO,
        progress: bool,
        junit_directory: Path | None,
        slowest: int | None = None,
    ) -> None:
        """Start the reports in `folder`. With `progress`, `console` is a terminal and gets a progress bar."""
        self._run = run
        self._lock = threading.RLock()  # messages may come from a target's listening thread
        self._event_log: BinaryIO | None = None
        junit = [folder / JUNIT, *([junit_directory / _junit_name(run)] if junit_directory else [])]
        with self._writing():
            record, self._allure = RunWriter(folder, run), AllureResults(folder, run)
            # Transcripts come first, because the other reports give their paths. Allure's results come
            # before the record, so that a run that is killed has one for each scenario in its record.
            self._writers: list[Writer] = [TranscriptFiles(folder, run), self._allure, record]
            self._writers += [JUnitReport(path, run) for path in junit]
        screen = Terminal(console, run.planned) if progress else Log(console)
        self._console = Console(run, shown_path(folder, project), screen, slowest)
        self._writers.append(self._console)

    def add(self, result: ScenarioResult) -> None:
        """Report `result` everywhere, append it to the run, and drop its transcripts and steps."""
        with self._writing():
            for writer in self._writers:
                writer.add(result)
            self._log("result", result=result)  # last, so that a reader of the log finds the result's files
        free_memory(result)

    def add_allure_global(self, item: Attachment | Problem) -> None:
        with self._writing():
            self._allure.add_global(item)

    def message(self, scenario: ScenarioInfo, message: Message) -> None:
        """Show a message as it arrives."""
        with self._lock:
            self._console.message(scenario, message)

    def step(self, scenario: ScenarioInfo, step: StepResult) -> None:
        """Show a step as it begins."""
        with self._lock:
            self._console.step(scenario, step)

    def finish(self) -> None:
        with self._writing():
            for writer in self._writers:
                writer.finish()
            self._log("end", run=without_scenarios(self._run))
            if self._event_log:
                self._event_log.close()
                self._event_log = None  # a target's listening thread may outlive the run

    def keep_event_log(self, path: Path, folder: Path, run: Run) -> None:
        """For `-D event_log=FILE`: write one JSON object a line, for a program that follows the run."""
        with self._writing():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._event_log = path.open("wb")
        self._log("start", format=stored.FORMAT, folder=str(folder), run=without_scenarios(run))

    def log_step(self, scenario: ScenarioInfo, steps: list[StepResult], index: int) -> None:
        self._log("step", scenario=scenario, steps=steps, index=index)

    def log_message(self, scenario: ScenarioInfo, message: Message) -> None:
        self._log("message", scenario=scenario, message=message)

    def _log(self, event: str, **content: object) -> None:
        with self._writing():
            if self._event_log:
                self._event_log.write(stored.compact({"event": event, **content}) + b"\n")
                self._event_log.flush()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except OSError as error:
            raise BadInput(f"Cannot write {error.filename or 'the reports'}: {error.strerror}.") from None


def free_memory(result: ScenarioResult) -> None:
    """Drop what is bulky and is now on disk, so that a long run does not fill memory.

    Whoever still holds one of its attempts, as a formatter may, keeps the steps of that one.
    """
    for attempt in result.attempts:
        attempt.transcript, attempt.attachments = Transcript(), []
    result.attempts[:] = (replace(attempt, steps=[]) for attempt in result.attempts)


def _junit_name(run: Run) -> str:
    """Named as behave names its own, and so that profiles and shards can share a folder."""
    shard = f"-{run.shard.index}-of-{run.shard.of}" if run.shard else ""
    return "TESTS-" + re.sub(r"[^\w.-]", "-", run.profile) + f"{shard}.xml"
