"""A user's project in a temporary folder, and what the real commands did in it."""

import json
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from textwrap import dedent, indent

CHECKOUT = Path(__file__).parents[2]
SHARED = CHECKOUT.parent / "shared"
"""Third-party material beside the checkout. A test that needs it skips where it is missing."""

PYPROJECT = '[tool.behave]\npaths = ["features"]\nrunner = "hubspec.runner:Runner"\n'
ENVIRONMENT = "from hubspec.runner import take_over\n\ntake_over(__file__)\n"


def wait_until(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Still not so after {seconds} s: {condition}"
        time.sleep(0.02)
    return found


@dataclass
class Ran:
    """A finished command. `folder` is where a behave run wrote its reports."""

    code: int
    stdout: str
    stderr: str
    folder: Path | None = None

    @property
    def output(self):
        return self.stdout + self.stderr

    @cached_property
    def run(self):
        """The parsed run.json."""
        assert (self.folder / "run.json").is_file(), f"The run left no record:\n{self.output}"
        return json.loads((self.folder / "run.json").read_text(encoding="utf-8"))

    @property
    def outcomes(self):
        return {each["scenario"]["name"]: each["verdict"]["outcome"] for each in self.run["scenarios"]}

    def scenario(self, name):
        """The record of the one scenario of that name."""
        found = [each for each in self.run["scenarios"] if each["scenario"]["name"] == name]
        assert len(found) == 1, f"{len(found)} scenarios are named {name!r}:\n{self.output}"
        return found[0]

    def outcome(self, name):
        return self.scenario(name)["verdict"]["outcome"]

    def message(self, name):
        """The verdict's reason, and the message, details and cure of every problem."""
        scenario = self.scenario(name)
        lines = [scenario["verdict"].get("reason", "")]
        for attempt in scenario.get("attempts", []):
            for problem in attempt.get("problems", []):
                lines += [problem["message"], *problem.get("details", []), problem.get("cure", "")]
        return "\n".join(filter(None, lines))

    def transcript(self, name):
        """The parsed JSON beside the scenario's transcript page."""
        page = self.folder / self.scenario(name)["transcript"]
        return json.loads(page.with_suffix(".json").read_text(encoding="utf-8"))

    def events(self, name, kind="message"):
        """Those of one type, from the scenario's first attempt."""
        return [each for each in self.transcript(name)["transcripts"][0]["events"] if each["type"] == kind]


class Running(subprocess.Popen):
    """A command in a process group of its own."""

    folder = None
    patience = 200

    def finish(self, timeout=None):
        try:
            stdout, stderr = self.communicate(timeout=timeout or self.patience)
        finally:
            self.kill()
        return Ran(self.returncode, stdout or "", stderr, self.folder)


class Project:
    """The profiles and fixtures that ship with hubspec are found without being copied here."""

    def __init__(self, root):
        self.root = Path(root)
        self.env = {}
        """Added to the environment of every command."""
        self._runs = 0
        self.write("pyproject.toml", PYPROJECT)
        self.write("environment.py", ENVIRONMENT)
        self.write("steps/library.py", "import hubspec_steps\n")

    def write(self, relative, content):
        """Text is dedented; bytes are written as they are."""
        path = self.root / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        return path

    def feature(self, name, text):
        """Writes features/NAME.feature, under a `Feature:` line if the text has none."""
        if isinstance(text, str) and not re.search(r"^\s*Feature:", text, re.MULTILINE):
            text = f"Feature: {name}\n" + indent(dedent(text).lstrip("\n"), "  ")
        return self.write(f"features/{name}.feature", text)

    def profile(self, name, text):
        return self.write(f"profiles/{name}.toml", text)

    def bot(self, url, more="", *, name="bot"):
        """Makes the OpenAI-style server at `url` the default target. `more` continues the [target] table."""
        self.env["HUBSPEC_PROFILE"] = name
        return self.profile(
            name, f'[target]\nkind = "openai"\nurl = "{url}/v1"\nmodel = "bot"\n{dedent(more)}'
        )

    def hooks(self, text):
        return self.write("environment.py", ENVIRONMENT + dedent(text))

    def behave(self, *args, env=None, cwd="."):
        return self.start_behave(*args, env=env, cwd=cwd).finish()

    def start_behave(self, *args, **options):
        """Each run gets a folder of its own, unless `args` hold "-D", "out=..."."""
        self._runs += 1
        given = [str(arg).removeprefix("out=") for arg in args if str(arg).startswith("out=")]
        folder = self.root / (given[-1] if given else f"reports/run-{self._runs}")
        running = self.start("behave", *([] if given else ["-D", f"out={folder}"]), *args, **options)
        running.folder = folder
        return running

    def hubspec(self, *args, env=None, cwd="."):
        return self.start("hubspec", *args, env=env, cwd=cwd).finish()

    def start(self, command, *args, env=None, cwd=".", stdout=subprocess.PIPE):
        """Starts a command of this virtual environment."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("HUBSPEC_")}
        return Running(
            [str(Path(sys.executable).with_name(command)), *map(str, args)],
            cwd=self.root / cwd,
            env={**inherited, **self.env, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
