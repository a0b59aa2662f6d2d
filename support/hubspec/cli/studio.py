"""`hubspec studio`: a local page on which to write and run scenarios."""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from hubspec.profiles import Project


def command(
    folder: Annotated[
        Path | None, typer.Argument(exists=True, help="The project. Default: the one around you.")
    ] = None,
    profile: Annotated[str | None, typer.Option(help="The profile that is chosen at first.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1; 0 takes a free one.")] = 0,
    show: Annotated[bool, typer.Option("--open/--no-open", help="Open it in the browser.")] = True,
) -> None:
    """Write, check and run scenarios in your browser."""
    from hubspec.studio.server import serve  # a web server, which `hubspec --help` need not load

    def announce(address: str) -> None:
        print(
            f"The studio is at {address}\nLeave this window open. Press Ctrl-C here to close it.", flush=True
        )
        if show:  # some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    serve(Project.around(folder), port=port, profile=profile, on_listening=announce)
