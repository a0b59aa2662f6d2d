"""How a collaboration gets on: its phases, and how it stands with its workspace."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from hamcrest import has_item, has_property, is_in, is_not

from hubspec.checks.amounts import Amount
from hubspec.checks.matchers import NOT_EMPTY, Where
from hubspec.checks.queries import Query, Scope
from hubspec.checks.verifying import Check
from hubspec.checks.worded import Worded
from hubspec.conversation import Collaboration, Phase
from hubspec.scene.collaborations import Started
from hubspec.scene.scopes import Scopes
from hubspec.text.wording import count, join, shorten


class Phases:
    def __init__(self, scopes: Scopes, started: Started) -> None:
        self._scopes, self._started = scopes, started

    def reached(self, phase: Phase) -> Check:
        entered = partial(self._started.phases, with_the_one_before=not self._started.phase_is_old)
        matcher = Worded(
            has_item(phase), f"reached the {phase} phase", f"did not reach the {phase} phase", lasting=True
        )
        return Check(Query.one("The collaboration", entered, self._scopes.progress), matcher, awaited=True)

    def stay(self, phase: Phase) -> Check:
        started = self._started
        # Unless a step has seen it move on, to leave and come straight back is not to stay.
        counts_from_before = not (started.phase_is_old and started.was_followed)

        def others() -> list[Phase]:
            recent = started.phases(with_the_one_before=counts_from_before) or [started.state().phase]
            since_entering = recent[recent.index(phase) :] if phase in recent else recent
            return [each for each in since_entering if each is not phase]

        left = Worded(
            NOT_EMPTY,
            lambda moved: f"did not stay in the {phase} phase: it was in {join(moved)}",
            f"stayed in the {phase} phase",
            lasting=True,
        )
        return Check(
            Query.one("The collaboration", others, replace(self._scopes.collaboration, expect=Scope.expect)),
            is_not(left),
        )

    def present(self, phases: Sequence[Phase]) -> Check:
        def fact(state: Collaboration) -> str:
            return f"is in the {state.phase} phase" + f", not {join(phases, 'or')}" * (
                state.phase not in phases
            )

        return self._now(
            "The collaboration", Worded(Where(lambda state: state.phase, is_in(phases)), fact, fact)
        )

    def source(self) -> Check:
        is_bound = has_property("source_directory", NOT_EMPTY)
        return self._now(
            "The collaboration",
            Worded(
                is_bound,
                lambda state: f"has the source folder {state.source_directory}",
                "has no source folder",
            ),
        )

    def confirmation(self) -> Check:
        return self._now(
            "The workspace",
            Worded(has_property("workspace_confirmed", True), "is confirmed", "is not confirmed"),
        )

    def executing(self, amount: Amount) -> Check:
        """Of the scenario's own collaborations."""

        def read() -> list[Collaboration]:
            return [state for state in self._started.states() if state.phase is Phase.EXECUTING]

        matcher = amount.of(
            lambda found: f"is executing {count(found, 'collaboration')}",
            lambda _: [f"{shorten(state.goal, 60)}: {state.phase}" for state in self._started.states()],
        )
        return Check(Query.one("The hub", read, self._scopes.collaboration), matcher)

    def _now(self, name: str, matcher: Worded) -> Check:
        return Check(Query.one(name, self._started.state, self._scopes.now), matcher)
