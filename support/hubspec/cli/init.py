"""hubspec init"""

from pathlib import Path
from typing import Annotated

import typer

from hubspec.authoring.init.starters import KINDS, create, target_of, wheel_path
from hubspec.errors import BadInput
from hubspec.processes.shell import command_for, typed
from hubspec.text.escaping import visible


def command(
    folder: Annotated[
        Path | None, typer.Argument(metavar="DIR", help="With --url, this one unless given.")
    ] = None,
    kind: Annotated[str | None, typer.Option(help=f"Of your own system: {', '.join(KINDS)}.")] = None,
    url: Annotated[
        str | None, typer.Option(help="Its address. Without --kind, it is asked what it is.")
    ] = None,
    model: Annotated[str, typer.Option(help="For --kind openai, the model to ask for.")] = "",
) -> None:
    """Make a project with scenarios to start from. No file is overwritten."""
    if not (folder or url):
        raise BadInput("Say where the project is to be.", cure="For example: hubspec init my-scenarios")
    target = target_of(kind, url, model)
    files = create(folder or Path(), target)
    for name, written in files.items():
        print(f"wrote  {name}" if written else f"kept   {name} (it was there already)")
    if target and not kind:
        shape = f', as in the profile "{target.extends}"' if target.extends else ""
        print(visible("\n".join([f'\nThe target is of kind "{target.kind}"{shape}.', *target.notes])))
    if target and not files["profiles/default.toml"]:
        print("\n--kind and --url were not used. To change the target, edit profiles/default.toml.")
    if not files["requirements.txt"] and files[wheel_path()]:
        print(f"\nCI installs hubspec from requirements.txt, which needs the line ./{wheel_path()}")
    hubspec = command_for("hubspec")
    steps = {
        **({f"{hubspec} doctor": "is it reachable, and what does it show?"} if target else {}),
        command_for("behave"): "run the scenarios",
        f"{hubspec} studio": "write more, in a browser",
    }
    width = max(map(len, steps)) + 4
    enter = [typed(["cd", str(folder)])] if folder else []
    print("\nNext:", *enter, *(step.ljust(width) + why for step, why in steps.items()), sep="\n  ")
