"""A run as it happens, one JSON object a line, for a program that follows it: `-D event_log=FILE`."""

from pathlib import Path

from hubspec.conversation import Message
from hubspec.results import Run, ScenarioInfo, ScenarioResult, StepResult, stored
from hubspec.results.record import without_scenarios


class EventLog:
    def __init__(self, path: Path, folder: Path, run: Run) -> None:
        self._run = run
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = path.open("wb")
        self._write("start", format=stored.FORMAT, folder=str(folder), run=without_scenarios(run))

    def step(self, scenario: ScenarioInfo, steps: list[StepResult], index: int) -> None:
        self._write("step", scenario=scenario, steps=steps, index=index)

    def message(self, scenario: ScenarioInfo, message: Message) -> None:
        self._write("message", scenario=scenario, message=message)

    def add(self, result: ScenarioResult) -> None:
        self._write("result", result=result)

    def finish(self) -> None:
        self._write("end", run=without_scenarios(self._run))
        self._file.close()

    def _write(self, event: str, **content: object) -> None:
        if not self._file.closed:  # a target's listening thread may outlive the run
            self._file.write(stored.compact({"event": event, **content}) + b"\n")
            self._file.flush()
