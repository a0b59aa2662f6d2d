"""Personal data that a pattern alone cannot tell from other numbers."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from hubspec.text.folding import Span

Found = Iterator[tuple[Span, str]]
"""Each place, with what stands there in a form that is the same however it was written."""

_CARD_LAYOUTS = (r"\d{13,19}", r"\d{4}(?:S\d{4}){3}", r"\d{4}S\d{6}S\d{4,5}", r"\d{4}(?:S\d{4}){2,3}S\d{1,3}")
# Few texts have anything like these, and the exact patterns are slow.
_LIKE_A_CARD = re.compile(r"\d(?:[ .-]?\d){12}")
_LIKE_A_PHONE = re.compile(r"\d(?:(?:[ ()./-]{0,2}\d){8}|\d\d-\d{4})")
_LIKE_AN_IBAN = re.compile(r"\d(?<=[A-Za-z]\d)\d(?:[ -]?[A-Za-z\d]){11}")
_ISSUED = re.compile(r"3\d{13,15}|4\d{12}|(?:2[2-7]|[456]\d)\d{14}(?:\d{3})?")
_NATIONAL_PHONE = re.compile(
    r"""(?<![\w+/.-]) (?: (?<!\d\ ) | (?=\(\d{3}\)|\d{3}-) )
        (?: (?:1[ .-])? (?:\(\d{3}\)\ ?|\d{3}[ .-]) \d{3}[ .-]\d{4}
          | (?!\d\d[.-]\d\d[.-]\d{4}\b) (?:\(0\d{1,4}\)\ ?|0\d{1,4}[ ./-]) \d(?:[ .-]?\d){5,8} )
        (?![.:-]?\w)""",
    re.VERBOSE,
)
_CALLED_A_PHONE = re.compile(
    r"""(?: (?: \b(?:(?:tele)?phone|tel|mobile|cell|whatsapp) (?:[ _]?(?:number|no\b))? (?:\ is)?
              | \bcall\ (?:\w+\ )?(?:at|on) | \b(?:call|dial) (?=\ \d{3}-) ) \W{1,4}
          | (?:电话|電話|手机|手機) (?:号码?|番号)? [是为は]? \W{0,4} )
        (?!\d{4}-\d\d-\d\d | \d\d-\d\d-\d{4} | \d{3}-\d\d00\b)  # a date, or a range such as 500-1000
        ( \d(?:[ -]?\d){8,11} | [2-9]\d\d-\d{4} ) (?![.:-]?[\da-z])""",
    re.VERBOSE | re.IGNORECASE,
)


def card_numbers(text: str) -> Found:
    if not _LIKE_A_CARD.search(text):
        return
    from stdnum import luhn  # here, as below: few suites need these libraries

    for layout in _CARD_LAYOUTS:
        # It looks ahead, because a card number may begin in the middle of a row of numbers.
        for found in re.finditer(rf"(?<![^\W_])(?<!\d\.)(?=({layout.replace('S', '[ .-]')})(?!\d))", text):
            if _ISSUED.fullmatch(digits := _digits(found[1])) and luhn.is_valid(digits):
                yield found.span(1), digits


def ibans(text: str) -> Found:
    if not _LIKE_AN_IBAN.search(text):
        return
    from stdnum import iban

    for found in re.finditer(r"(?i)(?<![^\W_])(?=([a-z]{2}\d\d(?:[ -]?[a-z\d]){11,30}))", text):
        for group in re.finditer(r"\w+", found[1]):  # the words after it look like more of it
            if iban.is_valid(written := found[1][: group.end()], check_country=False):
                yield (found.start(), found.start() + len(written)), iban.compact(written)


def phone_numbers(text: str) -> Found:
    """Any that could be dialled, since the numbers in test data are seldom in service."""
    if not _LIKE_A_PHONE.search(text):
        return
    import phonenumbers

    for found in re.finditer(r"(?<!\w)\+[1-9](?:[ ()./-]{0,2}\d){8,20}", text):
        choices = {}  # by where it ends, since other numbers may follow it
        for group in re.finditer(r"\d+", found[0]):
            if len(_digits(written := found[0][: group.end()])) >= 9:
                with suppress(phonenumbers.NumberParseException):
                    choices[found.start() + group.end()] = phonenumbers.parse(written)
        tests = (phonenumbers.is_valid_number, phonenumbers.is_possible_number)
        if end := next((end for test in tests for end in reversed(choices) if test(choices[end])), None):
            yield (found.start(), end), str(choices[end].national_number)
    spans = [found.span() for found in _NATIONAL_PHONE.finditer(text) if len(_digits(found[0])) >= 10]
    starts = {start for start, _ in spans}
    spans += [found.span(1) for found in _CALLED_A_PHONE.finditer(text) if found.start(1) not in starts]
    yield from ((span, _digits(text[slice(*span)]).lstrip("0")[-10:]) for span in spans)


FINDERS: dict[str, Callable[[str], Found]] = {
    "card numbers": card_numbers,
    "IBANs": ibans,
    "phone numbers": phone_numbers,
}


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)
