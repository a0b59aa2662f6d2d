"""What the hub records in a message's type and metadata."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

from hubspec.conversation import Message, Role
from hubspec.targets.capabilities import Details, RecordedAction, SuggestedCommand
from hubspec.targets.hub.wire import Shape, parse_all

_WENT_WELL = ("ok", "success", "succeeded", "complete", "completed")
_IMPLEMENTED = (*_WENT_WELL, "applied_and_verified", "proposals_submitted")


class HubCommand(Shape):
    command: str
    is_safe: bool = False


class HubDetails:
    def details_of(self, message: Message) -> Details:
        metadata, kind = message.metadata, str(_object(message.raw).get("type", ""))
        commands = parse_all(HubCommand, metadata.get("suggested_commands"))
        return Details(
            type=kind,
            phase=str(metadata.get("collaboration_phase", "")),
            is_from_tool=kind in ("tool", "tool_result"),
            commands=[SuggestedCommand(each.command, each.is_safe) for each in commands],
            decision=_object(metadata.get("semantic_turn_decision")),
            actions=frozenset(_actions(message, kind)),
            metadata=metadata,
        )


def _actions(message: Message, kind: str) -> Iterator[RecordedAction]:
    metadata = message.metadata
    if kind == "generated_image" or _object(metadata.get("generated_image")):
        yield RecordedAction.IMAGE
    announced = kind == "system_info" and message.role is Role.SYSTEM and "Applied change" in message.text
    if announced or metadata.get("file_change_approved") is True:
        yield RecordedAction.FILE_CHANGE
    if any(map(_succeeded, _tool_steps(metadata))):
        yield RecordedAction.TOOL
    if kind in ("command_output", "command_result") and _succeeded(metadata.get("command_output", metadata)):
        yield RecordedAction.COMMAND
    if report := metadata.get("implementation_session_outcome") or metadata.get("implementation_outcome"):
        yield RecordedAction.REPORT
        if _succeeded(report) or _object(report).get("outcome", report) in _IMPLEMENTED:
            yield RecordedAction.IMPLEMENTATION


def _tool_steps(metadata: Mapping[str, Any]) -> Iterator[Any]:
    if isinstance(steps := metadata.get("tool_steps"), list):
        yield from steps
    if metadata.get("tool_step"):
        yield {"success": metadata.get("tool_success"), "status": metadata.get("tool_status"), **metadata}


def _succeeded(value: Any) -> bool:
    """The hub's parts each say so in their own way."""
    record = _object(value)
    if record.get("success") is False or record.get("exit_code") not in (None, 0):
        return False
    stated = record.get("success") is True or str(record.get("status")).lower() in _IMPLEMENTED
    return stated or record.get("exit_code") == 0 or record.get("kind") == "result"


def _object(value: Any) -> Mapping[str, Any]:
    """Some records are JSON inside a string."""
    if isinstance(value, str):
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(value)
    return value if isinstance(value, dict) else {}
