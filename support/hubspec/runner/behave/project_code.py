"""A project's own hooks and steps: loading them as behave would, and finding them in its registry."""

import contextlib
import importlib
import inspect
import logging
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from behave import step_registry
from behave.configuration import Configuration
from behave.runner import the_step_registry
from behave.runner_util import exec_file, load_step_modules

from hubspec.errors import BadInput, HubspecError
from hubspec.profiles import Project

Hooks = dict[str, Callable[..., object]]
_QUOTED = re.compile(r'("[^"]*")|[“„]([^“”]*)[”“]|\s+')
_ENDING = re.compile(r'[.: ]*(?: # [^"]*)?$')


@cache
def load_steps(project: Project) -> None:
    """Load them as a run would, once. Outside any project, only the vocabulary."""
    with contextlib.chdir(project.root):
        config = Configuration([])
    if (project.root / config.steps_dir).is_dir():
        load_code(config, project)
    else:
        importlib.import_module("hubspec_steps")


def load_code(config: Any, project: Project) -> Hooks:
    """Runs environment.py and the step modules."""
    steps, environment = project.root / config.steps_dir, project.root / config.environment_file
    folders = [steps]
    if config.use_nested_step_modules:
        folders += sorted(path for path in steps.rglob("*") if path.is_dir())
    sys.path.insert(0, str(project.root))
    names: dict[str, Any] = {}
    with _users_code():
        if environment.is_file():
            exec_file(str(environment), names)
        load_step_modules([str(folder) for folder in folders])
    _quieten_libraries(config)
    return {name: hook for name, hook in names.items() if name.startswith(("before_", "after_"))}


@contextlib.contextmanager
def _users_code() -> Iterator[None]:
    try:
        yield
    except HubspecError:
        raise
    except (Exception, SystemExit) as error:  # an exit here would otherwise end the run, perhaps with 0
        lines = "".join(traceback.format_exception(error)).splitlines()
        raise BadInput("The hooks or steps of this project could not be loaded.", details=lines) from None


def _quieten_libraries(config: Any) -> None:
    """behave captures from INFO up, where httpx logs every request. The transcript says it better."""
    if config.logging_level > logging.DEBUG:
        for name in ("httpx", "websockets"):
            logging.getLogger(name).setLevel(logging.WARNING)


def reunite_registries() -> None:
    """As it starts, behave makes a second step registry, while `behave.given` goes on filling the first."""
    step_registry.registry = the_step_registry
    step_registry.setup_step_decorators(None, the_step_registry)


@dataclass(frozen=True)
class OwnStep:
    type: str
    """given, when or then; `step` if it serves them all."""
    pattern: str
    documentation: str
    location: str


def _matchers(*types: str) -> Iterator[Any]:
    """Without those that the runner adds for hubspec's phrases."""
    for step_type in types or the_step_registry.steps:
        yield from (
            m for m in the_step_registry.steps[step_type] if not type(m).__module__.startswith("hubspec.")
        )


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
