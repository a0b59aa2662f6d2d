"""What I do with a team of agents."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from hubspec.conversation import Phase
from hubspec.errors import BadInput, Failed
from hubspec.profiles import Options
from hubspec.scene.core import Core, Part
from hubspec.scene.late_givens import Preparation
from hubspec.scene.turns import After
from hubspec.scene.workspace.editor import Editor
from hubspec.targets.capabilities import Brief, CollaborationHandle, Collaborations, PlannedTask

OTHER_GOAL = "Tidy up the release notes"


class Team(Part):
    def __init__(self, core: Core, editor: Editor, options: Options) -> None:
        super().__init__(core)
        self.preparation = Preparation("asking the team")
        self._editor, self._workspace, self._options = editor, editor.workspace, options
        self._brief = Brief((), "")

    def form(self, names: Sequence[str]) -> None:
        members = self._started.team = tuple(map(self._cast.agent, names))
        if len(set(members)) < len(members):
            raise BadInput(f"The roster makes one agent of two in this team: {', '.join(members)}.")

    def limit(self, *, rounds: int | None = None, messages: int | None = None) -> None:
        self._brief = replace(
            self._brief, rounds=rounds or self._brief.rounds, messages=messages or self._brief.messages
        )
        self.preparation.add("the discussion's budget")

    def start_with(self, options: str) -> None:
        self._brief = replace(self._brief, options=options)
        self.preparation.add("the collaboration's options")

    def work_in_workspace(self) -> None:
        self._workspace.bound_source = self._workspace.require_copy()
        self.preparation.add("where the team works")

    def ask(self, goal: str) -> None:
        if not self._started.team:
            raise BadInput("There is no team yet.", cure="Begin with: Given a team of Architect and Backend")
        rounds = self._options.rounds or self._brief.rounds
        messages = self._options.messages or self._brief.messages
        source = self._workspace.bound_source
        setting = replace(self._editor.setting, workspace=self._workspace.copy)
        brief = Brief(
            self._started.team, self._cast.fill(goal), rounds, messages, source, setting, self._brief.options
        )
        self._start(lambda: self._service.collaborate(brief))

    def write_runbook(self, tasks: Sequence[PlannedTask]) -> None:
        tasks = [replace(task, owner=self._cast.agent(task.owner)) for task in tasks]
        members = tuple(dict.fromkeys([*self._started.team, *(task.owner for task in tasks)]))
        goal = f"Carry out: {tasks[-1].title}"
        brief = Brief(members, goal, source=self._workspace.bound_source, options=self._brief.options)
        self._start(lambda: self._service.write_runbook(brief, tasks))
        self._started.team = members

    def start_another(self, goal: str = OTHER_GOAL, names: Sequence[str] = (), *, here: bool) -> None:
        """Its workspace is never confirmed, so it stays in the executing phase whatever the model does."""
        members = (
            tuple(map(self._cast.agent, names)) or self._started.team or (self._cast.agent("Assistant"),)
        )
        tasks = [PlannedTask(members[0], goal)]
        other = self._service.write_runbook(Brief(members, goal), tasks, elsewhere=not here)
        other.approve()
        if (phase := self._started.state(other).phase) is not Phase.EXECUTING:
            raise Failed(
                f"The other collaboration is in the {phase} phase after its approval, not executing."
            )

    def approve(self) -> None:
        self._change_phase().approve()
        self._workspace.copy_into_sandbox(self._started.state())

    def revise(self, feedback: str) -> None:
        self._change_phase().revise(self._cast.fill(feedback))

    def cancel(self) -> None:
        self._change_phase().cancel()

    def confirm_workspace(self, source: Path | None = None) -> None:
        self._turns.begin(After.NOTHING)
        self._started.latest.confirm_workspace(source)

    @property
    def _service(self) -> Collaborations:
        return self._target.capability(Collaborations)

    def _start(self, start: Callable[[], CollaborationHandle]) -> None:
        self._turns.begin(After.NOTHING)
        self.preparation.use()
        self._started.take_up(start())

    def _change_phase(self) -> CollaborationHandle:
        self._turns.begin(After.NOTHING)
        self._started.phase_is_old = True
        return self._started.latest
