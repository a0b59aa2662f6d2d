import pytest

from harness import Project


@pytest.fixture(scope="module")
def on_practice_hub(tmp_path_factory):
    """Runs a feature on the default profile."""

    def run(feature):
        project = Project(tmp_path_factory.mktemp("project"))
        project.feature("checks", feature)
        return project.behave()

    return run
