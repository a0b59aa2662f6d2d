"""All that is read before the first scenario: by the run, and again by a worker that is not forked."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hubspec.errors import BadInput
from hubspec.profiles import Options, Profile, Project, load_profile, profile_names
from hubspec.runner.behave.project_code import Hooks, code_folder, load_code
from hubspec.runner.cases import Logs, Suite
from hubspec.runner.loading import load_suite
from hubspec.runner.recheck import EarlierRun
from hubspec.scene import check_profile
from hubspec.text.decoding import read_text


@dataclass(frozen=True)
class Setup:
    config: Any
    """behave's configuration."""
    project: Project
    options: Options
    profile: Profile
    hooks: Hooks
    suite: Suite
    earlier: EarlierRun | None = None
    """The run whose conversations are checked again."""


def set_up(config: Any, project: Project, options: Options, *, logs: Logs | None = None) -> Setup:
    hooks = load_code(config, project)
    suite = load_suite(config, project, defines=config.userdata, logs=logs)
    if options.cluster:  # its workers have the secrets and the programs, so they check the profile
        with _placeholders_for_variables(project, options):
            profile = load_profile(options.profile, project, url=options.url)
    else:
        profile = load_profile(options.profile, project, url=options.url)
        check_profile(profile, project)
    earlier = EarlierRun(Path(options.recheck)) if options.recheck else None
    if earlier and options.out and Path(options.out).resolve() == earlier.folder:
        raise BadInput("-D out names the run that is to be checked again.", cure="Give it another folder.")
    return Setup(config, project, options, profile, hooks, suite, earlier)


@contextmanager
def _placeholders_for_variables(project: Project, options: Options) -> Iterator[None]:
    """Gives a value to every `${NAME}` of a profile that is not set on this machine."""
    files = [
        Path(options.profile),
        *(project.find(f"profiles/{name}.toml") for name in profile_names(project)),
    ]
    texts = [read_text(file) for file in files if file and file.is_file()]
    unset = {name for text in texts for name in re.findall(r"\$\{(\w+)\}", text) if not os.environ.get(name)}
    # The placeholder is an address, because that is valid both as a URL and as plain text.
    os.environ.update(dict.fromkeys(unset, "http://set-on-the-workers.invalid"))
    try:
        yield
    finally:
        for name in unset:
            del os.environ[name]


def find_project(config: Any) -> Project:
    """The project of the first path or, for a feature file that lies outside any, of the current folder."""
    starts = [Path(path.removeprefix("@")) for path in config.paths[:1]]
    for project in map(Project.around, (*starts, Path.cwd())):
        if (code_folder(config, project) / config.steps_dir).is_dir():
            config.base_dir = str(project.root)
            config.paths = config.paths or [str(project.root / "features")]
            return project
    raise BadInput(
        f"There is no {config.steps_dir}/ folder here or above.",
        cure='Run behave inside a project, or make one with "hubspec init".',
    )
