"""This checkout's hubspec on the Windows build of Python, under Wine.

HUBSPEC_WINDOWS_PYTHON names a python.exe that has hubspec's dependencies. Wine's own variables are passed on.
"""

import io
import os
import shutil
import subprocess
import uuid
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from harness import Project
from harness.project import Running
from hubspec.authoring.init import wheel

MARK = "STARTED_BY_TEST"
PATIENT = '[timeouts]\nlaunch = "300s"\nreply = "60s"\ncollaboration = "120s"\nrequest = "60s"\n'
"""Python starts several times slower under Wine."""


class WindowsProject(Project):
    """What `hubspec init` makes, in a folder whose name has a space and an accent."""

    def __init__(self, parent, python):
        self.root, self.python, self.env, self._runs = parent, python, {MARK: uuid.uuid4().hex}, 0
        self.made = self.hubspec("init", "mes scénarios")
        assert self.made.code == 0, self.made.output
        self.root = parent / "mes scénarios"
        self.profile("default", (self.root / "profiles/default.toml").read_text() + PATIENT)

    def start_behave(self, *args, **options):
        self._runs += 1
        running = self.start("behave", "-D", f"out=reports/run {self._runs}", *args, **options)
        running.folder = self.root / f"reports/run {self._runs}"
        return running

    def start(self, command, *args, env=None, cwd="."):
        """What Python prints to a pipe is in the code page of a Western Windows."""
        left_out = ("HUBSPEC_", "PYTHON")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(left_out)}
        running = Running(
            ["wine", self.python, "-m", command, *map(str, args)],
            cwd=self.root / cwd,
            env={**inherited, "LC_ALL": "C.UTF-8", **self.env, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="cp1252",
            start_new_session=True,
        )
        running.patience = 900
        return running

    def processes(self, *words):
        """The Pythons that this project's commands have started, as Linux sees them, with these arguments."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                is_ours = process.name() == "python.exe" and process.environ().get(MARK) == self.env[MARK]
                if is_ours and set(words) <= set(process.cmdline()):
                    found.append(process)
        return found


@pytest.fixture(scope="session")
def python(tmp_path_factory):
    """In a virtual environment, where python.exe only starts the real one, as it does for most users."""
    given = os.environ.get("HUBSPEC_WINDOWS_PYTHON")
    if not (given and shutil.which("wine")):
        pytest.skip("needs Wine, and HUBSPEC_WINDOWS_PYTHON: a Windows Python with hubspec's dependencies")
    parent = tmp_path_factory.mktemp("windows")
    make = [
        "wine",
        Path(given).absolute(),
        "-m",
        "venv",
        "--system-site-packages",
        "--without-pip",
        "l'été 1",
    ]
    subprocess.run(make, cwd=parent, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    zipfile.ZipFile(io.BytesIO(wheel.pack())).extractall(parent / "l'été 1/Lib/site-packages")
    return parent / "l'été 1/Scripts/python.exe"


@pytest.fixture
def project(tmp_path, python):
    project = WindowsProject(tmp_path, python)
    yield project
    for process in project.processes():
        with suppress(psutil.Error):
            process.kill()
