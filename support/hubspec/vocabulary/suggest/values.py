"""The values in a step that no phrase fits, and how they go into the slots of one that might."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from hubspec.text.typos import typo_of
from hubspec.text.wording import join
from hubspec.vocabulary.binding import StepText
from hubspec.vocabulary.quoting import separate
from hubspec.vocabulary.suggest.gist import MARKS, NOT, split_words, stem, thesaurus
from hubspec.vocabulary.suggest.wordings import PLURAL, SLOT

_PIECE = re.compile(
    r"""
      "(?P<quote>\d+)"
    | (?P<duration>(?:\d+(?:\.\d+)?|<[^<>]+>)\ ?(?P<unit>ms|millisecond|s|sec|second|min|minute)s?)\b
    | (?P<number>\d+(?:[.,]\d+)*)(?:st|nd|rd|th)?(?![\w-])
    | (?P<cell><[^<>]+>)
    | (?P<word>[@/]?\w+(?:['./-]\w+)*)
    | [^\s,.:;'()-]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_STRICT_BOUND = re.compile(r"\b(more|fewer|less) than ([1-9])(?= (?!sec|min|mil|ms))")
_TENS_AND_UNITS = re.compile(r"\b([a-z]+ty)[ -](one|two|three|four|five|six|seven|eight|nine)\b")
_HUNDREDS = re.compile(r"\b(a|\d+) (hundred|thousand)(?: (?:and )?(\d+))?\b")
_NEGATING_PREFIX = re.compile(r"^(?:un|in|dis|non-?)(?=\w{4})")
_SIGNS = {
    "<=": "at most",
    ">=": "at least",
    "<": "less than",
    ">": "more than",
    "!=": "not equal",
    "=": "equal",
}
_SIGN = re.compile(r"<\w[^<>]*>|[<>!]=|[<>=]")
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_NTH_TASK = re.compile(rf"\bthe ({'|'.join(_ORDINALS)})(?: task| 1|$)")
_BEFORE_A_NAME = re.compile(r"(?:^|\b(?:with|to|and|of|from|for|ask|tell),? |, )(?:the )?$", re.IGNORECASE)
_TELLING_QUOTES = {
    "file": re.compile(
        r'"\S+\.(?:md|txt|json|csv|py|js|ts|go|html|css|ya?ml|toml|log|pdf|docx?|xlsx?|sh|env)"'
    ),
    "tool": re.compile(r'"[a-z]+(?:_[a-z]+)+"'),
}
"""Quoted text whose shape says what it names."""
_QUOTED_NAME = re.compile(r'"[A-Z@][\w-]*(?: [A-Z]\w*)?"')
_CALLED_AN_AGENT = re.compile(r"\b(?:agent|bot) (?:called |named )§|(?:^|^the )agent § |§ (?:agent|bot)\b")
"""In this and the next, § is the value in question."""
_PLACE_OF_A_NAME = re.compile(
    r"""(?x) ^(?:only\ |the\ |it's\ |it\ is\ )?§
        (?!,|\ (?:and|or)\ |\ (?:is|was|should\ be)\ (?:the|in|part|what)\b)
    | \b(?:from|by|to|not)\ (?:the\ )?§
    | \b(?:message|ping|ask|tell|tag|mention)s?\ §\ (?!and\ "|or\ "|,).*"
    | \b(?:chat|talk|speak|conversation)\w*\ with\ §$ """
)
_UNITS = {"ms": "millisecond", "s": "second", "sec": "second", "min": "minute"}
_STAND_INS = {
    "quote": '"..."',
    "list": '"..."',
    "name": "Assistant",
    "names": "Assistant",
    "number": "1",
    "duration": "30 seconds",
    "any": "...",
}


class Value(NamedTuple):
    kind: str
    """quote, name, number or duration; `word` for one that the vocabulary does not know."""
    text: str
    span: tuple[int, int]


@dataclass
class Typed:
    """A step taken apart into known words and values."""

    skeleton: str
    has_block: bool
    """A doc string or table stands under it, which takes the place of one quote or list."""
    is_reworded: bool
    """Something was guessed at, so that no suggestion is certain."""
    hints: set[str] = field(default_factory=set)
    """What its quoted text looks like: a file, a tool."""
    words: list[str] = field(default_factory=list)
    """With their spelling mended, and a mark in the place of each value."""
    values: list[Value] = field(default_factory=list)


def take_apart(step: StepText, known: frozenset[str], *, with_quoted_names: bool = False) -> Typed:
    """`with_quoted_names` reads `"Billing"` as an agent wherever one could stand."""
    skeleton, quotes = separate(step.text)
    skeleton = _SIGN.sub(lambda sign: f" {_SIGNS[sign[0]]} " if sign[0] in _SIGNS else sign[0], skeleton)
    plain = skeleton
    for idiom, plain_words in thesaurus().idioms:
        plain = idiom.sub(plain_words, plain)
    has_block = step.doc_string is not None or step.table is not None
    typed = Typed(_plain_numbers(plain), has_block, is_reworded=plain != skeleton)
    for piece in _PIECE.finditer(typed.skeleton):
        if piece["word"] and (words := _known_words(piece, known)) is not None:
            typed.words += words
            continue
        value = Value(*_value(piece, quotes, step.cells), piece.span())
        if meant := _meant_as(value, typed.skeleton, with_quoted_names):
            value, typed.is_reworded = meant, True
        typed.values.append(value)
        typed.words.append(MARKS.get(value.kind, ""))
        typed.hints |= {noun for noun, shape in _TELLING_QUOTES.items() if shape.fullmatch(value.text)}
    return typed


def _meant_as(value: Value, skeleton: str, with_quoted_names: bool) -> Value | None:
    """The value as another kind, where its neighbours say so: `the billing agent`, `the weather tool`."""
    around = f"{skeleton[: value.span[0]]}§{skeleton[value.span[1] :]}"
    if value.kind == "word" and "the § tool" in around:
        return Value("quote", _in_quotes(value.text), value.span)
    could_be_name = (
        with_quoted_names and _QUOTED_NAME.fullmatch(value.text) and _PLACE_OF_A_NAME.search(around)
    )
    is_called_an_agent = {"word": "the § agent" in around, "quote": _CALLED_AN_AGENT.search(around)}.get(
        value.kind
    )
    return value._replace(kind="name") if could_be_name or is_called_an_agent else None


def _plain_numbers(skeleton: str) -> str:
    """`twice` is `2 times`. Among a handful, `more than 2` is `at least 3`; among hundreds nobody minds."""
    numbers = thesaurus().numbers
    skeleton = _TENS_AND_UNITS.sub(
        lambda both: numbers[both[1]][0] + numbers[both[2]] if both[1] in numbers else both[0], skeleton
    )
    skeleton = re.sub(
        r"(?<!no )(?<!<)\b(?!one (?:of|after|at a))[a-z]+\b",
        lambda word: numbers.get(word[0], word[0]),
        skeleton,
    )
    skeleton = _HUNDREDS.sub(_in_digits, skeleton)
    if "task" in skeleton:
        skeleton = _NTH_TASK.sub(lambda nth: f"task {_ORDINALS.index(nth[1]) + 1}", skeleton)

    def inclusive(found: re.Match[str]) -> str:
        return f"{found[1]} than {int(found[2]) + (1 if found[1] == 'more' else -1)}"

    is_negated = {"no", "not", "never"}.intersection(split_words(skeleton))
    return skeleton if is_negated else _STRICT_BOUND.sub(inclusive, skeleton)


def _in_digits(found: re.Match[str]) -> str:
    many, scale, rest = found.groups()
    return str((1 if many == "a" else int(many)) * (100 if scale == "hundred" else 1000) + int(rest or 0))


@lru_cache(maxsize=4)
def _stems(known: frozenset[str]) -> frozenset[str]:
    return frozenset(map(stem, known))


_typo_of = lru_cache(maxsize=1024)(typo_of)


def _known_words(piece: re.Match[str], known: frozenset[str]) -> list[str] | None:
    text, stems = piece["word"], _stems(known)
    words = split_words(text)
    is_capitalised = text[0].isupper() and text[1:] != text[1:].upper()
    could_be_common = piece.start() == 0 or piece.string.lower().endswith(("the ", " a "), 0, piece.start())
    if text[0] in "@/" or (is_capitalised and (not could_be_common or words == ["assistant"])):
        return words if text.lower() in ("i'm", "i've", "json") else None
    if all(stem(word) in stems for word in words):
        return words
    if (root := _NEGATING_PREFIX.sub("", text)) != text and stem(root) in stems:
        return [NOT, root]
    mended = None if is_capitalised or len(text) < 3 else _typo_of(text, known)
    # A short word is one slip away from too many others, unless the slip only swaps two letters.
    is_likely = mended and (len(text) > 4 or sorted(text) == sorted(mended) or len(mended) > len(text))
    return [mended] if mended and is_likely else None


def _value(piece: re.Match[str], quotes: list[str], cells: Mapping[str, str]) -> tuple[str, str]:
    text = piece[0]
    if piece["quote"] and int(piece["quote"]) < len(quotes):
        return "quote", _in_quotes(quotes[int(piece["quote"])])
    if piece["duration"]:
        amount, unit = text[: piece.start("unit") - piece.start()].strip(), piece["unit"].lower()
        return "duration", f"{amount} {_UNITS.get(unit, unit)}{'s' * (amount != '1')}"
    if piece["number"]:
        return "number", piece["number"].replace(",", "")
    if piece["cell"]:
        return "number" if cells.get(text[1:-1], "").isdecimal() else "word", text
    is_name = (text[0] == "@" or text[0].isupper()) and "." not in text
    return "name" if is_name else "word", text.removesuffix("'s")


def _in_quotes(text: str) -> str:
    return '"{}"'.format(text.replace('"', '\\"'))


class Filled(NamedTuple):
    text: str
    left_over: list[Value]
    made_up: list[str]
    """The slots that the user gave no value for."""
    guesses: int
    """Values that were taken for another kind, such as bare words for quoted text."""
    is_reordered: bool


def fill(wording: str, typed: Typed) -> Filled:
    """`wording` with the user's values in its slots, in their order."""
    slots = SLOT.findall(wording)
    pool = _Pool(typed, ends_with_text=wording.endswith(("{quote}", "{any}")))
    texts = [pool.take(slot, lead) for slot, lead in zip(slots, SLOT.split(wording)[::2], strict=False)]
    unquoted = [at for at, slot in enumerate(slots) if slot in ("quote", "list") and texts[at] is None]
    if typed.has_block and unquoted:
        texts[unquoted[-1]] = ""
    texts = [pool.improvise(slot) if text is None else text for slot, text in zip(slots, texts, strict=True)]
    made_up = [slot for slot, text in zip(slots, texts, strict=True) if text is None]
    values = iter(_STAND_INS[slot] if text is None else text for slot, text in zip(slots, texts, strict=True))
    return Filled(_render(wording, values, typed), pool.values, made_up, pool.guesses, pool.is_reordered)


def _render(wording: str, values: Iterator[str], typed: Typed) -> str:
    pieces = SLOT.split(wording)
    for index in range(1, len(pieces), 2):
        pieces[index] = next(values)
        if pieces[index - 1].endswith(("any of ", "none of ")):
            pieces[index] = '" or "'.join(pieces[index].rsplit('" and "', 1))
        if not pieces[index]:
            pieces[index - 1] = pieces[index - 1].rstrip()
    for index in range(0, len(pieces), 2):
        pieces[index] = pieces[index].replace(PLURAL, "" if index and pieces[index - 1] == "1" else "s")
    return "".join(pieces).removesuffix(":") + (":" if typed.has_block or wording.endswith(":") else "")


class _Pool:
    """The values that have no slot yet."""

    def __init__(self, typed: Typed, *, ends_with_text: bool) -> None:
        self.ends_with_text = ends_with_text
        self.typed = typed
        self.values = list(typed.values)
        self.guesses = 0
        self.is_reordered = False

    def take(self, slot: str, lead: str) -> str | None:
        """The next value of the slot's kind. After the words `the file`, a file's name goes first."""
        shape = _TELLING_QUOTES.get(lead.rstrip().rpartition(" ")[2]) if slot == "quote" else None
        if shape and (named := self._remove("quote", most=1, like=shape.pattern)):
            self.is_reordered |= any(v.kind == "quote" and v.span < named[0].span for v in self.values)
            return named[0].text
        kind = {"list": "quote", "names": "name"}.get(slot, slot)
        taken = self._remove(kind) if slot != kind else self._remove(kind, most=1)
        self.guesses += slot == "list" and len(taken) == 1
        return join(value.text for value in taken) or None

    def improvise(self, slot: str) -> str | None:
        if slot in ("name", "names"):
            taken = self._remove("quote", most=1 if slot == "name" else None, like=_QUOTED_NAME.pattern)
            taken = taken or self._lower_case_names(most=1 if slot == "name" else None)
            text = join(value.text for value in taken)
        elif slot in ("quote", "list", "any"):
            text = self._bare_words()
            text = _in_quotes(text) if text and slot != "any" else text
            if slot == "any" and not text:
                text = join(value.text.strip('"') for value in self._remove("quote", most=1))
        else:
            return None
        self.guesses += bool(text)
        return text or None

    def _lower_case_names(self, most: int | None) -> list[Value]:
        """In `I talk to backend`, but not where the step already speaks of `the bot`."""
        if {"bot", "chatbot", "assistant"}.intersection(self.typed.words):
            return []
        words = (value for value in self.values if value.kind == "word")
        taken = [word for word in words if _BEFORE_A_NAME.search(self.typed.skeleton[: word.span[0]])][:most]
        self.values = [value for value in self.values if value not in taken]
        return taken

    def _bare_words(self) -> str:
        """Everything from the first unplaced word to the last, or to the end if no other value follows."""
        taken = self._remove("word", "name", "number")
        if not taken:
            return ""
        end = None if self.ends_with_text and taken[-1] is self.typed.values[-1] else taken[-1].span[1]
        text = self.typed.skeleton[taken[0].span[0] : end]
        return taken[0].text if '"' in text else text

    def _remove(self, *kinds: str, most: int | None = None, like: str = "(?s).*") -> list[Value]:
        taken = [value for value in self.values if value.kind in kinds and re.fullmatch(like, value.text)][
            :most
        ]
        self.values = [value for value in self.values if value not in taken]
        return taken
