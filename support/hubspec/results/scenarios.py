"""One verdict for each scenario, and the run that holds them."""

from dataclasses import dataclass, field

from hubspec.results.attempts import Attempt, Outcome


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
    """In the order in which they were started. Empty when skipped or not run."""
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
    scenarios: list[ScenarioResult] = field(default_factory=list)
