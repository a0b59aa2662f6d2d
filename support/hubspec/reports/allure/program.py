"""Allure's own report generator, a Node.js program: finding it, installing it once, and running it."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from hubspec.errors import Broken
from hubspec.processes.places import cache_folder

VERSION = "3.18.0"
NODE = "20.19"
"""The oldest Node.js that the dependencies of that version accept."""
VARIABLE = "HUBSPEC_ALLURE"
_SCRIPT = "node_modules/allure/cli.js"
_TIMEOUT_SECONDS = 900


def find_allure(say: Callable[[str], None]) -> list[str]:
    """The command that runs Allure. `say` hears of an installation before it starts."""
    if given := os.environ.get(VARIABLE):
        if program := shutil.which(given):
            return [str(Path(program).absolute())]
        raise Broken(
            f"{VARIABLE} is {given}, which is not a program.", cure="Point it at Allure 3's `allure`."
        )
    node, home = _node_program("node"), cache_folder() / f"allure-{VERSION}"
    if not (home / _SCRIPT).is_file():
        npm = _node_program("npm")
        say(f"Installing Allure {VERSION} into {home}. This happens once.")
        _install(npm, home)
    return [node, str(home / _SCRIPT)]


def run_program(command: list[str], folder: Path, *, purpose: str, cure: str = "") -> None:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Broken(f"Could not {purpose}: {error}.", cure=cure) from None
    if done.returncode:
        last_lines = done.stdout.strip().splitlines()[-10:]
        raise Broken(f"Could not {purpose}: {Path(command[0]).name} failed.", details=last_lines, cure=cure)


def _node_program(name: str) -> str:
    if program := shutil.which(name):
        return program
    raise Broken(
        f"The Allure report needs Node.js {NODE} or later, and `{name}` is not on the PATH.",
        cure="Install Node.js from https://nodejs.org or with your package manager, then try again.",
    )


def _install(npm: str, home: Path) -> None:
    """Install into a draft folder and rename it, so that an interrupted installation is never used."""
    home.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
        draft = Path(scratch, "allure")
        draft.mkdir()
        options = ["--prefix", str(draft), "--ignore-scripts", "--no-audit", "--no-fund"]
        run_program(
            [npm, "install", *options, f"allure@{VERSION}"],
            draft,
            purpose=f"install Allure {VERSION}",
            cure=f"Without a network, point {VARIABLE} at an `allure` that is already installed.",
        )
        if not (home / _SCRIPT).is_file():  # another process may have been quicker
            shutil.rmtree(home, ignore_errors=True)
            draft.rename(home)
