"""Shards merge into one run only when they are exactly the suite."""

import shutil
from xml.etree import ElementTree

import pytest

from harness import Project as UserProject
from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.reports.merged_shards import merge_shards
from hubspec.results import Outcome, Shard
from hubspec.results.record import exit_code, read_run, read_transcripts

SUITE = ("Twin@1", "Twin@2", "Twin@3")


@pytest.fixture
def shard(samples, tmp_path):
    def write(index, lines, *, of=2, suite=SUITE, **facts):
        attempts = {line: samples.attempt(transcript=samples.chat(f"Line {line}")) for line in lines}
        results = [samples.result("Twin", Outcome.PASSED, attempts[line], line=line) for line in lines]
        return samples.write(tmp_path, results, shard=Shard(index, of, suite), **facts).folder

    return write


def test_the_merged_folder_is_a_whole_run(shard, tmp_path):
    first = shard(1, [1, 3], tested={"agent.A.model": "unknown"})
    second = shard(2, [2], tested={"agent.A.model": "small"}, problems=["after_all raised"])
    merged = merge_shards([first, tmp_path / "reports/latest"], Project(tmp_path))
    run = read_run(merged)
    assert merged not in (first, second)
    assert (run.shard, run.planned, run.tested) == (None, 3, {"agent.A.model": "small"})
    assert (run.problems, exit_code(run)) == (["Shard 2/2: after_all raised"], 1)
    replies = {r.scenario.line: read_transcripts(merged, r)[0].messages[1].text for r in run.scenarios}
    assert replies == {1: "Line 1", 2: "Line 2", 3: "Line 3"}
    assert len([*(merged / "allure-results").glob("*-result.json")]) == 4  # one is for the problem
    names = [case.get("name") for case in ElementTree.parse(merged / "junit.xml").iter("testcase")]
    assert names == ["Twin", "Twin (line 3)", "Twin (line 2)", "The run"]


@pytest.mark.parametrize(
    ("second", "complaint"),
    [
        (None, "Shard 2/2 is missing"),
        ({"index": 1, "lines": [2]}, "Shard 1/2 is given twice"),
        ({"index": 2, "lines": []}, "1 scenario is in no shard's results:\n  Twin@2"),
        ({"index": 2, "lines": [2, 3]}, "in more than one shard's results:\n  Twin@3"),
        ({"index": 2, "lines": [2, 4]}, "not in the suite:\n  Twin@4"),
        ({"index": 2, "lines": [2], "of": 3}, "is one of 3"),
        ({"index": 2, "lines": [2], "suite": SUITE[1:]}, "different suites.*\n  Twin@1"),
        ({"index": 2, "lines": [2], "profile": "other"}, "profile: bot against other"),
        ({"index": 2, "lines": [2], "tested": {"suite.commit": "def"}}, "suite.commit: abc against def"),
    ],
)
def test_anything_else_is_refused(shard, tmp_path, second, complaint):
    folders = [shard(1, [1, 3], tested={"suite.commit": "abc"}), *([shard(**second)] if second else [])]
    with pytest.raises(BadInput, match=complaint):
        merge_shards(folders, Project(tmp_path), str(tmp_path / "merged"))
    assert not (tmp_path / "merged").exists()


def test_a_whole_run_is_not_a_shard(samples, shard, tmp_path):
    with pytest.raises(BadInput, match="holds a whole run"):
        merge_shards([shard(1, [1]), samples.write(tmp_path, []).folder], Project(tmp_path))


def test_a_shard_is_never_merged_over(shard, tmp_path):
    folders = [shard(1, [1, 3]), shard(2, [2])]
    with pytest.raises(BadInput, match="holds one of the shards"):
        merge_shards(folders, Project(tmp_path), str(folders[0]))
    assert len(read_run(folders[0]).scenarios) == 2


@pytest.mark.parametrize(
    ("lost", "complaint"), [("allure-results", "0 of the run's 1"), ("transcripts", "twin")]
)
def test_a_shard_that_was_copied_in_part(shard, tmp_path, lost, complaint):
    folders = [shard(1, [1, 3]), shard(2, [2])]
    shutil.rmtree(folders[1] / lost)
    with pytest.raises(BadInput, match=complaint):
        merge_shards(folders, Project(tmp_path))


def test_without_node_the_command_still_merges_and_points_to_the_transcripts(shard, tmp_path):
    project = UserProject(tmp_path)
    ran = project.hubspec("report", shard(1, [1, 3]), shard(2, [2]), "--out", "all", env={"PATH": ""})
    assert ran.code == 2
    assert "Merged 2 shards" in ran.stdout
    assert "https://nodejs.org" in ran.stderr
    assert "all/transcripts/index.html" in ran.stderr
    assert "Twin@2" in (tmp_path / "all/timings.json").read_text()
