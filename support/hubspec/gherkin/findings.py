"""What is wrong with a suite, in words for its author."""

from collections.abc import Sequence
from dataclasses import dataclass

from hubspec.errors import BadInput
from hubspec.text.wording import count


@dataclass(frozen=True, slots=True)
class Finding:
    file: str
    """Relative to the project. Empty when the fault is on the command line."""
    line: int
    """From 1; 0 when no one line is at fault."""
    message: str
    suggestion: str = ""
    replacement: str | None = None
    """The whole line as it was probably meant."""
    certain: bool = False
    """The replacement can mean nothing else, so it may be made without asking."""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        lines = [f"{place}: {self.message}" if place else self.message, *self.suggestion.splitlines()]
        return "\n    ".join(lines)


def refusal(findings: Sequence[Finding]) -> BadInput:
    mendable = sum(finding.certain for finding in findings)
    return BadInput(
        f"Nothing was run, because of {count(len(findings), 'problem')}:",
        details=[line for finding in findings for line in str(finding).split("\n")],
        cure=f"`hubspec check --fix` can mend {count(mendable, 'problem')} for you." if mendable else "",
    )
