"""The flags of /collaborate and /runbook, and the folder that they bind."""

import re
from dataclasses import dataclass
from typing import Self

from hubspec.practice.collaboration import Budget
from hubspec.practice.refusal import Refusal
from hubspec.practice.wire import Json, text_at

MOST_ROUNDS = 10
MOST_MESSAGES = 50

_WITH_VALUE = re.compile(r"""(--rounds|--messages|--repo)(?:=|\s+|$)("[^"]*"|'[^']*'|\S*)\s*""")
_SWITCH = re.compile(r"(--workspace|--no-workspace|--worktree)()(?:\s+|$)")
_DELIVERABLES = re.compile(r"(^|/)collabs/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(/|$)", re.I)


@dataclass(frozen=True)
class Options:
    flags: dict[str, str]
    budget: Budget
    rest: str

    @classmethod
    def read(cls, text: str) -> Self:
        flags = {}
        while text.startswith("--"):
            flag = _WITH_VALUE.match(text) or _SWITCH.match(text)
            if flag is None:
                known = "--rounds, --messages, --repo, --workspace, --no-workspace and --worktree"
                raise Refusal(f'Unknown option "{text.split()[0]}". The options are {known}.')
            flags[flag[1]] = flag[2].strip("\"'")
            text = text[flag.end() :]
        budget = Budget(
            rounds=min(_count(flags, "--rounds", Budget.rounds), MOST_ROUNDS),
            messages=min(_count(flags, "--messages", Budget.messages), MOST_MESSAGES),
        )
        return cls(flags, budget, text)

    @property
    def binds_source(self) -> bool:
        return "--repo" in self.flags or "--workspace" in self.flags

    def source(self, metadata: Json) -> str:
        """The folder that came with the command, whether or not a flag binds it."""
        mode = text_at(metadata, "collab_source_mode")
        if "--no-workspace" in self.flags:
            return ""
        if "--repo" in self.flags:
            return self.flags["--repo"]
        if mode == "path":
            return text_at(metadata, "collab_source_path")
        return "" if mode == "none" else text_at(metadata, "workspace_context", "workspace_path")


def _count(flags: dict[str, str], flag: str, default: int) -> int:
    value = flags.get(flag, str(default))
    if not re.fullmatch(r"[1-9][0-9]{0,8}", value):
        raise Refusal(f'{flag} needs a whole number above zero, not "{value}".')
    return int(value)


def is_deliverables_folder(path: str) -> bool:
    """Whether the path lies in `collabs/<uuid>`, which holds an earlier collaboration's output."""
    return bool(_DELIVERABLES.search(path))
