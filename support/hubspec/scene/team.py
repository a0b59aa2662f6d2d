"""What I do with a team of agents."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from hubspec.conversation import Collaboration, Phase
from hubspec.errors import BadInput, Failed, HubspecError
from hubspec.scene.preparation import Preparation
from hubspec.targets.capabilities import Brief, Job, PlannedTask, Teamwork

if TYPE_CHECKING:
    from hubspec.scene.scene import Scene

OTHER_GOAL = "Tidy up the release notes"


@dataclass(frozen=True)
class Mark:
    """How the collaboration stood before my last action."""

    before: Collaboration | None = None
    phases: int = 0
    """How many entries of its history are old."""


class Team:
    def __init__(self, scene: "Scene") -> None:
        self.members: tuple[str, ...] = ()
        self.rounds: int | None = None
        self.messages: int | None = None
        self.options = ""
        self.preparation = Preparation("asking the team")
        self.since = Mark()
        self._scene = scene
        self._job: Job | None = None
        self._seen: dict[Job, Collaboration] = {}

    @property
    def has_job(self) -> bool:
        return self._job is not None

    @property
    def job(self) -> Job:
        """The collaboration that I started last."""
        if self._job is None:
            raise Failed("No collaboration has started.", cure="First ask the team to do something.")
        return self._job

    def state(self, job: Job | None = None) -> Collaboration:
        job = job or self.job
        self._seen[job] = job.state()
        return self._seen[job]

    def states(self) -> list[Collaboration]:
        """How each collaboration of the scenario stands now."""
        return [self.state(job) for job in list(self._seen)]

    def form(self, names: Sequence[str]) -> None:
        self.members = tuple(map(self._scene.cast.agent, names))
        if len(set(self.members)) < len(self.members):
            raise BadInput(f"The roster makes one agent of two in this team: {', '.join(self.members)}.")

    def limit(self, *, rounds: int | None = None, messages: int | None = None) -> None:
        self.rounds, self.messages = rounds or self.rounds, messages or self.messages
        self.preparation.add("the discussion's budget")

    def ask(self, goal: str) -> None:
        if not self.members:
            raise BadInput("There is no team yet.", cure="Begin with: Given a team of Architect and Backend")
        options, workspace = self._scene.options, self._scene.workspace
        rounds, messages = options.rounds or self.rounds, options.messages or self.messages
        brief = Brief(self.members, self._scene.fill(goal), rounds, messages, workspace.bound_source)
        brief = replace(brief, setting=self._scene.chat.setting, options=self.options)
        self._begin()
        self._take_up(self._teamwork.collaborate(brief))

    def write_runbook(self, tasks: Sequence[PlannedTask]) -> None:
        tasks = [replace(task, owner=self._scene.cast.agent(task.owner)) for task in tasks]
        members = tuple(dict.fromkeys([*self.members, *(task.owner for task in tasks)]))
        brief = Brief(members, f"Carry out: {tasks[-1].title}", source=self._scene.workspace.bound_source)
        self._begin()
        self._take_up(self._teamwork.write_runbook(brief, tasks))
        self.members = members

    def start_another(self, goal: str = OTHER_GOAL, names: Sequence[str] = (), *, here: bool) -> None:
        """Its workspace is never confirmed, so it stays in the executing phase whatever the model does."""
        cast = self._scene.cast
        members = tuple(map(cast.agent, names)) or self.members or (cast.agent("Assistant"),)
        job = self._teamwork.write_runbook(
            Brief(members, goal), [PlannedTask(members[0], goal)], elsewhere=not here
        )
        job.approve()
        if (phase := self.state(job).phase) is not Phase.EXECUTING:
            raise Failed(
                f"The other collaboration is in the {phase} phase after its approval, not executing."
            )

    def approve(self) -> None:
        self._scene.begin_action(changes_phase=True)
        self.job.approve()
        self._scene.workspace.furnish(self.state())

    def revise(self, feedback: str) -> None:
        self._scene.begin_action(changes_phase=True)
        self.job.revise(self._scene.fill(feedback))

    def confirm_workspace(self, source: Path | None = None) -> None:
        self._scene.begin_action()
        self.job.confirm_workspace(source)

    def cancel(self) -> None:
        self._scene.begin_action(changes_phase=True)
        self.job.cancel()

    def mark(self, *, changes_phase: bool) -> None:
        """After an action that leaves the phase alone, the present phase still counts as reached."""
        if self._job:
            state = self.state()
            self.since = Mark(state, len(state.history) - (0 if changes_phase else 1))

    def read(self) -> None:
        if self._job:
            self._job.room.read()

    def last_seen(self) -> list[Collaboration]:
        """Each collaboration, the current one first. Never raises: it serves the report of a failure."""
        if self._job and self._scene.session.is_responsive:
            with contextlib.suppress(HubspecError):
                self.state()
        return [self._seen[job] for job in sorted(self._seen, key=lambda job: job is not self._job)]

    @property
    def _teamwork(self) -> Teamwork:
        return self._scene.capability(Teamwork)

    def _begin(self) -> None:
        self._scene.begin_action()
        self.preparation.use()

    def _take_up(self, job: Job) -> None:
        self._job, self.since = job, Mark()
        self.state()
