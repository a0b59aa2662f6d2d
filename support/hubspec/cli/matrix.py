"""`hubspec matrix`"""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from hubspec.compare import matrix
from hubspec.profiles import Options, Project
from hubspec.reports import command_output
from hubspec.reports.allure.publishing import build_report
from hubspec.reports.folder import REPORTS


def command(
    arguments: Annotated[
        list[str] | None, Argument(help="For behave: feature files and, after --, its options.")
    ] = None,
    profile: Annotated[
        list[str] | None,
        Option(help="Repeat it, or use commas.", show_default="your default, or fast,realistic"),
    ] = None,
    budget: Annotated[
        list[str] | None,
        Option(help='ROUNDSxMESSAGES, or "own" to override nothing. Likewise.', show_default="1x2,2x4"),
    ] = None,
    out: Annotated[Path | None, Option(help="The folder for every cell, the table and the report.")] = None,
    report: Annotated[bool, Option(help="Build one Allure report of all cells.")] = True,
) -> None:
    """Run scenarios under every profile and budget. Exits with 1 unless every cell passes."""
    project = Project.around()
    usual = Options.for_command(project).profile
    profiles = profile or ["fast,realistic" if usual == "fast" else usual]
    cells = matrix.plan(project, _items(profiles), _items(budget or ["1x2,2x4"]))
    folder = out or project.root / REPORTS / time.strftime("matrix-%Y%m%d-%H%M%S")
    filled = []
    for number, cell in enumerate(cells, 1):
        command_output.say([f"Running {cell.label} ({number} of {len(cells)})"])
        filled.append(matrix.fill(cell, folder, arguments or []))

    rows = matrix.table(filled)
    notes = [*matrix.look_alikes(cells), *dict.fromkeys(note for each in filled for note in each.run.caveats)]
    markdown = [
        *command_output.markdown_table(rows),
        *(f"\n{command_output.markdown_text(note)}" for note in notes),
        "",
    ]
    command_output.save(folder / "matrix.md", "\n".join(markdown))
    command_output.say(["", *command_output.text_table(rows), "", *notes, f"Table: {folder / 'matrix.md'}"])
    if report:
        folders, labels = [each.folder for each in filled], [cell.label for cell in cells]
        page = build_report(
            folders, project, folder, labels=labels, say=lambda line: command_output.say([line])
        )
        command_output.say([f"Report: {page}"])
    raise Exit(0 if all(each.passed for each in filled) else 1)


def _items(options: list[str]) -> list[str]:
    return [item.strip() for option in options for item in option.split(",")]
