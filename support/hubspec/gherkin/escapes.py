r"""Gherkin's escapes: `\|`, `\\` and `\n` in a cell, and an escaped fence in a doc string.

Text that has backslashes of its own is left as it is typed, as behave leaves it: JSON and Windows paths here,
and regular expressions where steps are bound.
"""

import json
import re

_ESCAPE = re.compile(r"\\([|\\n])")
_WINDOWS_PATH = re.compile(r"(?<!\w)[C-Zc-z]:\\\w|(?<!\S)\\\\[\w.-]+\\\w")


def cell_as_typed(source: str) -> str:
    return source.strip().replace("\\|", "|")


def cell(source: str) -> str:
    """The text of a cell, from what stands between its borders."""
    typed = cell_as_typed(source)
    if "\\" not in typed or is_json(typed) or _WINDOWS_PATH.search(typed):
        return typed
    return _ESCAPE.sub(lambda found: found[1].replace("n", "\n"), source.strip())


def escaped(fence: str) -> str:
    return "".join(f"\\{mark}" for mark in fence)


def doc_string(source: str, fence: str) -> str:
    if escaped(fence) not in source or is_json(source):
        return source
    return source.replace(escaped(fence), fence)


def is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
