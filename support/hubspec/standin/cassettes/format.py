"""The keys of a cassette. Texts are lists of lines, so that a file reads and diffs well."""

from typing import Any

from pydantic import Field

from hubspec.profiles import Settings

FORMAT = 1


class Source(Settings):
    """What gave the answers. The same weights answer differently on different servers."""

    kind: str
    url: str
    model: str | None = None
    """None if each call went to the model that the target asked for."""
    options: dict[str, Any] = Field(default_factory=dict)


class PromptLines(Settings):
    role: str
    lines: list[str]


class RecordedCall(Settings):
    name: str
    arguments: dict[str, Any] = Field(default_factory=dict)


class Recording(Settings):
    agent: str
    stage: str
    model: str
    message: list[str]
    reply: list[str] | None = None
    """None if the scenario ended first. With an error status, the error's message."""
    thinking: list[str] = Field(default_factory=list)
    tool_calls: tuple[RecordedCall, ...] = ()
    cut_short: bool = False
    status: int = 200
    tools: tuple[str, ...] = ()
    prompt: tuple[PromptLines, ...]


class Cassette(Settings):
    format: int
    scenario: str
    recorded_at: str
    source: Source
    markers: tuple[str, ...] = ()
    """The names that were the scenario's own, such as its user's. A replay swaps in the new ones."""
    calls: tuple[Recording, ...]
