"""Changes to files that wait for my approval, and the files that the target has delivered."""

import os
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path, PurePosixPath

from hamcrest import empty

from hubspec.checks import Amount, Check, Evidence, Query, Subject, Worded
from hubspec.conversation import Approval
from hubspec.errors import BadInput, Failed
from hubspec.scene.core import Core, Part
from hubspec.scene.turns import After
from hubspec.scene.workspace.workspace import Workspace
from hubspec.targets.capabilities import FileChanges
from hubspec.text.decoding import read_text
from hubspec.text.folding import fold
from hubspec.text.wording import count, join, quoted, shorten


class Files(Part):
    def __init__(self, core: Core, workspace: Workspace) -> None:
        super().__init__(core)
        self._workspace = workspace

    def decide_all(self, *, approve: bool) -> None:
        self.proposal().verify()
        self._turns.begin(After.QUIET)
        for change in self._changes.pending():
            self._changes.decide(change, approve=approve)

    def approve_some(self, amount: Amount | None, path: str | None) -> None:
        """Those whose path contains `path`. Without an amount, there may be none."""
        self._turns.begin(After.QUIET)
        pending = self._changes.pending()
        chosen = [each for each in pending if fold(self._cast.fill(path or "")) in fold(each.path)]
        if amount and len(chosen) not in amount:
            message = f"The hub holds {count(len(chosen), 'such file change')} for approval, not {amount}."
            raise Failed(message, details=[each.path for each in pending])
        for change in chosen:
            self._changes.decide(change, approve=True)

    def proposal(self) -> Check:
        """One that waits for a decision. An agent's word that it has proposed one is not enough."""
        # A proposal always comes with a message, so the hub is asked again only after a new event.
        pending, events = cache(lambda _: self._changes.pending()), self._timeline.events
        matcher = Worded(bool, "A file change was proposed", "No file change was proposed")
        return Check.of("", lambda: pending(len(events)), self._scopes.activity, matcher, awaited=True)

    def no_proposal(self) -> Check:
        """None since my last action, and none from before it that could still be applied."""

        def proposed() -> list[str]:
            asked = self._timeline.select(Approval, since_last_action=True)
            return [each.path for each in self._changes.pending()] or [shorten(each.asked) for each in asked]

        scope = self._scopes.conversation if self._started else self._scopes.reply()
        return Check.of("", proposed, scope, Worded(empty(), "", "A file change was proposed", details=list))

    def text(self, name: str) -> Subject:
        """Of a file that the target has written."""
        name = self._relative(name)

        def read() -> str | None:
            return read_text(self._path(name)) if self._is_delivered(name) else None

        def missing() -> str:
            return f'The file "{name}" {self._why_missing(name)}'

        file = Subject.one(f'The file "{name}"', read, self._scopes.conversation, missing)
        return replace(file, may_be_empty=True)

    def delivery(self, name: str) -> Check:
        return Check(self._file(name), Worded(self._is_delivered, "exists", self._why_missing), awaited=True)

    def absence(self, name: str) -> Check:
        return Check(self._file(name), Worded(self._exists, "exists", "does not exist")).negated()

    def sameness(self, name: str) -> Check:
        def is_untouched(name: PurePosixPath) -> bool:
            if not (self._workspace.is_in_fixture(str(name)) or self._exists(name)):
                raise Failed(f'The file "{name}" is neither in the fixture nor in the workspace.')
            return self._is_untouched(name)

        no = "is not as it was in the fixture: it is new, changed or gone"
        return Check(self._file(name), Worded(is_untouched, "is as it was in the fixture", no))

    def any_change(self) -> Check:
        def read() -> list[str]:
            root = self._workspace.root()
            return [
                *self._workspace.written(root),
                *(f"{name} is gone" for name in self._workspace.removed(root)),
            ]

        matcher = Worded(bool, "has changed", "is as it was in the fixture", details=list)
        return Check.of("The workspace", read, self._scopes.conversation, matcher)

    def first(self, patterns: Sequence[str]) -> Subject:
        def begin() -> None:  # a later file may fit an earlier pattern
            self._scopes.conversation.begin()
            self._scopes.conversation.settle(lambda: bool(self._like(patterns[:1])))

        def read() -> Sequence[Evidence[str]]:
            return [passage for name in self._like(patterns)[:1] for passage in self.text(name).read()]

        missing = f"No file like {quoted(patterns, 'or')} was delivered"
        scope = replace(self._scopes.conversation, begin=begin)
        return Subject(read, scope, may_be_empty=True, missing=missing)

    def count(self, amount: Amount, pattern: str, besides: Sequence[str]) -> Check:
        def names() -> list[str]:
            return [name for name in self._like([pattern]) if PurePosixPath(name).name not in besides]

        matcher = amount.of("wrote", "file", f' like "{pattern}"', list)
        return Check.of("The target", names, self._scopes.conversation, matcher, awaited=amount.is_open)

    def working_folder(self, name: str) -> Check:
        wanted = self._cast.fill(name)

        def read() -> Path | None:
            return Path(found).resolve() if (found := self._started.state().working_directory) else None

        matcher = Worded(
            lambda found: found == (self._workspace.root() / wanted).resolve(),
            f'works in "{wanted}"',
            lambda found: f'works in {found}, not in "{wanted}" of the workspace',
        )
        return Check.of("The team", read, self._scopes.now, matcher, "The team works in no folder yet")

    @property
    def _changes(self) -> FileChanges:
        return self._target.capability(FileChanges)

    def _file(self, name: str) -> Query[PurePosixPath]:
        path = PurePosixPath(self._relative(name))
        return Query.one(f'The file "{path}"', lambda: path, self._scopes.conversation)

    def _path(self, name: str | PurePosixPath) -> Path:
        root = self._workspace.root()
        if not (root / name).resolve().is_relative_to(root.resolve()):
            raise BadInput(f'"{name}" is outside the workspace.')
        return root / name

    def _exists(self, name: PurePosixPath) -> bool:
        return os.path.lexists(self._path(name))

    def _is_untouched(self, name: str | PurePosixPath) -> bool:
        return self._workspace.is_untouched(str(name), self._workspace.root())

    def _is_delivered(self, name: str | PurePosixPath) -> bool:
        return self._path(name).is_file() and not self._is_untouched(name)

    def _like(self, patterns: Sequence[str]) -> list[str]:
        """In the order of the patterns."""
        written = self._workspace.written(self._workspace.root())
        filled = [self._cast.fill(pattern).lower() for pattern in patterns]
        return [name for pattern in filled for name in written if fnmatchcase(name.lower(), pattern)]

    def _why_missing(self, name: str | PurePosixPath) -> str:
        if waiting := [Path(change.path).name for change in self._changes.pending()]:
            return f"was not delivered: a change to {join(waiting)} waits for approval"
        if self._is_untouched(name):
            return "was not delivered: it is still just as it was in the fixture"
        written = self._workspace.written(self._workspace.root())
        return f"was not delivered: the target wrote {join(written[:10]) or 'no file'}"

    def _relative(self, name: str) -> str:
        if Path(name).anchor:
            raise BadInput(f'"{name}" should be a path inside the workspace, such as "docs/notes.md".')
        return self._cast.fill(name)
