"""How behave comes to start hubspec's runner.

`runner = "hubspec.runner:Runner"` names it. But behave reads its configuration from the current folder only,
and anywhere else starts its own runner, which `take_over` then replaces.
"""

import inspect
import io
import os
import sys
import time
import traceback
from pathlib import Path
from typing import Any

from behave.__main__ import run_behave
from behave.configuration import Configuration, setup_parser
from behave.runner import ModelRunner
from behave.runner import Runner as StockRunner

from hubspec.errors import HubspecError
from hubspec.profiles.project import Project
from hubspec.runner.behave.project_code import reunite_registries
from hubspec.secrets import mask


class Runner(ModelRunner):  # type: ignore[misc]
    def __init__(self, config: Any) -> None:
        super().__init__(config)
        # behave announces its runner between this call and `run`, which would spoil `-f json`.
        self._stdout, sys.stdout = sys.stdout, io.StringIO()

    def run(self) -> bool:
        """Whether the run failed."""
        started, sys.stdout = time.time(), self._stdout
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")  # a console may lack a reply's emoji
        reunite_registries()
        try:
            # Imported here, so that Ctrl-C while hubspec loads gets the message below and no traceback.
            from hubspec.runner.session import run_suite

            return run_suite(self.config, started) != 0
        except HubspecError as error:
            print(mask(str(error)), file=sys.stderr)
        except KeyboardInterrupt:
            print("Interrupted before any scenario ran.", file=sys.stderr)
        except Exception:  # behave would print it with its secrets
            print(mask(traceback.format_exc()), file=sys.stderr)
        return True


def take_over(environment_file: str) -> None:
    """For the top of environment.py: if behave's own runner is loading it, run ours instead and exit."""
    if not isinstance(_nearest_runner(), StockRunner):
        return
    here, root = Path.cwd(), Project.around(Path(environment_file)).root
    os.chdir(root)
    config = Configuration(sys.argv[1:])
    if here != root:
        _keep_meaning_of_paths(config, here)
    sys.exit(run_behave(config, Runner))


def refuse_stock_runner() -> None:
    """behave's own runner would call every phrase undefined."""
    if isinstance(_nearest_runner(), StockRunner):
        sys.exit('To use hubspec, put "runner = hubspec.runner:Runner" under [behave] in behave.ini.')


def _nearest_runner() -> object:
    frame = inspect.currentframe()
    while frame and not isinstance(frame.f_locals.get("self"), ModelRunner):
        frame = frame.f_back
    return frame and frame.f_locals["self"]


def _keep_meaning_of_paths(config: Any, here: Path) -> None:
    """What was typed is relative to `here`. What the configuration file says is relative to the project."""
    typed = setup_parser().parse_args(sys.argv[1:])
    if typed.paths:
        config.paths = [_existing(path, here) for path in typed.paths]
    elif here.is_relative_to(Path.cwd()) and any(here.rglob("*.feature")):
        config.paths = [os.path.relpath(here)]
    for output in config.outputs:
        if output.name in (typed.outfiles or ()):
            output.name = str(here / output.name)
    if any(argument.startswith("--junit-directory") for argument in sys.argv):
        config.junit_directory = str(here / config.junit_directory)
    for name, value in typed.userdata_defines or ():
        if name in ("out", "timings", "event_log") or (name == "profile" and (here / value).is_file()):
            config.userdata[name] = str(here / value)


def _existing(location: str, here: Path) -> str:
    """A location that is not under `here` is taken as the project's, as in a pasted "Run again" line."""
    listing, path = "@" * location.startswith("@"), location.removeprefix("@")
    file = path.rstrip("0123456789").removesuffix(":") if ":" in path else path
    return listing + os.path.relpath(here / path) if (here / file).exists() else location
