"""What the hub reads out of an agent's words: votes, task status, file proposals, shell commands."""

import re
from dataclasses import dataclass
from typing import Literal

from hubspec.practice.wire import Json

Vote = Literal["undecided", "agrees", "disagrees"]
TaskStatus = Literal["pending", "in_progress", "completed", "blocked"]

_FOR = re.compile(r"\b(i agree|agreed|looks good|lgtm|sounds good|i approve)\b", re.I)
_AGAINST = re.compile(r"\b(i disagree|i (do not|don['’]t) agree|i have concerns|needs rework)\b", re.I)

_STATUS_LINE = re.compile(
    r"^[ \t*`>-]*TASK_STATUS[ \t*]*:[ \t*]*(completed|blocked|in_progress)\b", re.I | re.M
)
_BLOCKED = re.compile(r"\b(blocked|stuck|cannot proceed)\b", re.I)
_DONE = re.compile(r"\b(done|completed|finished|implemented)\b", re.I)
_NOT_SO = re.compile(r"\b(not|never|no|nothing|cannot|almost|nearly|once|when|until|will)\b|n['’]t\b", re.I)

_REPORTED_DONE = re.compile(r"^[ \t*-]*Task (\d{1,4}) *[:—-]+ *(?:completed?|done) *$", re.I | re.M)

_PROPOSAL = re.compile(r"\[FILE_CHANGE\](.*?)\[/FILE_CHANGE\]\n?", re.S)
_OLD_TEXT = re.compile(r"^```old\n(.*?)\n```[ \t]*\n", re.S | re.M)
# Greedy, because a proposed Markdown file may hold fences of its own.
_NEW_TEXT = re.compile(r"^```\w*[ \t]*\n(.*)^```", re.S | re.M)
_LINE_NUMBER = re.compile(r"^ *\d+ \| ?", re.M)
_FILE_REQUEST = re.compile(r"\b(?:create|write|make) a (?:new )?file (?:called|named) ([\w./-]*\w)", re.I)

_SHELL_BLOCK = re.compile(r"^```(?:bash|sh|shell|zsh|console)[ \t]*\n(.*?)^```", re.S | re.M)
_READS_ONLY = re.compile(
    r"(ls|pwd|cd|cat|head|tail|grep|find|file|tree|wc|sort|uniq|which|whereis"
    r"|git (status|log|diff|show|branch))( |$)"
)
_MAY_WRITE = re.compile(
    r"[<>`]|\$\(| -(delete|exec\w*|ok\w*|fprint\w*|o|-output\S*)( |$)|^git branch .*-[dDmMf]"
)


@dataclass(frozen=True)
class Proposal:
    operation: str
    path: str
    old_text: str
    new_text: str | None
    moved_from: str = ""


def vote(text: str) -> Vote:
    if _AGAINST.search(text):
        return "disagrees"
    return "agrees" if _affirms(_FOR, text) else "undecided"


def task_status(text: str) -> TaskStatus:
    """A TASK_STATUS line decides. Without one, plain words do, unless their clause takes them back."""
    if stated := _STATUS_LINE.findall(text):
        text = stated[-1]
    if _affirms(_BLOCKED, text):
        return "blocked"
    return "completed" if _affirms(_DONE, text) else "in_progress"


def tasks_reported_done(text: str) -> set[int]:
    """The numbers in lines like "Task 2 - done"."""
    return set(map(int, _REPORTED_DONE.findall(text)))


def _affirms(words: re.Pattern[str], text: str) -> bool:
    clauses = re.split(r"[.,;:!?](?:\s|$)|\n", text)
    return any((said := words.search(part)) and not _NOT_SO.search(part, 0, said.start()) for part in clauses)


def file_asked_for(text: str) -> str:
    """The file that a person's message asks to have made, or ""."""
    return found[1] if (found := _FILE_REQUEST.search(text)) else ""


def split_proposals(text: str, asked_for: str = "") -> tuple[str, list[Proposal]]:
    """The text without its [FILE_CHANGE] blocks, and what they propose.

    Without such a block, a plain block of code is taken for the file that was asked for.
    """
    proposals = [_proposal(block) for block in _PROPOSAL.findall(text)]
    if asked_for and not proposals and (code := _NEW_TEXT.search(text)):
        proposals = [Proposal("create", asked_for, "", code[1])]
    return _PROPOSAL.sub("", text).strip(), proposals


def _proposal(block: str) -> Proposal:
    block = block.replace("\r\n", "\n")
    lines = re.findall(r"^[ \t]*(\w+):(.*)$", block.partition("```")[0], re.M)
    fields = {name: value.strip(" \t`\"'") for name, value in lines}
    old = _OLD_TEXT.search(block)
    new = _NEW_TEXT.search(block, old.end() if old else 0)
    return Proposal(
        operation=fields.get("operation", "create").lower(),
        path=fields.get("new_path") or fields.get("path", ""),
        old_text=old[1] if old else "",
        new_text=_LINE_NUMBER.sub("", new[1]).removesuffix("\n") if new else None,
        moved_from=fields.get("old_path", ""),
    )


def suggested_commands(text: str) -> list[Json]:
    lines = (line.strip() for block in _SHELL_BLOCK.findall(text) for line in block.splitlines())
    commands = (line.removeprefix("$ ") for line in lines if line and not line.startswith("#"))
    return [{"command": command, "is_safe": _is_safe(command)} for command in commands]


def _is_safe(command: str) -> bool:
    parts = (part.strip() for part in re.split(r"[|&;]+", command))
    return all(_READS_ONLY.match(part) and not _MAY_WRITE.search(part) for part in parts if part)
