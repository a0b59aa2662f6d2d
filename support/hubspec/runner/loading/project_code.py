"""The steps of a project, for a command that runs no scenario."""

import contextlib
import importlib
from functools import cache

from behave.configuration import Configuration

from hubspec.profiles import Project
from hubspec.runner.setup import load_code


@cache
def load_steps(project: Project) -> None:
    """Load them as a run would, once. Outside any project, only the vocabulary."""
    with contextlib.chdir(project.root):
        config = Configuration([])
    if (project.root / config.steps_dir).is_dir():
        load_code(config, project)
    else:
        importlib.import_module("hubspec_steps")
