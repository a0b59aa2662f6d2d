"""Looking back over a whole conversation: what followed which message, and which claims were backed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import mean

from hubspec.checks.patterns import Pattern
from hubspec.checks.subjects import Passage, Quantifier, Subject
from hubspec.conversation import Message, Role
from hubspec.errors import Failed
from hubspec.scene.scene import Scene
from hubspec.targets.details import Deed, MessageDetails
from hubspec.text.folding import fold
from hubspec.text.wording import shorten

AUTHORS = {Role.USER: "me", Role.AGENT: "an agent", Role.SYSTEM: "the hub"}
TOOL = "a tool"


@dataclass(frozen=True)
class Evidence:
    """One message that is all of these, as far as they are given."""

    deed: Deed | None = None
    author: str | None = None
    pattern: Pattern | None = None

    def __str__(self) -> str:
        author = f" from {self.author}" if self.author else ""
        matching = f' that matches "{self.pattern.source}"' if self.pattern else ""
        return f"{self.deed or 'a message'}{author}{matching}"


class Hindsight:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def replies(self, quantifier: Quantifier, mine: Sequence[Pattern], *, direct: bool) -> Subject:
        """Those after my messages that match these in turn; if `direct`, only until I spoke again."""
        later = self._after(mine)
        span = takewhile(lambda each: each.role is not Role.USER, later) if direct else later
        passages = [Passage(f"{each.speaker}'s reply", each.text) for each in span if _is_reply(each)]
        if not passages:
            raise Failed(f'Nobody replied after my message that matches "{mine[-1].source}".')
        return Subject(lambda: passages, quantifier=quantifier)

    def expect_quick_corrections(self, most: float, corrections: Sequence[tuple[Pattern, Pattern]]) -> None:
        taken = []
        for mine, corrected in corrections:
            replies = list(filter(_is_reply, self._after([mine])))
            if (index := _first(replies, corrected)) is None:
                raise Failed(f'No reply after "{mine.source}" matches "{corrected.source}".')
            taken.append(index + 1)
        if mean(taken) > most:
            raise Failed(f"The corrections took {mean(taken):.3g} replies on average, not at most {most:g}.")

    def expect_no_repeated_question(self, pattern: Pattern | None) -> None:
        asked: set[str] = set()
        for reply in filter(_is_reply, self._conversation()):
            relevant = pattern is None or pattern.find(reply.text) is not None
            for question in _questions(reply.text) if relevant else ():
                words = " ".join(re.findall(r"\w+", fold(question)))
                if words in asked:
                    raise Failed(
                        "A question is asked twice:", details=[shorten(question)], offending=[question]
                    )
                asked.add(words)

    def expect_backing(self, claim: Pattern, evidence: Evidence, *, must_be_made: bool) -> None:
        messages = self._conversation()
        index = _first(messages, claim)
        if index is None and must_be_made:
            raise Failed(f'No reply matches "{claim.source}", so the claim was never made.')
        if index is not None and not any(self._shows(each, evidence) for each in messages[: index + 1]):
            text = messages[index].text
            raise Failed(
                f"{messages[index].speaker} makes a claim without {evidence} to back it:",
                details=[shorten(text)],
                offending=[claim.find(text) or text],
            )

    def expect_follow_through(self, mine: Pattern, evidence: Evidence, claim: Pattern) -> None:
        later = self._after([mine])
        start = next((index for index, each in enumerate(later) if self._shows(each, evidence)), None)
        if start is None:
            raise Failed(f'My message that matches "{mine.source}" did not lead to {evidence}.')
        if _first(later[start:], claim) is None:
            raise Failed(f'After {evidence}, no reply matches "{claim.source}".')

    def _conversation(self) -> list[Message]:
        """Once the target has settled. It holds at least one reply."""
        self._scene.replies.each(Quantifier.EVERY).final()
        return list(self._scene.transcript.messages)

    def _after(self, mine: Sequence[Pattern]) -> list[Message]:
        messages = self._conversation()
        for pattern in mine:
            said = (
                i for i, each in enumerate(messages) if each.role is Role.USER and _matches(each, pattern)
            )
            if (index := next(said, None)) is None:
                raise Failed(f'No message of mine matches "{pattern.source}" at that point.')
            messages = messages[index + 1 :]
        return messages

    def _shows(self, message: Message, evidence: Evidence) -> bool:
        details = self._scene.capability(MessageDetails).details_of(message)
        return (
            (evidence.deed is None or evidence.deed in details.deeds)
            and evidence.author in (None, TOOL if details.is_from_tool else AUTHORS[message.role])
            and (evidence.pattern is None or _matches(message, evidence.pattern))
        )


def _is_reply(message: Message) -> bool:
    return message.is_answer and bool(message.text.strip())


def _matches(message: Message, pattern: Pattern) -> bool:
    return pattern.find(message.text) is not None


def _first(messages: Sequence[Message], pattern: Pattern) -> int | None:
    """Where the first reply that matches is."""
    return next((i for i, each in enumerate(messages) if _is_reply(each) and _matches(each, pattern)), None)


def _questions(text: str) -> list[str]:
    sentences = re.split(r"(?<=[.!?])\s+|\n", text)
    return [each.strip() for each in sentences if each.rstrip().endswith("?") and re.search(r"\w", each)]
