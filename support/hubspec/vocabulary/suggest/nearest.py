"""For a step that no phrase fits: the nearest one that exists, with the author's own values in it.

Steps are compared by their gist, so that `the bot's answer should include "hi"` and `the reply contains "hi"`
come out the same. A suggestion always binds, and never says the opposite of what was typed.
"""

import heapq
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import product

from hubspec.errors import BadInput
from hubspec.vocabulary import VOCABULARY
from hubspec.vocabulary.binding import StepText
from hubspec.vocabulary.phrases import Phrase
from hubspec.vocabulary.quoting import separate
from hubspec.vocabulary.suggest import wordings
from hubspec.vocabulary.suggest.claims import as_claim
from hubspec.vocabulary.suggest.gist import (
    MARKS,
    NOT,
    Gist,
    contradict,
    gist_of,
    split_words,
    stem,
    thesaurus,
)
from hubspec.vocabulary.suggest.values import Filled, Typed, fill, take_apart

_NEAR_ENOUGH = 0.38
_SHORTLIST = 60
_PARTS_TRIED = 12
_PART = re.compile(rf"\{{({'|'.join(wordings.PARTS)})\}}")
_QUANTIFIERS = {"no", "none", "every", "each", "all"}
_SAY_LITTLE = {NOT, "least", "most"}
_ONE_QUOTED_WORD = re.compile(r'"([a-z]{4,})"')
_VALUE_WEIGHTS = {"quote": 2.0, "number": 2.0, "duration": 2.0, "name": 2.5, "word": 0.9}
_MADE_UP_WEIGHTS = {"name": 0.4, "names": 0.6}
_MADE_UP_WEIGHT = 2.0
_GUESS_WEIGHT = 1.0
_UNASKED = 0.7
"""What is left of a phrase's score for each specialist idea that the step does not have."""
_CHATTER = 1.2
"""The most that unknown words weigh together beside quoted text: `an angry shopper yells "hi"`."""


@dataclass(frozen=True)
class Suggestion:
    text: str
    """Without a keyword."""
    certain: bool
    """It differs only in spelling, grammar or plain synonyms, and no other step is as near."""


@dataclass(frozen=True)
class _Candidate:
    wording: str
    phrase: Phrase | None
    """None for a user's own behave step."""
    words: list[str]
    stems: frozenset[str]
    gist: Gist
    is_check: bool


@dataclass(frozen=True, eq=False)
class _Index:
    candidates: list[_Candidate]
    frames: list[_Candidate]
    """Wordings with a `{subject}`, `{check}` or `{action}` in them."""
    parts: dict[str, list[_Candidate]]
    words: frozenset[str]
    weights: dict[str, float]
    """An idea weighs more the fewer phrases have it."""

    def weigh(self, ideas: set[str]) -> float:
        return math.fsum(self.weights.get(idea, 1.5) for idea in ideas)

    def candidates_for(self, gists: dict[bool, Gist]) -> Iterator[_Candidate]:
        """Every whole wording, and each frame filled with the parts that come nearest by themselves."""
        yield from self.candidates

        def promise(part: _Candidate) -> float:
            gist, theirs = gists[part.is_check], set(part.gist.ideas)
            unsaid = theirs.difference(gist.ideas, gist.implied)
            return self.weigh(theirs - unsaid) - 1.5 * self.weigh(unsaid)

        best = {name: heapq.nlargest(_PARTS_TRIED, each, key=promise) for name, each in self.parts.items()}
        for frame in self.frames:
            names = _PART.findall(frame.wording)
            for choice in product(*(best[name] for name in names)):
                if sum(NOT in part.gist.ideas for part in choice) > frame.is_check:
                    continue  # nobody means `I save no reply`, or `no reply does not contain`
                wording = frame.wording
                for name, part in zip(names, choice, strict=True):
                    wording = wording.replace(f"{{{name}}}", part.wording, 1)
                yield _candidate(wording, frame.phrase, frame.is_check)


@dataclass(frozen=True)
class _Fit:
    candidate: _Candidate
    filled: Filled
    score: float
    is_exact: bool


def suggest_step(
    step: StepText,
    step_type: str,
    own_patterns: Sequence[str] = (),
    is_own_step: Callable[[str], bool] = lambda _: False,
) -> Suggestion | None:
    """`step_type` is given, when or then. `own_patterns` are those of the user's steps of that type."""
    registries = (VOCABULARY.phrases, VOCABULARY.subjects, VOCABULARY.checks)
    phrases = tuple(phrase for registry in registries for phrase in registry)
    index = _index(phrases, tuple(own_patterns), step_type == "then" and bool(own_patterns))
    fits = [
        replace(fit, score=fit.score * trust, is_exact=fit.is_exact and trust == 1)
        for typed, trust in _readings(step, index)
        for fit in _fits(typed, step_type, index)
    ]
    fits.sort(key=lambda fit: -fit.score)
    usable = (fit for fit in fits if _binds(fit, step, is_own_step))
    best, second = next(usable, None), next(usable, None)
    if step_type == "then" and (best is None or _misses_the_point(best)):
        claim = as_claim(step.text)
        if claim and _is_phrase(replace(step, text=claim)):
            return Suggestion(claim, certain=False)
    if best is None:
        return None
    has_rival = (
        second is not None and second.is_exact and second.candidate.phrase is not best.candidate.phrase
    )
    return Suggestion(best.filled.text, certain=best.is_exact and not has_rival)


