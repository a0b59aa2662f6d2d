"""Lift the values out of a step, and leave a mark for each: a letter for its kind, and its place.

Q is quoted text and L a list of it, A an agent and G a group of them, D a duration, and N an outline's
`<column>`. Numbers stay as they are.
"""

import re
from collections.abc import Callable, Collection

from hubspec.vocabulary.suggest.english import english

MARK = re.compile(r"(?<!\S)(?:([QLAGDN])(\d+)|\d+(?:\.\d+)?)(?!\S)")
_DURATION = re.compile(
    r"(?<!\S)(\d+(?:\.\d+)?|N\d+|an?(?= )) ?(ms|s|(?:millisecond|second|sec|minute|min)s?)"
    r"(?=$| (?:or|to|at)\b)",
    re.IGNORECASE,
)
_UNITS = {"ms": "millisecond", "mil": "millisecond", "min": "minute"}
_LIST = re.compile(r"Q\d+(?:, ?Q\d+)*(?:(?:,? (and|or|nor) Q\d+)(?:,? \1 Q\d+)*|, ?Q\d+)")
_GROUP = re.compile(r"A\d+(?:(?:,? and |, ?)A\d+)+")


def lift(skeleton: str, known: Collection[str]) -> tuple[str, list[str]]:
    """The words in lower case with marks among them, and what each mark stands for."""
    values: list[str] = []

    def mark(kind: str, text: str) -> str:
        values.append(
            re.sub(r"\b[QAN](\d+)\b", lambda inner: values[int(inner[1])], text) if kind in "LGD" else text
        )
        return f"{kind}{len(values) - 1}"

    def word(found: re.Match[str]) -> str:
        text = found[0]
        if text[0] in '"<':
            return mark("Q" if text[0] == '"' else "N", text)
        if re.fullmatch(r"[a-z]+(?:_[a-z]+)+", text):  # a tool's name
            return mark("Q", f'"{text}"')
        is_thing = text.isupper() and found.string[: found.start()].endswith("the ")  # the API
        is_name = text[0].isupper() and text.lower().partition("'")[0] not in known and not is_thing
        if is_name or text[0] == "@" or text == "Assistant":
            return mark("A", text)
        return english().numbers.get(text.lower(), text.lower())

    def duration(found: re.Match[str]) -> str:
        number = "1" if found[1].isalpha() else found[1]
        return mark("D", f"{number} {_UNITS.get(found[2][:3], 'second')}{'s' * (number != '1')}")

    def joined(found: re.Match[str]) -> str:
        """The word that joins a list goes before its mark, for the rules to account for."""
        return f"{found[1] or ''} {mark('L', found[0].replace(' nor ', ' or '))}"

    steps: list[tuple[re.Pattern[str] | str, str | Callable[[re.Match[str]], str]]] = [
        (r'"\d+"|<\w[^<>]*>|@?\w+(?:-\w+)*(?:\'(?!s\b)\w+)?', word),
        (r"(?<=\d),(?=\d{3}\b)", ""),
        (r"\b([2-9])0 ([1-9])\b(?! time)", r"\1\2"),
        (r"\b(?:a|(\d+)) hundred\b", lambda found: f"{found[1] or 1}00"),
        (_DURATION, duration),
        (_LIST, joined),
        (_GROUP, lambda found: mark("G", found[0])),
    ]
    for pattern, replacement in steps:
        skeleton = re.sub(pattern, replacement, skeleton)
    return skeleton, values
