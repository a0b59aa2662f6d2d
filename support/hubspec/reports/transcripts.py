"""The files that hold what was said and saved: transcripts/ and artifacts/."""

import itertools
import re
from pathlib import Path

from hubspec.reports import pages
from hubspec.reports.folder import ARTIFACTS, INDEX, TRANSCRIPTS
from hubspec.results import Run, ScenarioResult
from hubspec.results.record import encode_transcripts, raw_transcript, without_scenarios
from hubspec.secrets import mask

_NAME_BYTES = 80


class TranscriptFiles:
    def __init__(self, folder: Path, run: Run) -> None:
        self._folder, self._run, self._facts = folder, run, without_scenarios(run)
        for name in (TRANSCRIPTS, ARTIFACTS):
            (folder / name).mkdir(parents=True, exist_ok=True)
        present = [*(folder / TRANSCRIPTS).iterdir(), *(folder / ARTIFACTS).iterdir()]
        self._names = _Names("index", *(path.stem for path in present))

    def add(self, result: ScenarioResult) -> None:
        """Write its files, and note in `result` where they are."""
        if not result.attempts:
            return
        name = self._names.claim(_slug(result.scenario.name) or "scenario")
        result.transcript = f"{TRANSCRIPTS}/{name}.html"
        result.artifacts = self._save_artifacts(result, f"{ARTIFACTS}/{name}")
        self._write(raw_transcript(result.transcript), encode_transcripts(result))
        self._facts.caveats = mask(self._run.caveats)  # the target may add some during the run
        self._write(result.transcript, pages.transcript_page(result, self._facts))

    def finish(self) -> None:
        self._write(INDEX, pages.index_page(self._run))

    def _save_artifacts(self, result: ScenarioResult, folder: str) -> dict[str, str]:
        """Of several trials, the first to save a name gets the file. The transcript holds them all."""
        saved: dict[str, str] = {}
        names = _Names()
        for attempt in result.attempts:
            for name, text in attempt.transcript.artifacts.items():
                if name not in saved:
                    stem, extension = re.findall(r"(?s)\A(.*?)(\.[A-Za-z0-9]{1,10})?\Z", name)[0]
                    saved[name] = f"{folder}/{names.claim(_slug(stem) or 'artifact', extension)}"
                    (self._folder / folder).mkdir(exist_ok=True)
                    self._write(saved[name], text.encode(errors="backslashreplace"))
        return saved

    def _write(self, name: str, content: bytes) -> None:
        (self._folder / name).write_bytes(content)


class _Names:
    """Hands out file names that differ even on a disk that ignores case."""

    def __init__(self, *taken: str) -> None:
        self._taken = {name.lower() for name in taken}
        self._numbers: dict[str, itertools.count[int]] = {}

    def claim(self, stem: str, extension: str = "") -> str:
        name = stem + extension
        while name.lower() in self._taken:
            name = f"{stem}-{next(self._numbers.setdefault(stem, itertools.count(2)))}{extension}"
        self._taken.add(name.lower())
        return name


def _slug(text: str) -> str:
    words = "-".join(re.findall(r"\w+", text.lower().replace("'", "")))
    return words.encode()[:_NAME_BYTES].decode(errors="ignore").strip("-")
