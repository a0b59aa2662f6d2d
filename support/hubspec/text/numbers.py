"""The numbers in a text, however they are written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from hubspec.text.folding import Span, as_typed

_DIGITS = re.compile(
    r"""(?P<hour>\d{1,2}) : (?P<minute>\d\d) (?::\d\d(?:\.\d+)?)? (?!\d)
      | (?P<sign> (?<![\w.)%'\]-]) - [$€£]? )?
        (?P<digits> (?: [1-9]\d{0,2} (?:\ \d{3})+ (?!\d) | \d+ | (?<![\w.)%]) \.\d+ ) (?:[.,']\d+)* )""",
    re.VERBOSE,
)
_WITH_POINT = re.compile(r"(?:[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:[ ']\d{3})+)|\d*)(?:\.\d+)?")
_WITH_COMMA = re.compile(r"(?:[1-9]\d{0,2}(?:[. ']\d{3})+|\d+)(?:,\d{1,2})?|0,\d+")
_PART = re.compile(r"(?<![\d.])\d+\.\d+(?![\d.])|\d+")
_IN_A_CODE = re.compile(r"(?<=[A-Za-z])(?<!USD|EUR|GBP|CHF|INR|JPY)(?<!Rs)")
_HALF_OF_DAY = re.compile(r" ?[ap]\.?m\b", re.IGNORECASE)
_PLACE = re.compile(
    r"""^[^\w\n]{0,8} (\d{1,3}) (?=[.):]\s+\S)
      | ^[^\w\n]{0,8} (?:[A-Z][a-z]+\ ){1,2} \#? (\d{1,3}) (?=:|\ [-(]|$)  # Option 2:
      | (?<![^\s(]) (\d{1,3}) (?=\)\ )""",
    re.VERBOSE | re.MULTILINE,
)
_LIST_MARKER = re.compile(r"^[ \t#>*•(]{0,12}(\d{1,3})[.)]\s+(?=\S)", re.MULTILINE)
_SCALE = re.compile(
    r"""[ -]? (?i: (hundred|thousand|lakh|million|crore|billion|trillion)s? | (mn|bn) ) \b
      | ([kKM]) \b | (?<=\d) \ ? ([万亿])""",
    re.VERBOSE,
)
_POWERS = {"hundred": 2, "thousand": 3, "k": 3, "万": 4, "lakh": 5, "million": 6, "mn": 6, "m": 6}
_POWERS |= {"crore": 7, "亿": 8, "billion": 9, "bn": 9, "trillion": 12}
_GROUP = r"\{ (?: [^{}] | \{[^{}]*\} ){0,80} \}"
_FORMULA = re.compile(
    rf"""(?<![\d/.,]) (?:\d{{1,3}}\ (?=\d[/⁄]))? [\d.,]+ [/⁄] \d+ (?![\d/])  # 1/2 and 2 1/2, but no date
       | (?<![\d.,]) [\d.,]* \ ? \\(?:[dtc]?frac|binom) \ ? (?: {_GROUP} \ ? {_GROUP} | \d\d )
       | (?<![\d.,]) [\d.,]* (?: \\sqrt (?:\[\d\])? {_GROUP} | √\d+ )
       | (?<![\d.,]) (?: [\d.,]+ \ ? (?:[x×*·]|\\times|\\cdot) \ ? (?=10) )? [\d.,]*
         (?: \^ (?: {_GROUP} | \(?-?[\d.]+ ) (?<!\\circ\}}) | (?<=\d) [⁻⁰¹²³⁴-⁹]+ | (?<=\d) \ ? [¼-¾⅐-⅞] )
       | (?<![\w.]) [\d.]+ (?:[eE][-+]?|\*\*) \d+ \b
       | _ {_GROUP}""",
    re.VERBOSE,
)
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NAMES = {name: value for value, name in enumerate(f"{_UNITS} sixteen seventeen eighteen nineteen".split())}
_NAMES |= {name: 10 * value for value, name in enumerate(_TENS.split(), 2)}

Meaning = Decimal | tuple[int, int]
"""A size, or the hour and minute on a clock's face."""


@dataclass(frozen=True)
class Number:
    written: str
    span: Span
    value: Decimal | None
    """None for a time of day, and for the digits in a code such as AB123."""
    meanings: frozenset[Meaning]
    """All that it may stand for, without its sign: 4.250 is also 4250, and 15:00 is 3 pm."""

    @property
    def parts(self) -> set[Meaning]:
        """What looks like 7 100 may be two numbers."""
        return set(map(Decimal, _PART.findall(self.written))) if re.search(r" \d", self.written) else set()


def numbers_in(text: str) -> Iterator[Number]:
    """The text must be `as_typed`. Where it could be either, a comma groups and a point starts a fraction."""
    for found in _DIGITS.finditer(text):
        if found["hour"]:
            time = int(found["hour"]) % 12, int(found["minute"])
            yield Number(found[0], found.span(), None, frozenset({time}))
        elif _WITH_POINT.fullmatch(found["digits"]) or _WITH_COMMA.fullmatch(found["digits"]):
            yield _number(text, found.span(), found["digits"])
        else:  # a row of them: 1,2,3 or 15.05.2024
            for part in _PART.finditer(text, *found.span()):
                yield _number(text, part.span(), part[0])


def _number(text: str, span: Span, digits: str) -> Number:
    plain = digits if _WITH_POINT.fullmatch(digits) else digits.replace(".", "").replace(",", ".")
    written, size = text[slice(*span)], Decimal(re.sub("[, ']", "", plain))
    meanings: set[Meaning] = {size}
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits):
        meanings.add(size * 1000)
    if size <= 12 and _HALF_OF_DAY.match(text, span[1]):
        meanings.add((int(size) % 12, int(size % 1 * 100)))
    value = size.copy_negate() if written.startswith("-") else size
    return Number(written, span, None if _IN_A_CODE.match(text, span[0]) else value, frozenset(meanings))


def amounts_in(text: str, *, doubtful: bool = False) -> Iterator[Number]:
    """As a reader takes them: 5 million is not 5, and the markers of a list are none.

    Those in a fraction, a power or a root are `doubtful`, and so is the 1 of a list with one item.
    """
    markers = [(found.start(1), int(found[1])) for found in _LIST_MARKER.finditer(text)]
    values = {value for _, value in markers}
    left_out = {start for start, value in markers if values & {value - 1, value + 1}}
    if not doubtful:
        left_out |= {start for start, value in markers if value == 1}
        left_out |= {place for found in _FORMULA.finditer(text) for place in range(*found.span())}
    for number in numbers_in(text):
        if number.value is None or not left_out.isdisjoint(range(*number.span)):
            continue
        yield _scaled(text, number)


def _scaled(text: str, number: Number) -> Number:
    if number.value is None or not (scale := _SCALE.match(text, number.span[1])):
        return number
    span, factor = (number.span[0], scale.end()), 10 ** _POWERS[scale[scale.lastindex or 0].lower()]
    meanings = frozenset(each * factor for each in number.meanings if isinstance(each, Decimal))
    return Number(text[slice(*span)], span, number.value * factor, meanings)


def claims_in(text: str) -> Iterator[Number]:
    """Without the places in a numbered list, and without the digit or two of a name such as MP3."""
    places, highest = set(), 0
    for found in _PLACE.finditer(text):
        if 0 < (place := int(found[found.lastindex or 0])) <= highest + 1:  # a list counts up from 1
            places.add(found.end())
            highest = max(highest, place)
    for number in numbers_in(text):
        if number.span[1] not in places and (number.value is not None or len(number.written) > 2):
            yield _scaled(text, number)


def meanings_in(text: str) -> set[Meaning]:
    """Of all its numbers, and of those under a hundred that it spells out in English.

    A scale may be meant for any of them, as in "5 to 10 million" or under the heading "in millions".
    """
    found: set[Meaning] = set()
    for number in numbers_in(typed := as_typed(text)):
        found |= number.meanings | number.parts
        if number.written.isdecimal() and len(number.written) > 6:
            found.add(Decimal(number.written[-4:]))  # "the card ending in 1784"
    for words in re.findall(r"[a-z]+ty[- ][a-z]+|[a-z]+", text.lower()):
        if values := [_NAMES[each] for each in re.split("[- ]", words) if each in _NAMES]:
            found.add(Decimal(sum(values)))
    names = re.findall(r"(?<=\d)[km]\b|[a-z]{2,}|[万亿]", typed.lower())
    powers = {_POWERS.get(name.removesuffix("s"), 0) for name in names}
    return found | {each * 10**power for each in found if isinstance(each, Decimal) for power in powers}
