"""The steps that a project defines itself, in behave's registry."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from behave.runner_util import load_step_modules
from behave.step_registry import registry

from hubspec.profiles import Project

_QUOTED = re.compile(r'("[^"]*")|[“„]([^“”]*)[”“]|\s+')
_ENDING = re.compile(r'[.: ]*(?: # [^"]*)?$')


@dataclass(frozen=True)
class OwnStep:
    type: str
    """given, when or then; `step` if it serves them all."""
    pattern: str
    documentation: str
    location: str


def load_steps(project: Project) -> None:
    """Import the project's step modules as behave does, for a command that runs no scenario."""
    import hubspec_steps  # noqa: F401

    if (project.root / "steps").is_dir():
        load_step_modules([str(project.root / "steps")])


def _matchers(*types: str) -> Iterator[Any]:
    """Not the one that stands for hubspec's whole vocabulary."""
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
