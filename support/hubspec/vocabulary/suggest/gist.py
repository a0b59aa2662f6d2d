"""What a step says, apart from how it is worded: its ideas, whether it is negated, and its values."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

NOT = "not"
MARKS = {"quote": "_", "list": "_", "number": "0", "duration": "0s"}
"""What stands among words for a value of each kind. For any other kind it is an empty word."""

_BOUNDS = {"least": "most", "most": "least"}
_UNSTRESSED = {"a", "an", "should", "must", "shall", "will", "do", "does", "did"}
"""Dropped before runs of words are looked up, so that `I should get a reply` finds `I get reply`."""
_CONTRACTED_NOT = re.compile(
    r"(?i)\b(?:can'?t|cannot|won'?t|(does|do|did|is|are|was|were|has|have|must|\w+ould)nt)\b|n't\b"
)
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es)$|(?<=\w[^su])s$")


class Meaning(NamedTuple):
    ideas: tuple[str, ...]
    is_loose: bool


@dataclass(frozen=True)
class Gist:
    ideas: tuple[str, ...]
    """In order. Only a negation may repeat."""
    implied: frozenset[str]
    """Ideas that go without saying."""
    is_loose: bool
    """Some word was taken for an idea that is only near it."""


@dataclass(frozen=True)
class Thesaurus:
    meanings: dict[bool, dict[tuple[str, ...], Meaning]]
    """In an action (False) and in a check (True): what each run of stems means."""
    implications: dict[bool, dict[frozenset[str], list[str]]]
    words: frozenset[str]
    opposites: list[frozenset[str]]
    numbers: dict[str, str]
    idioms: list[tuple[re.Pattern[str], str]]
    specialist: frozenset[str]
    literal: list[frozenset[str]]


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """Crude, but the same on both sides: replies, replied and replying all become `repli`."""
    root = _ENDING.sub("", word.lower(), count=1)
    if len(root) > 3 and root[-1] == root[-2]:
        root = root[:-1]
    if len(root) > 3:
        root = root[:-1] + {"y": "i", "e": ""}.get(root[-1], root[-1])
    return "note" if root == NOT != word.lower() else root


def split_words(text: str) -> list[str]:
    text = _CONTRACTED_NOT.sub(r"\1 not", text)
    return re.findall(r"\w+", re.sub(r"'(?:s|m|re|ve)\b", "", text.lower()))


@cache
def thesaurus() -> Thesaurus:
    data = tomllib.loads(Path(__file__).with_name("synonyms.toml").read_text(encoding="utf-8"))
    meanings: dict[bool, dict[tuple[str, ...], Meaning]] = {False: {}, True: {}}
    words: set[str] = set()
    for section, uses in (("anywhere", (False, True)), ("actions", (False,)), ("checks", (True,))):
        for ideas, wordings in data[section].items():
            for wording in map(str.strip, wordings.split(",")):
                words.update(split_words(wording))
                meaning = Meaning(tuple(_stems(ideas)), wording.startswith("~"))
                for is_check in uses:
                    meanings[is_check][tuple(_stems(wording))] = meaning
    opposites = [frozenset(map(stem, group)) for group in data["opposites"]]
    implications = {
        is_check: {frozenset(_stems(given)): _stems(implied) for given, implied in data[section].items()}
        for is_check, section in ((False, "implied_in_actions"), (True, "implied_in_checks"))
    }
    idioms = [(re.compile(rf"(?<!\w)(?:{idiom})(?!\w)"), plain) for idiom, plain in data["idioms"].items()]
    specialist = frozenset(_stems(data["specialist"]))
    literal = [frozenset(_stems(run)) for run in data["literal"].split(",")]
    return Thesaurus(
        meanings, implications, frozenset(words), opposites, data["numbers"], idioms, specialist, literal
    )


def _stems(text: str) -> list[str]:
    return [stem(word) for word in split_words(text) if word not in _UNSTRESSED]


def gist_of(words: Sequence[str], *, is_check: bool, hints: Iterable[str] = ()) -> Gist:
    """`hints` are nouns that the step has no word for, but that its values point to."""
    stems = [stem(word) for word in words if word not in _UNSTRESSED]
    meanings = list(_meanings(stems, thesaurus().meanings[is_check]))
    ideas: list[str] = []
    for meaning in meanings:
        # "does not say" is "reply not contain": a negation goes with the verb.
        verb_at = len(ideas) - 1 if ideas[-1:] == [NOT] and len(meaning.ideas) > 1 else len(ideas)
        ideas[verb_at:verb_at] = meaning.ideas[:-1]
        ideas += meaning.ideas[-1:]
    hinted = [stem(hint) for hint in sorted(hints) if stem(hint) not in ideas]
    ideas += hinted
    is_loose = bool(hinted) or any(meaning.is_loose for meaning in meanings)
    bound = next((index for index, idea in enumerate(ideas) if idea in _BOUNDS), None)
    if bound is not None and ideas[:bound].count(NOT) == 1:  # "is not longer than" means "is at most"
        ideas[bound] = _BOUNDS[ideas[bound]]
        ideas.remove(NOT)
    present = {*ideas, *(word for word in words if word in MARKS.values())}
    rules = thesaurus().implications[is_check].items()
    unsaid = {idea for given, implied in rules if given <= present for idea in implied}
    if NOT in ideas:  # "does not remember" is about every learning, not some
        unsaid.discard(stem("some"))
    return Gist(
        tuple(idea for at, idea in enumerate(ideas) if idea == NOT or idea not in ideas[:at]),
        frozenset(unsaid),
        is_loose,
    )


def _meanings(stems: list[str], known: dict[tuple[str, ...], Meaning]) -> Iterator[Meaning]:
    """The longest known run of words wins; any other word is an idea of its own."""
    start = 0
    while start < len(stems):
        runs = (tuple(stems[start : start + length]) for length in (4, 3, 2, 1))
        run = next((run for run in runs if run in known), None)
        if run or stems[start] not in ("", *MARKS.values()):
            yield known[run] if run else Meaning((stems[start],), is_loose=False)
        start += len(run) if run else 1


def ideas_in(text: str) -> frozenset[str]:
    return frozenset(gist_of(split_words(text), is_check=True).ideas)


def contradict(one: Gist, other: Gist) -> bool:
    if one.ideas.count(NOT) != other.ideas.count(NOT):
        return True
    sides = (
        (group.intersection(one.ideas), group.intersection(other.ideas)) for group in thesaurus().opposites
    )
    return any(ours and theirs and not ours & theirs for ours, theirs in sides)
