"""What VS Code's Cucumber extension needs to complete steps, and to flag those that do not exist.

It reads Python as text, without undoing escapes. It sees only the bare strings of decorators, and takes one
that has a bracket for a regular expression. So it gets a file of its own, with every wording spelled out.
"""

import importlib
import json
import re
from collections.abc import Iterable, Iterator
from itertools import product

from hubspec.vocabulary import VOCABULARY, Phrase
from hubspec.vocabulary.parameters import COLUMN, DURATION, PARAMETERS, QUOTE

EXTENSION = "CucumberOpen.cucumber-official"
_GLUE = ".vscode/hubspec_phrases.py"
_HEADING = """\
# Never run: hubspec's phrases, for VS Code. After upgrading hubspec, delete this and run `hubspec init .`
# ruff: noqa
# fmt: off
"""
_QUOTED = r"""(?:"(?:[^"\\]|\\.)*"|[“„«].*?[”“»]|'.*?')"""
_PIECE = re.compile(r"\{(\w+)\}|\(([^)]*)\)|([\w']+(?:/[\w']+)+)|(.)")
_BUILT_IN = ("string", "int")


def files() -> dict[str, str]:
    importlib.import_module("hubspec_steps")  # defines the phrases and their parameter types
    settings = {
        "cucumber.features": ["features/**/*.feature"],
        "cucumber.glue": ["steps/**/*.py", "features/steps/**/*.py", _GLUE],
    }
    return {
        _GLUE: _glue(),
        ".vscode/settings.json": json.dumps(settings, indent=2) + "\n",
        ".vscode/extensions.json": json.dumps({"recommendations": [EXTENSION]}, indent=2) + "\n",
    }


def _glue() -> str:
    types = (
        f'parameter(name="{name}", regexp="{_for_whole_steps(regexp)}")\n'
        for name, regexp in _types().items()
        if name not in _BUILT_IN
    )
    steps = (f'@step("{wording}")\ndef _(): ...\n' for wording in dict.fromkeys(_wordings()))
    return "".join([_HEADING, *types, *steps])


def _wordings() -> Iterator[str]:
    """What is offered for completion, and `{any_step}` for all the other ways to write a step."""
    expressions = [
        *_listed(VOCABULARY.phrases),
        *(f"{subject} {{check}}" for subject in _listed(VOCABULARY.subjects)),
        *(f"the reply {check}" for check in _listed(VOCABULARY.checks)),
    ]
    for expression in expressions:
        pieces = enumerate(re.split(r"\(([^)]*)\)", expression))
        yield from map("".join, product(*((text, "") if at % 2 else (text,) for at, text in pieces)))
    yield "{any_step}"


def _listed(phrases: Iterable[Phrase]) -> list[str]:
    return [each.expression for each in phrases if not each.hidden]


def _types() -> dict[str, str]:
    types = {name: each.regexp for name, each in PARAMETERS.items()}

    def any_of(expressions: Iterable[str]) -> str:
        return "|".join(_regexp(expression, types) for expression in expressions)

    types["subject"] = any_of(each.expression for each in VOCABULARY.subjects)
    types["check"] = any_of(each.expression for each in VOCABULARY.checks)
    actions = [each.expression for each in VOCABULARY.phrases if each.keyword == "When"]
    types["action"] = any_of(each[2:] for each in actions if each.startswith("I ") and "{action}" not in each)
    within = f"(?: within {DURATION})?"
    steps = any_of(each.expression for each in VOCABULARY.phrases)
    steps = re.sub(r" with(?=[|)]|$)", lambda found: within + found[0], steps)
    return types | {"any_step": f"(?:{steps}){within}[.:!]*(?: +#.*)?"}


def _regexp(expression: str, types: dict[str, str]) -> str:
    def piece(found: re.Match[str]) -> str:
        name, optional, choices, letter = found.groups()
        if name:
            return f"(?:{types[name]})"
        if letter:
            return letter if letter == " " else re.escape(letter)
        return f"(?:{optional})?" if optional else f"(?:{choices.replace('/', '|')})"

    return _PIECE.sub(piece, expression.removesuffix(":"))


def _for_whole_steps(regexp: str) -> str:
    """Ours match skeletons. In a step that ends with a colon, a text or a list may stand below it instead."""
    column = re.escape(COLUMN)
    regexp = regexp.replace(f" (?:{QUOTE})", f"(?: {QUOTE}|(?=.*:$))")
    regexp = regexp.replace(f" (?:{column}|", "(?: |(?=:$))(?:(?=:$)|")
    return regexp.replace(QUOTE, _QUOTED).replace('"', r"\x22")
