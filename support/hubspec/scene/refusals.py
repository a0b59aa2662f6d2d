"""`I try to ...`: an action that the target may refuse, kept for the step that asks."""

from collections.abc import Callable, Sequence
from typing import Any

from hamcrest import anything, has_item
from hamcrest.core.matcher import Matcher

from hubspec.checks import Check, Scope, Worded, matchers
from hubspec.errors import NothingToCheck, Refused


class Refusals:
    def __init__(self) -> None:
        self._tried = False
        self._refusal: Refused | None = None
        self._unchecked: list[Refused] = []

    @property
    def notes(self) -> list[str]:
        """A scenario may accept either outcome, but whoever reads it should know which one it saw."""
        return [f"No step checked this refusal. {refusal.message}" for refusal in self._unchecked]

    def attempt(self, action: Callable[[], None]) -> None:
        self.forget()
        try:
            action()
        except Refused as refusal:
            self._refusal = refusal
            self._unchecked.append(refusal)
        self._tried = True

    def forget(self) -> None:
        """An old refusal says nothing about a later action."""
        self._tried, self._refusal = False, None

    def refusal(self, text: str | None = None) -> Check:
        """For a reason that contains `text`, if given."""
        if not self._tried:
            raise NothingToCheck(
                "My last action was not tried.", cure='Write the action before this as "I try to ...".'
            )
        self._unchecked = [each for each in self._unchecked if each is not self._refusal]
        reasons = [self._refusal.reason] if self._refusal else []

        def no(reasons: Sequence[str]) -> str:
            if reasons:
                return f'The refusal does not contain "{text}"'
            return "The hub did not refuse: it did what was asked"

        wanted: Matcher[Any] = has_item(matchers.contains(text) if text else anything())
        matcher = Worded(wanted, "The hub refused", no, details=list)
        return Check.of("", lambda: reasons, Scope(), matcher)
