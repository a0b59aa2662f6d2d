"""More checks on text: lists of regular expressions, beginnings, and size."""

import re
from collections.abc import Callable, Sequence

from hamcrest.core.matcher import Matcher

from hubspec.checks import matchers
from hubspec.checks.amounts import Amount
from hubspec.checks.patterns import Pattern
from hubspec.scene import Scene
from hubspec.vocabulary import check, parameter
from hubspec.vocabulary.parameters import PARAMETERS, Quotes

_BULLET = re.compile(r"^[ \t]*[-*+][ \t]+\S", re.MULTILINE)


def _as_patterns(texts: str) -> tuple[str, Callable[[str, Quotes], list[Pattern]]]:
    listed = PARAMETERS[texts]
    return listed.regexp, lambda tokens, quotes: list(map(Pattern.checked, listed.convert(tokens, quotes)))


parameter("patterns", *_as_patterns("list"))
parameter("or_patterns", *_as_patterns("or_list"))
parameter("and_patterns", *_as_patterns("and_list"))


@check("matches any of {or_patterns}")
def matches_any(scene: Scene, patterns: Sequence[Pattern]) -> Matcher[str]:
    r"""At least one of these regular expressions.

    Then the reply matches any of "main\.go" or "package \w+"
    """
    return matchers.matches_any(patterns)


@check("matches all of {and_patterns}")
def matches_all(scene: Scene, patterns: Sequence[Pattern]) -> Matcher[str]:
    r"""Each of them, in any order.

    Then the reply matches all of "\brefund" and "\d+ days"
    """
    return matchers.all_of(map(matchers.matches, patterns))


@check("matches none of {patterns}")
def matches_none(scene: Scene, patterns: Sequence[Pattern]) -> Matcher[str]:
    r"""Not one of them.

    Then the reply matches none of "\bapp\.js\b" or "^TODO"
    """
    return matchers.opposite(matchers.matches_any(patterns))


@check("starts with {string}")
def starts_with(scene: Scene, text: str) -> Matcher[str]:
    """Compared as `contains` compares.

    Then the reply starts with "hello"
    """
    return matchers.starts_with([text])


@check("does not start with {string}")
def starts_otherwise(scene: Scene, text: str) -> Matcher[str]:
    """The opposite of `starts with`.

    Then the reply does not start with "As an AI"
    """
    return matchers.opposite(matchers.starts_with([text]))


@check("starts with any of {or_list}")
def starts_with_any(scene: Scene, texts: Sequence[str]) -> Matcher[str]:
    """With one of them.

    Then no task title starts with any of "depends on" or "should"
    """
    return matchers.starts_with(texts)


@check("is {amount} byte(s) long")
def has_bytes(scene: Scene, amount: Amount) -> Matcher[str]:
    """In UTF-8.

    Then the file "findings.md" is at least 40 bytes long
    """
    return matchers.has_length(amount, "byte", lambda text: len(text.encode(errors="replace")))


@check("has {amount} bullet point(s)")
def has_bullets(scene: Scene, amount: Amount) -> Matcher[str]:
    """Lines of a Markdown list, which begin with -, * or +.

    Then the file "findings.md" has at least 3 bullet points
    """
    return matchers.has_length(amount, "bullet point", lambda text: len(_BULLET.findall(text)))
