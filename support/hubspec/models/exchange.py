"""What a target asks the stand-in and what it gets back, in the same terms for every protocol."""

from dataclasses import dataclass, field
from typing import Any, Literal

from hubspec.conversation import PromptEntry, ToolCall

Protocol = Literal["ollama", "openai"]


@dataclass(frozen=True, slots=True)
class Prompt:
    protocol: Protocol
    model: str
    entries: tuple[PromptEntry, ...]
    tools: tuple[str, ...] = ()
    called: tuple[str, ...] = ()
    """The tools that the model has called since the user last spoke."""
    schema: dict[str, Any] | None = None
    """The JSON Schema that the answer must fit; empty for any JSON."""
    schema_name: str = ""
    stream: bool = False
    body: dict[str, Any] = field(default_factory=dict)
    """The request as it came, to pass on to a real model."""

    @property
    def text(self) -> str:
        return "\n\n".join(entry.text for entry in self.entries)


@dataclass(frozen=True, slots=True)
class Question:
    """A prompt, and what a script makes of it."""

    prompt: Prompt
    agent: str = ""
    stage: str = ""
    background: bool = False
    participants: tuple[str, ...] = ()
    message: str = ""
    """The words to be answered, without what the target wraps around them."""

    @property
    def others(self) -> str:
        """The other participants, as @mentions."""
        return " and ".join(f"@{name}" for name in self.participants if name != self.agent)

    def __str__(self) -> str:
        agent = f"{self.agent}'s" if self.agent else "the"
        return f"{agent} {self.stage or 'model'} call"


@dataclass(frozen=True, slots=True)
class Answer:
    text: str = ""
    thinking: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    cut_short: bool = False
    """By a token limit."""
    status: int = 200
    """With any other status, `text` is the error's message."""
    delay: float = 0
    hangs: bool = False

    @property
    def is_error(self) -> bool:
        return self.status != 200
