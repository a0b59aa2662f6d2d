"""Editing a runbook, steering its tasks by hand, and the hub's own records of the result."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any

from hamcrest import equal_to

from hubspec.checks import Check, Scope, Worded, fields
from hubspec.conversation import Approval, FileChange
from hubspec.errors import NothingToCheck
from hubspec.scene.core import Core, Part
from hubspec.scene.team.plan import Plan
from hubspec.scene.turns import After
from hubspec.targets.capabilities import Controls, FileChanges, Records

_TASK = re.compile(r"\{task (\d{1,4})\}")


class Runbooks(Part):
    def __init__(self, core: Core, plan: Plan) -> None:
        super().__init__(core)
        self._plan = plan

    def edit(self, cells: Mapping[str, str], number: int | None = None) -> None:
        values, task = fields.as_values(self._filled(cells)), self._plan.task(number) if number else None
        self._act(lambda controls: controls.edit(self._started.state(), values, task))

    def act_on_runbook(self, action: str) -> None:
        self._act(lambda controls: controls.act_on_runbook(self._started.state(), action))

    def act_on_work(self, action: str) -> None:
        self._act(lambda controls: controls.act_on_work(self._started.state(), action))

    def act_on_task(self, number: int, action: str, name: str = "") -> None:
        task, agent = self._plan.task(number), name and self._cast.agent(name)
        self._act(lambda controls: controls.act_on_task(self._started.state(), task, action, agent))

    def suggestion(self, name: str, title: str) -> Check:
        def read() -> str:
            controls = self._target.capability(Controls)
            return controls.suggested_owner(self._started.state(), title) or "nobody"

        matcher = Worded(equal_to(self._cast.agent(name)), "suggests {}".format)
        return Check.of("The hub", read, self._scopes.now, matcher)

    def decide_last_change(self, *, approve: bool) -> None:
        self._turns.begin(After.QUIET)
        last = self._last_change()
        path = self._records.record_of_change(last.id).get("file_path", "")
        self._target.capability(FileChanges).decide(FileChange(last.id, path, ""), approve=approve)

    def collaboration_with(self, cells: Mapping[str, str]) -> Check:
        def read() -> Any:
            return self._records.record_of(self._started.state())

        return _having("The collaboration", read, self._scopes.collaboration, self._filled(cells))

    def last_change_with(self, cells: Mapping[str, str]) -> Check:
        def read() -> Any:
            return self._records.record_of_change(self._last_change().id)

        return _having("The last file change", read, self._scopes.conversation, cells)

    def listing(self) -> Check:
        def read() -> list[str]:
            return self._records.open_in(self._started.state().channel)

        def no(ids: list[str]) -> str:
            return f"is not the one that its channel lists as open: that is {', '.join(ids) or 'none'}"

        matcher = Worded(equal_to([self._started.state().id]), "is listed as open", no)
        return Check.of("The collaboration", read, self._scopes.now, matcher)

    def working_folder(self) -> Check:
        def read() -> str | None:
            return self._started.state().working_directory or None

        matcher = Worded(os.path.isdir, "exists", "does not exist")
        return Check.of("The team's folder", read, self._scopes.now, matcher, "The team works in no folder")

    @property
    def _records(self) -> Records:
        return self._target.capability(Records)

    def _act(self, action: Callable[[Controls], None]) -> None:
        self._turns.begin(After.NOTHING)
        action(self._target.capability(Controls))
        self._target.session.refresh()

    def _filled(self, cells: Mapping[str, str]) -> dict[str, str]:
        def task_id(found: re.Match[str]) -> str:
            return self._plan.task(int(found[1])).id

        return {name: _TASK.sub(task_id, self._cast.fill(cell)) for name, cell in cells.items()}

    def _last_change(self) -> Approval:
        if not (asked := self._timeline.select(Approval)):
            raise NothingToCheck("No file change was proposed.")
        return max(asked, key=lambda each: each.at)


def _having(name: str, read: Callable[[], Any], scope: Scope, expected: Mapping[str, str]) -> Check:
    def no(found: Any) -> str:
        return f"differs: {'; '.join(fields.differences(found, expected))}"

    matcher = Worded(fields.has_fields(expected), "has those fields", no)
    return Check.of(name, read, scope, matcher, awaited=True)
