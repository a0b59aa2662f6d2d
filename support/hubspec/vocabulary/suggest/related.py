"""Examples from the phrase book that share words with a step. They are to choose from, and never applied."""

import math
import re
from collections import Counter
from functools import lru_cache

from hubspec.vocabulary import VOCABULARY
from hubspec.vocabulary.phrases import Phrase
from hubspec.vocabulary.quoting import separate
from hubspec.vocabulary.suggest.english import english, plain_words
from hubspec.vocabulary.suggest.spelling import respellings

_MOST = 3
_NEAR_ENOUGH = 0.2
_SPECIAL = 0.6
"""What is left of the score of an example that is not of the core."""
_PERSONAL_DATA = re.compile(
    r"\b(?:(?:credit|debit) cards?(?: numbers?)?|(?:card|\w*phone) numbers?|e-?mails?(?: address\w*)?)\b"
)
"""The words of these would mislead one by one: a card number is no amount."""


def ideas_in(text: str) -> frozenset[str]:
    """What the words are about. Far looser than what they mean."""
    text = _PERSONAL_DATA.sub("pii", text.lower())
    words = re.findall(r"[a-z]+", plain_words(re.sub(r"[^a-z' ]+", " ", text)))
    return frozenset(idea for word in words for idea in english().topics.get(word, word).split())


def related_steps(text: str, step_type: str) -> tuple[str, ...]:
    """Each with its keyword. `step_type` is given, when or then."""
    phrases = (*VOCABULARY.phrases, *VOCABULARY.subjects, *VOCABULARY.checks)
    return _related(separate(text)[0], step_type == "then", phrases)


@lru_cache(maxsize=256)
def _related(skeleton: str, is_check: bool, phrases: tuple[Phrase, ...]) -> tuple[str, ...]:
    examples = _examples(phrases)
    uses = Counter(idea for _, ideas in examples.values() for idea in ideas)
    ours = ideas_in(next(respellings(skeleton, english().words)))
    if is_check and "reply" in ours and '"' not in skeleton and not ours <= uses.keys():
        ours |= {"judge", "agree"}  # a wish that the phrases have no words for
    ours &= uses.keys()

    def weight(ideas: frozenset[str]) -> float:
        return sum(math.log(len(examples) / uses[idea]) for idea in ideas)

    def score(example: str) -> float:
        phrase, theirs = examples[example]
        if example.startswith("Then") != is_check or not (ours & theirs) - {"not", "no", "i"}:
            return 0
        shared = weight(ours & theirs) / (weight(ours) + weight(theirs - ours) / 2)
        return shared * (1 if phrase.tier in ("core", "") else _SPECIAL)

    best_of_each: dict[object, str] = {}
    for example in sorted(examples, key=score, reverse=True):
        if score(example) >= _NEAR_ENOUGH:
            best_of_each.setdefault(examples[example][0].function, example)
    return tuple(best_of_each.values())[:_MOST]


@lru_cache(maxsize=1)
def _examples(phrases: tuple[Phrase, ...]) -> dict[str, tuple[Phrase, frozenset[str]]]:
    """Those of one line. Of examples that differ only in their values, the first is enough."""
    by_ideas: dict[frozenset[str], tuple[str, Phrase]] = {}
    for phrase in phrases:
        for example in (each for each in phrase.examples if "\n" not in each):
            words = re.sub(r"(?<!\S)@?[A-Z][a-z]\w*('s)?", "", separate(example)[0])
            by_ideas.setdefault(ideas_in(words), (example, phrase))
    return {example: (phrase, ideas) for ideas, (example, phrase) in by_ideas.items()}
