"""Delivered files found by a pattern of names, and approving only some changes."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from hubspec.checks.amounts import Amount
from hubspec.checks.file_mentions import files_in
from hubspec.checks.subjects import Passage, Subject
from hubspec.errors import Failed
from hubspec.scene.files import Files
from hubspec.scene.scene import Scene
from hubspec.targets.capabilities import FileChanges
from hubspec.text.folding import fold
from hubspec.text.wording import count, quoted


class Deliveries:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def approve(self, amount: Amount | None, path: str | None) -> None:
        """Those whose path contains `path`. Without an amount, there may be none."""
        scene, changes = self._scene, self._scene.capability(FileChanges)
        scene.replies.wait_for_previous()
        scene.waiting.settle()
        pending = changes.pending()
        chosen = [each for each in pending if fold(scene.fill(path or "")) in fold(each.path)]
        if amount and len(chosen) not in amount:
            message = f"The hub holds {count(len(chosen), 'such file change')} for approval, not {amount}."
            raise Failed(message, details=[each.path for each in pending])
        scene.begin_action()
        for change in chosen:
            changes.decide(change, approve=True)

    def first(self, patterns: Sequence[str]) -> Subject:
        def read() -> Sequence[Passage]:
            self._scene.replies.wait_for_previous()
            self._scene.waiting.settle(lambda: bool(self._like(patterns[:1])))
            if not (names := self._like(patterns)):
                raise Failed(f"No file like {quoted(patterns, 'or')} was delivered.")
            return self._scene.part(Files).text(names[0]).read()

        return Subject(read, self._scene.waiting.settle, may_be_empty=True)

    def expect_count(self, amount: Amount, pattern: str, besides: Sequence[str]) -> None:
        def names() -> list[str]:
            return [name for name in self._like([pattern]) if PurePosixPath(name).name not in besides]

        self._scene.replies.wait_for_previous()
        self._scene.waiting.settle(lambda: amount.is_open and len(names()) in amount)
        if len(found := names()) not in amount:
            message = f'The target wrote {count(len(found), "file")} like "{pattern}", not {amount}.'
            raise Failed(message, details=found)

    def _like(self, patterns: Sequence[str]) -> list[str]:
        """In the order of the patterns."""
        workspace = self._scene.workspace
        root = workspace.root()
        written = [name for name in files_in(root) if not workspace.is_untouched(name, root)]
        filled = [self._scene.fill(pattern).lower() for pattern in patterns]
        return [name for pattern in filled for name in written if fnmatchcase(name.lower(), pattern)]
