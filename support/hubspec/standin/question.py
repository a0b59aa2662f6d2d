"""A prompt, and what a script makes of it."""

from dataclasses import dataclass

from hubspec.protocols.forms import Prompt


@dataclass(frozen=True, slots=True)
class Question:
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
