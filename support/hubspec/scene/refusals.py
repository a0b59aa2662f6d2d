"""`I try to ...`: an action that the target may refuse, kept for the step that asks."""

from collections.abc import Callable

from hubspec.checks.subjects import Passage, Subject
from hubspec.errors import Failed, Refused


class Refusals:
    def __init__(self) -> None:
        self._tried = False
        self._refusal: Refused | None = None

    def attempt(self, action: Callable[[], None]) -> None:
        self._tried, self._refusal = True, None
        try:
            action()
        except Refused as refusal:
            self._refusal = refusal

    def reason(self) -> Subject:
        if not self._tried:
            raise Failed("Nothing was tried.", cure='Write the action before this as "I try to ...".')
        if self._refusal is None:
            raise Failed("The hub did not refuse: it did what was asked.")
        passages = [Passage("The refusal", self._refusal.reason)]
        return Subject(lambda: passages)
