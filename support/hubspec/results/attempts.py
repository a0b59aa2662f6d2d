"""One attempt at a scenario."""

from dataclasses import dataclass, field
from enum import StrEnum

from hubspec.conversation import Transcript

_ELSEWHERE = {"stored": False}
"""Marks a field that the run record leaves out."""


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    """The target answers, but the condition never holds or an agent reports an error."""
    BROKEN = "broken"
    """We could not tell."""
    KNOWN = "known"
    """A listed failure, at the listed step."""
    SKIPPED = "skipped"
    """The target is declared to lack what a step needs."""
    NOT_RUN = "not run"
    """The run, or the scenario, stopped first."""


@dataclass(frozen=True, slots=True)
class Attachment:
    """What a user's step or hook gave to `allure.attach`."""

    name: str
    media_type: str
    extension: str
    content: bytes
    """Kept in the Allure results, not in the run record."""


@dataclass(frozen=True, slots=True)
class AllureParameter:
    name: str
    value: str
    excluded: bool = False
    """Whether Allure keeps a test's history when the value changes."""
    mode: str = ""


@dataclass(slots=True)
class AllureDetails:
    """What a user's steps and hooks set with `allure.dynamic`."""

    title: str = ""
    description: str = ""
    description_html: str = ""
    labels: list[tuple[str, str]] = field(default_factory=list)
    links: list[tuple[str, str, str]] = field(default_factory=list)
    """Each has a type, an address or a name to put into that type's pattern, and a text."""
    parameters: list[AllureParameter] = field(default_factory=list)


@dataclass(slots=True)
class StepResult:
    keyword: str
    text: str
    line: int
    """0 for a step that is in no feature file, because a hook or another step made it."""
    outcome: Outcome = Outcome.NOT_RUN
    started: float = 0.0
    seconds: float = 0.0
    argument: str = ""
    """Its doc string or table, as text."""
    attachments: list[Attachment] = field(default_factory=list)
    steps: list["StepResult"] = field(default_factory=list)
    """What a user's step opened with `allure.step`."""
    parameters: list[AllureParameter] = field(default_factory=list, metadata=_ELSEWHERE)
    """The arguments of a function that `allure.step` decorates."""


@dataclass(frozen=True, slots=True)
class Problem:
    """Why an attempt did not pass."""

    where: str
    """The step with its keyword, or the name of a hook, or "set-up" or "clean-up"."""
    message: str
    details: tuple[str, ...] = ()
    cure: str = ""
    offending: tuple[str, ...] = ()
    """Text to mark in the transcript."""
    diagnosis: tuple[str, ...] = ()
    """Lines ready to show: the last messages and, for a collaboration, how it stands."""
    traceback: str = ""
    """Only for a bug, in hubspec or in a user's step."""


@dataclass(slots=True)
class Attempt:
    outcome: Outcome
    """Passed, failed or broken; skipped when a user's hook or step skips the scenario."""
    started: float
    seconds: float
    steps: list[StepResult] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """The first decides the outcome; later ones come from hooks and clean-up."""
    output: str = ""
    """What steps and hooks printed."""
    attachments: list[Attachment] = field(default_factory=list)
    transcript: Transcript = field(default_factory=Transcript, metadata=_ELSEWHERE)
    """Stored in a file of its own, not in the run record."""
    skip_reason: str = ""
    """What a user's hook or step gave to `scenario.skip`."""
    label: str = ""
    """Which row this was, where the rows of an outline give one verdict together."""
    allure: AllureDetails = field(default_factory=AllureDetails, metadata=_ELSEWHERE)
