"""What the loader hands to the runner."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from behave.model import Feature, Scenario, Step

from hubspec.gherkin.outlines import RowGroup
from hubspec.profiles import Need
from hubspec.recordings import Entry
from hubspec.results import ScenarioInfo
from hubspec.results.trials import Repetition
from hubspec.vocabulary import BoundStep, Table

Logs = dict[Path, Sequence[Entry]]
"""The conversations in each file, which is read once however many scenarios name it."""


@dataclass(frozen=True, slots=True)
class PlannedStep:
    step: Step
    text: str
    """For people: without the keyword, and with a row's values filled in."""
    bound: BoundStep | None
    """None for a user's own step, which behave's registry knows."""

    @property
    def is_action(self) -> bool:
        return not self.bound.only_looks if self.bound else self.step.step_type != "then"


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
    is_rule: bool = False
    conversations: Sequence[Entry] = ()
    """The recorded ones that it is run on."""
    conversations_must_pass: int | None = None

    @property
    def is_ours(self) -> bool:
        """Whether all its steps come with hubspec."""
        return all(step.bound and step.bound.is_ours for step in self.steps)


@dataclass(frozen=True)
class Suite:
    features: list[Feature]
    """Holding only what is selected."""
    cases: list[Case]
    """In the order of the files, without the rules."""
    rules: list[Case] = field(default_factory=list)
    """Those that are selected, and those that apply to a selected case."""
    logs: Logs = field(default_factory=dict)

    @cached_property
    def by_id(self) -> dict[str, Case]:
        return {case.info.id: case for case in self.cases}

    def rules_for(self, case: Case) -> list[Case]:
        folders = PurePosixPath(case.info.file).parents
        return [rule for rule in self.rules if PurePosixPath(rule.info.file).parent in folders]


@dataclass(frozen=True, slots=True)
class Meaning:
    text: str
    doc_string: str | None
    table: Table | None
    bound: BoundStep | None
    is_check: bool


@dataclass
class Unit:
    info: ScenarioInfo
    rows_must_pass: int | None = None
    cases: list[Case] = field(default_factory=list)


def units_of(cases: list[Case]) -> list[Unit]:
    units: dict[str, Unit] = {}
    for case in cases:
        group = case.row_group
        unit = Unit(case.info) if group is None else Unit(group.info, group.must_pass)
        units.setdefault(unit.info.id, unit).cases.append(case)
    return list(units.values())
