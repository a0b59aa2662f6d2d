"""`hubspec judge`"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, progressbar

from hubspec.errors import BadInput
from hubspec.judge import calibration, labelled_cases
from hubspec.judge.labelled_cases import BUILT_IN, Layout
from hubspec.judge.votes import Judge
from hubspec.profiles import Options, Project, load_profile
from hubspec.reports import command_output
from hubspec.text.wording import count


def command(
    file: Annotated[Path | None, Argument(help="Your own cases: CSV, TSV, xlsx or JSON Lines.")] = None,
    profile: Annotated[str | None, Option(help="The profile that names the judge.")] = None,
    text: Annotated[str, Option(help="The column of the text to judge.")] = "text",
    claim: Annotated[str | None, Option(help='The column of the claim, if not "claim".')] = None,
    claim_text: Annotated[str | None, Option(help="One claim for all rows; {NAME} is a column.")] = None,
    label: Annotated[str, Option(help="The column that says whether the claim is true.")] = "label",
    message: Annotated[str | None, Option(help="The column of what the user said before.")] = None,
    true: Annotated[list[str] | None, Option(help="A label that means true. May be repeated.")] = None,
    false: Annotated[list[str] | None, Option(help="A label that means false. May be repeated.")] = None,
    sample: Annotated[int | None, Option(min=2, help="Use this many cases, and every injection.")] = None,
    seed: Annotated[int, Option(help="Chooses the sample.")] = 0,
    jobs: Annotated[int, Option("--jobs", "-j", min=1, max=64, help="Cases to ask about at once.")] = 1,
    save: Annotated[Path | None, Option(help="Write every case and answer here, as JSON Lines.")] = None,
) -> None:
    """Measure a judge on labelled cases. Exits with 1 unless it is shown to be good enough."""
    if claim and claim_text:
        raise BadInput("Give either --claim or --claim-text.")
    if save and file and save.resolve() == file.resolve():
        raise BadInput(f"--save would overwrite the cases in {file}.")
    layout = Layout(text, claim_text or f"{{{claim or 'claim'}}}", label, message, true or (), false or ())
    cases, left_out = labelled_cases.read_cases(file or BUILT_IN, layout)
    cases = labelled_cases.sample(cases, sample, seed) if sample else cases
    source = f"from {file}" if file else "(built in, model-labelled)"
    others = f", leaving out {count(left_out, 'row')} with other labels" if left_out else ""

    project = Project.around()
    with Judge(load_profile(profile or Options.for_command(project).profile, project)) as judge:
        command_output.say([f"Measuring {judge.name} on {count(len(cases), 'case')} {source}{others}.", ""])
        marks = calibration.mark(judge, cases, jobs=jobs)
        with progressbar(marks, len(cases), file=sys.stderr, hidden=not sys.stderr.isatty()) as progress:
            found = calibration.Calibration(list(progress))

    command_output.say(calibration.summary(found))
    if save:
        command_output.save(save, calibration.as_json_lines(found))
    raise Exit(1 if found.objections else 0)
