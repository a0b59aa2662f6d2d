"""What a target can tell about a message besides its text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol, runtime_checkable

from hubspec.conversation import Message


class Deed(StrEnum):
    """Something done, of which the target keeps a record. An agent's word for it is not one."""

    IMAGE = "a generated image"
    TOOL = "a successful tool call"
    FILE_CHANGE = "an applied file change"
    COMMAND = "a successful command"
    REPORT = "an implementation report"
    IMPLEMENTATION = "a successful implementation"


@dataclass(frozen=True)
class SuggestedCommand:
    line: str
    is_safe: bool


@dataclass(frozen=True)
class Details:
    type: str
    """In the target's own words."""
    phase: str
    is_from_tool: bool
    commands: Sequence[SuggestedCommand]
    decision: Mapping[str, Any]
    """What the target resolved to do about a message of mine."""
    deeds: frozenset[Deed]


@runtime_checkable
class MessageDetails(Protocol):
    def details_of(self, message: Message) -> Details: ...
