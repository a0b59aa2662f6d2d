"""`hubspec report`."""

import sys
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from hubspec.profiles import Project
from hubspec.reports import prose
from hubspec.reports.allure.publishing import build_report
from hubspec.reports.console import Line, Log
from hubspec.reports.folder import LATEST
from hubspec.reports.merged_shards import merge_shards
from hubspec.results.record import read_run, run_folder
from hubspec.runner.shards import TIMINGS, timings_of, write_timings
from hubspec.text.wording import count


def command(
    folders: Annotated[
        list[Path] | None, typer.Argument(help="Runs, or all the shards of one. Default: reports/latest.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder for the report, and for merged shards.")
    ] = None,
    show: Annotated[bool, typer.Option("--open/--no-open", help="Open it in the browser.")] = True,
) -> None:
    """Build and open the Allure report of a run, of several runs, or of shards once merged."""
    project = Project.around()
    folders = [run_folder(each) for each in folders or [project.root / LATEST]]
    if any(read_run(folder).shard for folder in folders):
        folders, out = [_merge(folders, project, out)], None
    report = build_report(folders, project, out, say=_say)
    _say(f"Report: {report}")
    if show:
        webbrowser.open(report.resolve().as_uri())


def _merge(folders: list[Path], project: Project, out: Path | None) -> Path:
    merged = merge_shards(folders, project, str(out) if out else None)
    run = read_run(merged)
    write_timings(merged / TIMINGS, timings_of(run.scenarios))
    _say(
        f"Merged {count(len(folders), 'shard')} into {merged}, each scenario once: {prose.counts_line(run)}."
    )
    return merged


def _say(text: str) -> None:
    Log(sys.stdout).show([Line(text)])
