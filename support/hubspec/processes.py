"""Starting and stopping other programs."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

Process = subprocess.Popen[bytes]


def start_behave(arguments: Iterable[str], log: Path, *, folder: Path | None = None) -> Process:
    """A run of the real behave, which prints to `log` in UTF-8."""
    with log.open("wb") as output:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "behave", *arguments],
            cwd=folder,
            env={**os.environ, "PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # or Ctrl-C would reach it twice, and cut its clean-up short
        )


def stop_group(process: Process, grace: float) -> None:
    """Ask it and its children to stop, and kill them after `grace` seconds."""
    for request in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(process.pid, request)
            process.wait(grace)
