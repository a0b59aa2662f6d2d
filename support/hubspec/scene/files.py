"""Proposed changes, and files on disk."""

import os
from pathlib import Path

from hubspec.checks.file_mentions import files_in
from hubspec.checks.subjects import Passage, Subject
from hubspec.conversation import FileChange, Kind, Message
from hubspec.errors import BadInput, Failed
from hubspec.scene.progress import Progress
from hubspec.scene.scene import Scene
from hubspec.targets.capabilities import FileChanges
from hubspec.text.decoding import read_text
from hubspec.text.wording import join, shorten


class Files:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._workspace = scene, scene.workspace

    def wait_for_proposals(self) -> list[FileChange]:
        """Those that wait for a decision. An agent's word that it has proposed one is not enough."""
        scene = self._scene
        scene.replies.wait_for_previous()
        asked_at, pending = -1, list[FileChange]()

        def look() -> list[FileChange]:
            nonlocal asked_at, pending
            scene.read()
            if asked_at != len(scene.transcript.messages):  # a proposal always comes with a message
                asked_at, pending = len(scene.transcript.messages), self._changes.pending()
            return pending

        def otherwise() -> str:
            return "No file change was proposed"

        if scene.team.has_job:
            return scene.part(Progress).wait(lambda _: look(), otherwise)
        seconds = scene.profile.timeouts.reply
        return scene.waiting.until(
            look, seconds=seconds, otherwise=otherwise, stuck=lambda: "the reply has none"
        )

    def decide_all(self, *, approve: bool) -> None:
        self.wait_for_proposals()
        self._scene.waiting.settle()
        self._scene.begin_action()
        for change in self._changes.pending():
            self._changes.decide(change, approve=approve)

    def expect_no_proposal(self) -> None:
        """None since my last action, and none from before it that could still be applied."""
        scene = self._scene

        def registered() -> list[Message]:
            proposals = (each for each in scene.since_last_action() if each.kind is Kind.FILE_CHANGE)
            return [each for each in proposals if each.metadata.get("registered_change_id")]

        if not scene.team.has_job:
            scene.replies.wait()
        scene.waiting.settle(lambda: bool(registered()))
        if found := [change.path for change in self._changes.pending()] or [
            each.text for each in registered()
        ]:
            raise Failed("A file change was proposed:", details=[shorten(each) for each in found])

    def text(self, name: str) -> Subject:
        """Of a file that the target has written."""
        return Subject(
            lambda: [Passage(f'The file "{name}"', read_text(self.wait_for(name)))],
            self._scene.waiting.settle,
            may_be_empty=True,
        )

    def wait_for(self, name: str) -> Path:
        scene, name = self._scene, self._relative(name)
        scene.replies.wait_for_previous()

        def delivered() -> Path | None:
            root = self._workspace.root()
            path = _inside(root, name)
            return path if path.is_file() and not self._workspace.is_untouched(name, root) else None

        scene.waiting.settle(lambda: bool(delivered()))
        if path := delivered():
            return path
        raise Failed(f'The file "{name}" was not delivered: {self._why_missing(name)}.')

    def expect_absent(self, name: str) -> None:
        self._let_work_finish()
        if os.path.lexists(_inside(self._workspace.root(), self._relative(name))):
            raise Failed(f'The file "{name}" exists.')

    def expect_unchanged(self, name: str) -> None:
        self._let_work_finish()
        if not self._workspace.is_untouched(self._relative(name), self._workspace.root()):
            raise Failed(f'The file "{name}" is not as it was in the fixture: it is new, changed or gone.')

    @property
    def _changes(self) -> FileChanges:
        return self._scene.capability(FileChanges)

    def _why_missing(self, name: str) -> str:
        root = self._workspace.root()
        if waiting := [Path(change.path).name for change in self._changes.pending()]:
            return f"a change to {join(waiting)} waits for approval"
        if self._workspace.is_untouched(name, root):
            return "it is still just as it was in the fixture"
        written = [each for each in files_in(root) if not self._workspace.is_untouched(each, root)]
        return f"the target wrote {join(written[:10])}" if written else "the target wrote no file"

    def _let_work_finish(self) -> None:
        self._scene.replies.wait_for_previous()
        self._scene.waiting.settle()

    def _relative(self, name: str) -> str:
        if Path(name).is_absolute():
            raise BadInput(f'"{name}" should be a path inside the workspace, such as "docs/notes.md".')
        return self._scene.fill(name)


def _inside(root: Path, name: str) -> Path:
    if not (root / name).resolve().is_relative_to(root.resolve()):
        raise BadInput(f'"{name}" is outside the workspace.')
    return root / name
