"""Projects whose steps are their own, so that each test decides exactly what happens in a scenario."""

import pytest

from harness import Project, Server, echo_bot

STEPS = """
import os
import sys
import time
from pathlib import Path

from behave import step, then
from hubspec.errors import Broken

NOTES = Path(os.environ.get("NOTES", "."))


def note(line):
    with open(NOTES / "notes.txt", "a") as file:
        print(line, file=file)


@then("all is well")
def passes(context):
    pass


@then("it fails")
def fails(context):
    assert 1 == 2, "one is not two"


@then("it fails differently")
def fails_differently(context):
    assert 1 == 3


@then("it breaks")
def breaks(context):
    raise Broken("The line is dead.")


@then("it has a bug")
def has_a_bug(context):
    {}["missing"]


@then("it exits")
def exits(context):
    sys.exit(0)


@step("the worker dies")
def dies(context):
    os._exit(3)


@step('I note "{line}"')
def notes(context, line):
    note(f"{line} {os.getpid()}")


@step('"{name}" is raised')
def raises_flag(context, name):
    context.add_cleanup(note, f"cleaned {name}")
    (NOTES / f"{name}.part{os.getpid()}").write_text(f"{os.getpid()} {os.getppid()}")
    (NOTES / f"{name}.part{os.getpid()}").replace(NOTES / name)


@step('I wait for "{name}"')
def waits(context, name):
    deadline = time.monotonic() + 100
    while not (NOTES / name).exists():
        assert time.monotonic() < deadline, f"{name} never came"
        time.sleep(0.01)


@then('the trials of "{name}" go {pattern}')
def trials_go(context, name, pattern):
    for number, letter in enumerate(pattern):
        try:
            (NOTES / f"{name}-{number}").touch(exist_ok=False)
        except FileExistsError:
            continue
        if letter == "B":
            raise Broken("The line is dead.")
        assert letter == "P", f"trial {number + 1} failed"
        return
    raise RuntimeError("more trials than expected")
"""


class NotedProject(Project):
    def notes(self):
        path = self.root / "notes.txt"
        return path.read_text().splitlines() if path.exists() else []


@pytest.fixture(scope="session")
def bot():
    with Server(echo_bot) as server:
        yield server


@pytest.fixture(scope="session")
def new_project(tmp_path_factory, bot):
    def make():
        project = NotedProject(tmp_path_factory.mktemp("project"))
        project.bot(bot.url)
        project.write("steps/own.py", STEPS)
        project.env["NOTES"] = str(project.root)
        return project

    return make


@pytest.fixture
def project(new_project):
    return new_project()
