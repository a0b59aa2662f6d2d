"""`hubspec convert`: JSON scenarios to feature files."""

from pathlib import Path
from typing import Annotated

import typer

from hubspec.convert.converting import Conversion, convert_files
from hubspec.reports.command_output import say
from hubspec.text.wording import count


def command(
    files: Annotated[list[Path], typer.Argument(help="JSON files, or folders of them.")],
    to: Annotated[Path, typer.Option("--to", help="The folder for the feature files.")],
) -> None:
    """Convert Neural Junkie's or Honcho's JSON scenarios to Gherkin.

    What is not carried over is listed, and marked by a comment. Exits with 1 if any file is refused,
    or needs mending before behave will load it.
    """
    conversions = []
    for conversion in convert_files(files, to):
        conversions.append(conversion)
        say(_describe(conversion))
    refused = sum(bool(each.refusal) for each in conversions)
    notes = sum(len(each.notes) for each in conversions)
    summary = f"Converted {count(len(conversions) - refused, 'file')}, with {count(notes, 'note')}."
    faulty = sum(bool(each.faults) for each in conversions)
    summary += f" {faulty} will not load until mended." if faulty else ""
    say(["", f"{summary} Refused {refused}." if refused else summary])
    raise typer.Exit(1 if refused or faulty else 0)


def _describe(conversion: Conversion) -> list[str]:
    outcome = ": refused" if conversion.refusal else f" -> {conversion.feature}"
    lines = "\n".join([conversion.refusal, *conversion.notes, *conversion.faults]).strip().splitlines()
    return [f"{conversion.source}{outcome}", *(f"  {line}" for line in lines)]
