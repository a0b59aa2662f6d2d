"""What the Makefile and the manual tell people to type."""

import os
import re
import shlex
import subprocess
import sys

import pytest
import yaml

from harness import CHECKOUT, Project, Server, echo_bot

ALLURE = f"""#!{sys.executable}
import pathlib
pathlib.Path("report").mkdir()
pathlib.Path("report/index.html").write_text("report")
pathlib.Path("history.jsonl").write_text('{{"testResults": {{}}}}')
"""


@pytest.mark.parametrize(
    ("given", "ours", "for_behave"),
    [
        ({}, [], []),
        ({"PROFILE": "a,b c"}, ["--profile", "a,b c"], []),
        ({"NEURAL_JUNKIE_HUB_URL": "http://hub"}, ["--profile", "neural-junkie"], ["-D", "url=http://hub"]),
    ],
)
def test_the_matrix_gets_the_profile_and_the_hubs_address(tmp_path, given, ours, for_behave):
    Project(tmp_path).write("hubspec", '#!/bin/sh\nprintf "%s\\n" "$@"').chmod(0o755)
    make = ["make", "--silent", "--file", CHECKOUT / "Makefile", "--assume-old", ".venv/runtime", "BIN=."]
    printed = subprocess.check_output(
        [*make, "collab-scenario-matrix"], cwd=tmp_path, env={"PATH": os.environ["PATH"], **given}, text=True
    )
    assert printed.splitlines() == ["matrix", *ours, "--", "--tags", "@planning-two-agent", *for_behave]


@pytest.fixture(scope="module")
def workflow(tmp_path_factory):
    """The project, and what each command of the manual's sharded workflow did in it."""
    [text] = re.findall(r"(?s)```yaml\n(.*?)```", (CHECKOUT / "docs/running.md").read_text(encoding="utf-8"))
    jobs = yaml.safe_load(text)["jobs"]
    project = Project(tmp_path_factory.mktemp("sharded"))
    for name in "abc":
        project.feature(name, f'Scenario: Says {name}\n  When I say "{name}"\n  Then Assistant replies')
    project.write("allure", ALLURE).chmod(0o755)
    project.env |= {"HUBSPEC_VERBOSE": "1", "HUBSPEC_SLOWEST": "1"}
    project.env["HUBSPEC_ALLURE"] = str(project.root / "allure")
    behave, report = (
        next(step["run"] for step in jobs[job]["steps"] if step.get("run", "").startswith(command))
        for job, command in (("scenarios", "behave"), ("report", "hubspec"))
    )
    with Server(echo_bot) as bot:
        project.bot(bot.url)
        numbers = jobs["scenarios"]["strategy"]["matrix"]["shard"]
        lines = [behave.replace("${{ matrix.shard }}", str(number)) for number in numbers]
        shards = [project.behave(*shlex.split(line)[1:]) for line in lines]
    words = [path for word in shlex.split(report)[1:] for path in sorted(project.root.glob(word)) or [word]]
    return project, shards, project.hubspec(*words)


def test_the_sharded_workflow_runs_each_scenario_once(workflow):
    project, shards, merged = workflow
    assert [each.code for each in (*shards, merged)] == [0] * (len(shards) + 1), merged.output
    assert "each scenario once: 3 passed" in merged.stdout
    assert (project.root / "reports/ci/timings.json").is_file()


def test_verbose_prints_each_step_before_its_messages(workflow):
    assert re.search(r'When I say "(.)"\n.* Me +\1\n(.*\n)?.*Then Assistant replies\n', workflow[1][0].stdout)


def test_the_slowest_scenarios_and_files_are_listed_on_request(workflow):
    lists = r"Slowest:\n.* s  Says .*\nSlowest files:\n.* s  features/.\.feature  \(\d scenarios?\)\n\Z"
    assert re.search(lists, workflow[1][0].stdout)
