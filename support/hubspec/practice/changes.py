"""File changes: proposed by an agent, written only when a person approves."""

from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Literal

from hubspec.practice.agents import Speaker
from hubspec.practice.channels import Channels
from hubspec.practice.messages import Message, notice
from hubspec.practice.replies import Proposal, split_proposals
from hubspec.practice.rules import Rules
from hubspec.practice.wire import Json, Refusal, new_id, timestamp, unless_empty
from hubspec.practice.workspace import Workspace

LIFETIME = timedelta(minutes=30)


@dataclass
class FileChange:
    proposal: Proposal
    workspace: Workspace
    target: Path
    content: str
    agent: Speaker
    channel: str
    status: Literal["pending", "approved", "rejected"] = "pending"
    reason: str = ""
    id: str = field(default_factory=lambda: new_id()[:8])
    requested_at: str = field(default_factory=timestamp)
    expires_at: str = field(default_factory=lambda: timestamp(after=LIFETIME))
    decided_at: str = ""

    @property
    def is_pending(self) -> bool:
        return self.status == "pending" and timestamp() < self.expires_at

    def to_json(self) -> Json:
        decision = unless_empty(**{f"{self.status}_at": self.decided_at}, reason=self.reason)
        return {
            "id": self.id,
            "file_path": str(self.target),
            "status": self.status,
            **self._facts(),
            **decision,
        }

    def announcement(self) -> Message:
        operation, path = self.proposal.operation, self.proposal.path
        proposal = {
            "change_id": self.id,
            "file_path": path,
            "is_delete": operation == "delete",
            **self._facts(),
        }
        metadata = {"file_change_proposal": proposal, "registered_change_id": self.id}
        return Message(
            "file_change", self.channel, self.agent, f"📄 Proposing to {operation} file: {path}", metadata
        )

    def _facts(self) -> Json:
        return {
            "operation": self.proposal.operation,
            "new_content": self.content,
            "agent": self.agent.to_json(),
            "channel": self.channel,
            "requested_at": self.requested_at,
            "expires_at": self.expires_at,
        }


class FileChanges:
    def __init__(self, channels: Channels, rules: Rules, home: Path) -> None:
        self._channels = channels
        self._rules = rules
        self._home = home
        self._changes: dict[str, FileChange] = {}

    def pending(self) -> list[FileChange]:
        return [change for change in self._changes.values() if change.is_pending]

    def get(self, change_id: str) -> FileChange:
        if change := self._changes.get(change_id):
            return change
        raise Refusal(f"file change not found: {change_id}")

    def register_from(self, reply: Message, workspace: Workspace | None, *, asked_for: str = "") -> None:
        """Register what the reply proposes, and put what became of each proposal in place of its block."""
        text, proposals = split_proposals(reply.content, asked_for)
        outcomes = [self._register(proposal, reply, workspace) for proposal in proposals]
        reply.content = "\n\n".join([text, *dict.fromkeys(outcomes)]).strip()

    def approve(self, change: FileChange) -> None:
        _check_undecided(change)
        self._apply(change)
        change.status, change.decided_at = "approved", timestamp()
        self._channels.post(notice(change.channel, f"Applied change `{change.id}` to `{change.target}`."))

    def reject(self, change: FileChange, reason: str) -> None:
        _check_undecided(change)
        change.status, change.decided_at, change.reason = "rejected", timestamp(), reason

    def _register(self, proposal: Proposal, reply: Message, workspace: Workspace | None) -> str:
        try:
            if workspace is None:
                raise Refusal("no workspace is open")
            target = self._rules.target_of(proposal.path, workspace)
            content = _new_content(proposal, workspace)
        except Refusal as refusal:
            text = f"⚠️ @{reply.sender.name}'s change to `{proposal.path}` was not registered: {refusal}"
            self._channels.post(notice(reply.channel, text))
            return "The hub turned down my file change."
        change = FileChange(proposal, workspace, target, content, reply.sender, reply.channel)
        self._changes[change.id] = change
        self._channels.post(change.announcement())
        if not self._rules.needs_approval(proposal):
            self.approve(change)
        return "I submitted a file change proposal for you to approve."

    def _apply(self, change: FileChange) -> None:
        # Asked again, because a folder may have become a symbolic link since the proposal.
        target = self._rules.target_of(change.proposal.path, change.workspace)
        # Not one of the rules, so that no fault can lift it.
        if not {change.workspace.root, self._home} & set(target.parents):
            raise Refusal(f"path outside workspace: {change.proposal.path}")
        try:
            if change.proposal.operation == "delete":
                target.unlink()
            elif change.proposal.operation == "move":
                source = change.workspace.locate(change.proposal.moved_from)
                target.parent.mkdir(parents=True, exist_ok=True)
                source.rename(target)
            elif change.proposal.operation == "edit" and not target.is_file():
                raise Refusal(f"file does not exist: {change.proposal.path}")
            else:
                data = _new_content(change.proposal, change.workspace).encode()
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(data)
        except (OSError, UnicodeError) as error:
            raise Refusal(f"failed to execute file change: {error}") from None


def _check_undecided(change: FileChange) -> None:
    if not change.is_pending:
        raise Refusal(
            "file change expired" if change.status == "pending" else "file change already processed"
        )


def _new_content(proposal: Proposal, workspace: Workspace) -> str:
    if proposal.operation == "move":
        workspace.locate(proposal.moved_from)
    if proposal.operation in ("delete", "move"):
        return ""
    if proposal.operation not in ("create", "edit"):
        raise Refusal(f"the operation must be create, edit, move or delete, not {proposal.operation!r}")
    if proposal.new_text is None:
        raise Refusal("it has no fenced block with the new text")
    if proposal.operation == "create" or not proposal.old_text:
        return proposal.new_text
    current = workspace.read(proposal.path, limit=None)
    if proposal.old_text not in current:
        raise Refusal("the text to replace is not in the file")
    return current.replace(proposal.old_text, proposal.new_text, 1)
