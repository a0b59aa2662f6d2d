import json

import pytest

from harness import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def findings():
    """From the output of --json: what each scenario, by name, showed under one fault."""

    def of(ran, fault):
        table = json.loads(ran.stdout)
        names = {each["id"]: each["name"] for each in table["scenarios"]}
        (row,) = [each for each in table["faults"] if each["name"] == fault]
        return {names[each["scenario"]]: each["finding"] for each in row["tried"]}

    return of
