"""hubspec init"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from hubspec.authoring.init.starters import KINDS, create, wheel_path


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    kind: Annotated[str | None, typer.Option(help=f"Of your own system: {', '.join(KINDS)}.")] = None,
    url: Annotated[str | None, typer.Option(help="Its address.")] = None,
    model: Annotated[str, typer.Option(help="For --kind openai, the model to ask for.")] = "",
) -> None:
    """Make a project with scenarios to start from. No file is overwritten."""
    files = create(folder, kind, url, model)
    for name, written in files.items():
        print(f"wrote  {name}" if written else f"kept   {name} (it was there already)")
    if kind and not files["profiles/default.toml"]:
        print("\n--kind and --url were not used. To change the target, edit profiles/default.toml.")
    if not files["requirements.txt"] and files[wheel_path()]:
        print(f"\nCI installs hubspec from requirements.txt, which needs the line ./{wheel_path()}")
    first = ["hubspec doctor    is it reachable?"] if kind else []
    steps = [f"cd {shlex.quote(str(folder))}", *first, "behave            run the scenarios"]
    print("\nNext:", *steps, "hubspec studio    write more, in a browser", sep="\n  ")
