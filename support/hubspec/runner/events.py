"""All that passes between the run and its workers. Workers mask secrets before they send anything."""

from collections.abc import Callable
from dataclasses import dataclass

from hubspec.conversation import Message
from hubspec.results import Attachment, Attempt, Problem, StepResult


@dataclass(frozen=True, slots=True)
class Job:
    """One attempt to be made."""

    scenario: str
    """Its id."""
    trial: int
    """From 0, in the order of starting."""
    row: int | None = None
    """Which of the scenario's recorded conversations."""
    also: tuple[str, ...] = ()
    """Further scenarios to run on that conversation, so that one worker reads it for them all."""


@dataclass(frozen=True, slots=True)
class Done:
    job: Job
    attempt: Attempt
    also: tuple[Attempt, ...] = ()
    """For the job's further scenarios. There are fewer if the run was stopped, or the worker lost."""


@dataclass(frozen=True, slots=True)
class Said:
    """A message as it arrives, for -D verbose=1 and -D event_log."""

    scenario: str
    message: Message


@dataclass(frozen=True, slots=True)
class Reached:
    """A step is about to run, for -D verbose=1 and -D event_log. `steps` are as they stand now."""

    scenario: str
    steps: list[StepResult]
    index: int


@dataclass(frozen=True, slots=True)
class Printed:
    """Output of a worker process that was not captured."""

    text: str


@dataclass(frozen=True, slots=True)
class TargetFacts:
    """What a worker found out from the live target."""

    caveats: tuple[str, ...]
    tested: dict[str, str]
    doubts: dict[str, bool]


@dataclass(frozen=True, slots=True)
class RunProblem:
    """Something went wrong outside any scenario, which fails the run."""

    text: str
    stops: bool = False


@dataclass(frozen=True, slots=True)
class AllureGlobal:
    """From `allure.global_attach` or `allure.global_error`. It is for Allure's report, and fails nothing."""

    item: Attachment | Problem


WorkerEvent = Done | Said | Reached | Printed | TargetFacts | RunProblem | AllureGlobal
Emit = Callable[[WorkerEvent], None]
