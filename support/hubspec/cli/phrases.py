"""`hubspec phrases`: the steps that this project can use."""

import dataclasses
import json
from typing import Annotated

import typer

from hubspec.authoring import phrase_book
from hubspec.errors import BadInput
from hubspec.profiles import Project, load_profile
from hubspec.profiles.project import STARTER


def command(
    words: Annotated[list[str] | None, typer.Argument(help="Show only the phrases about this.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print them as JSON.")] = False,
    as_markdown: Annotated[bool, typer.Option("--markdown", help="Print them as a Markdown page.")] = False,
    profile: Annotated[str | None, typer.Option(help="Show only what this profile can run.")] = None,
) -> None:
    """List or search the phrases that scenarios are written in, your own steps included."""
    if as_json and as_markdown:
        raise BadInput("Choose either --json or --markdown.")
    topic, project = " ".join(words or ()), Project.around()
    entries, left_out = phrase_book.search(phrase_book.phrase_book(project), topic), ""
    if as_markdown and project.root == STARTER:  # the manual's page, without the checkout's own steps
        entries = [entry for entry in entries if not entry.defined_at]
    is_known = bool(entries)
    if profile is not None:
        entries, left_out = phrase_book.runnable(entries, load_profile(profile, project))
    if as_json:
        typer.echo(json.dumps(entries, indent=2, default=dataclasses.asdict))
    elif not is_known:
        typer.echo(f'No phrase is about "{topic}". `hubspec phrases` lists them all.', err=True)
    elif as_markdown:
        # As bytes, so that the page is UTF-8 on any console.
        typer.echo(phrase_book.as_markdown(entries, whole=not topic).encode(), nl=False)
    else:
        typer.echo(phrase_book.as_text(entries, whole=not topic), nl=False)
    if left_out:
        typer.echo(left_out, err=True)  # beside the list, so that JSON and Markdown stay clean
    raise typer.Exit(0 if entries else 1)
