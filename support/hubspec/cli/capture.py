"""hubspec capture"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hubspec.authoring.capture import sources
from hubspec.authoring.capture.drafting import as_feature
from hubspec.errors import BadInput
from hubspec.profiles import Options, Project, load_profile
from hubspec.text.decoding import decode, read_text
from hubspec.text.escaping import visible


def command(
    text: Annotated[
        Path | None, typer.Argument(help="A log in JSON, a file of `Name: text` lines, or - to paste them.")
    ] = None,
    conversation: Annotated[str | None, typer.Option(help='In that log: an id, or "line 12".')] = None,
    run: Annotated[Path | None, typer.Option(help="A run's folder, such as reports/latest.")] = None,
    scenario: Annotated[str | None, typer.Option(help="In that run: a name, or FILE:LINE.")] = None,
    channel: Annotated[str | None, typer.Option(help="A channel on a running hub.")] = None,
    collaboration: Annotated[str | None, typer.Option(help="A collaboration on a running hub.")] = None,
    profile: Annotated[str | None, typer.Option(help="For the hub's address and the roster.")] = None,
    url: Annotated[str | None, typer.Option(help="The hub's address.")] = None,
    me: Annotated[str | None, typer.Option(help="In the text, the user's name.")] = None,
    bad: Annotated[list[str] | None, typer.Option(help="Text that should not have been said.")] = None,
    name: Annotated[str, typer.Option(help="For the new scenario.")] = "A captured conversation",
    to: Annotated[Path | None, typer.Option(help="The feature file to write; else it is printed.")] = None,
) -> None:
    """Turn a conversation that went wrong into a scenario that fails on it."""
    if sum(source is not None for source in (text, run, channel, collaboration)) != 1:
        raise BadInput("Give one source: a log, a text file (or -), --run, --channel or --collaboration.")
    if conversation and not text:
        raise BadInput("--conversation chooses one from a log, so give the log's file too.")
    project = Project.around()
    options = Options.for_command(project, profile=profile, url=url)
    chosen = load_profile(options.profile, project, url=options.url)
    if text and (conversation or text.suffix.lower() in (".json", ".jsonl", ".ndjson")):
        captured = sources.from_log(text, conversation)
    elif text:
        pasted = decode(sys.stdin.buffer.read(), "The text") if str(text) == "-" else read_text(text)
        captured = sources.from_text(pasted, me, chosen.roster)
    elif run:
        captured = sources.from_run(run, scenario, chosen.roster)
    else:
        captured = sources.from_hub(chosen, project, channel=channel, collaboration=collaboration)
    _deliver(as_feature(captured, project, name=name, bad=bad or ()), to)


def _deliver(feature: str, path: Path | None) -> None:
    if path is None:
        print(visible(feature) if sys.stdout.isatty() else feature, end="")
        return
    if path.suffix != ".feature":
        raise BadInput(f"behave would pass over {path}.", cure="Give --to a name that ends in .feature.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(feature)
    except FileExistsError as error:
        raise BadInput(f"{error.filename} is there already.", cure="Give --to another name.") from None
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None
    print(f"Wrote {path}. Read its checks, then run: behave {path}")
