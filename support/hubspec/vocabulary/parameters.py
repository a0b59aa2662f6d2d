"""What each `{name}` in an expression matches, and the value that it becomes."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hubspec.checks.amounts import Amount
from hubspec.checks.patterns import Pattern
from hubspec.checks.queries import Quantifier
from hubspec.conversation import Phase
from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.text.folding import fold
from hubspec.text.wording import shorten

QUOTE = r'"\d+"'
"""Quoted text, as it stands in a skeleton."""

COLUMN = "[column]"
"""Stands in a skeleton for a list that is given as a table."""

NAME = rf"""(?:{QUOTE}|@?[^\s"',@\[]+)"""

NO_NAMES = (
    *(some + one for some in ("no", "any", "some", "every") for one in ("body", "one", "thing")),
    *("no-one", "none", "all", "both", "each", "neither", "never", "always", "it", "they"),
)
"""Words that stand where an agent's name could, and that are one only in quotes or after @."""

AGENT = rf"(?!(?:{'|'.join(NO_NAMES)})(?:[\s,']|$)){NAME}"

_MOST_REPEATS = 999


@dataclass(frozen=True)
class Quotes:
    """The text that was lifted out of one step."""

    texts: Sequence[str]
    column: Sequence[str] = ()

    def text(self, token: str) -> str:
        return _not_blank(self.texts[int(token.strip('"'))])

    def name(self, token: str) -> str:
        return (self.text(token) if token.startswith('"') else token).removeprefix("@")

    def items(self, tokens: str) -> tuple[str, ...]:
        if tokens == COLUMN:
            return tuple(map(_not_blank, self.column))
        return tuple(map(self.text, re.findall(QUOTE, tokens)))


@dataclass(frozen=True)
class Parameter:
    regexp: str
    """In lower case, without capturing groups."""
    convert: Callable[[str, Quotes], Any]
    reads: str
    """What the phrase book shows in its place."""
    vet: Callable[[Any, Project], object] | None = None
    """Raises BadInput before a run if the value names something that the project lacks."""
    is_optional: bool = False


PARAMETERS: dict[str, Parameter] = {}


def parameter(
    name: str,
    regexp: str = QUOTE,
    convert: Callable[[str, Quotes], Any] = lambda token, quotes: quotes.text(token),
    *,
    vet: Callable[[Any, Project], object] | None = None,
    reads: str = "",
) -> None:
    """Define `{name}`; by default it is quoted text, and the phrase book shows `"name"` or NAME for it."""
    words = name.replace("_", " ")
    reads = reads or (f'"{words}"' if regexp == QUOTE else words.upper())
    PARAMETERS[name] = Parameter(regexp, convert, reads, vet)


def choice(name: str, values: Mapping[str, Any], *, reads: str = "") -> None:
    """Define `{name}` as one of some fixed words, each standing for a value."""
    reads = reads or (f"({' / '.join(values)})" if " " in "".join(values) else "/".join(values))
    parameter(name, "|".join(map(re.escape, values)), lambda words, _: values[words.lower()], reads=reads)


def optional(name: str, words: str, *, absent: Any = None, reads: str = "") -> None:
    """Define `{name}` as words that may be left out. It holds the space before it: `speaks{how_often}`.

    Its value is that of the one parameter in the words, or True if they have none. Left out, it is `absent`.
    """
    before, inner, after = re.split(r"[{}]", words) if "{" in words else (words, "", "")
    value = PARAMETERS[inner] if inner else Parameter("", lambda *_: True, "")
    regexp = f" {before}({value.regexp}){after}".replace("(s)", "s?")

    def convert(tokens: str, quotes: Quotes) -> Any:
        found = re.fullmatch(regexp, tokens, re.IGNORECASE)
        return value.convert(found[1], quotes) if found else absent

    uncaptured = regexp.replace("(", "(?:", 1).removesuffix("(?:)")
    reads = reads or f"[{before}{value.reads}{after}]"
    PARAMETERS[name] = Parameter(f"(?:{uncaptured})?", convert, reads, value.vet, is_optional=True)


def _not_blank(text: str) -> str:
    if not fold(text):
        raise BadInput("The text in this step is empty, so the step means nothing.")
    return text


def _list_without(wrong: str, right: str) -> Callable[[str, Quotes], tuple[str, ...]]:
    def read(tokens: str, quotes: Quotes) -> tuple[str, ...]:
        if wrong in tokens.lower().split():
            raise BadInput(
                f'This list can be read in two ways. Join its items with "{right}", not "{wrong}".'
            )
        return quotes.items(tokens)

    return read


def _names(tokens: str, quotes: Quotes) -> tuple[str, ...]:
    names = tuple(map(quotes.name, re.split(r",? and |, ?", tokens, flags=re.IGNORECASE)))
    if len(set(map(fold, names))) < len(names):
        raise BadInput("This step names someone twice.")
    return names


def _whole_number(digits: str, _: Quotes) -> int:
    if int(digits) < 0:
        raise BadInput(f"{digits} is less than nothing.")
    return int(digits)


def _how_many(digits: str, _: Quotes) -> int:
    if float(digits) > _MOST_REPEATS:
        raise BadInput(f"{shorten(digits, 20)} is more than the limit of {_MOST_REPEATS} for this step.")
    return int(digits)


def seconds(words: str) -> float:
    number, unit = words.lower().split()
    if not float(number):
        raise BadInput("Nothing can happen in no time at all.")
    return float(number) * {"mil": 0.001, "sec": 1, "min": 60}[unit[:3]]


DURATION = r"\d+(?:\.\d+)? (?:millisecond|second|minute)s?"
_LIST = rf"{re.escape(COLUMN)}|{QUOTE}(?:(?:, ?|,? (?:and|or|nor) ){QUOTE})*"

parameter("string", reads='"text"')
parameter("int", r"-?\d+", _whole_number, reads="N")
parameter("limit", r"[1-9]\d*", _whole_number, reads="N")
parameter("pattern", QUOTE, lambda token, quotes: Pattern.checked(quotes.text(token)))
parameter("agent", AGENT, lambda token, quotes: quotes.name(token), reads="Agent")
parameter("agents", rf"{AGENT}(?:(?:,? and |, ?){AGENT})*", _names, reads="Agent and Agent")
parameter("list", _LIST, lambda tokens, quotes: quotes.items(tokens), reads='"a", "b"')
parameter("or_list", _LIST, _list_without("and", "or"), reads='"a" or "b"')
parameter("and_list", _LIST, _list_without("or", "and"), reads='"a" and "b"')
parameter("duration", DURATION, lambda words, _: seconds(words), reads="N seconds")
parameter("amount", Amount.REGEXP, lambda words, _: Amount.read(words), reads="[at least / at most] N")
parameter("how_many", r"[1-9]\d*", _how_many, reads="N")
parameter("peer", NAME, lambda token, quotes: quotes.name(token), reads="Peer")
parameter("session_name", reads='"session"')
choice("phase", {phase.value: phase for phase in Phase}, reads="PHASE")
optional("for_agent", "for {agent}")
choice("quantifier", {"every": Quantifier.EVERY, "some": Quantifier.SOME, "no": Quantifier.NO})
