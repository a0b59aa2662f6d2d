"""What the loader hands to the runner."""

from dataclasses import dataclass

from behave.model import Feature, Scenario, Step

from hubspec.profiles import Need
from hubspec.results import ScenarioInfo
from hubspec.results.trials import Repetition
from hubspec.vocabulary import BoundStep


@dataclass(frozen=True, slots=True)
class PlannedStep:
    step: Step
    text: str
    """For people: without the keyword, and with a row's values filled in."""
    bound: BoundStep | None
    """None for a user's own step, which behave's registry knows."""


@dataclass(frozen=True, slots=True, eq=False)
class RowGroup:
    """The rows of an outline that give one verdict together."""

    info: ScenarioInfo
    must_pass: int


@dataclass(frozen=True, slots=True, eq=False)
class Case:
    """A scenario, or one row of an outline."""

    info: ScenarioInfo
    scenario: Scenario
    steps: list[PlannedStep]
    """Those of its backgrounds first."""
    needs: frozenset[Need]
    repetition: Repetition
    known_failure: bool
    row_group: RowGroup | None
    """None also when only some rows of the group are selected: each then has its own verdict."""


@dataclass(frozen=True, slots=True)
class Suite:
    features: list[Feature]
    """Holding only what is selected."""
    cases: list[Case]
    """In the order of the files."""
