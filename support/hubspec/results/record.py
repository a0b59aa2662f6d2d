"""The run record, run.json, and the raw transcripts that it points to."""

import dataclasses
from collections import Counter
from pathlib import Path, PurePosixPath

from hubspec.conversation import Transcript
from hubspec.errors import BadInput
from hubspec.results import Outcome, Run, ScenarioResult, stored
from hubspec.results.growing_file import GrowingFile
from hubspec.results.migrations import TranscriptFormat1
from hubspec.secrets import mask

RECORD = "run.json"
LATEST_NOTE = "latest.txt"
"""Stands in for the link reports/latest where there are no links. It holds the name of the run's folder."""
TRANSCRIPT_FORMAT = 2
UNFINISHED = "The run has not finished: it is still going, or it was killed, or the disk is full."


class RunWriter:
    """Keeps run.json valid from the start of a run and after every result, one scenario a line."""

    def __init__(self, folder: Path, run: Run) -> None:
        self._run = run
        folder.mkdir(parents=True, exist_ok=True)
        self._file = GrowingFile(folder / RECORD, self._head(), b"\n]}\n")
        for result in run.scenarios:
            self._write(result)

    def add(self, result: ScenarioResult) -> None:
        """Store `result`, and append it to the run's scenarios."""
        self._write(result)
        self._run.scenarios.append(result)

    def finish(self) -> None:
        """Store what has been learnt about the run as a whole since it started."""
        self._file.close(self._head())

    def _write(self, result: ScenarioResult) -> None:
        self._file.append((b"\n" if self._file.is_empty else b",\n") + stored.compact(result))

    def _head(self) -> bytes:
        run = without_scenarios(self._run)
        facts = {field.name: getattr(run, field.name) for field in dataclasses.fields(run)}
        del facts["scenarios"]
        whole = stored.readable({"format": stored.FORMAT, **facts, "scenarios": []})
        return whole[: whole.rindex(b"]")]


def without_scenarios(run: Run) -> Run:
    """What is known about the run as a whole, free of secrets."""
    return mask(dataclasses.replace(run, scenarios=[]))


def run_folder(given: Path) -> Path:
    """The folder that a user means, which for reports/latest may be the one that the note names."""
    note = given.parent / LATEST_NOTE
    if given.name == note.stem and not given.exists() and note.is_file():
        return given.parent / note.read_text("utf-8", "replace").strip()
    return given


def read_run(folder: Path) -> Run:
    path = folder / RECORD
    if not path.is_file():
        raise BadInput(
            f"There is no run in {folder}: it has no {RECORD}.",
            cure="Give a folder that behave wrote, such as reports/latest.",
        )
    run = stored.typed(Run, stored.load(path), path)
    for result in run.scenarios:
        for name in files_of(result):
            if not _is_inside(name):
                raise BadInput(f'{path} is damaged: "{name}" is outside the folder of the run.')
    return run


def encode_transcripts(result: ScenarioResult) -> bytes:
    transcripts = [attempt.transcript for attempt in result.attempts]
    return stored.readable(
        {"format": TRANSCRIPT_FORMAT, "scenario": result.scenario.id, "transcripts": transcripts}
    )


def read_transcripts(folder: Path, result: ScenarioResult) -> list[Transcript]:
    """One for each attempt."""
    if not result.transcript:
        return [Transcript() for _ in result.attempts]
    path = folder / raw_transcript(result.transcript)
    transcripts = transcripts_in(path)
    if len(transcripts) != len(result.attempts):
        raise BadInput(f"{path} is damaged: it does not hold one transcript for each attempt in {RECORD}.")
    return transcripts


def transcripts_in(path: Path, which: slice = slice(None)) -> list[Transcript]:
    data = stored.load(path, TRANSCRIPT_FORMAT)
    chosen = given[which] if isinstance(given := data.get("transcripts"), list) else given
    if data["format"] == 1:
        return [old.migrated() for old in stored.typed(list[TranscriptFormat1], chosen, path)]
    return stored.typed(list[Transcript], chosen, path)


def raw_transcript(page: str) -> str:
    return page.removesuffix(".html") + ".json"


def files_of(result: ScenarioResult) -> list[str]:
    """Its transcripts and artifacts, relative to the run's folder."""
    pages = [result.transcript, raw_transcript(result.transcript)] if result.transcript else []
    return [*pages, *result.artifacts.values()]


def _is_inside(name: str) -> bool:
    """Whether a file name from a record, which may come from anywhere, stays within the run's folder."""
    path = PurePosixPath(name)
    return not (path.is_absolute() or ".." in path.parts or set(name) & set("\\:\0"))


def outcomes(run: Run) -> Counter[Outcome]:
    return Counter(result.verdict.outcome for result in run.scenarios)


def run_faults(run: Run) -> list[str]:
    """Why the run does not pass, apart from scenarios that failed or broke."""
    counts, faults = outcomes(run), mask(list(run.problems))
    if missing := max(run.planned - len(run.scenarios), 0) + counts[Outcome.NOT_RUN]:
        faults.append(f"{missing} of {max(run.planned, len(run.scenarios))} scenarios did not run.")
    elif counts[Outcome.SKIPPED] == len(run.scenarios):
        faults.append("No scenario was executed, so this run shows nothing.")
    if not (run.finished or faults or _has_red_scenario(run)):
        faults.append(UNFINISHED)
    return faults


def unseen_faults(run: Run) -> list[str]:
    """The faults of a run whose scenarios alone would look green. Reports add a result for them."""
    return [] if _has_red_scenario(run) else run_faults(run)


def _has_red_scenario(run: Run) -> bool:
    return not outcomes(run).keys().isdisjoint({Outcome.FAILED, Outcome.BROKEN})


def exit_code(run: Run) -> int:
    return 1 if _has_red_scenario(run) or run_faults(run) else 0
