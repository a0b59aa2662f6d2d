"""Users' regular expressions: ignoring case, multi-line, and with limits on time and size."""

import re
from collections.abc import Iterator
from typing import Self

from hubspec.errors import BadInput, OverLimit
from hubspec.text.folding import Span
from hubspec.text.limits import PATTERN_SECONDS, PATTERN_SIZE
from hubspec.text.reading import search

_PART = re.compile(
    r"""(?P<part> \\[pPN]\{[^}]*\} | \\. | \[\^?\]?(?:\\.|[^\]\\])*\] | \((?:\?(?::|P?<\w+>))? | . )
        (?: (?P<optional>[?*]|\{,\d*\}) | \{(?P<least>\d{1,12})(?:,\d*)?\} | \+ )? [?+]?""",
    re.VERBOSE | re.DOTALL,
)
_ON_THE_LINE = re.compile(r"[^\\\[()|^$\n]|\\[dwS]|\\[^\w\n]|\[(?:\\d|[\w.,-])+\]")
"""A part that takes one character, and never a line break."""
_NAME = re.compile(r"(?<!\\[pPN])(?<!\\)\{(?=[^\W\d][\w -]+\})")
"""The start of a noted value's name. The library would read `{id}` as a request for a fuzzy match."""


class Pattern:
    def __init__(self, source: str) -> None:
        import regex  # slow to import, and many suites have no pattern

        self.source = source
        if _size(source) > PATTERN_SIZE:
            raise BadInput(
                f'The pattern "{source}" repeats past the limit of {PATTERN_SIZE:,} characters.',
                cure="Use smaller counts, or + for any number.",
            )
        try:
            self._compiled = regex.compile(_NAME.sub(r"\\{", source), regex.IGNORECASE | regex.MULTILINE)
        except (regex.error, RecursionError, OverflowError) as error:
            raise BadInput(f'"{source}" is not a valid regular expression: {error}.') from None

    @classmethod
    def checked(cls, source: str) -> Self:
        r"""Also refuses a pattern that finds any text, as `a|` and `\b\b` do, or none, as `$20` does."""
        pattern = cls(source)
        if pattern._finds_anything():
            raise BadInput(f'The pattern "{source}" matches any text at all, so it checks nothing.')
        if _finds_nothing(source):
            raise BadInput(
                f'The pattern "{source}" can match nothing, because $ and ^ stand for the ends of a line.',
                cure=r"For the signs themselves, write \$ and \^.",
            )
        return pattern

    def across_lines(self) -> Self:
        """The same, but a space between two words also finds a line break or several spaces."""

        def widen(found: re.Match[str]) -> str:
            around = self.source[max(found.start() - 1, 0) : found.end() + 1]
            return r"\s+" if found[0] == " " and re.fullmatch(r"\w \w", around) else found[0]

        source = (
            self.source if re.search(r"\(\?[a-z]*x|{[\w -]+ ", self.source) else _PART.sub(widen, self.source)
        )
        return self if source == self.source else type(self)(source)

    def find(self, text: str) -> str | None:
        """The part of the text that matches, as it is written or as it reads."""
        return search(self._locate, text)

    def _locate(self, text: str) -> Span | None:
        return next(self.places(text), None)

    def places(self, text: str) -> Iterator[Span]:
        """Each match in the text just as it is."""
        try:
            yield from (found.span() for found in self._compiled.finditer(text, timeout=PATTERN_SECONDS))
        except TimeoutError:
            raise OverLimit(
                f'The pattern "{self.source}" ran past the limit of {PATTERN_SECONDS} seconds for one text.',
                cure="Simplify it: a repeat inside a repeat, such as (a+)+, can take for ever.",
            ) from None

    def _finds_anything(self) -> bool:
        if re.search(r"\(\?<?!(?!\\w\))", self.source):  # it may rule out a word that no sample has
            return False
        between_words = all(self.find(sample) == "" for sample in ("qj, qj", "70, 70"))
        return between_words or (self.find("") is not None and self.find("\x01") is not None)


def _size(source: str) -> int:
    """How long the pattern is with its counted repeats written out, which is how it is compiled."""
    groups = [0]
    for found in _PART.finditer(source):
        if found["part"].startswith("("):
            groups.append(0)
        else:
            size = groups.pop() if found["part"] == ")" and groups[1:] else 1
            groups[-1] += size * max(int(found["least"] or 1), 1)
    return sum(groups)


def _finds_nothing(source: str) -> bool:
    """Whether each alternative needs a character right after the end of a line, or right before its start."""
    if re.search(r"\(\?[a-z]*[sx#]", source):  # these change what a dot, a space or a comment means
        return False

    def sign(found: re.Match[str]) -> str:
        """x is a character that must be there, and ~ is anything else."""
        is_optional, part = found["optional"] or found["least"] == "0", found["part"]
        if part.startswith("("):
            return "(~|" if is_optional else "("  # `(?` looks around, or sets a flag
        if is_optional:
            return "|~)" if part == ")" else "~"
        return part if part in "$^|)" else "x" if _ON_THE_LINE.fullmatch(part) else "~"

    def is_impossible(choices: str) -> bool:
        return all(re.search(r"\$x|x\^|!", each) for each in choices.split("|"))

    def group(found: re.Match[str]) -> str:
        is_text = all(re.fullmatch("x+", each) for each in found[1].split("|"))
        return "!" if is_impossible(found[1]) else "x" if is_text else "~"

    signs, groups = _PART.sub(sign, source), 1
    while groups:
        signs, groups = re.subn(r"\(([^()]*)\)", group, signs)
    return is_impossible(signs)
