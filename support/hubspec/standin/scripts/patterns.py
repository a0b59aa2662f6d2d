"""A script's regular expressions. They are multi-line, and each search has a time limit."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import regex

from hubspec.errors import OverLimit
from hubspec.text.limits import PATTERN_SECONDS
from hubspec.text.wording import shorten

_PLACEHOLDER = regex.compile(r"(?<!\\[pPN]?)\{([A-Za-z_]\w*)\}")


def flaw(pattern: str) -> str:
    """Why `pattern` is not a regular expression; empty if it is one."""
    try:
        _compiled(fill(pattern, lambda name: name))
    except regex.error as error:
        return str(error)
    return ""


def placeholders(pattern: str) -> list[str]:
    """The captures that `pattern` refers to as {name}."""
    return _PLACEHOLDER.findall(pattern)


def fill(pattern: str, value_of: Callable[[str], str]) -> str:
    return _PLACEHOLDER.sub(lambda found: f"(?:{regex.escape(value_of(found[1]))})", pattern)


def is_in(pattern: str, text: str) -> bool:
    with _in_time(pattern):
        return _compiled(pattern).search(text, timeout=PATTERN_SECONDS) is not None


def find(pattern: str, text: str) -> Iterator[str]:
    """For each match, the first group that took part, or else the whole match."""
    with _in_time(pattern):
        for found in _compiled(pattern).finditer(text, timeout=PATTERN_SECONDS):
            yield next((group for group in found.groups() if group is not None), found[0])


def substitute(pattern: str, replacement: str, text: str) -> str:
    with _in_time(pattern):
        return _compiled(pattern).sub(replacement, text, timeout=PATTERN_SECONDS)


@functools.lru_cache(maxsize=512)
def _compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.MULTILINE)


@contextmanager
def _in_time(pattern: str) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise OverLimit(
            f'The script\'s pattern "{shorten(pattern)}" took more than the limit of {PATTERN_SECONDS} s.'
        ) from None
