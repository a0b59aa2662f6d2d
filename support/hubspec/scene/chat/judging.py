"""Asking the judge about a subject, and keeping every vote."""

import json
from dataclasses import replace
from functools import cache, partial

from hubspec.checks import Check, Quantifier, Subject, Worded
from hubspec.conversation import ME, Judgement, Kind, Message, Role, ToolCall, ToolState, Transcript
from hubspec.errors import Broken
from hubspec.judge import prompt
from hubspec.judge.votes import Judge, describe, majority
from hubspec.results.trials import instability
from hubspec.secrets import mask
from hubspec.text.wording import shorten

CONTEXT_MESSAGES = 40
CONTEXT_CHARACTERS = 4000
"""The most shown of each message that is only context. The text being judged is never cut."""


class Judging:
    def __init__(self, judge: Judge, transcript: Transcript) -> None:
        self._judge, self._transcript = judge, transcript

    def agreement(self, subject: Subject, claim: str) -> Check:
        return Check(subject, self._matcher(claim, f'"{claim}"'))

    def disagreement(self, subject: Subject, claim: str) -> Check:
        """To disagree that some reply is so is to disagree about each one."""
        quantifier = Quantifier.EVERY if subject.quantifier is Quantifier.SOME else subject.quantifier
        return self.agreement(replace(subject, quantifier=quantifier), claim).negated()

    def same_meaning(self, subject: Subject, expected: str) -> Check:
        return Check(subject, self._matcher(prompt.same_meaning(expected), f'means the same as "{expected}"'))

    def _matcher(self, claim: str, wording: str) -> Worded:
        votes = cache(partial(self._votes, claim))

        def details(text: str) -> list[str]:
            return [*map(describe, votes(text)), *filter(None, [instability(votes(text))])]

        def verdict(text: str) -> bool:
            if (agrees := majority(votes(text))) is None:
                raise Broken(
                    f"The judge reached no verdict on whether the text {wording}.",
                    details=[shorten(text, 300), *details(text)],
                    cure="Make the claim easier to decide, or measure the judge with `hubspec judge`.",
                )
            return agrees

        yes, no = (
            f"was judged, and the judge {verb} that the text {wording}" for verb in ("agrees", "disagrees")
        )
        return Worded(verdict, yes, no, details=details)

    def _votes(self, claim: str, text: str) -> list[Judgement]:
        """The judge may be somebody else's service, so it is not shown the profile's secrets."""
        votes = []
        for vote in self._judge.votes(*mask((claim, text, self._context(text)))):
            self._transcript.judgements.append(vote)
            votes.append(vote)
        self._transcript.notes += filter(None, [instability(votes)])
        return votes

    def _context(self, text: str) -> list[prompt.Line]:
        said = [each for each in self._transcript.messages if each.role is Role.USER or each.is_answer]
        while said and said[-1].is_answer and said[-1].text in text:
            said.pop()
        shown = {each.id for each in said if each.text and each.kind is not Kind.TOOL_RESULT}
        lines: list[prompt.Line] = []
        for each in self._transcript.events:
            if isinstance(each, ToolCall):
                lines += _lines_of(each)
            elif isinstance(each, Message) and each.id in shown:
                lines.append(("User" if each.speaker == ME else each.speaker, each.text))
        return [(who, mask(words)[:CONTEXT_CHARACTERS]) for who, words in lines[-CONTEXT_MESSAGES:]]


def _lines_of(call: ToolCall) -> list[prompt.Line]:
    """What was done is told in the place of the speaker, where no agent's words can imitate it."""
    verb = "calls" if call.was_made else "asks in vain to call"
    lines = [(f'{call.agent} {verb} the tool "{call.name}"', json.dumps(call.arguments, ensure_ascii=False))]
    if call.state is ToolState.FAILED:
        return [*lines, (f'The tool "{call.name}" fails', call.result or "")]
    return lines if call.result is None else [*lines, (f'The tool "{call.name}" returns', call.result)]
