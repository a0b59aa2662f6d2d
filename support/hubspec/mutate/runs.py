"""Runs of the real behave, each under a profile that extends the user's."""

import json
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from hubspec.errors import BadInput, Broken
from hubspec.mutate.faults import Fault
from hubspec.processes import Process, start_behave
from hubspec.profiles import Options, Profile, Project
from hubspec.reports import command_output
from hubspec.results import Run, ScenarioInfo
from hubspec.results.record import RECORD, read_run
from hubspec.runner.recheck import EarlierRun
from hubspec.runner.rechecker import Rechecker, open_rechecker

POLL = 0.02
LAST_LINES = 30

_DEFINE = re.compile(r"(?:-D|--define=)?(profile|url|recheck|out|cluster)=(.*)", re.DOTALL)
_KEPT_OPTION = re.compile(r"(-D|--define|-t|--tags|--lang)(=?.*)", re.DOTALL)


@dataclass(frozen=True)
class Batch:
    """Some scenarios under one fault, or under none."""

    fault: Fault | None
    scenarios: Sequence[ScenarioInfo]
    timeouts: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class _Behave:
    process: Process
    folder: Path

    def result(self) -> Run | None:
        return read_run(self.folder / "run") if (self.folder / "run" / RECORD).is_file() else None

    def last_lines(self) -> list[str]:
        return (self.folder / "behave.log").read_text("utf-8", "replace").splitlines()[-LAST_LINES:]


def options_in(arguments: Sequence[str], project: Project, profile: str | None) -> Options:
    """Those that behave would have with these arguments, as far as they choose the target."""
    given = {found[1]: found[2] for found in map(_DEFINE.match, arguments) if found}
    if taken := given.keys() & {"out", "cluster"}:
        raise BadInput(f"mutate sets -D {min(taken)} itself.", cure="To keep its runs, use --out.")
    return Options.for_command(project, **given | ({"profile": profile} if profile else {}))


class Runs:
    def __init__(
        self, project: Project, profile: Profile, options: Options, arguments: Sequence[str], folder: Path
    ) -> None:
        """`arguments` select the scenarios for behave."""
        self.count = 0
        self._project, self._profile, self._arguments, self._folder = project, profile, arguments, folder
        given = options.profile
        is_path = (given.endswith(".toml") or "/" in given) and Path(given).is_file()
        self._parent, self._url = str(Path(given).resolve()) if is_path else given, options.url or ""
        self.recheck = EarlierRun(Path(options.recheck)) if options.recheck else None
        """The run whose conversations are used, so that no target is called."""

    def baseline(self, jobs: int) -> EarlierRun:
        """The user's selection, with no fault."""
        with _stopping([self._start("baseline", {}, [f"--jobs={jobs}", *self._arguments])]) as (started,):
            started.process.wait()
        if not (started.folder / "run" / RECORD).is_file():
            raise BadInput("behave ran nothing:", details=started.last_lines())
        return EarlierRun(started.folder / "run")

    def rechecker(self, scenarios: Sequence[ScenarioInfo]) -> AbstractContextManager[Rechecker]:
        ours = _defines(profile=self._parent, url=self._url, cluster="", recheck="", event_log="")
        return open_rechecker(self._project, [*self._selecting(scenarios), *ours])

    def side_by_side(self, batches: Iterable[Batch], jobs: int) -> Iterator[tuple[Batch, Run]]:
        """A batch is taken only when it can start, so it can be made from the results so far."""
        waiting, batch_of = iter(batches), dict[_Behave, Batch]()
        with _stopping([]) as running:
            while True:
                while len(running) < jobs and (batch := next(waiting, None)):
                    running.append(self._start_batch(batch))
                    batch_of[running[-1]] = batch
                if not running:
                    return
                running.remove(done := _first_to_end(running))
                if (run := done.result()) is None or not run.finished:
                    raise Broken(f"The run {done.folder.name} did not finish:", details=done.last_lines())
                yield batch_of.pop(done), run

    def _start_batch(self, batch: Batch) -> _Behave:
        settings: dict[str, object] = {f"timeouts.{key}": limit for key, limit in batch.timeouts.items()}
        settings |= batch.fault.settings if batch.fault else {}
        arguments = ["--jobs=1", *self._selecting(batch.scenarios)]
        return self._start(batch.fault.name if batch.fault else "control", settings, arguments)

    def _selecting(self, scenarios: Sequence[ScenarioInfo]) -> list[str]:
        places = dict.fromkeys(f"{self._project.root / each.file}:{each.line}" for each in scenarios)
        return [*_options_to_keep(self._arguments), *_defines(shard=""), *places]

    def _start(self, label: str, settings: Mapping[str, object], arguments: Sequence[str]) -> _Behave:
        folder = self._folder / f"{self.count:03}-{label}"
        self.count += 1
        # The new profile keeps the user's profile's name, because cassettes are found by that name.
        profile = folder / f"{self._profile.name}.toml"
        table = {"extends": self._parent, **settings}
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in table.items())
        command_output.save(profile, "".join(lines))
        recheck = self.recheck.folder if self.recheck else ""
        ours = _defines(
            profile=profile, out=folder / "run", recheck=recheck, url=self._url, cluster="", timings=""
        )
        return _Behave(start_behave([*arguments, *ours], folder / "behave.log"), folder)


def _defines(**values: object) -> list[str]:
    """They win over any that come earlier, and an empty value overrides one in the environment."""
    return [f"--define={name}={value}" for name, value in values.items()]


def _options_to_keep(arguments: Sequence[str]) -> Iterator[str]:
    """The options that still matter once the scenarios are named one by one."""
    remaining = iter(arguments)
    for argument in remaining:
        if found := _KEPT_OPTION.fullmatch(argument):
            yield from [argument] if found[2] else [argument, next(remaining, "")]


def _first_to_end(running: Sequence[_Behave]) -> _Behave:
    while not (ended := [each for each in running if each.process.poll() is not None]):
        time.sleep(POLL)
    return ended[0]


@contextmanager
def _stopping(running: list[_Behave]) -> Iterator[list[_Behave]]:
    """Ends the runs that are still in the list, and waits while they stop what they have launched."""
    try:
        yield running
    finally:
        for each in running:
            each.process.terminate()
        for each in running:
            each.process.wait()
