"""The step that says the same as one that no phrase fits, if there is one.

Nothing is scored or guessed: the step must have the very same plain form as a way to write some phrase.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import lru_cache

from hubspec.conversation import ASSISTANT
from hubspec.errors import BadInput
from hubspec.vocabulary import VOCABULARY
from hubspec.vocabulary.binding import StepText
from hubspec.vocabulary.parameters import NO_NAMES
from hubspec.vocabulary.phrases import Phrase
from hubspec.vocabulary.quoting import separate
from hubspec.vocabulary.suggest import wordings
from hubspec.vocabulary.suggest.english import english, plain_form
from hubspec.vocabulary.suggest.spelling import respellings
from hubspec.vocabulary.suggest.values import MARK, lift

_KINDS = {"quote": "Q", "list": "L", "name": "A", "names": "G", "duration": "D", "number": "N"}
_PART = re.compile(r"\{(subject|check|action)\}")
_LETTERED = re.compile(r"\b[QLAGDN](\d+)\b")


@dataclass(frozen=True)
class _Wording:
    text: str
    """With marks for its values."""
    form: str
    phrase: Phrase | None
    """None for a user's own behave step."""

    def with_marks_of(self, form: str) -> str:
        """Empty if they differ in a number that is fixed here, such as the 1 of `the model fails once`."""
        pairs = list(zip(MARK.finditer(self.form), MARK.finditer(form), strict=True))
        if any(not ours[1] and ours[0] != theirs[0] for ours, theirs in pairs):
            return ""
        by_place = {ours[2]: theirs[0] for ours, theirs in pairs}
        return _LETTERED.sub(lambda mark: by_place[mark[1]], self.text)


@dataclass(frozen=True, eq=False)
class _Index:
    wordings: dict[tuple[str, str], list[_Wording]]
    """By role (Then, When, subject or check) and shape."""
    frames: list[tuple[str, re.Pattern[str], _Wording]]
    """Those with a `{subject}`, `{check}` or `{action}`, each with its role and a pattern for its form."""
    words: frozenset[str]


def reworded(
    step: StepText,
    step_type: str,
    own_patterns: Sequence[str] = (),
    is_own_step: Callable[[str], bool] = lambda _: False,
) -> str | None:
    """Without a keyword. `step_type` is given, when or then; `own_patterns` are the user's of that type."""
    phrases = (*VOCABULARY.phrases, *VOCABULARY.subjects, *VOCABULARY.checks)
    index = _index(phrases, tuple(own_patterns), "Then" if step_type == "then" else "When")
    skeleton, quotes = separate(step.text)
    has_block = step.doc_string is not None or step.table is not None
    block = "Q" if step.doc_string is not None else "L" * has_block

    def written(meant: str) -> str:
        text = re.sub(r'"(\d+)"', lambda at: '"' + quotes[int(at[1])].replace('"', r"\"") + '"', meant)
        return text + ":" * has_block

    def is_step(meant: str) -> bool:
        text = written(meant)
        keeps_quotes = set(separate(text)[1]) >= {quotes[int(at)] for at in re.findall(r'"(\d+)"', skeleton)}
        return keeps_quotes and (is_own_step(text) or _is_phrase(replace(step, text=text)))

    if skeleton.count('"') != 2 * len(re.findall(r'"\d+"', skeleton)):
        return None  # nobody can tell where the quote was meant to end
    for candidates in _candidates(skeleton, step_type, block, index):
        if found := [each for each in candidates if is_step(each)]:
            forms = {plain_form(lift(each, index.words)[0], is_check=step_type == "then") for each in found}
            return written(found[0]) + _comment(step.text, skeleton) if len(forms) == 1 else None
    return None


@lru_cache(maxsize=256)  # a slip is often copied down a whole file
def _candidates(skeleton: str, step_type: str, block: str, index: _Index) -> list[list[str]]:
    """Skeletons, in groups from the least changed to the most."""
    spellings = [each for each in respellings(skeleton, index.words) if each != skeleton]
    as_typed, respelt = (
        [meant for each in group for meant in _rewordings(each, step_type, block, index)]
        for group in ([skeleton], spellings)
    )
    return [as_typed, spellings, respelt]


def _rewordings(skeleton: str, step_type: str, block: str, index: _Index) -> Iterator[str]:
    words, values = lift(skeleton, index.words)
    # `And` hides the keyword, so the words may overrule it: "should" only checks, and a bare "I" may act.
    if re.search(r"\b(should|must)", words):
        roles = ["Then"]
    else:
        roles = ["When"] if step_type != "then" else ["Then", *["When"] * words.startswith("i ")]
    below, bot = len(values), len(values) + 1
    values += ["", ASSISTANT]
    for role in roles:
        for ending in dict.fromkeys(("", f" {block}{below}" * bool(block))):
            form = plain_form(words + ending, is_check=role == "Then")
            form = re.sub(r"\bbot\b", f"A{bot}", form)
            limited = re.fullmatch(r"(.+) within (D\d+)", form)
            texts = list(_read(form, role, index))
            if limited and not texts:
                texts = [f"{text} within {limited[2]}" for text in _read(limited[1], role, index)]
            filled = [_fill(text, values) for text in texts]
            yield from sorted(filled, key=lambda text: -SequenceMatcher(None, skeleton, text).ratio())[:1]


