"""Worker processes, each with a connection to its parent.

A forked worker starts at once, with all that its parent has loaded. A spawned one is a new Python.
Either begins with requests to stop held back, and calls `signals.hold_back` once it can handle them.
"""

import contextlib
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from multiprocessing import connection
from pathlib import Path
from typing import IO, Any, Protocol

from hubspec.processes import signals

if sys.platform == "win32":
    import msvcrt
    from multiprocessing.connection import PipeConnection as Connection

    from hubspec.processes import windows
else:
    from multiprocessing.connection import Connection

__all__ = ["Connection", "WorkerProcess", "can_fork", "fork", "inherited", "readable", "spawn"]

_MOST_AT_ONCE = 60
"""Windows can wait for no more than 64 things at a time."""


class WorkerProcess(Protocol):
    def poll(self) -> int | None: ...

    def wait(self) -> int: ...

    def send_signal(self, sig: int) -> None: ...


def can_fork() -> bool:
    """Only on Linux, and with one thread: a lock that another thread holds would stay locked in the child.

    Windows has no fork, and the system libraries of macOS can crash after one.
    """
    with contextlib.suppress(OSError):  # /proc also lists the threads that a C library has started
        return sys.platform == "linux" and len(list(Path("/proc/self/task").iterdir())) == 1
    return False


def fork(
    work: Callable[[Connection], int], *, closing: Iterable[Connection]
) -> tuple[WorkerProcess, Connection]:
    """The child closes the connections to its siblings, and exits with what `work` returns."""
    assert sys.platform == "linux"
    sys.stdout.flush()
    sys.stderr.flush()
    with _starting() as (ours, theirs):
        if pid := os.fork():
            return _Forked(pid), ours
        exit_code = 1
        try:
            for each in (ours, *closing):
                each.close()
            exit_code = work(theirs)
        finally:
            os._exit(exit_code)  # the parent's reports and exit handlers are not the child's to finish


def spawn(
    module: str, *, folder: Path | None = None, shared: IO[bytes] | None = None
) -> tuple[WorkerProcess, Connection]:
    """Runs `module` as a program. There, `inherited` gives the connection and the `shared` file."""
    command = [sys.executable, "-P", "-m", module]
    options: dict[str, Any] = {"cwd": folder, "stdin": subprocess.DEVNULL}
    with _starting() as (ours, theirs):
        if sys.platform == "win32":
            handles = [theirs.fileno(), *([msvcrt.get_osfhandle(shared.fileno())] if shared else [])]
            for handle in handles:
                os.set_handle_inheritable(handle, True)
            options["startupinfo"] = subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles})
            return windows.OwnProcess([*command, *map(str, handles)], env=os.environ, **options), ours
        files = [theirs.fileno(), *([shared.fileno()] if shared else [])]
        return subprocess.Popen([*command, *map(str, files)], pass_fds=files, **options), ours


def inherited() -> tuple[Connection, IO[bytes] | None]:
    """What `spawn` has passed to this process. The programs that this one starts will not get them."""
    numbers = [int(argument) for argument in sys.argv[1:]]
    if sys.platform == "win32":
        for handle in numbers:
            os.set_handle_inheritable(handle, False)
        numbers[1:] = (msvcrt.open_osfhandle(handle, os.O_NOINHERIT) for handle in numbers[1:])
    else:
        for number in numbers:
            os.set_inheritable(number, False)
    return Connection(numbers[0]), os.fdopen(numbers[1], "r+b", buffering=0) if numbers[1:] else None


def readable(connections: Sequence[Connection], seconds: float) -> list[object]:
    """Those that have something to read or have ended, as soon as there is one."""
    size = _MOST_AT_ONCE if sys.platform == "win32" else len(connections) or 1
    groups = [connections[start : start + size] for start in range(0, len(connections), size)]
    found: list[object] = []
    with contextlib.suppress(InterruptedError):  # on Windows, Ctrl-C ends the wait even if it is handled
        for group in groups:
            found += connection.wait(group, 0 if found else seconds / len(groups))
    return found


@contextlib.contextmanager
def _starting() -> Iterator[tuple[Connection, Connection]]:
    ours, theirs = connection.Pipe()
    signals.hold_back(held=True)
    try:
        yield ours, theirs
    finally:
        signals.hold_back(held=False)
        theirs.close()


if sys.platform != "win32":

    class _Forked:
        def __init__(self, pid: int) -> None:
            self._pid = pid
            self._exit_code: int | None = None

        def poll(self) -> int | None:
            if self._exit_code is None and (ended := os.waitpid(self._pid, os.WNOHANG))[0]:
                self._exit_code = os.waitstatus_to_exitcode(ended[1])
            return self._exit_code

        def wait(self) -> int:
            if self._exit_code is None:
                self._exit_code = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
            return self._exit_code

        def send_signal(self, sig: int) -> None:
            if self._exit_code is None:
                os.kill(self._pid, sig)
