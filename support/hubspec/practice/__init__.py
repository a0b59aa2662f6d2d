"""The practice hub: a small implementation of Neural Junkie's API and rules, for a suite to run against.

`serve` runs it. `FAULTS` names the deliberate faults that it can be started with. Importing this package
loads no web server.

To read it, start at `rules` (every decision) and `hub` (how the parts fit). `api` is the wire.
"""

import os
from collections.abc import Callable
from pathlib import Path

from hubspec.practice.faults import FAULTS, Fault, rules_with
from hubspec.practice.switches import Switches

__all__ = ["DEFAULT_MODEL", "FAULTS", "Fault", "serve"]

DEFAULT_MODEL = "qwen2.5-coder:14b"


def serve(
    *,
    port: int,
    home: Path,
    model_url: str,
    model: str = DEFAULT_MODEL,
    fault: str | None = None,
    on_listening: Callable[[str], object] = lambda url: None,
) -> None:
    """Serve on loopback until SIGTERM or SIGINT, which end the process at once, with status 0.

    Port 0 takes a free one; `on_listening` is given the hub's URL. Raises ValueError for an unknown fault,
    a bad model URL or a bad switch in the environment, and OSError if the port or home cannot be had.
    """
    from hubspec.practice.api import server
    from hubspec.practice.hub import Hub
    from hubspec.practice.model import Model

    rules = rules_with(fault)
    switches = Switches.read(os.environ)
    hub = Hub(home.resolve(), Model(model_url, model, switches.model_timeout), rules)
    home.mkdir(parents=True, exist_ok=True)
    server.run(server.application(hub, switches), port, on_listening)
