"""hubspec doctor"""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from hubspec.doctor.health import examine, is_ready
from hubspec.profiles import Options, Project
from hubspec.text.escaping import visible


def command(
    profile: Annotated[str | None, typer.Option(help="A name or a path; else as for behave.")] = None,
    url: Annotated[str | None, typer.Option(help="Attach to this address instead.")] = None,
    keep: Annotated[bool, typer.Option("--keep", help="Leave what the checks made, and say where.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Check that a profile is ready for a run."""
    project = Project.around()
    options = Options.for_command(project, profile=profile, url=url, keep="1" if keep else None)
    checks = examine(options, project)
    if as_json:
        print(json.dumps({"ready": is_ready(checks), "checks": list(map(asdict, checks))}, indent=2))
    else:
        for check in checks:
            text = f"{check.finding}\n{check.cure}".strip().replace("\n", "\n" + " " * 22)
            print(visible(f"{check.health:<9}{check.name:<13}{text}"))
        print("\nReady." if is_ready(checks) else "\nNot ready.")
    raise typer.Exit(0 if is_ready(checks) else 1)
