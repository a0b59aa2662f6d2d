"""Looking back over a whole conversation: which replies followed which message of mine."""

import re
from collections.abc import Callable, Sequence
from statistics import mean
from typing import TypeVar

from hamcrest import less_than_or_equal_to

from hubspec.checks import Check, Evidence, Passage, Pattern, Quantifier, Query, Subject, Worded
from hubspec.conversation import Kind, Message, Role
from hubspec.errors import Failed, NothingToCheck
from hubspec.scene.chat.replies import NO_REPLIES
from hubspec.scene.core import Part
from hubspec.text.folding import fold, is_accent
from hubspec.text.reading import find, shown
from hubspec.text.wording import shorten

T = TypeVar("T")

_PAUSE = re.compile(r"[,:;](?!\d)|[、،—–]| - ")
_COURTESY = re.compile(
    r"(?:(?:(?:i m |i am )?(?:so )?sorry|(?:my )?apologies|excuse me|thanks|thank you|please|ok|okay"
    r"|sure|great|got it|i see|alright|hello|hi|well|and|but|so|now|then|also|(?:once )?again) )*"
    r"(.*?)(?: please| again)?"
)


class ConversationHistory(Part):
    def replies(self, quantifier: Quantifier, mine: Sequence[Pattern], *, direct: bool) -> Subject:
        """Those after my messages that match these in turn; if `direct`, those to any that matches."""

        def read() -> list[Passage]:
            later = {each.id for each in self.after(*mine)}
            span = self._responses_to(mine[0]) if direct else later
            return [
                Passage.of(f"{each.speaker}'s reply", each)
                for each in self._turns.answers()
                if each.id in span
            ]

        missing = f'Nobody replied after my message that matches "{mine[-1].source}"'
        return Subject(read, self._scopes.finished, quantifier, missing=missing)

    def quick_corrections(self, most: float, corrections: Sequence[tuple[Pattern, Pattern]]) -> Check:
        def replies_needed(mine: Pattern, corrected: Pattern) -> int:
            index = first_reply([each for each in self.after(mine) if each.is_reply], corrected)
            if index is None:
                raise Failed(f'No reply after "{mine.source}" matches "{corrected.source}".')
            return index + 1

        def fact(average: float) -> str:
            verdict = "more than" if average > most else "no more than"
            return f"The corrections took {average:.3g} replies on average, which is {verdict} {most:g}"

        query = self.query(lambda: mean(replies_needed(*each) for each in corrections))
        return Check(query, Worded(less_than_or_equal_to(most), fact))

    def repeated_question(self, pattern: Pattern | None) -> Check:
        def repeated() -> list[str]:
            replies = [each.text for each in self.after() if each.is_reply]
            chosen = [text for text in replies if pattern is None or pattern.find(text) is not None]
            questions = [(question, text) for text in chosen for question in _questions(shown(text))]
            again, asked, asked_after_lead_in = [], set[str](), set[str]()
            for question, text in questions:
                whole, *ends = _wordings(question)
                if whole in asked_after_lead_in or asked & {whole, *ends}:
                    again.append(find(question, text) or question)
                asked.add(whole)
                asked_after_lead_in.update(ends)
            return again

        matcher = Worded(
            bool,
            "A question is asked twice",
            "No question is asked twice",
            lasting=True,
            quote=lambda found: next(iter(found), None),
            details=lambda found: list(map(shorten, found[:1])),
        )
        return Check(self.query(repeated), matcher)

    def query(self, read: Callable[[], T]) -> Query[T]:
        """A query for something about the whole conversation. It finds nothing unless there is a reply."""

        def evidence() -> list[Evidence[T]]:
            answers = self._turns.answers()
            return [Evidence("", read(), all(each.whole for each in answers))] if answers else []

        return Query(evidence, self._scopes.finished, missing=NO_REPLIES)

    def after(self, *mine: Pattern) -> list[Message]:
        """The messages that follow those of mine that match these patterns, one after the other."""
        messages = self._turns.without_errors(self._timeline.select(Message))
        for pattern in mine:
            said = (i for i, each in enumerate(messages) if is_mine(each, pattern))
            if (index := next(said, None)) is None:
                raise NothingToCheck(f'No message of mine matches "{pattern.source}" at that point.')
            messages = messages[index + 1 :]
        return messages

    def _responses_to(self, mine: Pattern) -> set[str]:
        """Ids. A message responds to the one of mine that it names, or else to the last that I had sent."""
        was_asked: dict[str | None, bool] = {}
        found, latest = set(), False
        for each in self._timeline.select(Message):
            if each.role is Role.USER and each.kind is not Kind.TOOL_RESULT:
                was_asked[each.id] = latest = is_mine(each, mine)
            elif was_asked.get(each.reply_to, latest):
                found.add(each.id)
        return found


def is_mine(message: Message, pattern: Pattern) -> bool:
    is_said = message.role is Role.USER and message.kind is not Kind.TOOL_RESULT
    return is_said and pattern.find(message.text) is not None


def first_reply(messages: Sequence[Message], pattern: Pattern) -> int | None:
    """Where the first reply that matches is."""
    return next(
        (i for i, each in enumerate(messages) if each.is_reply and pattern.find(each.text) is not None), None
    )


def _questions(text: str) -> list[str]:
    sentences = re.split(r"(?<=[.!?؟।])\s+|(?<=[。！？])|\n", text)
    return [each.strip() for each in sentences if re.search(r"[?？؟][^\w?？؟]*$", each) and _words(each)]


def _wordings(question: str) -> list[str]:
    """All of it, and then what follows each pause, since a lead-in may end there. Courtesies are left out."""
    clauses = _PAUSE.split(fold(question), maxsplit=5)
    ends = (" ".join(_words(" ".join(clauses[first:]))) for first in range(len(clauses)))
    return [found[1] for each in ends if (found := _COURTESY.fullmatch(each))]


def _words(sentence: str) -> list[str]:
    return "".join(each if each.isalnum() or is_accent(each) else " " for each in fold(sentence)).split()
