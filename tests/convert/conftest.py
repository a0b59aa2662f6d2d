"""Convert JSON samples with the real command, and run them on the practice hub."""

import json
from dataclasses import dataclass

import pytest

from harness import Project, Ran

# The model says whatever follows "say:", so that a sample decides its own replies.
SCRIPT = """
extends = "default"

[captures]
dictated = { in = "message", pattern = '(?s)say: (.*)' }

[[rules]]
stage = "chat"
when = { dictated = '.' }
reply = "{{ dictated }}"
"""


@dataclass
class Moved:
    project: Project
    converted: Ran
    ran: Ran

    def feature(self, name):
        return (self.project.root / f"features/{name}.feature").read_text(encoding="utf-8")

    def expect(self, name, failure):
        """Passed, if `failure` is None, and else failed with a message that holds it."""
        message = self.ran.message(name)
        assert self.ran.outcome(name) == ("passed" if failure is None else "failed"), (
            self.feature(name) + message
        )
        assert (failure or "") in message

    def expect_note(self, name, note):
        """In the summary, and in a comment."""
        summary = next(
            part for part in self.converted.stdout.split("old/") if part.startswith(f"{name}.json")
        )
        comments = [
            line.strip(" #") for line in self.feature(name).splitlines() if line.strip().startswith("#")
        ]
        assert note in summary
        assert note in " ".join(comments)


@pytest.fixture(scope="module")
def move(tmp_path_factory):
    def convert_and_run(samples, files=()):
        project = Project(tmp_path_factory.mktemp("moved"))
        project.write("fixtures/scripts/dictated.toml", SCRIPT)
        project.profile("dictated", 'extends = "fast"\n[model]\nscript = "dictated"\n')
        for path, text in dict(files).items():
            project.write(path, text)
        for name, sample in samples.items():
            project.write(f"old/{name}.json", json.dumps(sample).encode())
        converted = project.hubspec("convert", "old", "--to", "features")
        assert converted.code == 0, converted.output
        assert "is unknown" not in converted.stdout, converted.stdout
        return Moved(project, converted, project.behave("-D", "profile=dictated"))

    return convert_and_run