def _readings(step: StepText, index: _Index) -> Iterator[tuple[Typed, float]]:
    """Each way to understand the step's quotes, and how far to trust it."""
    is_left_open = separate(step.text)[0].count('"') % 2 and not step.text.endswith('"')
    if is_left_open:
        step = replace(step, text=f'{step.text}"')
    plain = take_apart(step, index.words)
    yield plain, 0.99 if is_left_open else 1
    named = take_apart(step, index.words, with_quoted_names=True)
    if named != plain:
        yield named, 1.05
    # People quote what is a fixed word here: `the status is "executing"`.
    unquoted = _ONE_QUOTED_WORD.sub(lambda word: word[1] if word[1] in index.words else word[0], step.text)
    if unquoted != step.text:
        yield take_apart(replace(step, text=unquoted), index.words), 0.9


@lru_cache(maxsize=4)
def _index(phrases: tuple[Phrase, ...], own_patterns: tuple[str, ...], own_are_checks: bool) -> _Index:
    candidates = [_candidate(wordings.of_own_step(pattern), None, own_are_checks) for pattern in own_patterns]
    frames = []
    parts: dict[str, list[_Candidate]] = {part: [] for part in wordings.PARTS}
    # "not longer than 300" means "at most 300", and never "not at least 300".
    phrases = tuple(each for each in phrases if not (each.negated and "{amount}" in each.expression))
    for wording, phrase in wordings.of_phrases(phrases):
        candidate = _candidate(wording, phrase, phrase.keyword not in ("Given", "When"))
        if shown := phrase.alias_of:  # recognised by its own words, but offered in the phrase book's
            candidate = replace(candidate, wording=wordings.like(wording, shown), phrase=shown)
        if phrase.keyword in parts:
            parts[phrase.keyword].append(candidate)
        elif _PART.search(wording):
            frames.append(candidate)
        else:
            candidates.append(candidate)
            if phrase.keyword == "When" and wording.startswith("I "):
                parts["action"].append(replace(candidate, wording=wording.removeprefix("I ")))
    expressions = [*((p.expression, p.keyword not in ("Given", "When")) for p in phrases)]
    uses = Counter(
        idea for text, is_check in expressions for idea in _candidate(text, None, is_check).gist.ideas
    )
    pieces = [*candidates, *frames, *parts["subject"], *parts["check"]]
    weights = {idea: 1 + 2 / math.sqrt(uses[idea] or 1) for each in pieces for idea in each.gist.ideas}
    words = {word for each in pieces for word in each.words if word}
    return _Index(candidates, frames, parts, thesaurus().words | words, weights)


@lru_cache(maxsize=8192)
def _candidate(wording: str, phrase: Phrase | None, is_check: bool) -> _Candidate:
    pieces = wordings.SLOT.split(_PART.sub("", wording).replace(wordings.PLURAL, "s"))
    stretches = ([MARKS.get(piece, "")] if at % 2 else split_words(piece) for at, piece in enumerate(pieces))
    words = [word for stretch in stretches for word in stretch]
    return _Candidate(
        wording, phrase, words, frozenset(map(stem, words)), gist_of(words, is_check=is_check), is_check
    )


class _Comparison:
    """How near each wording is to the words of a step, whatever its values."""

    def __init__(self, words: tuple[str, ...], hints: frozenset[str], step_type: str, index: _Index) -> None:
        self.step_type = step_type
        self.index = index
        self.gists = {is_check: gist_of(words, is_check=is_check, hints=hints) for is_check in (False, True)}
        self.said = {stem(word) for word in words} | self.gists[step_type == "then"].implied
        self.shortlist = heapq.nlargest(_SHORTLIST, index.candidates_for(self.gists), key=self.nearness)

    def nearness(self, candidate: _Candidate, matched: float = 0, unmatched: float = 0) -> float:
        gist, index = self.gists[candidate.is_check], self.index
        ours, theirs = set(gist.ideas), set(candidate.gist.ideas)
        ours -= {"bot", "agent"} - theirs  # most phrases are about "the bot" without saying so
        implied = (theirs & gist.implied) - ours
        if not ((ours & theirs) - _SAY_LITTLE or implied) or contradict(gist, candidate.gist):
            return 0
        matched += index.weigh(ours & theirs) + 0.6 * index.weigh(implied)
        unmatched += 0.6 * index.weigh(ours - theirs) + 0.6 * index.weigh(theirs - ours - implied)
        unasked = len((theirs - ours - implied) & thesaurus().specialist)
        unasked += any(run <= candidate.stems and not run <= self.said for run in thesaurus().literal)
        return matched / (matched + unmatched) * _keyword_fit(candidate, self.step_type) * _UNASKED**unasked


