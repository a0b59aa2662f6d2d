"""A query for text, such as `the reply`. Any check on text fits any subject."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hamcrest.core.matcher import Matcher

from hubspec.checks import fields
from hubspec.checks.matchers import EmptyCollection
from hubspec.checks.queries import Evidence, Quantifier, Query, Scope
from hubspec.checks.verifying import Check, read_evidence, wait_for_evidence
from hubspec.conversation import Message
from hubspec.errors import Failed
from hubspec.text.wording import shorten

__all__ = ["Passage", "Quantifier", "Subject"]


class TextOfTurn(str):
    """It knows its turn, for a matcher that asks who was given it, and what had been said by then."""

    turn: int

    @classmethod
    def of(cls, turn: int, text: str) -> "TextOfTurn":
        made = cls(text)
        made.turn = turn
        return made

    def __add__(self, more: str) -> "TextOfTurn":
        return self.of(self.turn, f"{self}{more}")


class Passage(Evidence[str]):
    @classmethod
    def of(cls, name: str, *messages: Message) -> "Passage":
        text = "\n\n".join(each.text for each in messages)
        text = TextOfTurn.of(messages[-1].turn, text) if messages and messages[-1].turn else text
        return cls(name, text, all(each.whole for each in messages), messages)

    @property
    def text(self) -> str:
        return self.value


@dataclass(frozen=True)
class Subject(Query[str]):
    def __post_init__(self) -> None:
        if callable(self.scope):  # the first release took a `settle` function in this place
            object.__setattr__(self, "scope", Scope(settle=self.scope))

    def verify(self, matcher: Matcher[str]) -> None:
        Check(self, matcher).verify()

    def final(self) -> Sequence[Passage]:
        """The passages, once the target has settled."""
        wait_for_evidence(self)
        self.scope.settle(lambda: False)
        evidence = (each for each in read_evidence(self) if not each.only_against)
        return [Passage(each.name, each.value, each.whole, each.messages) for each in evidence]

    def field(self, path: str) -> "Subject":
        """One field of this subject, which must be JSON."""

        def of(passage: Passage) -> Passage:
            data = fields.parse(passage.text, for_fields=True)
            value = data if data is fields.ABSENT else fields.field(data, path)
            if value is fields.ABSENT and passage.whole:
                fact = "is not JSON" if data is fields.ABSENT else f'has no field "{path}"'
                raise Failed(f"{passage.name} {fact}:", details=[shorten(passage.text, 300) or "(empty)"])
            text = "" if value is None or value is fields.ABSENT else fields.as_text(value)
            text = EmptyCollection(text) if value in ([], {}) else text
            return Passage(f'The field "{path}"', text, passage.whole)

        return replace(self, read=lambda: list(map(of, self.final())), scope=Scope())
