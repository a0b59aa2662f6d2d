"""What `behave` would refuse to run, found without running anything."""

from collections.abc import Sequence
from pathlib import Path

from hubspec.gherkin.syntax import Finding
from hubspec.profiles import Project
from hubspec.runner.loading import Inspection, inspect_files, inspect_text

__all__ = ["Finding", "Inspection", "check_files", "check_text"]


def check_files(project: Project, paths: Sequence[str] = ()) -> Inspection:
    """`paths` are as behave takes them; without any, those that behave would run."""
    return inspect_files(paths, project)


def check_text(project: Project, text: str, path: Path | None = None) -> list[Finding]:
    """For an editor. `path` is where the text would be saved, which is where its spreadsheets are sought."""
    return inspect_text(text, project.root / (path or "features/unsaved.feature"), project)
