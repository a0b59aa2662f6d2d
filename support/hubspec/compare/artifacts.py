"""How the files that scenarios saved differ between two runs."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hubspec.compare.comparison import Comparison
from hubspec.errors import BadInput
from hubspec.results import ScenarioInfo
from hubspec.text.wording import count

_MOST_LINES_COMPARED = 5000
"""Beyond this, difflib can take minutes."""
_MOST_LINES_SHOWN = 200


@dataclass(frozen=True, slots=True)
class ArtifactChange:
    scenario: ScenarioInfo
    name: str
    lines: list[str]
    """A unified diff without its header, or one sentence."""

    @property
    def title(self) -> str:
        return f'"{self.name}" of {self.scenario.title or self.scenario.location}'


def artifact_changes(comparison: Comparison, before: Path, after: Path) -> Iterator[ArtifactChange]:
    for each in comparison.changes:
        if each.before and each.after:
            old, new = each.before.result.artifacts, each.after.result.artifacts
            for name in old | new:
                if name not in old or name not in new:
                    lines = [f"Saved only in {'A' if name in old else 'B'}."]
                else:
                    lines = _diff(_lines(before, old[name]), _lines(after, new[name]))
                if lines:
                    yield ArtifactChange(each.scenario, name, lines)


def _lines(folder: Path, name: str) -> list[str]:
    path = folder / name
    if not path.resolve().is_relative_to(folder.resolve()):
        raise BadInput(f"{path} leads outside the folder of its run.")
    try:
        return path.read_text(encoding="utf-8", errors="replace").split("\n")
    except OSError as error:
        raise BadInput(f"Cannot read the artifact {path}: {error.strerror}.") from None


def _diff(old: list[str], new: list[str]) -> list[str]:
    if old != new and max(len(old), len(new)) > _MOST_LINES_COMPARED:
        return [f"They differ, but are too long to show how: {len(old)} and {len(new)} lines."]
    lines = list(difflib.unified_diff(old, new, lineterm="", n=2))[2:]
    hidden = len(lines) - _MOST_LINES_SHOWN
    return lines if hidden <= 0 else [*lines[:_MOST_LINES_SHOWN], f"... and {count(hidden, 'more line')}."]
