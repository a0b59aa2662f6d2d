"""`I try to ...`: an action that the target may refuse, kept for the step that asks."""

from collections.abc import Callable

from hubspec.checks.subjects import Passage, Subject
from hubspec.errors import Failed, Refused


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

    def reason(self) -> Subject:
        if not self._tried:
            raise Failed(
                "My last action was not tried.", cure='Write the action before this as "I try to ...".'
            )
        if self._refusal is None:
            raise Failed("The hub did not refuse: it did what was asked.")
        self._unchecked = [each for each in self._unchecked if each is not self._refusal]
        passages = [Passage("The refusal", self._refusal.reason)]
        return Subject(lambda: passages)
