"""Where the target works: a fresh copy of a fixture, or the hub's sandbox. We never write a deliverable."""

import contextlib
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from hubspec.checks.file_mentions import files_in
from hubspec.conversation import Collaboration
from hubspec.errors import BadInput, Broken, HubspecError, NothingToCheck
from hubspec.profiles import Project
from hubspec.profiles.loading import expand
from hubspec.scene.collaborations import Started
from hubspec.scene.late_givens import Preparation
from hubspec.text.decoding import read_text
from hubspec.text.wording import shorten, suggest

REPORTED_FILES = 50


def find_fixture(name: str, project: Project) -> Path:
    folder = project.find(f"fixtures/{name}")
    if folder is None or not folder.is_dir() or ".." in Path(name).parts:
        raise BadInput(
            f"There is no folder fixtures/{name}. {suggest(name, project.names('fixtures', '*/'))}"
        )
    return folder


class Workspace:
    def __init__(self, project: Project, prefix: str, started: Started, preparation: Preparation) -> None:
        self.copy: Path | None = None
        self.bound_source: Path | None = None
        """The copy, once the team has been told to work in it and not in a sandbox."""
        self._project, self._prefix, self._started, self._preparation = project, prefix, started, preparation
        self._fixture: Path | None = None
        self._in_sandbox: list[Path] = []
        self._scratch: list[Path] = []

    def make_copy(self, name: str) -> None:
        self._adopt(find_fixture(name, self._project))

    def make_copy_of_folder(self, path: str) -> None:
        self._adopt(self._find_folder(path))

    def copy_aside(self, path: str) -> Path:
        """A fresh copy of a folder that is not to be the workspace."""
        return self._copy(self._find_folder(path))

    def require_copy(self) -> Path:
        if self.copy is None:
            raise BadInput(
                "There is no workspace yet.", cure='Begin with: Given the workspace is a copy of "..."'
            )
        return self.copy

    def copy_into_sandbox(self, collaboration: Collaboration) -> None:
        """Put the fixture into the hub's sandbox, before any work starts there."""
        if self._fixture is None or self.bound_source or collaboration.workspace_confirmed:
            return
        sandbox = self.root()
        try:
            for name in files_in(self._fixture):
                if not (sandbox / name).exists():
                    (sandbox / name).parent.mkdir(parents=True, exist_ok=True)
                    self._in_sandbox.append(Path(shutil.copyfile(self._fixture / name, sandbox / name)))
        except OSError as error:
            raise Broken(
                f"Cannot put the fixture into the hub's sandbox, {sandbox}: {error.strerror}.",
                cure='Run hubspec as the hub\'s user, or add "shared-disk" to `lacks` in the profile.',
            ) from None

    def root(self) -> Path:
        """Where the target puts the work."""
        root = self._root(self._started.state() if self._started else None)
        if root is None:
            raise NothingToCheck("There is no workspace: no plan has been approved, and none was given.")
        if not root.is_dir():
            raise Broken(
                f"The target works in {root}, which is not on this machine.",
                cure='Run hubspec beside the target, or add "shared-disk" to `lacks` in the profile.',
            )
        return root

    def is_untouched(self, name: str, root: Path) -> bool:
        """Whether this is a file of the fixture, just as we put it there."""
        original = self._fixture / name if self._fixture else None
        if original is None or not original.is_file() or not (root / name).is_file():
            return False
        same_size = original.stat().st_size == (root / name).stat().st_size
        return same_size and original.read_bytes() == (root / name).read_bytes()

    def written(self, root: Path) -> list[str]:
        return [name for name in files_in(root) if not self.is_untouched(name, root)]

    def removed(self, root: Path) -> list[str]:
        return [
            name for name in (files_in(self._fixture) if self._fixture else ()) if not (root / name).is_file()
        ]

    def is_in_fixture(self, name: str) -> bool:
        return self._fixture is not None and (self._fixture / name).is_file()

    def delivered(self, collaborations: Sequence[Collaboration]) -> dict[str, str]:
        """The text of what is new or changed, for the report."""
        root = self._root(next(iter(collaborations), None))
        names = self.written(root) if root else []
        files = {}
        for name in names[:REPORTED_FILES]:
            with contextlib.suppress(HubspecError):  # not text, or too large to show
                files[name] = read_text((root or Path()) / name)
        return files

    def close(self, collaborations: Sequence[Collaboration], *, keep: bool) -> list[str]:
        """With `keep`, it only says where the workspace is."""
        if keep:
            folders = dict.fromkeys([self.copy, self._root(next(iter(collaborations), None))])
            return [f"Kept the workspace {each}." for each in folders if each]
        for path in self._in_sandbox:
            path.unlink(missing_ok=True)
        for folder in self._scratch:
            shutil.rmtree(folder, ignore_errors=True)
        return []

    def _adopt(self, fixture: Path) -> None:
        self._fixture, self.copy = fixture, self._copy(fixture)
        self._preparation.add("the workspace")

    def _find_folder(self, path: str) -> Path:
        path = expand(path, "This step", ("repository",))
        folder = self._project.find(path)
        if folder is None or not folder.is_dir():
            raise BadInput(f"There is no folder {path} to copy.", cure="Put it there, or correct the path.")
        return folder.resolve()

    def _copy(self, folder: Path) -> Path:
        """It keeps its parent folder's name, because a hub treats `collabs/<id>` as a team's output."""
        self._scratch.append(Path(tempfile.mkdtemp(prefix=f"{self._prefix}-")).resolve())
        if self._scratch[-1].is_relative_to(folder):
            raise BadInput(f"{folder} holds the temporary folder, so it cannot be copied there.")
        try:
            return Path(shutil.copytree(folder, self._scratch[-1] / folder.parent.name / folder.name))
        except OSError as error:
            raise BadInput(f"Cannot copy {folder}: {shorten(str(error))}") from None

    def _root(self, collaboration: Collaboration | None) -> Path | None:
        if collaboration and collaboration.working_directory:
            # A hub may work in a folder of the source; paths still count from the source itself.
            folder = Path(collaboration.working_directory)
            return self.copy if self.copy and folder.is_relative_to(self.copy) else folder
        return self.copy
