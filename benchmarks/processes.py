"""What a command costs."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import median

_MAXRSS_PER_MIB = 2**20 if sys.platform == "darwin" else 2**10


class NotMeasured(Exception):
    """The command did not do its work, so its cost says nothing."""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    """User and system seconds, of the process and all its children."""
    mib: float
    """Peak resident memory."""


def measure(command: Sequence[str], folder: Path, exit_code: int = 0) -> Cost:
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=_environment(), stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != exit_code:
            output.seek(0)
            raise NotMeasured(
                f"{' '.join(command)} ended with {process.returncode}:\n{output.read()[-3000:]}"
            )
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / _MAXRSS_PER_MIB)


def medians(*runs: Callable[[], Cost], rounds: int) -> list[Cost]:
    """One for each run. The runs take turns, so that a busy moment of the machine falls on all alike."""
    table = [[astuple(run()) for run in runs] for _ in range(rounds)]
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*table, strict=True)]


def _environment() -> dict[str, str]:
    """Bytecode is cached, no option comes from outside, and the bare loop's requests meet no proxy."""
    return {
        name: value
        for name, value in os.environ.items()
        if name != "PYTHONDONTWRITEBYTECODE"
        and not name.startswith("HUBSPEC_")
        and not name.lower().endswith("_proxy")
    }
