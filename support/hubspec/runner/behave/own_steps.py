"""The steps that a project defines itself, in behave's registry."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from behave.step_registry import registry

_QUOTED = re.compile(r'("[^"]*")|[“„]([^“”]*)[”“]|\s+')
_ENDING = re.compile(r'[.: ]*(?: # [^"]*)?$')


@dataclass(frozen=True)
class OwnStep:
    type: str
    """given, when or then; `step` if it serves them all."""
    pattern: str
    documentation: str
    location: str


def _matchers(*types: str) -> Iterator[Any]:
    """Without those that the runner adds for hubspec's phrases."""
    for step_type in types or registry.steps:
        yield from (m for m in registry.steps[step_type] if not type(m).__module__.startswith("hubspec."))


def own_steps() -> list[OwnStep]:
    return [
        OwnStep(m.step_type, m.pattern, inspect.getdoc(m.func) or "", str(m.location)) for m in _matchers()
    ]


def spelling_that_matches(text: str, step_type: str) -> str | None:
    """`text`, tidied as little as it takes to match one of the user's steps of that type."""
    matchers = list(_matchers(step_type, "step"))
    if not matchers:
        return None
    tidy = _QUOTED.sub(lambda found: found[1] or (" " if found[2] is None else f'"{found[2]}"'), text)
    bare = _ENDING.sub("", tidy, count=1)
    spellings = dict.fromkeys((text, tidy, bare, bare[:1].swapcase() + bare[1:]))
    return next((spelling for spelling in spellings if any(m.match(spelling) for m in matchers)), None)


def type_that_matches(text: str) -> str | None:
    return next((kind for kind in ("given", "when", "then") if spelling_that_matches(text, kind)), None)
