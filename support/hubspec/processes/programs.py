"""Starting and stopping other programs."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO

if sys.platform == "win32":
    from hubspec.processes import windows
    from hubspec.processes.windows import OwnProcess
else:
    OwnProcess = subprocess.Popen

Process = subprocess.Popen[bytes]

# Nobody writes to the guard's input, so the read ends only when this process does, even by SIGKILL.
_GUARD = 'read _; kill -KILL "-$0" 2>/dev/null; [ -z "$1" ] || rm -rf "$1"'
_NEEDED_BY_WINDOWS = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT")
_FOLDERS_OF_A_WINDOWS_USER = ("USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP")


def start_behave(arguments: Iterable[str], log: Path, *, folder: Path | None = None) -> Process:
    return start_module("behave", arguments, log, folder=folder)


def start_module(name: str, arguments: Iterable[str], log: Path, *, folder: Path | None = None) -> Process:
    """A run of the real behave or hubspec, which prints to `log` in UTF-8.

    On every system, `terminate` asks it to stop as Ctrl-C would, and `kill` kills it. The terminal's own
    Ctrl-C does not reach it, or it would get that twice and cut its clean-up short.
    """
    with log.open("wb") as output:
        return OwnProcess(
            [sys.executable, "-P", "-m", name, *arguments],
            cwd=folder,
            env={**os.environ, "PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )


class Guarded:
    """A program that, with all that it starts, ends no later than this process does."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        folder: Path,
        environment: Mapping[str, str],
        output: IO[bytes],
        litter: Path | None,
    ) -> None:
        """`litter` is a folder to delete if this process is killed. On Windows nobody is left to do that."""
        if sys.platform == "win32":
            self._job = windows.Job(
                command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
            self.process = self._job.process
            return
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD, str(self.process.pid), litter or ""],
                env={"PATH": os.defpath},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except BaseException:
            os.killpg(self.process.pid, signal.SIGKILL)
            raise

    def stop(self, grace: float) -> None:
        """Asks them to stop, and kills them after `grace` seconds. Windows has no way to ask."""
        if sys.platform == "win32":
            self._job.end(grace)
            return
        for request in (signal.SIGTERM, signal.SIGKILL):
            with contextlib.suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(self.process.pid, request)
                self.process.wait(grace)
        self._guard.kill()
        self._guard.communicate()


def find_program(name: str, root: Path) -> str | None:
    """A bare name is looked for on the PATH, and any other from `root`. It needs no ending such as .exe."""
    if not any(separator in name for separator in (os.sep, "/")):
        return shutil.which(name)
    path = root / name
    if sys.platform == "win32":  # where `which` tries the endings only on a bare name
        endings = [*os.environ.get("PATHEXT", ".EXE").split(os.pathsep), ""]
        return next(filter(None, (shutil.which(f"{path}{ending}") for ending in endings)), None)
    return shutil.which(path)


def clean_environment(home: Path, programs: Iterable[str]) -> dict[str, str]:
    """Nothing of the user's: `home` is the home folder, and the PATH leads to these programs alone."""
    found = {Path(name).name: Path(path).absolute() for name in programs if (path := shutil.which(name))}
    if sys.platform == "win32":  # where a program needs the files beside it, so its whole folder is listed
        return {
            **{name: os.environ[name] for name in _NEEDED_BY_WINDOWS if name in os.environ},
            **dict.fromkeys(("HOME", *_FOLDERS_OF_A_WINDOWS_USER), str(home)),
            "PATH": os.pathsep.join(str(path.parent) for path in found.values()) or str(home / "bin"),
        }
    (home / "bin").mkdir(exist_ok=True)
    for name, program in found.items():
        (home / "bin" / name).symlink_to(program)
    return {"HOME": str(home), "PATH": str(home / "bin")}
