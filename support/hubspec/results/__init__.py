"""What a run found: its scenarios, their verdicts and their attempts. Every report is a view of these.

The modules here decide a verdict from many trials, and store a run and read it back.
"""

from dataclasses import dataclass, field
from enum import StrEnum

from hubspec.conversation import Transcript
from hubspec.text.wording import shorten

_NOT_IN_RECORD = {"stored": False}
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
    parameters: list[AllureParameter] = field(default_factory=list, metadata=_NOT_IN_RECORD)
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
    offending_in: tuple[str, ...] = ()
    """The ids of the only messages in which to mark `offending`, if the check was about messages."""
    before_the_check: bool = field(default=False, metadata=_NOT_IN_RECORD)
    """The step failed for want of anything to check: an agent reported an error, or nothing came."""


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
    transcript: Transcript = field(default_factory=Transcript, metadata=_NOT_IN_RECORD)
    """Stored in a file of its own, not in the run record."""
    skip_reason: str = ""
    """What a user's hook or step gave to `scenario.skip`, or what a recording cannot answer."""
    label: str = ""
    """Which row this was, where the rows of an outline give one verdict together."""
    rules: dict[str, list[Outcome]] = field(default_factory=dict, metadata=_NOT_IN_RECORD)
    """For each `@always` rule that was applied, by its id, the outcomes of its steps."""
    allure: AllureDetails = field(default_factory=AllureDetails, metadata=_NOT_IN_RECORD)


@dataclass(frozen=True, slots=True)
class ScenarioInfo:
    id: str
    """Unique in its suite, and the same after lines move: made of file, names and row values."""
    file: str
    """Relative to the project, with forward slashes."""
    line: int
    """For a row of an outline, the row's."""
    feature: str
    name: str
    rule: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    """Its own and those it inherits, without the @."""
    row: dict[str, str] = field(default_factory=dict)
    row_source: str = ""
    """Where the row is written, such as "faq.csv row 12"."""
    row_place: str = ""
    """As behave writes it: "@2.3" is the third row of the second Examples."""
    part_of: str = ""
    """For a recorded conversation's row, and for a rule in one shard: the id of its scenario."""

    @property
    def title(self) -> str:
        """Its name in reports. Rows of an outline may share a name, so a row adds its place and values."""
        if not self.row:
            return self.name
        values = ", ".join(f"{column}: {shorten(value, 40)}" for column, value in self.row.items())
        return f"{self.name} -- {self.row_place or f'line {self.line}'} ({shorten(values, 120)})"

    @property
    def slot(self) -> tuple[str, ...]:
        """Where a row of an outline stands, whatever its values are. Empty for any other scenario."""
        is_row = self.row_place and not self.is_recorded
        return (self.file, self.rule, self.name, self.row_place) if is_row else ()

    @property
    def is_recorded(self) -> bool:
        return any(tag.startswith("conversations=") for tag in self.tags)

    @property
    def is_recorded_row(self) -> bool:
        return self.is_recorded and bool(self.row)

    @property
    def location(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True, slots=True)
class Tally:
    """How the trials of a repeated scenario went."""

    passed: int
    trials: int
    interval: tuple[float, float]
    """95% confidence bounds on the pass rate, valid although trials may have stopped early."""
    pass_k: dict[int, float] = field(default_factory=dict)
    """For some k, the estimated chance that k trials in a row all pass."""


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: Outcome
    reason: str = ""
    """One sentence. Empty for a plain pass."""
    tally: Tally | None = None


@dataclass(slots=True)
class ScenarioResult:
    scenario: ScenarioInfo
    verdict: Verdict
    attempts: list[Attempt] = field(default_factory=list)
    """In the order in which they were started. Empty when not run, and for most passing recorded rows."""
    transcript: str = ""
    """Its page, relative to the run's folder; the raw JSON has the same name with .json."""
    artifacts: dict[str, str] = field(default_factory=dict)
    """Saved files by name, relative to the run's folder."""

    @property
    def seconds(self) -> float:
        return sum(attempt.seconds for attempt in self.attempts)


@dataclass(frozen=True, slots=True)
class Shard:
    index: int
    """From 1."""
    of: int
    suite: tuple[str, ...] = ()
    """The ids of the scenarios of all shards together."""


@dataclass(slots=True)
class Run:
    id: str
    started: float
    profile: str
    target: str
    """For people: "practice hub, launched"."""
    model: str
    """For people: "scripted (fixtures/scripts/default.toml)"."""
    model_mode: str
    caveats: list[str] = field(default_factory=list)
    """What this run does not prove."""
    tested: dict[str, str] = field(default_factory=dict)
    """Commits, models, prompt hashes and versions, by dotted name. A value may be "unknown"."""
    rerun_options: list[str] = field(default_factory=list)
    """What to add to `behave FILE:LINE` to run a scenario the same way again."""
    seed: int | None = None
    shard: Shard | None = None
    planned: int = 0
    load_seconds: float = 0.0
    run_seconds: float = 0.0
    finished: bool = False
    problems: list[str] = field(default_factory=list)
    """What went wrong outside any scenario: an interrupt, an error in `after_all`."""
    workers: str = ""
    """For people: "250 threads". Empty for one."""
    scenarios: list[ScenarioResult] = field(default_factory=list)
