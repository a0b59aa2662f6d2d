"""Users' regular expressions: ignoring case, multi-line, and with a time limit."""

from typing import Self

from hubspec.errors import BadInput, OverLimit
from hubspec.text.limits import PATTERN_SECONDS


class Pattern:
    def __init__(self, source: str) -> None:
        import regex  # slow to import, and many suites have no pattern

        self.source = source
        try:
            self._compiled = regex.compile(source, regex.IGNORECASE | regex.MULTILINE)
        except (regex.error, RecursionError, OverflowError) as error:
            raise BadInput(f'"{source}" is not a valid regular expression: {error}.') from None

    @classmethod
    def checked(cls, source: str) -> Self:
        """Also refuses a pattern that finds nothing in particular, as `a|` or `x*` does."""
        pattern = cls(source)
        looks_around = "(?!" in source or "(?<!" in source
        if not looks_around and pattern.find("") is not None and pattern.find("\x01") is not None:
            raise BadInput(f'The pattern "{source}" matches any text at all, so it checks nothing.')
        return pattern

    def find(self, text: str) -> str | None:
        try:
            found = self._compiled.search(text, timeout=PATTERN_SECONDS)
        except TimeoutError:
            raise OverLimit(
                f'The pattern "{self.source}" ran past the limit of {PATTERN_SECONDS} seconds for one text.',
                cure="Simplify it: a repeat inside a repeat, such as (a+)+, can take for ever.",
            ) from None
        return None if found is None else found[0]
