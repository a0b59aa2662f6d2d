"""The folder that holds features/, fixtures/ and profiles/."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

_PACKAGE = Path(__file__).parents[1]
STARTER = _PACKAGE / "starter" if (_PACKAGE / "starter").is_dir() else _PACKAGE.parents[1]
"""The features, fixtures and profiles that ship with hubspec: in the wheel, or else in the checkout."""


@dataclass(frozen=True)
class Project:
    root: Path

    @classmethod
    def around(cls, path: Path | None = None) -> Self:
        """The project that holds `path` or the current folder, found as behave finds it."""
        start = (path or Path.cwd()).resolve()
        for folder in (start, *start.parents):
            if (folder / "steps").is_dir() or (folder / "environment.py").is_file():
                return cls(folder)
        return cls(start)

    def find(self, relative: str) -> Path | None:
        """The project's own file of that name, or else the one that ships with hubspec."""
        return next((root / relative for root in (self.root, STARTER) if (root / relative).exists()), None)

    def names(self, folder: str, pattern: str) -> list[str]:
        """What `find` can find in `folder`, without extensions."""
        return sorted({path.stem for root in (self.root, STARTER) for path in (root / folder).glob(pattern)})

    def show(self, path: Path) -> str:
        """`path` as short as it can be said."""
        for root in (self.root, STARTER):
            if path.is_relative_to(root):
                return path.relative_to(root).as_posix()
        return str(path)
