"""How a collaboration stands: its phase, where it works, and how many tasks have got how far."""

import re
from collections.abc import Sequence
from pathlib import Path

from hubspec.checks.amounts import Amount
from hubspec.checks.subjects import Passage, Quantifier, Subject
from hubspec.conversation import Collaboration, Phase, TaskStatus
from hubspec.errors import Failed
from hubspec.scene.plan import Plan
from hubspec.scene.progress import Progress
from hubspec.scene.scene import Scene
from hubspec.text.wording import count, join, shorten

_DELIVERS_A_FILE = re.compile(r"write |\.md|collabs/", re.IGNORECASE)


class Standing:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._progress, self._plan = scene, scene.part(Progress), scene.part(Plan)

    def expect_phase(self, phases: Sequence[Phase]) -> None:
        if (phase := self._now().phase) not in phases:
            raise Failed(f"The collaboration is in the {phase} phase, not {join(phases, 'or')}.")

    def expect_source(self, *, bound: bool) -> None:
        if bool(source := self._now().source_directory) != bound:
            has = f"the source folder {source}" if source else "no source folder"
            raise Failed(f"The collaboration has {has}.")

    def expect_confirmation(self, *, confirmed: bool) -> None:
        if self._now().workspace_confirmed != confirmed:
            raise Failed(f"The workspace is {'not ' if confirmed else ''}confirmed.")

    def expect_working_folder(self, name: str) -> None:
        found, wanted = self._now().working_directory, self._scene.fill(name)
        if not found or Path(found).resolve() != (self._scene.workspace.root() / wanted).resolve():
            raise Failed(f'The team works in {found or "no folder yet"}, not in "{wanted}" of the workspace.')

    def expect_some_handed_out(self) -> None:
        self._progress.wait(lambda _: self._scene.team.job.handed_out(), lambda: "No task was handed out")

    def expect_tasks(self, amount: Amount, status: TaskStatus) -> None:
        def so_far() -> int:
            return sum(task.status is status for task in self._plan.tasks())

        def otherwise() -> str:
            return f"The plan has {count(so_far(), f'{status} task')}, not {amount}"

        if amount.is_open:
            self._progress.wait(lambda _: so_far() in amount, otherwise)
            return
        self._scene.waiting.settle()
        if so_far() not in amount:
            raise Failed(f"{otherwise()}.")

    def expect_file_tasks(self, amount: Amount) -> None:
        texts = [each.text for each in self._tasks()]
        if (found := sum(bool(_DELIVERS_A_FILE.search(text)) for text in texts)) not in amount:
            message = f"The plan has {count(found, 'task')} with a file to deliver, not {amount}."
            raise Failed(message, details=list(map(shorten, texts)))

    def tasks(self, quantifier: Quantifier) -> Subject:
        return Subject(self._tasks, quantifier=quantifier)

    def plan_and_titles(self) -> Subject:
        def read() -> list[Passage]:
            state = self._progress.after_planning()
            return [Passage("The plan", "\n".join([state.plan, *(task.title for task in state.tasks)]))]

        return Subject(read)

    def _tasks(self) -> list[Passage]:
        return [
            Passage(f"Task {each.number}", f"{each.title} {each.description}") for each in self._plan.tasks()
        ]

    def _now(self) -> Collaboration:
        self._scene.session.refresh()
        return self._scene.team.state()
