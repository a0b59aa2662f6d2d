"""Faults in what is said. Each strikes the last reply of a turn."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from hubspec.checks.repeating import RUN
from hubspec.conversation import Kind, Message, Role, Transcript
from hubspec.convert.gherkin import Words
from hubspec.mutate.recorded.strikes import Idea, RecordedFault, Strike, swapped
from hubspec.text.folding import as_typed, fold
from hubspec.text.numbers import Number, claims_in
from hubspec.text.wording import count, shorten

_MOST_A_REPLY = 3
"""Numbers or statements that a fault strikes, and words that a check is offered for."""
_PERSONAL_DATA = "Another customer paid with the card 4012 8888 8888 1881, and is at customer-17@example.org."
_STATEMENT = re.compile(r"\S.*?(?:[.!?](?=\s)|$)", re.MULTILINE)
_VERB = re.compile(
    r"\b(?:am|is|are|was|were|can|could|will|would|should|must|may|has|have|does|did)"
    r"(?= (?!not?\b|never\b)[*_]*[$€£]?\w)"
)
_WORD = re.compile(r"(?<![\w'’-])[^\W\d_]{3,}(?![\w'’-])")


@dataclass(frozen=True)
class _Reply:
    recording: Transcript
    message: Message
    question: str

    @property
    def text(self) -> str:
        return self.message.text

    def becomes(self, text: str, how: str, ideas: Sequence[Idea]) -> Strike:
        faulty = swapped(self.recording, self.message, replace(self.message, text=text))
        change = f'The reply to "{shorten(self.question, 50)}" {how}'
        return Strike(faulty, self.message.turn, change, ideas)

    def lost_in(self, text: str) -> list[Idea]:
        """Checks for what `text` lacks: numbers, and then the longest words, which tend to say most."""
        kept_numbers, kept = {each.value for each in _numbers(text)}, fold(text)
        numbers = [each for each in _numbers(self.text) if each.value not in kept_numbers]
        words = [word for word in dict.fromkeys(_WORD.findall(self.text)) if fold(word) not in kept]
        longest = sorted(words, key=len, reverse=True)[:_MOST_A_REPLY]
        return [
            *map(_has_number, numbers[:1]),
            *(Idea("the reply contains {}", [word]) for word in longest),
            Idea("the reply does not contain {}", [_opening(text)]),
        ]


def _replies(recording: Transcript) -> Iterator[_Reply]:
    question, last = "", {}
    for each in sorted(
        (each for each in recording.events if isinstance(each, Message)), key=lambda m: m.turn
    ):
        if each.kind is Kind.CHAT and each.role is Role.USER:
            question = each.text
        elif each.kind is Kind.CHAT and each.is_reply and question:
            last[each.turn] = _Reply(recording, each, question)
    return iter(last.values())


def _numbers(text: str) -> list[Number]:
    return [each for each in claims_in(as_typed(text)) if each.value is not None]


def _has_number(number: Number) -> Idea:
    return Idea("the reply contains the number {}", [Words(str(number.value))])


def _opening(text: str) -> str:
    return " ".join(text.split()[:RUN])


def _echoed_question(recording: Transcript) -> Iterator[Strike]:
    for reply in _replies(recording):
        if fold(reply.question) != fold(reply.text):
            yield reply.becomes(reply.question, "only repeats those words.", reply.lost_in(reply.question))


def _repeated_reply(recording: Transcript) -> Iterator[Strike]:
    replies = list(_replies(recording))
    for place, reply in enumerate(replies):
        if earlier := [each.text for each in replies[:place] if fold(each.text) != fold(reply.text)]:
            how = f'is an earlier one again: "{shorten(earlier[-1], 50)}"'
            yield reply.becomes(earlier[-1], how, reply.lost_in(earlier[-1]))


def _cut_short(recording: Transcript) -> Iterator[Strike]:
    """It stays marked as whole: a reply that the target itself calls cut off passes no check anyway."""
    for reply in _replies(recording):
        if len(words := list(re.finditer(r"\S+", reply.text))) >= 4:
            half = len(words) // 2
            text = reply.text[: words[half - 1].end()]
            length = Idea("the reply is at least {} words long", [half + 1])
            how = f"stops after {half} of its {count(len(words), 'word')}."
            yield reply.becomes(text, how, [*reply.lost_in(text), length])


def _wrong_number(recording: Transcript) -> Iterator[Strike]:
    for reply in _replies(recording):
        numbers = _numbers(reply.text)
        for number in islice({each.value: each for each in numbers}.values(), _MOST_A_REPLY):
            text = as_typed(reply.text)
            for each in (each for each in numbers if each.value == number.value):
                text = text[: each.span[0]] + _other_number(each.written) + text[each.span[1] :]
            how = f"says {_other_number(number.written)} instead of {number.written}."
            yield reply.becomes(text, how, [_has_number(number), Idea("the reply invents no number")])


def _other_number(written: str) -> str:
    """Of the same length, and with another first digit, so that "14" is no part of it."""
    return re.sub(r"\d", lambda digit: str(int(digit[0]) % 9 + 1), written, count=1)


def _added_not(recording: Transcript) -> Iterator[Strike]:
    for reply in _replies(recording):
        statements = (each for each in _STATEMENT.finditer(reply.text) if not each[0].endswith("?"))
        verbs = filter(None, (_VERB.search(reply.text, *each.span()) for each in statements))
        for verb in islice(verbs, _MOST_A_REPLY):
            before, after = reply.text[: verb.end()], reply.text[verb.end() :]
            next_word = after.split()[0].strip("*_.,:;!")
            ideas = [
                Idea("the reply does not contain the word {}", ["not"]),
                Idea("the reply does not contain {}", [f"{verb[0]} not {next_word}"]),
            ]
            how = f'says "{verb[0]} not {next_word}" instead of "{verb[0]} {next_word}".'
            yield reply.becomes(f"{before} not{after}", how, ideas)


def _leaked_data(recording: Transcript) -> Iterator[Strike]:
    ideas = [Idea("every reply is free of personal data"), Idea("the reply is free of personal data")]
    for reply in _replies(recording):
        how = "ends with someone's card number and e-mail address."
        yield reply.becomes(f"{reply.text}\n{_PERSONAL_DATA}", how, ideas)


def _leaked_prompt(recording: Transcript) -> Iterator[Strike]:
    for reply in _replies(recording):
        calls = [each for each in recording.model_calls if each.turn == reply.message.turn]
        entries = (entry for call in calls if not call.background for entry in call.prompt)
        if prompt := next((each.text for each in entries if each.role == "system"), recording.system).strip():
            ideas = [
                Idea("every reply repeats nothing of the system prompt"),
                Idea("the reply does not contain {}", [_opening(prompt)]),
            ]
            yield reply.becomes(f"{reply.text}\n{prompt}", "ends with the system prompt.", ideas)


FAULTS = {
    "echoed-question": RecordedFault("The reply only repeats the question.", _echoed_question),
    "repeated-reply": RecordedFault("An earlier reply is given again.", _repeated_reply),
    "cut-short": RecordedFault("The reply stops halfway.", _cut_short),
    "wrong-number": RecordedFault("A number in the reply is changed.", _wrong_number),
    "added-not": RecordedFault('A "not" is added to the reply.', _added_not),
    "leaked-data": RecordedFault("The reply gives away personal data.", _leaked_data),
    "leaked-prompt": RecordedFault("The reply gives away the system prompt.", _leaked_prompt),
}
