"""The same scenarios under several profiles and discussion budgets, each cell a run of the real behave."""

import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import NamedTuple, Self

from hubspec.errors import BadInput, Broken
from hubspec.processes import Process, start_behave
from hubspec.processes.signals import on_stop
from hubspec.profiles import Profile, Project, load_profile
from hubspec.reports import prose
from hubspec.reports.command_output import Rows
from hubspec.results import Outcome, Run
from hubspec.results.record import RECORD, exit_code, read_run, read_transcripts, run_faults
from hubspec.text.wording import duration, shorten

OWN = "own"
"""The budget that each scenario sets for itself."""

_OURS = re.compile(r"(?:-D|--define=)?(profile|rounds|messages|out)=")


class Budget(NamedTuple):
    rounds: int
    messages: int

    @classmethod
    def read(cls, text: str) -> Self | None:
        found = re.fullmatch(r"([1-9]\d*)[x/]([1-9]\d*)", text.strip().lower())
        if found is None and text != OWN:
            raise BadInput(f'The budget "{text}" should be ROUNDSxMESSAGES, such as 2x4, or "{OWN}".')
        return cls(int(found[1]), int(found[2])) if found else None

    def __str__(self) -> str:
        return f"{self.rounds}x{self.messages}"


@dataclass(frozen=True)
class Cell:
    profile: Profile
    given_as: str
    """The profile's name or path."""
    budget: Budget | None

    @property
    def label(self) -> str:
        return f"{self.profile.name}-{self.budget}" if self.budget else self.profile.name

    @property
    def defines(self) -> dict[str, object]:
        """An empty value also overrides one in the environment."""
        rounds, messages = self.budget or ("", "")
        return {"profile": self.given_as, "rounds": rounds, "messages": messages}


@dataclass(frozen=True)
class CellResult:
    cell: Cell
    folder: Path
    run: Run
    passed: bool


def plan(project: Project, profiles: Sequence[str], budgets: Sequence[str]) -> list[Cell]:
    """Every profile is loaded first: a misspelt one should not wait for the others to run."""
    loaded = [(load_profile(name, project), name) for name in profiles]
    cells = [Cell(profile, name, Budget.read(budget)) for profile, name in loaded for budget in budgets]
    labels = [cell.label for cell in cells]
    if len(set(labels)) < len(labels):
        raise BadInput(f"{max(labels, key=labels.count)} is in the matrix twice.")
    return cells


def look_alikes(cells: Sequence[Cell]) -> Iterator[str]:
    """A warning for each two profiles that would test the same thing."""
    profiles = {cell.profile.name: cell.profile for cell in cells}.values()
    for one, other in combinations(profiles, 2):
        if (one.roster, one.target, one.model) == (other.roster, other.target, other.model):
            yield f'The profiles "{one.name}" and "{other.name}" have the same roster, target and model.'


def fill(cell: Cell, matrix_folder: Path, behave_arguments: Sequence[str]) -> CellResult:
    if taken := next(filter(None, map(_OURS.match, behave_arguments)), None):
        raise BadInput(f"The matrix sets -D {taken[1]} itself.", cure="Use --profile, --budget and --out.")
    folder, started = matrix_folder / cell.label, time.time()
    defines = [f"--define={name}={value}" for name, value in {**cell.defines, "out": folder}.items()]
    code, printed = _behave([*defines, *behave_arguments])
    # A record that is older than this cell was left by an earlier matrix.
    if not (folder / RECORD).is_file() or (run := read_run(folder)).started < started:
        raise BadInput(f"behave ran nothing for {cell.label}:", details=printed.splitlines()[-30:])
    return CellResult(cell, folder, run, code == 0 and exit_code(run) == 0)


def table(filled: Sequence[CellResult]) -> Rows:
    def row(each: CellResult) -> list[str]:
        rounds, messages = map(str, each.cell.budget or (OWN, OWN))
        result = [prose.counts_line(each.run), duration(each.run.run_seconds), _note(each.run)]
        return [each.cell.profile.name, rounds, messages, ", ".join(_speakers(each)) or "-", *result]

    return [["Profile", "Rounds", "Messages", "Who spoke", "Result", "Time", "Note"], *map(row, filled)]


def _behave(arguments: Sequence[str]) -> tuple[int, str]:
    with tempfile.TemporaryDirectory(prefix="hubspec-") as scratch:
        log = Path(scratch, "behave.log")
        with start_behave(arguments, log) as behave, _passing_signals_to(behave) as received:
            behave.wait()
        printed = log.read_text("utf-8", "replace")
    if received:
        raise Broken("The matrix was interrupted. The cells so far have kept their reports.")
    return behave.returncode, printed


@contextmanager
def _passing_signals_to(behave: Process) -> Iterator[list[int]]:
    """behave gets each signal once, and the time to stop what it has launched."""
    received: list[int] = []

    def pass_on(number: int) -> None:
        received.append(number)
        behave.send_signal(number)

    with on_stop(pass_on):
        yield received


def _speakers(cell: CellResult) -> list[str]:
    """Read from the conversations, not from the profile: this is what shows that the roster changed."""
    transcripts = (each for result in cell.run.scenarios for each in read_transcripts(cell.folder, result))
    return sorted({message.speaker for each in transcripts for message in each.messages if message.is_answer})


def _note(run: Run) -> str:
    for result in run.scenarios:
        if result.verdict.outcome in (Outcome.FAILED, Outcome.BROKEN):
            return shorten(f"{result.scenario.location}: {prose.headline(result)}", 120)
    only = prose.headline(run.scenarios[0]) if len(run.scenarios) == 1 else ""
    return shorten(" ".join(run_faults(run)) or only, 120)
