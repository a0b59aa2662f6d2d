"""What a target asked its model, as the stand-in saw it."""

from dataclasses import dataclass

from hubspec.conversation.messages import ToolCall


@dataclass(frozen=True, slots=True)
class PromptEntry:
    role: str
    text: str


@dataclass(frozen=True, slots=True)
class ModelCall:
    at: float
    """When the request arrived."""
    model: str
    agent: str
    """The target's name for the agent; empty when the script cannot tell."""
    stage: str
    background: bool
    """Housekeeping, such as a summary, that answers nobody."""
    prompt: tuple[PromptEntry, ...]
    tools: tuple[str, ...] = ()
    """The names of the tools on offer."""
    reply: str | None = None
    """None until it is answered, and for an error."""
    tool_calls: tuple[ToolCall, ...] = ()
    error: str = ""

    @property
    def text(self) -> str:
        return "\n\n".join(entry.text for entry in self.prompt)
