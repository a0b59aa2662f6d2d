"""A target's text, spelt so that no terminal, CI server or XML reader obeys it."""

import re

# Control characters, which a terminal would obey, and the other characters that XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# What GitHub Actions, Azure Pipelines and TeamCity obey in a log: ::error::, ##[group], ##vso[task...].
_CI_COMMAND = re.compile(r"^[^\S\n]*:(?=:[a-z])|#(?=#[a-z]*\[)", re.MULTILINE | re.IGNORECASE)


def visible(text: str) -> str:
    """`text` with its control characters spelt out, as in \\x1b[31m."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def without_commands(text: str) -> str:
    """`text` with one character of each command to a CI server spelt out, in a way that JSON reads back."""
    return _CI_COMMAND.sub(lambda found: f"{found[0][:-1]}\\u{ord(found[0][-1]):04x}", text)


def printable(text: str) -> str:
    """`text` as neither a terminal nor a CI server would obey it."""
    return without_commands(visible(text))


def printable_part(text: str) -> str:
    """The longest stretch of `text` that `printable` leaves as it is."""
    return max(_CI_COMMAND.split(max(_UNPRINTABLE.split(text), key=len)), key=len)