_compare = lru_cache(maxsize=256)(_Comparison)
"""A slip is often copied down a whole file."""


def _fits(typed: Typed, step_type: str, index: _Index) -> Iterator[_Fit]:
    comparison = _compare(tuple(typed.words), frozenset(typed.hints), step_type, index)
    for candidate in comparison.shortlist:
        gist = comparison.gists[candidate.is_check]
        filled = _with_time_limit(fill(candidate.wording, typed), candidate)
        score = comparison.nearness(candidate, *_weigh_values(typed, filled, candidate))
        # Bare words are taken for a value only where the rest of the phrase is beyond doubt.
        is_far_fetched = filled.guesses and not set(candidate.gist.ideas) <= set(gist.ideas) | gist.implied
        if score >= _NEAR_ENOUGH and not is_far_fetched:
            # "never" is about the whole conversation, and "not" may be about one turn.
            reaches_as_far = ("never" in typed.words) == ("never" in candidate.words)
            is_exact = (
                reaches_as_far and not typed.is_reworded and _is_exact(gist, candidate, filled, step_type)
            )
            yield _Fit(candidate, filled, score + _likeness(typed, gist, candidate), is_exact)


def _misses_the_point(fit: _Fit) -> bool:
    """Whether the step wishes for something that its nearest phrase has no words for."""
    if re.search(r"\d (?:milli)?second|\d minute", fit.filled.text) and "duration" not in fit.filled.made_up:
        return False
    has_spare_words = any(value.kind == "word" for value in fit.filled.left_over)
    return (
        fit.score < _NEAR_ENOUGH + 0.15
        or "quote" in fit.filled.made_up
        or (has_spare_words and fit.score < 0.8)
    )


def _keyword_fit(candidate: _Candidate, step_type: str) -> float:
    if candidate.phrase is None or candidate.phrase.keyword.lower() == step_type:
        return 1
    return 0.55 if candidate.is_check != (step_type == "then") else 0.88


def _with_time_limit(filled: Filled, candidate: _Candidate) -> Filled:
    """Any check that waits can take a duration, although no wording shows it."""
    durations = [value for value in filled.left_over if value.kind == "duration"]
    if not (durations and candidate.is_check and candidate.phrase and candidate.phrase.waits):
        return filled
    text = f"{filled.text.removesuffix(':')} within {durations[0].text}{':' * filled.text.endswith(':')}"
    return filled._replace(text=text, left_over=[v for v in filled.left_over if v is not durations[0]])


def _weigh_values(typed: Typed, filled: Filled, candidate: _Candidate) -> tuple[float, float]:
    placed = {value.kind for value in typed.values if value not in filled.left_over and value.kind != "word"}
    lost = sum(_VALUE_WEIGHTS[value.kind] for value in filled.left_over if value.kind != "word")
    chatter = sum(_VALUE_WEIGHTS["word"] for value in filled.left_over if value.kind == "word")
    lost += min(chatter, _CHATTER) if "quote" in placed else chatter
    # A check with no name in it is about Assistant, but an action is the user's own.
    is_mine = not candidate.is_check and candidate.wording.startswith("{name}")
    made_up = sum(
        _MADE_UP_WEIGHT if is_mine else _MADE_UP_WEIGHTS.get(slot, _MADE_UP_WEIGHT) for slot in filled.made_up
    )
    return len(placed), lost + made_up + _GUESS_WEIGHT * filled.guesses


def _likeness(typed: Typed, gist: Gist, candidate: _Candidate) -> float:
    """A little, to part near ties: the same order of ideas counts first, then the very same words."""
    order = SequenceMatcher(None, gist.ideas, candidate.gist.ideas).ratio()
    ours, theirs = set(typed.words), set(candidate.words)
    is_about_all_replies = candidate.wording.startswith(("no reply", "every reply"))
    if is_about_all_replies and not _QUANTIFIERS.intersection(typed.words[:1]):
        order = 0
    return 0.1 * order + 0.02 * len(ours & theirs) / len(ours | theirs)


def _is_exact(gist: Gist, candidate: _Candidate, filled: Filled, step_type: str) -> bool:
    has_every_value = not (filled.left_over or filled.made_up or filled.guesses or filled.is_reordered)
    says_the_same = gist.ideas == candidate.gist.ideas and not gist.is_loose
    return has_every_value and says_the_same and candidate.is_check == (step_type == "then")


def _binds(fit: _Fit, step: StepText, is_own_step: Callable[[str], bool]) -> bool:
    if fit.candidate.phrase is None:
        return is_own_step(fit.filled.text)
    return _is_phrase(replace(step, text=fit.filled.text))


def _is_phrase(step: StepText) -> bool:
    try:
        return VOCABULARY.bind(step) is not None
    except BadInput:
        return False
