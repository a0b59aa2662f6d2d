"""`hubspec compare`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from hubspec.compare import views
from hubspec.compare.artifacts import artifact_changes
from hubspec.compare.comparison import compare
from hubspec.reports import command_output
from hubspec.results.record import RECORD, read_run, run_folder


def command(
    a: Annotated[Path, Argument(help="The folder of the run before the change.")],
    b: Annotated[Path, Argument(help="The folder of the run after it.")],
    markdown: Annotated[Path | None, Option(help="Also write Markdown to this file.")] = None,
    html: Annotated[Path | None, Option(help="Also write a page with intervals and replies.")] = None,
) -> None:
    """Say for each scenario whether run B is better or worse than run A, beyond chance.

    Exits with 1 if any is worse, and with 2 if B is broken or incomplete.
    """
    before, after = (run_folder(path.parent if path.name == RECORD else path) for path in (a, b))
    comparison = compare(read_run(before), read_run(after))
    artifacts = list(artifact_changes(comparison, before, after))
    replies = views.replies_to_show(comparison, before, after)
    command_output.say(views.as_text(comparison, artifacts, replies))
    if markdown:
        command_output.save(markdown, views.as_markdown(comparison, artifacts, replies))
    if html:
        command_output.save(html, views.as_page(comparison, artifacts, replies, html))
    raise Exit(comparison.exit_code)
