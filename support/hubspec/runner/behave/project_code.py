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
from pathlib import Path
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
def configuration_of(project: Project) -> Any:
    """What a plain `behave` would read in the project's folder, with its paths in full."""
    try:
        with contextlib.chdir(project.root):
            config = Configuration([])
    except Exception as error:  # each kind of file has errors of its own
        raise BadInput(f"behave cannot read its configuration: {error}") from None
    marked = [("@" * path.startswith("@"), path.removeprefix("@")) for path in config.paths or ["features"]]
    config.paths = [mark + str(project.root / path) for mark, path in marked]
    return config


@cache
def load_steps(project: Project) -> None:
    """Load them as a run would, once. Outside any project, only the vocabulary."""
    config = configuration_of(project)
    if (code_folder(config, project) / config.steps_dir).is_dir():
        load_code(config, project)
    else:
        importlib.import_module("hubspec_steps")


def code_folder(config: Any, project: Project) -> Path:
    """Where the steps and environment.py are: in the project's own folder, or else with its features."""
    if (project.root / config.steps_dir).is_dir():
        return project.root
    first = Project.around(project.root / (config.paths or ["features"])[0].removeprefix("@"))
    return project.code or (first.code if first == project else None) or project.root


def load_code(config: Any, project: Project) -> Hooks:
    """Runs environment.py and the step modules."""
    code = code_folder(config, project)
    steps, environment = code / config.steps_dir, code / config.environment_file
    folders = [steps]
    if config.use_nested_step_modules:
        folders += sorted(path for path in steps.rglob("*") if path.is_dir())
    sys.path[:0] = map(str, dict.fromkeys((code, project.root)))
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
