"""hubspec as a user gets it: in a clean environment, outside the checkout, with pip."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from harness import CHECKOUT

pytestmark = [pytest.mark.slow, pytest.mark.timeout(480)]


def run(*command, cwd):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "HUBSPEC_P"))
    }
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The `bin` of a new environment that has the wheel."""
    folder = tmp_path_factory.mktemp("clean")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", CHECKOUT, cwd=folder)
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=folder)
    install(folder / "env/bin", "--constraint", CHECKOUT / "constraints.txt", *folder.glob("hubspec-*.whl"))
    return folder / "env/bin"


def install(programs, *what):
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        programs / "python",
        "install",
        "--no-compile",
        *what,
        cwd=programs,
    )


def outcomes_of_a_new_project(programs, folder, *selection):
    run(programs / "hubspec", "init", folder, cwd=folder)
    run(programs / "behave", *selection, cwd=folder)
    record = json.loads((folder / "reports/latest/run.json").read_text(encoding="utf-8"))
    return {each["verdict"]["outcome"] for each in record["scenarios"]}


def test_the_workflow_installs_the_projects_own_copy(programs, tmp_path):
    run(programs / "hubspec", "init", tmp_path, cwd=tmp_path)
    pip = (sys.executable, "-m", "pip", "--python", programs / "python")
    run(*pip, "uninstall", "--yes", "hubspec", cwd=tmp_path)
    run(*pip, "install", "--no-index", "--no-compile", "-r", "requirements.txt", cwd=tmp_path)
    run(programs / "behave", "features/first.feature", cwd=tmp_path)


def test_from_a_wheel(programs, tmp_path):
    assert outcomes_of_a_new_project(programs, tmp_path) == {"passed"}
    if not shutil.which("npm"):
        pytest.skip("the scenarios pass; building their report needs Node.js")
    run(programs / "hubspec", "report", "--no-open", cwd=tmp_path)
    assert (tmp_path / "reports/latest/report.html").stat().st_size > 1_000_000


@pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="this copy of hubspec is no git checkout")
def test_from_a_git_url(programs, tmp_path):
    install(programs, "--no-deps", "--force-reinstall", f"git+{CHECKOUT.as_uri()}")
    assert outcomes_of_a_new_project(programs, tmp_path, "features/first.feature") == {"passed"}
    assert "git+" not in (tmp_path / "requirements.txt").read_text()
