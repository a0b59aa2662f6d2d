"""Every way to write a step, with a slot such as `{quote}` or `{name}` wherever a value goes."""

import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

from cucumber_expressions.ast import NodeType
from cucumber_expressions.expression_parser import CucumberExpressionParser

from hubspec.vocabulary.parameters import AGENT, DURATION, NAME, PARAMETERS, QUOTE
from hubspec.vocabulary.phrases import Phrase

SLOT = re.compile(r"\{(quote|list|name|names|number|duration|any)\}")
PLURAL = "{s}"
PARTS = ("subject", "check", "action")

_NUMBER = re.compile(r"(?:-\?|\[1-9\])?\\d(?:[+*]|\{[\d,]+\})(?:\(\?:,\\d\{3\}\)\*)?(?:\(\?:\\\.\\d\+\)\?)?")
"""Any of the ways in which a regexp spells a number."""
_GROUP = re.compile(r"\(\?:([^()]*)\)([?*]?)")


def of_phrase(phrase: Phrase) -> Iterator[str]:
    """With `{subject}`, `{check}` and `{action}` left in: there are too many ways to fill them all.

    Where any words would match, those of the examples are offered too: `is free of tool output`.
    """
    for wording in _spell_out(phrase.expression):
        if wording.endswith(" {any}"):
            lead = wording.removesuffix(" {any}").rpartition("}")[2].strip()
            for words in re.findall(
                rf" {re.escape(lead)} ([\w -]+)$", "\n".join(phrase.examples), re.MULTILINE
            ):
                yield wording.removesuffix("{any}") + words
        yield wording


def _spell_out(expression: str) -> list[str]:
    def spellings(node: Any) -> Iterable[str]:
        match node.ast_type:
            case NodeType.TEXT:
                return [node.token]
            case NodeType.PARAMETER:
                name = node.text
                return [f"{{{name}}}"] if name in PARTS else _of_regexp(PARAMETERS[name].regexp)
            case NodeType.OPTIONAL:
                return [PLURAL] if node.text == "s" else [node.text, ""]
            case NodeType.ALTERNATION:
                return [text for choice in node.nodes for text in spellings(choice)]
        return map("".join, product(*map(spellings, node.nodes)))

    return [" ".join(text.split()) for text in spellings(CucumberExpressionParser().parse(expression))]


def _of_regexp(regexp: str) -> list[str]:
    """A parameter's regexp is made of a few known pieces, fixed words and choices."""
    pieces = {
        PARAMETERS["agents"].regexp: "{names}",
        PARAMETERS["list"].regexp: "{list}",
        DURATION: "{duration}",
        AGENT: "{name}",
        NAME: "{name}",
        QUOTE: "{quote}",
        r"[\w-]+": "{any}",
    }
    for piece, slot in pieces.items():
        regexp = regexp.replace(piece, slot)
    regexp = re.sub(r"(\w)\?", r"(?:\1)?", _NUMBER.sub("{number}", regexp).replace("s?", PLURAL))
    choices = (re.sub(r"\\([ '-])", r"\1", choice) for choice in _choices(f"(?:{regexp})"))
    return list(dict.fromkeys("{any}" if re.search(r"[\\\[(*+?]", each) else each for each in choices))


def _choices(regexp: str) -> Iterator[str]:
    group = _GROUP.search(regexp)
    if group is None:
        yield regexp
        return
    for choice in [""] * bool(group[2]) + group[1].split("|"):
        yield from _choices(regexp[: group.start()] + choice + regexp[group.end() :])


def of_own_step(pattern: str) -> str:
    """For a user's behave step, whether its pattern is for `parse`, Cucumber or `re`."""

    def slot(found: re.Match[str]) -> str:
        if found[0].startswith('"') or found[0] == "{string}":
            return "{quote}"
        return "{number}" if re.search(r":[dnfg]\}|\{(int|float)\}|\\d", found[0]) else "{any}"

    plain = pattern.strip("^$").replace("(s)", "s")
    return re.sub(r'"\{[^{}]*\}"|"\([^()]*\)"|\{[^{}]*\}|\([^()]*\)', slot, plain)
