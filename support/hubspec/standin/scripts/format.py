"""The keys of a script."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from hubspec.profiles.validation import Seconds, Settings

PARTS = ("system", "last", "prompt", "tools", "called", "tool_results", "format")
"""The parts of a prompt that a pattern can look in, besides the captures."""

ReplayMatch = Literal["similar-message", "same-message", "any-speaker"]


class Look(Settings):
    """One way to find a capture's value: the pattern's first group, or else all that it matched."""

    source: str = Field(alias="in")
    pattern: str
    all: bool = False
    """Every distinct match, as a list."""
    drop: str | None = None
    """A pattern for what to cut out of the value."""


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


class Conditional(Settings):
    when: dict[str, str] = Field(default_factory=dict)
    """Patterns that must all be found, by the part or capture to look in."""
    unless: dict[str, str] = Field(default_factory=dict)
    """Patterns of which none may be found."""


class ScriptStage(Conditional):
    name: str = Field(min_length=1)
    background: bool = False
    agent: str = ""
    """Who is asking, if the capture `agent` finds nobody."""
    replay: ReplayMatch = "similar-message"


class ScriptRule(Conditional):
    agent: str | None = None
    stage: str | None = None
    text: str | None = None
    """A pattern to find in the message, ignoring case."""
    reply: str | None = None
    tool: str | None = None
    arguments: dict[str, JsonValue] | str = Field(default_factory=dict)
    """A table, or a template for a JSON object."""
    hand_over: str = ""
    """To this agent, by whichever function is on offer."""
    error: int | None = Field(None, ge=400, le=599)
    hang: bool = False
    delay: Seconds = 0

    @model_validator(mode="after")
    def _has_one_outcome(self) -> Self:
        answers = self.reply is not None or self.tool is not None or bool(self.hand_over)
        outcomes = [answers, self.error is not None, self.hang]
        if outcomes.count(True) != 1:
            raise ValueError('needs one outcome: a "reply", "tool" or "hand_over", an "error", or "hang"')
        if self.arguments and self.tool is None:
            raise ValueError('has "arguments" but no "tool"')
        return self


class ReplayHints(Settings):
    ignore: tuple[str, ...] = ()
    """Patterns for what differs between runs, besides ids, times and temporary paths."""
    keep_names: str | None = None
    """A pattern for the lines of a reply whose names stay when another agent speaks it."""


class Script(Settings):
    extends: str | None = None
    models: tuple[str, ...] = ()
    """Listed to a target that asks which models there are. Any name gets an answer."""
    captures: dict[str, Annotated[tuple[Look, ...], BeforeValidator(_listed)]] = Field(default_factory=dict)
    stages: tuple[ScriptStage, ...] = ()
    rules: tuple[ScriptRule, ...] = ()
    replay: ReplayHints = Field(default_factory=ReplayHints.model_construct)

    @property
    def stage_names(self) -> list[str]:
        return list(dict.fromkeys(stage.name for stage in self.stages))

    def on_top_of(self, base: "Script") -> "Script":
        """This script's stages and rules are tried first, and its captures replace those of their name."""
        replay = ReplayHints.model_construct(
            ignore=self.replay.ignore + base.replay.ignore,
            keep_names=self.replay.keep_names or base.replay.keep_names,
        )
        return Script.model_construct(
            models=self.models + base.models,
            captures=base.captures | self.captures,
            stages=self.stages + base.stages,
            rules=self.rules + base.rules,
            replay=replay,
        )
