"""hubspec serve"""

from pathlib import Path
from typing import Annotated

import typer

from hubspec import practice
from hubspec.errors import BadInput


def command(
    port: Annotated[int, typer.Option(help="On 127.0.0.1; 0 takes a free one.")] = 18765,
    home: Annotated[Path, typer.Option(help="The only folder of its own that it writes to.")] = Path(
        "reports/practice-hub"
    ),
    model_url: Annotated[
        str | None, typer.Option(help="An Ollama server. Without it, the default script answers.")
    ] = None,
    model: Annotated[str, typer.Option(help="The model to ask that server for.")] = practice.DEFAULT_MODEL,
    fault: Annotated[
        str | None, typer.Option(envvar="PRACTICE_HUB_FAULT", help="Break one rule on purpose.")
    ] = None,
) -> None:
    """Run the practice hub until it is interrupted."""
    try:
        practice.serve(
            port=port,
            home=home,
            model_url=model_url or _start_stand_in(),
            model=model,
            fault=fault,
            on_listening=lambda url: print(f"The practice hub is at {url}", flush=True),
        )
    except ValueError as error:
        raise BadInput(str(error)) from None
    except OSError as error:
        raise BadInput(
            f"The practice hub cannot start on port {port}, in {home}: {error.strerror}."
        ) from None


def _start_stand_in() -> str:
    # Every run starts a hub this way, with --model-url, and that hub needs none of these heavy parts.
    from hubspec.profiles import ModelSettings, Project
    from hubspec.standin import StandIn

    stand_in = StandIn(ModelSettings(mode="scripted"), Project.around(), "serve")
    stand_in.start()
    return stand_in.url
