"""Execution: tasks go out as they become ready, and a recap closes the work."""

from dataclasses import dataclass, field

from hubspec.practice import prompts
from hubspec.practice.agents import Speaker
from hubspec.practice.changes import FileChanges
from hubspec.practice.collaboration import Collaboration
from hubspec.practice.facilitator import Facilitator
from hubspec.practice.messages import Message
from hubspec.practice.plans import Task
from hubspec.practice.replies import TaskStatus, tasks_reported_done
from hubspec.practice.rules import Rules
from hubspec.practice.turns import Background
from hubspec.practice.wire import timestamp


@dataclass
class Execution:
    rules: Rules
    background: Background
    facilitator: Facilitator
    changes: FileChanges
    _under_way: set[Task] = field(default_factory=set)

    def advance(self, collaboration: Collaboration) -> None:
        """Hand out every task that has become ready; after the last one, ask for the recap."""
        if collaboration.phase != "executing" or not self.rules.may_hand_out_tasks(collaboration):
            return
        for task in collaboration.tasks:
            if task.status == "pending" and not task.dispatched and self.rules.is_ready(task, collaboration):
                self._hand_out(collaboration, task)
        if not collaboration.unfinished_tasks and "final" not in collaboration.recaps:
            request = self.facilitator.request_recap(collaboration, "final")
            self.background.start(collaboration.id, self._wrap_up(collaboration, request))

    def resume(self, collaboration: Collaboration) -> None:
        """Hand out again each task that its owner answered without completing."""
        for task in collaboration.unfinished_tasks:
            if task not in self._under_way:
                task.status, task.dispatched = "pending", False
        self.advance(collaboration)

    def record(self, collaboration: Collaboration, task: Task, status: TaskStatus, output: str) -> None:
        if task.status == "completed":
            return
        task.status, task.output, task.updated_at = status, output, timestamp()
        text = f"📌 Task update: **{task.title}** is now **{status}**."
        self.facilitator.announce(
            collaboration, text, task_id=task.id, task_status=status, task_output=output
        )
        self.advance(collaboration)

    def finish(self, collaboration: Collaboration) -> None:
        collaboration.phase = "completed"
        if collaboration.discussion:
            collaboration.discussion.status = "converged"
        total = len(collaboration.tasks)
        done = total - len(collaboration.unfinished_tasks)
        text = f"✅ Collaboration `{collaboration.short_id}` completed ({done}/{total} tasks done)."
        self.facilitator.announce(collaboration, text)

    def _hand_out(self, collaboration: Collaboration, task: Task) -> None:
        owner = task.owner = task.owner or collaboration.team[0]
        task.dispatched = True
        self._under_way.add(task)
        details = f"\n\n{task.description}" if task.description != task.title else ""
        request = self.facilitator.address(
            collaboration,
            owner,
            "collaboration_task",
            f"@{owner.name} -- Your assigned task:\n\n**{task.title}**{details}",
            task_id=task.id,
            task_status=task.status,
            task_assigned_to=owner.id,
        )
        work = self._carry_out(collaboration, task, owner, request, _materials(collaboration, task))
        self.background.start(collaboration.id, work).add_done_callback(
            lambda _: self._under_way.discard(task)
        )

    async def _carry_out(
        self, collaboration: Collaboration, task: Task, owner: Speaker, request: Message, sections: list[str]
    ) -> None:
        async with self.facilitator.hear(collaboration, owner, request, sections) as reply:
            if reply is None:
                self.record(collaboration, task, "blocked", "The model gave no reply.")
                return
            self.changes.register_from(reply, collaboration.workspace)
            if collaboration.discussion:
                collaboration.discussion.messages.append(reply)
            reported = tasks_reported_done(reply.content)
            for number, other in enumerate(collaboration.tasks, 1):
                if number in reported and other is not task:
                    self.record(collaboration, other, "completed", f"Reported by @{owner.name}.")
            self.record(collaboration, task, self.rules.task_status(reply.content), reply.content)
            reply.metadata |= {"task_id": task.id, "task_status": task.status}

    async def _wrap_up(self, collaboration: Collaboration, request: Message) -> None:
        await self.facilitator.hear_recap(collaboration, "final", request)
        if collaboration.phase == "executing":
            self.finish(collaboration)


def _materials(collaboration: Collaboration, task: Task) -> list[str]:
    """What the owner gets with a task: the results it builds on, and the files as they are now."""
    workspace = collaboration.workspace
    return [
        prompts.progress(map(collaboration.task, task.dependencies)),
        prompts.workspace_files(workspace, f"{task.description} {collaboration.goal}") if workspace else "",
        prompts.EXECUTION,
    ]
