"""Where a word or a number begins and ends."""

import re

from hubspec.text.folding import Span, is_accent

# These scripts put no space between words, so their letters join nothing.
_CHINESE_AND_JAPANESE = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_THAI_TO_KHMER = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNSPACED = _CHINESE_AND_JAPANESE + _THAI_TO_KHMER
_LETTER = rf"[^\W\d_{_UNSPACED}]"
_RAISED = "[⁰¹²³⁴-⁹]"
_SMALL_NUMBER = "[⁰¹²³⁴-⁹₀-₉¼-¾⅐-⅞]"
_MINUS = r"(?<![\w.)%'\]-])[-–−]"
_CURRENCY = "[$¢-¥₠-⃀]"

# The expressions are compiled when first used, which takes a while for ranges as large as these.
_INSIDE = "|".join(
    (
        rf"(?<=[^\W{_UNSPACED}])(?=[^\W{_UNSPACED}])",
        rf"(?<={_LETTER})(?=[-‐]{_LETTER})|(?<={_LETTER}[-‐])(?={_LETTER})",  # non-refundable
        rf"(?<={_LETTER})(?='(?!s\b){_LETTER})",  # can't, but Acme's has the word Acme
        rf"(?<={_LETTER}')(?<!\b[cdjlmnst]')(?<!qu')(?={_LETTER})",  # and l'hôtel has the word hôtel
        rf"(?<={_LETTER})(?=\+\+)|(?<={_LETTER}\+)(?=\+)|(?<=\b{_LETTER})(?=[#♯]|\+(?!\w))",  # C++, C#, A+
        r"(?<=\d)(?=[.,:'⁄]\d)(?![.,]00?(?![.,]?\d))",  # 30.5, 9:30 and 1½, but 30.00 is 30
        r"(?<=\d[.,:'⁄])(?=\d)",
        rf"(?<={_MINUS})(?={_CURRENCY}\d)|(?<={_MINUS}{_CURRENCY})(?=\d)",  # -$14
        r"(?<=(?<![\w.)%'\]-])[-–−.])(?=\d)",  # -14 and .5, but not 3-5 or No.5
        r"(?<=\d)(?<!\d{4})(?= \d{3}(?!\d))|(?<=\d )(?<!\d{4} )(?=\d{3}(?!\d))",  # 1 500
    )
)
_WORD = rf"[{_CHINESE_AND_JAPANESE}]|[{_THAI_TO_KHMER}]{{1,5}}|[^\s•\u3001-\u303f，！？：；（）{_UNSPACED}]+"
WORD_WITHOUT_SIGNS = rf"[{_CHINESE_AND_JAPANESE}]|[{_THAI_TO_KHMER}]{{1,5}}|[^\W_{_UNSPACED}]+"


def places(part: str, text: str) -> list[Span]:
    """Where a quoted `part` stands in `text`: by itself if it ever does, so "cat" is not in "catalogue"."""
    found = [each.span() for each in re.finditer(re.escape(part), text)]
    return [span for span in found if all(is_edge(text, end) for end in span)] or found


def is_edge(folded: str, place: int) -> bool:
    """Whether a word can begin or end there."""
    if place in (0, len(folded)):
        return True
    before, after = folded[place - 1], folded[place]
    is_spaced = before.isascii() or not re.match(f"[{_UNSPACED}]", before)
    if is_accent(after) or (is_accent(before) and is_spaced and re.match(_LETTER, after)):
        return False
    return not re.compile(_INSIDE).match(folded, place)


class WithValue(str):
    """A text to look for, which begins or ends with a value that must not be part of a longer one."""

    before = after = ""
    """The expressions that see to it."""


def before_value(value: str) -> str:
    """An expression for where the value may begin: 4471 is in ORD4471, but not in 14471 or 0.4471."""
    if value[:1].isdecimal():
        return r"(?<!\d)(?<!\d\.)" + (r"(?<!\d,)" if re.match(r"\d{3}(?!\d)", value) else "")
    return rf"(?<!\d|{_LETTER})" if re.match(_LETTER, value) else ""


def after_value(value: str) -> str:
    """An expression for where it may end: 5 is in 5kg and 5.00, but not in 52, 5.2 or 5,000."""
    if re.fullmatch(r"[\W\d]*\d", value):
        return r"(?!\d|\.\d*[1-9]|,\d{3}(?!\d))"
    return rf"(?!\d|{_LETTER})" if re.match(rf"\d|{_LETTER}", value[-1:]) else ""


def keep_signs_apart(text: str) -> str:
    """Folding would make letters and digits of the signs in Acme™, 10² and days¹. The length is kept."""
    if text.isascii():
        return text
    return _set_apart(rf"[™℠]|{_RAISED}(?:(?<=\d.)|(?<=\w\w\w.))", text)


def keep_numbers_apart(text: str) -> str:
    """Only the signs that folding would join to a number: 10² is not 102."""
    return text if text.isascii() else _set_apart(rf"{_SMALL_NUMBER}(?<=\d.)", text)


def has_long_number(text: str) -> bool:
    """Whether it has digits in a row, and does not begin in the middle of a number."""
    return bool(re.search(rf"\d(?:\d|{_SMALL_NUMBER})", text)) and not re.match(_SMALL_NUMBER, text)


def _set_apart(signs: str, text: str) -> str:
    return re.sub(signs, lambda sign: chr(0xF0000 + ord(sign[0])), text)  # private use: no letter, no digit


def count_words(text: str) -> int:
    """A Chinese or Japanese character counts as a word, and so do five letters of Thai and its like."""
    return len(text.split() if text.isascii() else re.findall(_WORD, text))
