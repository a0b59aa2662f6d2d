"""A worker that is a new Python process. It loads the project's hooks, steps and features for itself."""

import io
import os
import sys
import traceback
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from behave.configuration import Configuration

from hubspec.errors import HubspecError
from hubspec.net import rate_limits
from hubspec.processes import workers
from hubspec.profiles import Options, Project
from hubspec.runner.cases import Logs
from hubspec.runner.events import RunProblem
from hubspec.runner.executors.serving import serve, worker_signals
from hubspec.runner.setup import Setup, set_up
from hubspec.secrets import mask

READY = "ready"
"""The first thing that the worker sends."""

_OF_THE_RUN_ALONE = ("outputs", "reporters", "formatters", "more_formatters")


@dataclass(frozen=True)
class Briefing:
    """What it takes to load the same suite as the run did, although reports/latest has moved on since."""

    settings: dict[str, Any]
    """Of behave's configuration."""
    arguments: list[str]
    project: Project
    options: Options
    logs: Logs

    @classmethod
    def of(cls, setup: Setup) -> Self:
        settings = {
            name: value for name, value in vars(setup.config).items() if name not in _OF_THE_RUN_ALONE
        }
        options = replace(setup.options, recheck=str(setup.earlier.folder) if setup.earlier else None)
        return cls(settings, sys.argv, setup.project, options, setup.suite.logs)

    def set_up(self) -> Setup:
        sys.argv = self.arguments
        config = Configuration([], load_config=False)
        vars(config).update(self.settings)
        with redirect_stdout(io.StringIO()):  # the run has shown what loading prints
            return set_up(config, self.project, self.options, logs=self.logs)


def _main() -> None:
    connection, bookings = workers.inherited()
    rate_limits.share_bookings(bookings)
    # The run may have been killed. On Windows, Ctrl-C also ends the wait for the briefing.
    with worker_signals() as signals, suppress(EOFError, ConnectionError, InterruptedError):
        connection.send(READY)
        briefing: Briefing = connection.recv()
        try:
            setup = briefing.set_up()
        except HubspecError as error:
            connection.recv()  # leaving with its job unread would reset the connection, and lose the cause
            connection.send(
                RunProblem(mask(f"A worker could not load the project again. {error}"), stops=True)
            )
        else:
            serve(connection, setup, signals)


if __name__ == "__main__":
    exit_code = 0
    try:
        _main()
    except BaseException:
        os.write(2, mask(traceback.format_exc()).encode(errors="replace"))
        exit_code = 1
    os._exit(exit_code)  # as a forked worker does, without waiting for threads that the project has started
