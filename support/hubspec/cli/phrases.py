"""`hubspec phrases`: the steps that this project can use."""

import dataclasses
import json
from typing import Annotated

import typer

from hubspec.authoring import phrase_book
from hubspec.errors import BadInput
from hubspec.profiles import Project


def command(
    words: Annotated[list[str] | None, typer.Argument(help="Show only the phrases about this.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print them as JSON.")] = False,
    as_markdown: Annotated[bool, typer.Option("--markdown", help="Print them as a Markdown page.")] = False,
) -> None:
    """List or search the phrases that scenarios are written in, your own steps included."""
    if as_json and as_markdown:
        raise BadInput("Choose either --json or --markdown.")
    topic = " ".join(words or ())
    entries = phrase_book.search(phrase_book.phrase_book(Project.around()), topic)
    if as_json:
        typer.echo(json.dumps(entries, indent=2, default=dataclasses.asdict))
    elif not entries:
        typer.echo(f'No phrase is about "{topic}". `hubspec phrases` lists them all.', err=True)
    elif as_markdown:
        typer.echo(phrase_book.as_markdown(entries).encode(), nl=False)  # a file: UTF-8 on any console
    else:
        typer.echo(phrase_book.as_text(entries), nl=False)
    raise typer.Exit(0 if entries else 1)
