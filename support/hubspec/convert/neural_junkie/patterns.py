"""The old runners' regular expressions, as the plainest check that means the same."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hubspec.checks.patterns import Pattern
from hubspec.convert import gherkin
from hubspec.convert.draft import Draft
from hubspec.convert.gherkin import Items, Value
from hubspec.errors import BadInput
from hubspec.text.folding import fold

ANY_TEXT = "."

_PLAIN = re.compile(r"(?:[\w =:;,/!@#%&<>'’—-]|\\[./-])+")


@dataclass(frozen=True)
class Checks:
    """Writes checks on one subject, such as `the reply` or `no task title`."""

    draft: Draft
    subject: str
    values: Sequence[Value] = ()
    multi_line: bool = True
    """Whether the old runner took ^ and $ for the ends of a line, and not of the whole text."""

    def add(self, check: str, *values: Value, within: float | None = None) -> None:
        self.draft.then(f"{self.subject} {check}", *self.values, *values, within=within)

    def any_of(self, patterns: Sequence[str]) -> None:
        self._list(patterns, ("contains", "matches"), "any of", "or")

    def none_of(self, patterns: Sequence[str]) -> None:
        self._list(patterns, ("does not contain", "does not match"), "none of", "or")

    def all_of(self, patterns: Sequence[str]) -> None:
        self._list(patterns, ("contains", "matches"), "all of", "and")

    def _list(self, patterns: Sequence[str], alone: tuple[str, str], several: str, joined_by: str) -> None:
        if not patterns:
            return
        parts = patterns if joined_by == "and" else [part for each in patterns for part in each.split("|")]
        if is_plain := all(_PLAIN.fullmatch(part) and part == " ".join(part.split()) for part in parts):
            texts = _distinct([part.replace("\\", "") for part in parts])
        else:
            texts = [adapted(each, self.draft, multi_line=self.multi_line) for each in patterns]
        if len(texts) == 1:
            self.add(f"{alone[not is_plain]} {{}}", texts[0])
        else:
            self.add(f"{'contains' if is_plain else 'matches'} {several} {{}}", Items(texts, joined_by))


def adapted(pattern: str, draft: Draft, *, multi_line: bool = True, dot_all: bool = False) -> str:
    """The pattern, so that it means the same under hubspec's flags, and fits on a line or in a cell."""
    Pattern(pattern)  # an invalid pattern refuses the file
    try:
        Pattern.checked(pattern)
    except BadInput:
        draft.note(f'The pattern "{pattern}" matches any text at all, so here it only asks for some text.')
        return ANY_TEXT
    if not gherkin.fits_a_cell(pattern):
        pattern = re.sub(r"\\.|\s", lambda found: _escaped(found, pattern), pattern, flags=re.DOTALL)
    signs = re.sub(r"\\.|\[[^\]]*\]", "", pattern)
    flags = "s" if dot_all and "." in signs else ""
    flags += "-m" if not multi_line and {"^", "$"} & set(signs) else ""
    if flags == "s":
        return f"(?s){pattern}"
    return f"(?{flags}:{pattern})" if flags else pattern


def _escaped(found: re.Match[str], pattern: str) -> str:
    """White space at an end, or of any kind but a plain space, as an escape."""
    character = found[0][-1]
    is_inside = found.start() > 0 and found.end() < len(pattern)
    if not character.isspace() or (character == " " and is_inside):
        return found[0]
    return {"\n": r"\n", "\t": r"\t", "\r": r"\r"}.get(character, f"\\u{ord(character):04x}")


def _distinct(texts: Sequence[str]) -> list[str]:
    first: dict[str, str] = {}
    for text in texts:
        first.setdefault(fold(text), text)
    return list(first.values())
