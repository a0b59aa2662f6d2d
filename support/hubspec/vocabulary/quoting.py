"""Part a step's words from its quoted text, so that no quoted text can change which phrase is meant.

`I say “hi” to  Backend.` becomes the skeleton `I say "0" to Backend` and the quotes `["hi"]`.
"""

import re
from collections.abc import Mapping

_QUOTED = re.compile(
    r"""
      "(?P<escaped>(?:[^"\\]|\\.)*)"
    | [“„«](?P<curly>(?:[^“”»]|“[^“”]*”)*)[”“»](?!\w)
    | ["“”„](?P<mixed>[^"“”]*)["“”]
    | (?<!\S)['‘](?P<single>.*?)['’](?=[\s,.:]|$)
    """,
    re.VERBOSE,
)
_CELL = re.compile(r"<([^<>]+)>")
_ENDING = re.compile(r"\s*[.:!]*(?:\s#.*)?$")
_TYPOGRAPHY = str.maketrans("’‘", "''", "\u00ad\u200b\u2060\ufeff")


def separate(text: str, cells: Mapping[str, str] | None = None) -> tuple[str, list[str]]:
    """The skeleton and the quotes of `text`, with an outline's `<column>`s filled in from `cells`."""
    quotes: list[str] = []
    words = " ".join(_lift(text, cells or {}, quotes).translate(_TYPOGRAPHY).split())
    return _ENDING.sub("", words, count=1), quotes


def _lift(text: str, cells: Mapping[str, str], quotes: list[str]) -> str:
    pieces, position = [], 0
    for found in _QUOTED.finditer(text):
        pieces += [_fill_words(text[position : found.start()], cells, quotes), f'"{len(quotes)}"']
        quote = found[found.lastgroup or 0]
        if found.lastgroup == "escaped":
            quote = quote.replace('\\"', '"')
        quotes.append(_CELL.sub(lambda cell: cells.get(cell[1], cell[0]), quote) if cells else quote)
        position = found.end()
    return "".join([*pieces, _fill_words(text[position:], cells, quotes)])


def _fill_words(words: str, cells: Mapping[str, str], quotes: list[str]) -> str:
    """Outside quotes a cell supplies words, and may bring quoted text of its own."""
    if not cells:
        return words
    return _CELL.sub(lambda cell: _lift(cells[cell[1]], {}, quotes) if cell[1] in cells else cell[0], words)
