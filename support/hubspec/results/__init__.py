"""What a run found: attempts, verdicts, their statistics and the run record. Every report is a view of it."""

from hubspec.results.attempts import (
    AllureDetails,
    AllureParameter,
    Attachment,
    Attempt,
    Outcome,
    Problem,
    StepResult,
)
from hubspec.results.scenarios import Run, ScenarioInfo, ScenarioResult, Shard, Tally, Verdict

__all__ = [
    "AllureDetails",
    "AllureParameter",
    "Attachment",
    "Attempt",
    "Outcome",
    "Problem",
    "Run",
    "ScenarioInfo",
    "ScenarioResult",
    "Shard",
    "StepResult",
    "Tally",
    "Verdict",
]
