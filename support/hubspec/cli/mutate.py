"""`hubspec mutate`"""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from hubspec import practice
from hubspec.errors import BadInput, Broken
from hubspec.mutate import faults, mutating, views
from hubspec.mutate.runs import Runs, options_in
from hubspec.processes.signals import stop_as_on_ctrl_c
from hubspec.profiles import Project, load_profile
from hubspec.reports import command_output
from hubspec.secrets import mask

MOST_JOBS = 16


def command(
    arguments: Annotated[
        list[str] | None, Argument(help="For behave: feature files and, after --, its options.")
    ] = None,
    profile: Annotated[str | None, Option(help="Its name or file.", show_default="as for behave")] = None,
    define: Annotated[
        list[str] | None,
        Option("--define", "-D", help="As for behave. With recheck=RUN, no target is called."),
    ] = None,
    fault: Annotated[list[str] | None, Option(help="Repeat it, or use commas.", show_default="all")] = None,
    jobs: Annotated[
        int | None,
        Option(
            "--jobs",
            "-j",
            min=1,
            help="Runs at a time.",
            show_default="two for each core, or one if the target is attached",
        ),
    ] = None,
    every_pair: Annotated[
        bool, Option("--all", help="List every miss, and run every scenario under every fault.")
    ] = False,
    as_json: Annotated[
        bool, Option("--json", help="Print the findings as JSON. With --json FILE.json, write them there.")
    ] = False,
    out: Annotated[
        Path | None, Option(help="Keep every run, with its transcripts, in this new folder.")
    ] = None,
) -> None:
    """Show that scenarios can fail. Exits with 1 if a fault goes uncaught or a scenario catches none."""
    project = Project.around()
    names = [name.strip() for option in fault or () for name in option.split(",")]
    chosen = faults.choose(names, {name: each.description for name, each in practice.FAULTS.items()})
    json_file = _json_file() if as_json else None
    for_behave = [each for each in arguments or () if each != json_file]
    for_behave += [f"--define={each}" for each in define or ()]
    options = options_in(for_behave, project, profile)
    settings = load_profile(options.profile, project, url=options.url)
    usual_jobs = min(2 * (os.cpu_count() or 1), MOST_JOBS) if settings.is_launched else 1
    with _folder(out) as folder, _interruptible():
        table = mutating.mutate(
            settings,
            chosen,
            Runs(project, settings, options, for_behave, folder),
            by_name=bool(names),
            jobs=jobs or usual_jobs,
            every_pair=every_pair,
            every_offer=every_pair or as_json,
            tell=lambda line: print(line, file=sys.stderr, flush=True),
        )
    findings = json.dumps(mask(views.as_json(table)), indent=2)
    if as_json and not json_file:
        print(findings)
    else:
        command_output.say(["", *views.as_lines(table, every_miss=every_pair)])
    if json_file:
        command_output.save(Path(json_file), findings + "\n")
    raise Exit(0 if table.passed else 1)


def _json_file() -> str | None:
    """`--json` may also stand alone before a feature file, so only a name that ends in .json is its value."""
    following = sys.argv[sys.argv.index("--json") + 1 :]
    return next((each for each in following[:1] if each.lower().endswith(".json")), None)


@contextmanager
def _folder(out: Path | None) -> Iterator[Path]:
    if out is None:
        with tempfile.TemporaryDirectory(prefix="hubspec-mutate-") as scratch:
            yield Path(scratch)
    elif out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise BadInput(f"{out} is in use.", cure="Give --out a new or empty folder.")
    else:
        yield out.resolve()


@contextmanager
def _interruptible() -> Iterator[None]:
    """SIGTERM, like Ctrl-C, unwinds through the code that stops the runs."""
    stop_as_on_ctrl_c()
    try:
        yield
    except KeyboardInterrupt:
        raise Broken("Interrupted, so there is no verdict.") from None
