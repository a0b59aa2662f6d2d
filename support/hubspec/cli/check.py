"""`hubspec check`: what `behave` would refuse, without a target."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated

import typer

from hubspec.authoring.checking import Finding, Inspection, check_files
from hubspec.authoring.fixing import fix_file
from hubspec.profiles import Project
from hubspec.text.wording import count


def command(
    paths: Annotated[list[str] | None, typer.Argument(help="Files or folders; features/ if none.")] = None,
    fix: Annotated[bool, typer.Option("--fix", help="Mend what can be meant in only one way.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
) -> None:
    """Find mistakes in feature files, without running them."""
    project = Project.around(Path(paths[0].removeprefix("@")) if paths else None)
    inspection = check_files(project, paths or ())
    fixed = [finding for path in inspection.files for finding in fix_file(project, path)] if fix else []
    if fixed:
        inspection = check_files(project, paths or ())
    typer.echo(_as_json(inspection, fixed) if as_json else _as_text(inspection, fixed))
    raise typer.Exit(1 if inspection.findings else 0)


def _as_json(inspection: Inspection, fixed: list[Finding]) -> str:
    report = {
        "files": len(inspection.files),
        "scenarios": inspection.scenarios,
        "findings": inspection.findings,
        "fixed": fixed,
    }
    return json.dumps(report, indent=2, default=dataclasses.asdict)


def _as_text(inspection: Inspection, fixed: list[Finding]) -> str:
    findings = inspection.findings
    lines = [f"{each.file}:{each.line}: Fixed: {(each.replacement or '').strip()}" for each in fixed]
    lines += map(str, findings)
    extent = f"{count(inspection.scenarios, 'scenario')} in {count(len(inspection.files), 'file')}"
    summary = f"Checked {extent}: {count(len(findings), 'problem') if findings else 'no problems'}."
    if mendable := sum(finding.certain for finding in findings):
        summary += f" `hubspec check --fix` can mend {mendable}."
    return "\n".join([*lines, "", summary]).lstrip("\n")