def _read(form: str, role: str, index: _Index) -> Iterator[str]:
    """Each wording of this form, with the form's marks in it."""
    if role == "action":
        yield from (text[2:] for text in _read(f"i {form}", "When", index) if text.startswith("I "))
        return
    if found := index.wordings.get((role, _shape(form))):
        shown = [each for each in found if not (each.phrase and each.phrase.hidden)] or found
        if len({each.phrase or each.text for each in shown}) == 1:
            yield from filter(None, (each.with_marks_of(form) for each in shown))
        return
    for frame_role, pattern, frame in index.frames:
        if frame_role == role and (around := pattern.fullmatch(form)):
            names = _PART.findall(frame.form)
            text = frame.with_marks_of(form[: around.start(1)] + form[around.end(1) :])
            for parts in _share(around[1].split(), names, index) if text else ():
                yield text.format(**dict(zip(names, parts, strict=True)), s="{s}")


def _share(words: list[str], roles: list[str], index: _Index) -> Iterator[list[str]]:
    """Share `words` out among the roles, trying each place where the first could end."""
    for cut in range(1, len(words)) if roles[1:] else [len(words)]:
        for first in _read(" ".join(words[:cut]), roles[0], index):
            for others in _share(words[cut:], roles[1:], index) if roles[1:] else [[]]:
                yield [first, *others]


def _shape(form: str) -> str:
    return MARK.sub(lambda mark: mark[1] or "N", form)


def _fill(text: str, values: list[str]) -> str:
    def ending(found: re.Match[str]) -> str:
        number = re.findall(r"(?<!\S)(?:N?\d+)\b", text[: found.start()])[-1:]
        return "" if number == ["1"] or text[found.end() :].startswith(" Q") else "s"

    text = re.sub(re.escape(wordings.PLURAL), ending, text)
    return " ".join(_LETTERED.sub(lambda mark: values[int(mark[1])], text).split())


@lru_cache(maxsize=4)
def _index(phrases: tuple[Phrase, ...], own_patterns: tuple[str, ...], own_role: str) -> _Index:
    written: list[tuple[str, str, Phrase | None]] = [
        *((own_role, wordings.of_own_step(pattern), None) for pattern in own_patterns),
        *(
            (each.keyword.replace("Given", "When"), text, each)
            for each in phrases
            for text in wordings.of_phrase(each)
        ),
    ]
    by_shape, frames, words = defaultdict(list), [], {*english().words, *NO_NAMES}
    for role, with_slots, phrase in written:
        bare = wordings.SLOT.sub("", with_slots).lower()
        words.update(re.findall(r"[a-z]+", f"{bare} {bare.replace(wordings.PLURAL, 's')}"))
        for text, lowered in _marked(with_slots):
            wording = _Wording(text, plain_form(lowered, is_check=role != "When"), phrase)
            if _PART.search(text):
                before, *_, after = _PART.split(re.sub(r"\b([QLAGDN])\d+", r"\1\\d+", wording.form))
                frames.append((role, re.compile(f"{before}(.+){after}"), wording))
            else:
                by_shape[role, _shape(wording.form)].append(wording)
    return _Index(dict(by_shape), frames, frozenset(words))


def _marked(wording: str) -> Iterator[tuple[str, str]]:
    """With marks for its slots, as it is shown and as it is read. A list may have one item."""
    if "{any}" in wording:
        return
    for each in dict.fromkeys((wording, wording.replace("{list}", "{quote}").replace("{names}", "{name}"))):
        pieces = wordings.SLOT.split(each.removesuffix(":"))
        text = "".join(f"{_KINDS[piece]}{at}" if at % 2 else piece for at, piece in enumerate(pieces))
        lowered = re.sub(r"\b[A-Z][A-Za-z]*\b", lambda word: word[0].lower(), text)
        yield text, lowered.replace(wordings.PLURAL, "")


def _comment(text: str, skeleton: str) -> str:
    starts = (found.start() for found in re.finditer(r"\s+#", text))
    return next((text[at:] for at in starts if separate(text[:at])[0] == skeleton), "")


def _is_phrase(step: StepText) -> bool:
    try:
        return VOCABULARY.bind(step) is not None
    except BadInput:
        return False
