"""Match a skeleton against a Cucumber expression, in any case. Compiled on first use: a run needs few."""

import re
import string
from functools import cached_property

from cucumber_expressions.expression import CucumberExpression
from cucumber_expressions.parameter_type import ParameterType
from cucumber_expressions.parameter_type_registry import ParameterTypeRegistry

from hubspec.vocabulary.parameters import PARAMETERS

# Only ASCII is lowered, so that positions in the lowered text hold in the original.
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_TYPES = ParameterTypeRegistry()


def lower(text: str) -> str:
    return text.translate(_LOWER)


def fixed_words(expression: str) -> frozenset[str]:
    """The words that every match must hold: a cheap test before any compiling."""
    optional = {name for name, each in PARAMETERS.items() if each.is_optional}
    required = re.sub(r"\{(\w+)\}", lambda found: "" if found[1] in optional else found[0], lower(expression))
    varying = re.sub(r"\([^)]*\)", "/", required).removesuffix(":")
    return frozenset(word for word in varying.split() if word.isalpha())


class Expression:
    def __init__(self, text: str) -> None:
        self._text = lower(text)
        self._names: list[str] = re.findall(r"\{(\w+)\}", self._text)

    def match(self, skeleton: str) -> list[tuple[str, str]] | None:
        """Each parameter's name with the words that it matched."""
        arguments = self._compiled.match(lower(skeleton))
        if arguments is None:
            return None
        tokens = [skeleton[argument.group.start : argument.group.end] for argument in arguments]
        return list(zip(self._names, tokens, strict=True))

    @cached_property
    def _compiled(self) -> CucumberExpression:
        for name in self._names:
            if _TYPES.lookup_by_type_name(name) is None:
                _TYPES.define_parameter_type(ParameterType(name, PARAMETERS[name].regexp, str))
        return CucumberExpression(self._text, _TYPES)
