"""What a person can do to a collaboration, and the phase that each action leads to.

/collaborate -> planning <-> reviewing -> executing -> completed
/runbook     -> draft     -> reviewing                 cancelled, from any open phase
"""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hubspec.practice.changes import FileChanges
from hubspec.practice.channels import Channel, Channels
from hubspec.practice.collaboration import OPEN_PHASES, Collaboration, Collaborations, Discussion
from hubspec.practice.execution import Execution
from hubspec.practice.facilitator import Facilitator
from hubspec.practice.planning import Planning
from hubspec.practice.plans import Task
from hubspec.practice.rules import Rules
from hubspec.practice.turns import Background
from hubspec.practice.wire import Refusal
from hubspec.practice.workspace import Workspace


@dataclass
class Lifecycle:
    rules: Rules
    home: Path
    channels: Channels
    collaborations: Collaborations
    background: Background
    changes: FileChanges
    facilitator: Facilitator
    planning: Planning
    execution: Execution

    def create(self, collaboration: Collaboration) -> None:
        self.rules.check_room_for_another(self.collaborations.open())
        if paused := [agent.name for agent in collaboration.team if agent.paused]:
            raise Refusal(f"@{paused[0]} is paused")
        self.collaborations.add(collaboration)
        channel = Channel(
            collaboration.channel, "collaboration", collaboration.title, collaboration.created_by
        )
        self.channels.open(channel, collaboration.team)
        details = f"(ID: `{collaboration.short_id}`)\n\n**Goal:** {collaboration.goal}"
        if collaboration.source == "runbook":
            self.facilitator.announce(collaboration, f"📋 **Runbook created** {details}")
        else:
            self.planning.begin(collaboration, f"🤝 **Collaboration Started** {details}")

    def check_graph(self, tasks: Sequence[Task]) -> None:
        known = {task.id for task in tasks}
        if len(known) < len(tasks):
            raise Refusal("two tasks have the same id")
        if unknown := {earlier for task in tasks for earlier in task.dependencies} - known:
            raise Refusal(f"unknown dependency: {min(unknown)}")
        if cycle := self.rules.find_cycle(tasks):
            raise Refusal(f"dependency cycle detected: {cycle}")

    def set_tasks(self, collaboration: Collaboration, tasks: list[Task]) -> None:
        self.rules.check_phase(collaboration, "draft", "reviewing")
        self.check_graph(tasks)
        collaboration.tasks, collaboration.plan.cycle = tasks, ""

    def submit(self, collaboration: Collaboration) -> None:
        """Put a runbook up for review, or cut a discussion short."""
        self.rules.check_phase(collaboration, "draft", "planning")
        if discussion := collaboration.discussion:
            self.background.stop(collaboration.id)
            discussion.status = "cancelled"
            self.planning.conclude(collaboration, discussion)
        elif collaboration.tasks:
            collaboration.phase, collaboration.plan.status = "reviewing", "proposed"
            self.facilitator.announce(collaboration, "📋 The runbook is up for review.")
        else:
            raise Refusal("a runbook needs at least one task")

    def revise(self, collaboration: Collaboration, feedback: str) -> None:
        self.rules.check_phase(collaboration, "reviewing")
        collaboration.feedback = feedback
        self.planning.begin(collaboration, f"📝 **Plan Revision Requested**\n\n**Feedback:** {feedback}")

    def approve(self, collaboration: Collaboration) -> None:
        self.rules.check_phase(collaboration, "reviewing")
        self.rules.check_recap_is_in(collaboration)
        self.rules.check_origin_is_free(collaboration, self.collaborations.open())
        if collaboration.plan.cycle:
            raise Refusal(f"dependency cycle detected: {collaboration.plan.cycle}")
        if collaboration.repository:
            self._bind_repository(collaboration, collaboration.repository)
        elif collaboration.execution_mode == "sandbox":
            collaboration.workspace = self._new_workspace(collaboration.id)
        collaboration.tasks = collaboration.tasks or _one_task_each(collaboration)
        collaboration.phase, collaboration.plan.status = "executing", "approved"
        collaboration.planning_discussion = collaboration.discussion
        collaboration.discussion = Discussion(f"Execution Q&A: {collaboration.description}")
        waiting = "" if collaboration.acknowledged else " Tasks go out once the workspace is confirmed."
        self.facilitator.announce(collaboration, f"▶️ Execution has begun.{waiting}")
        self.execution.advance(collaboration)

    def acknowledge(self, collaboration: Collaboration, source_path: str) -> None:
        """Confirm the workspace. Only a worktree has a use for the source."""
        self.rules.check_phase(collaboration, "executing")
        if collaboration.acknowledged:
            return
        if collaboration.execution_mode == "worktree":
            if not (repository := Workspace.at(source_path)):
                raise Refusal("source repository path is required for worktree execution")
            self._bind_repository(collaboration, repository)
        collaboration.acknowledged = True
        self.facilitator.announce(collaboration, "✅ **Collaboration workspace ready**")
        self.execution.advance(collaboration)

    def resume(self, collaboration: Collaboration) -> None:
        self.rules.check_phase(collaboration, "executing")
        self.execution.resume(collaboration)

    def complete_task(self, collaboration: Collaboration, task_id: str) -> None:
        self.rules.check_phase(collaboration, "executing")
        self.execution.record(
            collaboration, collaboration.task(task_id), "completed", "Completed by the user."
        )

    def complete(self, collaboration: Collaboration, *, force: bool) -> None:
        if collaboration.phase == "completed":
            return
        self.rules.check_phase(collaboration, "executing")
        if collaboration.unfinished_tasks and not force:
            raise Refusal(
                f"{len(collaboration.unfinished_tasks)} task(s) still open; add --force to close anyway"
            )
        self._stop_work(collaboration)
        for task in collaboration.unfinished_tasks:
            task.status = "completed"
        self.execution.finish(collaboration)

    def cancel(self, collaboration: Collaboration) -> None:
        self.rules.check_phase(collaboration, *OPEN_PHASES)
        collaboration.phase = "cancelled"
        if collaboration.discussion and collaboration.discussion.status == "active":
            collaboration.discussion.status = "cancelled"
        if self.rules.is_called_off(collaboration):
            self._stop_work(collaboration)
            for change in self.changes.pending():
                if change.channel == collaboration.channel:
                    self.changes.reject(change, "The collaboration was cancelled.")
        self.facilitator.announce(collaboration, "🛑 The work has been called off.")

    def _stop_work(self, collaboration: Collaboration) -> None:
        self.background.stop(collaboration.id)
        if channel := self.channels.find(collaboration.channel):
            self.background.stop(channel.id)
        for recap in collaboration.recaps.values():
            if recap.status == "pending":
                recap.status = "failed"

    def _bind_repository(self, collaboration: Collaboration, repository: Workspace) -> None:
        """A person who named the folder has confirmed it. A worktree is a copy of it."""
        if collaboration.execution_mode == "worktree":
            collaboration.workspace = self._new_workspace(f"worktrees/{collaboration.id}", copy_of=repository)
        else:
            collaboration.workspace = repository
        collaboration.repository, collaboration.acknowledged = repository, True

    def _new_workspace(self, name: str, copy_of: Workspace | None = None) -> Workspace:
        root = self.home / "collaborations" / name
        if copy_of and root.is_relative_to(copy_of.root):
            raise Refusal("the source repository contains the hub's home, so it cannot be copied there")
        try:
            root.mkdir(parents=True, exist_ok=True)
            if copy_of:
                without_git = shutil.ignore_patterns(".git")
                shutil.copytree(copy_of.root, root, symlinks=True, ignore=without_git, dirs_exist_ok=True)
        except OSError as error:
            raise Refusal(f"could not make the workspace: {error}", 500) from None
        return Workspace(root.resolve())


def _one_task_each(collaboration: Collaboration) -> list[Task]:
    """As on the real hub, a plan with no tasks gives each agent a share of the goal."""
    numbered = enumerate(collaboration.team, 1)
    return [
        Task(f"Collaboration workstream {number}", collaboration.goal, agent) for number, agent in numbered
    ]
