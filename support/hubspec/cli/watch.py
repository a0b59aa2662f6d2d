"""hubspec watch"""

from typing import Annotated

import typer

from hubspec.doctor.watch import watch
from hubspec.profiles import Options, Project
from hubspec.secrets import mask
from hubspec.text.escaping import visible


def command(
    collaboration: Annotated[str, typer.Argument(metavar="ID", help="Its id, or the start of it.")],
    profile: Annotated[
        str, typer.Option(envvar="HUBSPEC_PROFILE", help="An attached one.")
    ] = "neural-junkie",
    url: Annotated[str | None, typer.Option(envvar="HUBSPEC_URL", help="The hub's address.")] = None,
    follow: Annotated[bool, typer.Option("--follow/--once", help="Go on until it ends.")] = True,
) -> None:
    """Show how a collaboration stands, and follow it. It only reads."""
    for line in watch(collaboration, Options(profile=profile, url=url), Project.around(), follow=follow):
        print(visible(mask(line)), flush=True)
