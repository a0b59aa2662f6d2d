from textwrap import dedent

import pytest
from behave.configuration import Configuration

import hubspec_steps  # noqa: F401
from hubspec.profiles import Project
from hubspec.runner.loading import load_suite


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "features").mkdir()
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


@pytest.fixture
def load(project):
    """Saves `content` as features/a.feature, and loads it as `behave *arguments` would."""

    def load(content, *arguments, **settings):
        data = content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode()
        (project.root / "features/a.feature").write_bytes(data)
        config = Configuration(list(arguments), load_config=False, **settings)
        return load_suite(config, project, defines=config.userdata)

    return load
