"""A feature file as it is written, before its steps are given a meaning, and the mistakes found in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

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
    related: tuple[str, ...] = ()
    """Without a replacement: up to three example steps to choose from, each one line with its keyword."""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        lines = [f"{place}: {self.message}" if place else self.message, *self.suggestion.splitlines()]
        if self.related:
            lines += ["Related steps, to choose from:", *(f"  {step}" for step in self.related)]
        return "\n    ".join(lines)


def refusal(findings: Sequence[Finding]) -> BadInput:
    mendable = sum(finding.certain for finding in findings)
    return BadInput(
        f"Nothing was run, because of {count(len(findings), 'problem')}:",
        details=[line for finding in findings for line in str(finding).split("\n")],
        cure=f"`hubspec check --fix` can mend {count(mendable, 'problem')} for you." if mendable else "",
    )


class SectionKind(StrEnum):
    """The kinds of heading, by behave's names for them."""

    FEATURE = "feature"
    RULE = "rule"
    BACKGROUND = "background"
    SCENARIO = "scenario"
    OUTLINE = "scenario_outline"
    EXAMPLES = "examples"


class WrittenTag(NamedTuple):
    name: str
    line: int


class TableRow(NamedTuple):
    cells: tuple[str, ...]
    line: int
    as_typed: tuple[str, ...]
    """With every backslash left in, except before a |."""


@dataclass(slots=True, eq=False)
class WrittenStep:
    line: int
    keyword: str
    type: str
    """given, when or then. And and But take the type of the step before."""
    text: str
    doc_string: str | None = None
    table: list[TableRow] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Section:
    """A heading and everything under it."""

    kind: SectionKind
    keyword: str
    name: str
    line: int
    tags: list[WrittenTag]
    parent: "Section | None" = None
    description: list[str] = field(default_factory=list)
    background: "Section | None" = None
    children: list["Section"] = field(default_factory=list)
    steps: list[WrittenStep] = field(default_factory=list)
    table: list[TableRow] = field(default_factory=list)
    garbled: bool = False
    """Some of it could not be read, so what it seems to lack is not worth a second finding."""

    @property
    def first_line(self) -> int:
        return self.tags[0].line if self.tags else self.line

    def lineage(self) -> list["Section"]:
        """From the feature down to this section."""
        return [*self.parent.lineage(), self] if self.parent else [self]

    def walk(self) -> Iterator["Section"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def background_steps(self) -> list[WrittenStep]:
        return [step for above in self.lineage() if above.background for step in above.background.steps]


@dataclass(eq=False)
class FeatureFile:
    path: Path
    name: str
    """Relative to the project."""
    lines: list[str]
    language: str = "en"
    feature: Section | None = None
    _findings: dict[tuple[int, str], Finding] = field(default_factory=dict)

    @property
    def findings(self) -> list[Finding]:
        return sorted(self._findings.values(), key=lambda finding: finding.line)

    def report(self, line: int, message: str, suggestion: str = "", related: tuple[str, ...] = ()) -> None:
        """Note a problem. A line that many scenarios share is reported once."""
        finding = Finding(self.name, line, message, suggestion, related=related)
        self._findings.setdefault((line, message), finding)

    def propose(self, line: int, message: str, meant: str, *, certain: bool) -> None:
        """Note a problem together with what the line should say, after its indentation."""
        written = self.lines[line - 1]
        replacement = written[: len(written) - len(written.lstrip())] + meant
        finding = Finding(self.name, line, message, f"Did you mean: {meant}", replacement, certain)
        self._findings.setdefault((line, message), finding)
