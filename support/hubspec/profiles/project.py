"""The folder that holds features/, fixtures/ and profiles/."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

_PACKAGE = Path(__file__).parents[1]
STARTER = _PACKAGE / "starter" if (_PACKAGE / "starter").is_dir() else _PACKAGE.parents[1]
"""The features, fixtures and profiles that ship with hubspec: in the wheel, or else in the checkout."""


def _holds_code(folder: Path) -> bool:
    return (folder / "steps").is_dir() or (folder / "environment.py").is_file()


def _root_of(code: Path) -> Path:
    """The project of the steps in `code`, which may be a folder such as features/ or tests/features/."""
    if any((code / name).exists() for name in ("features", "profiles", "behave.ini", "pyproject.toml")):
        return code
    for above in code.parents[:2]:
        if (above / "steps").is_dir():
            return code
        if any(above.glob("profiles/*.toml")):
            return above
    return code.parent if code.name == "features" and not (code / "fixtures").is_dir() else code


@dataclass(frozen=True)
class Project:
    root: Path
    code: Path | None = field(default=None, compare=False)
    """The folder with steps/ and environment.py, if known. behave's tutorial has them inside features/."""

    @classmethod
    def around(cls, path: Path | None = None) -> Self:
        """The project that holds `path` or the current folder, found as behave finds it."""
        start = (path or Path.cwd()).resolve()
        for folder in (start, *start.parents):
            for code in (folder, folder / "features"):
                if _holds_code(code):
                    return cls(_root_of(code), code)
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
