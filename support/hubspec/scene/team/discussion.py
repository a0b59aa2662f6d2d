"""What a team says: its turns in the discussion, how that ends, and its recaps."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from hamcrest import empty, has_property

from hubspec.checks import Amount, Check, Evidence, Passage, Quantifier, Query, Scope, Subject, Worded
from hubspec.checks.matchers import Where
from hubspec.conversation import Collaboration, Kind, Message, Phase
from hubspec.errors import Failed
from hubspec.scene.core import Part
from hubspec.text.wording import count

_NOBODY = "No agent spoke"
_ENDINGS = {
    "converged": "in agreement",
    "budget_exhausted": "with its budget used up",
    "cancelled": "cancelled",
}


class Discussion(Part):
    def text(self) -> Subject:
        def read() -> list[Passage]:
            said = self._said()
            return [Passage.of("The discussion", *said)] if said else []

        return Subject(read, self._scopes.discussion, missing=_NOBODY)

    def speech(self, who: str | Quantifier, amount: Amount) -> Check:
        """Of that agent, or of the members of the team."""
        agents = [self._cast.member(who)] if isinstance(who, str) else self._started.team

        def read() -> list[Evidence[list[Message]]]:
            said = self._said(despite_errors=amount.is_open)
            return [
                Evidence(agent, [each for each in said if each.speaker == agent]) for agent in agents if said
            ]

        query = Query(read, self._scopes.discussion, None if isinstance(who, str) else who, missing=_NOBODY)
        return Check(query, amount.of("spoke", "time"), amount.is_open)

    def length(self, amount: Amount) -> Check:
        def read() -> list[Message] | None:
            has_spoken = self._said(despite_errors=amount.is_open)
            return self._said(planning=True, despite_errors=True) if has_spoken else None

        scope, matcher = self._scopes.discussion, amount.of("has", "turn")
        return Check.of("The discussion", read, scope, matcher, _NOBODY, awaited=amount.is_open)

    def turn_taking(self) -> Check:
        size = len(self._started.team)

        def speakers() -> list[str]:
            return [each.speaker for each in self._said(planning=True)]

        def out_of_turn(order: Sequence[str]) -> list[str]:
            return [
                f"{speaker} spoke out of turn, in turn {index + 1}"
                for index, speaker in enumerate(order)
                if speaker in order[index - index % size : index]
                or order[max(index - 1, 0) : index] == [speaker]
            ]

        def missing() -> str:
            return f"With {count(len(speakers()), 'turn')}, nothing shows that the agents take turns"

        def read() -> list[str] | None:
            return order if len(order := speakers()) > 1 else None

        matcher = Worded(
            Where(out_of_turn, empty()),
            "The agents took turns",
            lambda order: out_of_turn(order)[0],
            details=lambda order: [", ".join(order)],
        )
        return Check.of("", read, self._scopes.discussion, matcher, missing)

    def ending(self, status: str) -> Check:
        def no(state: Collaboration) -> str:
            found = state.discussion
            how = f"ended {_ENDINGS[found]}" if found in _ENDINGS else f'is "{found}"'
            return f"{how}; it should have ended {_ENDINGS[status]}"

        def read() -> Collaboration | None:
            return self._started.state() if self._said(despite_errors=True) else None

        matcher = Worded(has_property("discussion", status), f"ended {_ENDINGS[status]}", no)
        scope = replace(self._scopes.plan, settle=Scope.settle)
        return Check.of("The discussion", read, scope, matcher, _NOBODY)

    def new_recap(self) -> Check:
        """One that is new since my last action."""
        before = self._started.before

        def is_posted(state: Collaboration) -> bool:
            if state.final_recap:
                is_new = before is None or before.final_recap in ("", "pending")
            else:
                entered = self._started.phases(with_the_one_before=False)
                is_new = before is None or before.planning_recap == "pending" or Phase.REVIEWING in entered
            return is_new and bool(self._latest_recap())

        matcher = Worded(is_posted, "A recap was posted", "No recap was posted", lasting=True)
        return Check.of("", self._started.state, self._scopes.progress, matcher, awaited=True)

    def recap(self) -> Subject:
        return Subject.one("The recap", self._latest_recap, self._scopes.discussion, "No recap was posted")

    def _latest_recap(self) -> str | None:
        """None while one is on its way, because the one before it is out of date."""
        state = self._started.state()
        status = state.final_recap or state.planning_recap
        if status == "pending" or state.phase is Phase.PLANNING:
            return None
        if status == "failed":
            raise Failed("The hub gave up on the recap: no agent wrote one.")
        newest_first = reversed(self._started.messages())
        after_work = takewhile(lambda each: not (state.final_recap and each.kind is Kind.TASK), newest_first)
        text = state.recap or next((each.text for each in after_work if each.kind is Kind.RECAP), "")
        return text if text.strip() else None

    def _said(self, *, planning: bool = False, despite_errors: bool = False) -> list[Message]:
        """The agents' turns. An error that is passed over here still fails the scenario at its end."""
        messages = self._started.messages()
        if not despite_errors:
            self._turns.without_errors(messages)
        span = takewhile(lambda each: not (planning and each.kind is Kind.TASK), messages)
        return [each for each in span if each.is_reply and each.kind is not Kind.RECAP]
