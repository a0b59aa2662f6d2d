"""Asking the judge about a subject, and keeping every vote."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hubspec.checks.subjects import Passage, Quantifier, Subject
from hubspec.conversation import Judgement, Message, Role
from hubspec.errors import Broken, Failed
from hubspec.models import judge_prompt
from hubspec.models.judge import Judge, describe, majority
from hubspec.results.unstable_judge import instability
from hubspec.text.secrets import mask
from hubspec.text.wording import shorten

if TYPE_CHECKING:
    from hubspec.scene.scene import Scene

CONTEXT_MESSAGES = 40
CONTEXT_CHARACTERS = 4000
"""Of each message that is only context. The text being judged is never cut."""


class Judging:
    def __init__(self, scene: "Scene") -> None:
        self._scene = scene
        self._judge = scene.cleanups.enter_context(Judge(scene.profile))

    def expect(self, subject: Subject, claim: str, *, agrees: bool = True) -> None:
        self._expect(subject, claim, f'"{claim}"', agrees)

    def expect_meaning(self, subject: Subject, expected: str) -> None:
        self._expect(subject, judge_prompt.same_meaning(expected), f'means the same as "{expected}"', True)

    def _expect(self, subject: Subject, claim: str, wording: str, agrees: bool) -> None:
        wanted = agrees != (subject.quantifier is Quantifier.NO)
        is_some = subject.quantifier is Quantifier.SOME
        passages = subject.final()
        for number, passage in enumerate(passages, 1):
            if not (passage.text.strip() or subject.may_be_empty):
                raise Failed(f"{passage.name} is empty, so there is nothing to judge.")
            try:
                self._decide(passage, wording, self._votes(passage, claim), wanted)
            except Failed:
                # "Some" takes one passage to agree, and all of them to disagree.
                if not (is_some and agrees) or number == len(passages):
                    raise
            else:
                if is_some and agrees:
                    return

    def _votes(self, passage: Passage, claim: str) -> list[Judgement]:
        """The judge may be somebody else's service, so it is not shown the profile's secrets."""
        votes = []
        for vote in self._judge.votes(*mask((claim, passage.text, self._context(passage)))):
            self._scene.transcript.judgements.append(vote)
            votes.append(vote)
        return votes

    def _context(self, passage: Passage) -> list[judge_prompt.Line]:
        said = [each for each in self._scene.transcript.messages if each.role is Role.USER or each.is_answer]
        while said and said[-1].is_answer and said[-1].text in passage.text:
            said.pop()
        return [(_speaker(each), mask(each.text)[:CONTEXT_CHARACTERS]) for each in said[-CONTEXT_MESSAGES:]]

    def _decide(self, passage: Passage, wording: str, votes: Sequence[Judgement], wanted: bool) -> None:
        verdict, doubt = majority(votes), instability(votes)
        if doubt:
            self._scene.transcript.notes.append(doubt)
        if verdict is wanted:
            return
        details = [
            f"{passage.name}: {shorten(passage.text, 300)}",
            *map(describe, votes),
            *filter(None, [doubt]),
        ]
        if verdict is None:
            raise Broken(
                f"The judge reached no verdict on whether the text {wording}.",
                details=details,
                cure="Make the claim easier to decide, or measure the judge with `hubspec judge`.",
            )
        raise Failed(
            f"The judge {'agrees' if verdict else 'disagrees'} that the text {wording}.", details=details
        )


def _speaker(message: Message) -> str:
    """Messages for a memory come from several people, who keep their names."""
    return "User" if message.role is Role.USER and "peer" not in message.metadata else message.speaker
