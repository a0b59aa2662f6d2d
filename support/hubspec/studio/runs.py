"""The runs that the page shows: a real `behave`, followed through its event log, or an earlier one."""

import contextlib
import json
import re
import secrets
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hubspec.conversation import Message
from hubspec.errors import BadInput, HubspecError
from hubspec.processes import start_behave
from hubspec.profiles import Project
from hubspec.reports.pages import ROWS_LISTED
from hubspec.reports.recorded_rows import FirstRows
from hubspec.results import Outcome, Run, ScenarioInfo, ScenarioResult, StepResult, stored
from hubspec.results.record import read_run
from hubspec.studio import views
from hubspec.studio.views import View
from hubspec.text.escaping import visible

_GRACE = 20
"""Seconds for a run to clean up when the studio closes."""
_SIGNALS_BEFORE_KILL = 2
"""behave heeds two signals: the first ends the step, the second the clean-up."""
_LAST_LINES = 40


class ShownRun:
    """Its events are read from its folder."""

    def __init__(self, name: str, folder: Path | None, texts: dict[str, str]) -> None:
        self.id = secrets.token_urlsafe(18)
        """Hard to guess, because it is all that the address of a report holds."""
        self.name, self.folder = name, folder
        self.texts = texts
        """What its feature files held when it started, as far as that is known."""

    @property
    def is_running(self) -> bool:
        return False

    @property
    def handle(self) -> View:
        return {"id": self.id, "name": self.name, "texts": self.texts}

    def record(self) -> tuple[Path, Run]:
        if self.folder is None:
            raise BadInput("This run left no report.")
        return self.folder, read_run(self.folder)

    def progress(self, after: int) -> View:
        """The events from number `after` on. The last of a run is its "end" or its "trouble"."""
        folder, run = self.record()
        first = FirstRows(ROWS_LISTED)
        events = [
            {"event": "start", **views.of_run(run)},
            *({"event": "result", **_result(each, folder)} for each in filter(first, run.scenarios)),
            {"event": "end", **views.of_ending(run), "left_out": first.left_out(*Outcome)},
        ]
        return {"events": events[after:], "over": True}

    def stop(self) -> None:
        pass

    def close(self) -> None:
        pass


def _result(result: ScenarioResult, folder: Path) -> View:
    return {"scenario": views.of_scenario(result.scenario), "result": views.of_result(result, folder)}


class LiveRun(ShownRun):
    def __init__(self, project: Project, name: str, arguments: Sequence[str], texts: dict[str, str]) -> None:
        super().__init__(name, None, texts)
        self._root = project.root
        self._scratch = tempfile.TemporaryDirectory(prefix="hubspec-studio-")
        self._log, self._output = Path(self._scratch.name, "events"), Path(self._scratch.name, "output")
        self._log.touch()
        self._read_to = 0
        self._events: list[View] = []
        self._stops = 0
        self._is_over = False
        self._lock = threading.Lock()
        # One job, so that the messages of two trials are never mixed.
        options = ["--no-color", "--jobs", "1", "-D", f"event_log={self._log}"]
        self._process = start_behave([*options, *arguments], self._output, folder=project.root)

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def progress(self, after: int) -> View:
        with self._lock:
            if not self._is_over:
                self._read_new_events()
            return {"events": self._events[after:], "over": self._is_over}

    def stop(self) -> None:
        """As Ctrl-C would: the scenario is cleaned up, and the reports are written."""
        self._stops += 1
        if self._stops > _SIGNALS_BEFORE_KILL:
            self._process.kill()
        else:
            self._process.terminate()

    def close(self) -> None:
        while self.is_running:
            self.stop()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_GRACE)
        self._scratch.cleanup()

    def _read_new_events(self) -> None:
        has_exited = not self.is_running  # asked before reading, so that no last event is missed
        with self._log.open("rb") as log:
            log.seek(self._read_to)
            *lines, partial = log.read().split(b"\n")
            self._read_to = log.tell() - len(partial)
        self._events += filter(None, (self._view(json.loads(line)) for line in lines))
        if has_exited:
            if not self._events or self._events[-1]["event"] != "end":
                self._events.append(self._trouble())
            self._is_over = True
            self._scratch.cleanup()

    def _view(self, event: dict[str, Any]) -> View | None:
        """None for an event that the page does not show."""

        def part(kind: Any, key: str) -> Any:
            return stored.typed(kind, event[key], self._log)

        try:
            match event["event"]:
                case "start":
                    self.folder = Path(event["folder"])
                    view = views.of_run(part(Run, "run"))
                case "step":
                    steps = views.of_steps(part(list[StepResult], "steps"), running=event["index"])
                    scenario = views.of_scenario(part(ScenarioInfo, "scenario"))
                    view = {"scenario": scenario, "steps": steps, "first": event["index"] == 0}
                case "message":
                    scenario = views.of_scenario(part(ScenarioInfo, "scenario"))
                    view = {"scenario": scenario, "message": views.of_message(part(Message, "message"))}
                case "result" if self.folder:
                    view = _result(part(ScenarioResult, "result"), self.folder)
                case "end" if self.folder:
                    view = views.of_ending(read_run(self.folder)) | {"stopped": bool(self._stops)}
                case _:
                    return None
        except HubspecError as error:  # such as a run's folder that was deleted under it
            return {"event": "trouble", "message": error.message, "details": error.details}
        return {"event": event["event"], **view}

    def _trouble(self) -> View:
        """behave refused to start, or died. What it printed says why."""
        if self._stops:
            return {"event": "trouble", "message": "You stopped the run before it had a result."}
        printed = visible(self._output.read_text(encoding="utf-8", errors="replace")).strip()
        lines, cure = printed.splitlines(), ""
        message = "The run ended unexpectedly." if self._events or not lines else lines.pop(0)
        if message.startswith("Nothing was run, because of"):  # the advice under each is for a terminal
            lines = [each.strip() for each in lines if re.match(r"  \S", each)]
            cure = "With that file open, take the suggestions under the editor. Then run it again."
        details = views.from_own_code(lines, self._root)[-_LAST_LINES:]
        return {"event": "trouble", "message": message, "details": details, "cure": cure}
