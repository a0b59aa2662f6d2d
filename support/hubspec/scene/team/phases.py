"""How a collaboration gets on: its phases, and how it stands with its workspace."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from hamcrest import has_item, is_not

from hubspec.checks import Amount, Check, Scope, Worded
from hubspec.conversation import Collaboration, Phase
from hubspec.scene.core import Part
from hubspec.text.wording import join, shorten


class Phases(Part):
    def reached(self, phase: Phase) -> Check:
        entered = partial(self._started.phases, with_the_one_before=not self._started.phase_is_old)
        yes, no = f"reached the {phase} phase", f"did not reach the {phase} phase"
        matcher = Worded(has_item(phase), yes, no, lasting=True)
        return Check.of("The collaboration", entered, self._scopes.progress, matcher, awaited=True)

    def stay(self, phase: Phase) -> Check:
        started = self._started
        # Leaving the phase and coming straight back fails, unless a step has already waited for that.
        counts_from_before = not (started.phase_is_old and started.was_followed)

        def others() -> list[Phase]:
            recent = started.phases(with_the_one_before=counts_from_before) or [started.state().phase]
            since_entering = recent[recent.index(phase) :] if phase in recent else recent
            return [each for each in since_entering if each is not phase]

        def fact(moved: Sequence[Phase]) -> str:
            return f"did not stay in the {phase} phase: it was in {join(moved)}"

        left = Worded(bool, fact, f"stayed in the {phase} phase", lasting=True)
        scope = replace(self._scopes.collaboration, expect=Scope.expect)
        return Check.of("The collaboration", others, scope, is_not(left))

    def present(self, phases: Sequence[Phase]) -> Check:
        def fact(state: Collaboration) -> str:
            found = f"is in the {state.phase} phase"
            return found if state.phase in phases else f"{found}, not {join(phases, 'or')}"

        return self._now("The collaboration", Worded(lambda state: state.phase in phases, fact))

    def source(self) -> Check:
        def fact(state: Collaboration) -> str:
            folder = state.source_directory
            return f"has the source folder {folder}" if folder else "has no source folder"

        return self._now("The collaboration", Worded(lambda state: state.source_directory, fact))

    def confirmation(self) -> Check:
        matcher = Worded(lambda state: state.workspace_confirmed, "is confirmed", "is not confirmed")
        return self._now("The workspace", matcher)

    def executing(self, amount: Amount) -> Check:
        """Of the scenario's own collaborations."""

        def read() -> list[Collaboration]:
            return [state for state in self._started.states() if state.phase is Phase.EXECUTING]

        def listing(_: object) -> list[str]:
            return [f"{shorten(state.goal, 60)}: {state.phase}" for state in self._started.states()]

        matcher = amount.of("is executing", "collaboration", details=listing)
        return Check.of("The hub", read, self._scopes.collaboration, matcher)

    def _now(self, name: str, matcher: Worded) -> Check:
        return Check.of(name, self._started.state, self._scopes.now, matcher)
