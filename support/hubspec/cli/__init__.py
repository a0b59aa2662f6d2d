"""The `hubspec` command. Each module here is one command: a thin `command` function over the layers below."""

import importlib.metadata
import io
import sys
from typing import Annotated

import typer

from hubspec.errors import HubspecError
from hubspec.secrets import mask

COMMANDS = (
    "init",
    "check",
    "phrases",
    "studio",
    "capture",
    "convert",
    "report",
    "watch",
    "doctor",
    "serve",
    "mutate",
    "matrix",
    "compare",
    "judge",
)


def _before_any_command(
    version: Annotated[bool, typer.Option("--version", help="Print it.")] = False,
) -> None:
    """Tools around a hubspec suite. To run scenarios, use `behave`."""
    if version:
        print(importlib.metadata.version("hubspec"))
        raise typer.Exit


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack a character of a step or reply
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback(invoke_without_command=True)(_before_any_command)
    # Import only the command asked for: the practice hub is started this way for every run.
    for name in [name for name in COMMANDS if sys.argv[1:2] == [name]] or COMMANDS:
        app.command(name)(importlib.import_module(f"hubspec.cli.{name}").command)
    try:
        app(prog_name="hubspec")
    except HubspecError as error:
        print(mask(str(error)), file=sys.stderr)
        sys.exit(2)
