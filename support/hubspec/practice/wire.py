"""The habits of the hub's answers: refusals, identifiers, times, and fields that are left out when empty."""

import uuid
from datetime import UTC, datetime, timedelta
from typing import Any

Json = dict[str, Any]

NEVER = "0001-01-01T00:00:00Z"


class Refusal(Exception):
    """A route answers it as plain text with `status`; a slash command, as a notice that starts with ❌."""

    def __init__(self, reason: str, status: int = 400) -> None:
        super().__init__(reason)
        self.status = status


def new_id() -> str:
    return str(uuid.uuid4())


def timestamp(after: timedelta = timedelta()) -> str:
    return (datetime.now(UTC) + after).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def unless_empty(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value}


def text_at(data: object, *keys: str) -> str:
    """The text under these keys of free-form JSON, or "" when anything else is there."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, str) else ""


def objects_at(data: object, key: str) -> list[Json]:
    """The objects listed under this key of free-form JSON."""
    items = data.get(key) if isinstance(data, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
