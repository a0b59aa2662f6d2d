"""A phrase, and a registry that finds the one that some words mean."""

import inspect
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, TypeVar

from hubspec.errors import BadInput
from hubspec.profiles import Need
from hubspec.vocabulary.expressions import Expression, fixed_words, lower
from hubspec.vocabulary.tables import Table

F = TypeVar("F", bound=Callable[..., Any])

Wordings = str | tuple[str, ...]
"""An expression, or one followed by its hidden aliases."""

_NESTED = re.compile(r" ?\{(subject|check|action)\} ?")
_FIRST_EXAMPLE = re.compile(r"^(?=(?:Given|When|Then) )", re.MULTILINE)


@dataclass(eq=False)
class Phrase:
    expression: str
    keyword: str
    """Given, When or Then, although any keyword works; or else "subject" or "check". Only a Then checks."""
    function: Callable[..., Any]
    needs: frozenset[Need] = frozenset()
    waives: frozenset[Need] = frozenset()
    """Needs of other steps that do not apply in a scenario that has this one."""
    table: Callable[[Table], Any] | None = None
    """Reads the step's table, which becomes the function's last argument."""
    waits: bool = True
    """Whether a Then takes `within 30 seconds`."""
    vet: Callable[..., object] | None = None
    """Takes the step's values before a run, and raises BadInput if together they mean nothing."""
    negated: bool = False
    """It shares its function with its opposite, and negates what that gives."""
    alias_of: "Phrase | None" = field(default=None, repr=False)
    opposite: "Phrase | None" = field(default=None, repr=False)

    @property
    def hidden(self) -> bool:
        """An older wording, which works but is not listed."""
        return self.alias_of is not None

    @property
    def tier(self) -> str:
        """core, team, memory or neural junkie; empty for a project's own."""
        package, *folders = self._module[:-1] or [""]
        return " ".join(folders).replace("_", " ") if package == "hubspec_steps" else ""

    @property
    def topic(self) -> str:
        return self._module[-1].replace("_", " ")

    @property
    def summary(self) -> str:
        return " ".join(self._documentation[0].split())

    @property
    def examples(self) -> list[str]:
        """The steps that end the docstring, each with its table or doc string."""
        return [example.rstrip() for example in self._documentation[1:]]

    @cached_property
    def words(self) -> frozenset[str]:
        return fixed_words(self.expression)

    @cached_property
    def parts(self) -> list[Expression | str]:
        """Plain stretches of the expression, and between them the names of the nested kinds of phrase."""
        pieces = _NESTED.split(self.expression.removesuffix(":"))
        return [piece if index % 2 else Expression(piece) for index, piece in enumerate(pieces) if piece]

    @property
    def _module(self) -> list[str]:
        """behave runs a project's step files without importing them, so theirs have no module's name."""
        return (self.function.__module__ or Path(self.function.__code__.co_filename).stem).split(".")

    @property
    def _documentation(self) -> list[str]:
        return _FIRST_EXAMPLE.split(inspect.getdoc(self.function) or "")


@dataclass(frozen=True)
class Reading:
    """One way to read some words: a phrase, and what each of its parameters matched."""

    phrase: Phrase
    arguments: Sequence["tuple[str, str] | Reading"]


class Decorator(Protocol):
    def __call__(
        self,
        expression: Wordings,
        *,
        negation: Wordings = (),
        negation_waits: bool = False,
        negates: Callable[..., Any] | None = None,
        needs: Collection[Need] = (),
        waives: Collection[Need] = (),
        table: Callable[[Table], Any] | None = None,
        waits: bool = True,
        vet: Callable[..., object] | None = None,
    ) -> Callable[[F], F]:
        """`negation` words the opposite check, which is derived from this one.

        It takes `within` only if `negation_waits`: "is not completed within 30 seconds" would promise a
        watch of that length. An opposite that needs other evidence has its own function, with `negates`.
        """


Nested = Callable[[str, str], Reading | None]
"""Reads words as a "subject", a "check" or an "action"."""


class Registry:
    def __init__(self, nested: Nested) -> None:
        self._phrases: dict[str, Phrase] = {}
        self._readings: dict[str, Reading | None] = {}
        self._nested = nested

    def __iter__(self) -> Iterator[Phrase]:
        return iter(self._phrases.values())

    def decorator(self, keyword: str) -> Decorator:
        def define(
            expression: Wordings,
            *,
            negation: Wordings = (),
            negation_waits: bool = False,
            negates: Callable[..., Any] | None = None,
            needs: Collection[Need] = (),
            waives: Collection[Need] = (),
            **options: Any,
        ) -> Callable[[F], F]:
            def register(function: F) -> F:
                phrase = Phrase("", keyword, function, frozenset(needs), frozenset(waives), **options)
                opposites = [each for each in self if each.function is negates]
                ours = self._add(phrase, expression)
                opposites += self._add(replace(phrase, negated=True, waits=negation_waits), negation)
                for side, other in ((ours, opposites), (opposites, ours)):
                    for each in side:
                        each.opposite = next(iter(other), None)
                return function

            return register

        return define

    def read(self, skeleton: str) -> Reading | None:
        if skeleton not in self._readings:
            self._readings[skeleton] = self._search(skeleton)
        return self._readings[skeleton]

    def _add(self, model: Phrase, wordings: Wordings) -> list[Phrase]:
        expressions = [wordings] if isinstance(wordings, str) else wordings
        phrases = [replace(model, expression=each) for each in expressions]
        for alias in phrases[1:]:
            alias.alias_of = phrases[0]
        for phrase in phrases:
            earlier = self._phrases.get(lower(phrase.expression))
            # behave runs a project's step files again when it loads them twice; that is no clash.
            if earlier and earlier.function.__code__ != phrase.function.__code__:
                raise BadInput(f'The phrase "{phrase.expression}" is defined twice.')
            self._phrases[lower(phrase.expression)] = phrase
        self._readings.clear()
        return phrases

    def _search(self, skeleton: str) -> Reading | None:
        words, present = skeleton.split(), set(lower(skeleton).split())
        # The most specific phrase wins: `every agent speaks` over `{subject} {check}`.
        candidates = sorted(
            (each for each in self if each.words <= present), key=lambda each: -len(each.words)
        )
        for phrase in candidates:
            if (arguments := self._fit(phrase.parts, words)) is not None:
                return Reading(phrase, arguments)
        return None

    def _fit(
        self, parts: Sequence[Expression | str], words: Sequence[str]
    ) -> list[tuple[str, str] | Reading] | None:
        """Share `words` out among `parts`, trying each place where the first could end."""
        first, *rest = parts
        for cut in range(1, len(words)) if rest else [len(words)]:
            found = self._fit_one(first, " ".join(words[:cut]))
            if found is not None and (others := self._fit(rest, words[cut:]) if rest else []) is not None:
                return [*found, *others]
        return None

    def _fit_one(self, part: Expression | str, words: str) -> Sequence[tuple[str, str] | Reading] | None:
        if isinstance(part, Expression):
            return part.match(words)
        reading = self._nested(part, words)
        return None if reading is None else [reading]
