"""The keys of a cassette, and the folder that holds one for each scenario.

Texts are lists of lines, so that a file reads and diffs well.
"""

import hashlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from hubspec.errors import BadInput, Broken
from hubspec.profiles import ModelSettings, Project, Settings, validate
from hubspec.secrets import mask
from hubspec.text.decoding import read_text
from hubspec.text.saving import save_whole

FORMAT = 2
"""Format 1 is the same without `tokens`, so it is read as it is."""

HOW_TO_RECORD = 'Record it by running the scenario with model.mode = "record".'


class Source(Settings):
    """What gave the answers. The same weights answer differently on different servers."""

    kind: str
    url: str
    model: str | None = None
    """None if each call went to the model that the target asked for."""
    options: dict[str, Any] = Field(default_factory=dict)


class PromptLines(Settings):
    role: str
    lines: list[str]


class RecordedCall(Settings):
    name: str
    arguments: dict[str, Any] = Field(default_factory=dict)


class RecordedTokens(Settings):
    prompt: int
    answer: int


class Recording(Settings):
    agent: str
    stage: str
    model: str
    message: list[str]
    reply: list[str] | None = None
    """None if the scenario ended first. With an error status, the error's message."""
    thinking: list[str] = Field(default_factory=list)
    tool_calls: tuple[RecordedCall, ...] = ()
    cut_short: bool = False
    status: int = 200
    tokens: RecordedTokens | None = None
    tools: tuple[str, ...] = ()
    prompt: tuple[PromptLines, ...]


class Cassette(Settings):
    format: int
    scenario: str
    recorded_at: str
    source: Source
    markers: tuple[str, ...] = ()
    """The names that were the scenario's own, such as its user's. A replay swaps in the new ones."""
    calls: tuple[Recording, ...]


@dataclass(frozen=True)
class CassetteStore:
    folder: Path
    project: Project

    @classmethod
    def of(cls, settings: ModelSettings, project: Project, profile_name: str) -> Self:
        return cls(project.root / (settings.cassette or f"fixtures/cassettes/{profile_name}"), project)

    def path(self, key: str) -> Path:
        words = re.sub(r"[^a-z0-9]+", "-", key.lower())[:100].strip("-")
        digest = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:8]
        return self.folder / f"{words or 'scenario'}-{digest}.json"

    def check_writable(self) -> None:
        existing = next(folder for folder in (self.folder, *self.folder.parents) if folder.exists())
        if not existing.is_dir() or not os.access(existing, os.W_OK):
            raise BadInput(
                f"Cassettes cannot be saved in {self.folder}: {existing} is not a writable folder."
            )

    def check_readable(self) -> None:
        paths = sorted(self.folder.glob("*.json"))
        if not paths:
            raise BadInput(
                f"There are no cassettes to replay in {self.project.show(self.folder)}.",
                cure='Record some with model.mode = "record", or name their folder in "model.cassette".',
            )
        for path in paths:
            self._read(path)

    def load(self, key: str) -> Cassette | None:
        path = self.path(key)
        return self._read(path) if path.exists() else None

    def save(self, cassette: Cassette) -> None:
        """Replace the scenario's file in one step, so that parallel workers never leave half of one."""
        path = self.path(cassette.scenario)
        text = json.dumps(mask(cassette.model_dump(exclude_defaults=True)), indent=2, ensure_ascii=False)
        try:
            save_whole(path, f"{text}\n".encode(errors="backslashreplace"))
        except OSError as error:
            raise Broken(f"Cannot save the cassette {path}: {error.strerror}.") from None

    def _read(self, path: Path) -> Cassette:
        name = self.project.show(path)
        try:
            data = json.loads(read_text(path))
        except ValueError as error:
            raise BadInput(f"The cassette {name} is not valid JSON: {error}.", cure=HOW_TO_RECORD) from None
        found = data.get("format") if isinstance(data, dict) else None
        if found not in (1, FORMAT):
            raise BadInput(
                f"The cassette {name} should have format 1 or {FORMAT}, but has {found or 'none'}.",
                cure="Record it again, or replay it with the version of hubspec that made it.",
            )
        return validate(Cassette, data, name)
