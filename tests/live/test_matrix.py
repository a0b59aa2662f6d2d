"""`hubspec matrix`, through the real behave."""

import json
import signal
import sys
import threading

import pytest

from harness import Project, Server, echo_bot, wait_until
from hubspec.compare import matrix
from hubspec.errors import BadInput
from hubspec.profiles import Project as Suite
from hubspec.results.record import read_run, read_transcripts

pytestmark = pytest.mark.slow

# Allure takes results that share a historyId for retries of one test. This shows which it would be given.
ALLURE = f"""#!{sys.executable}
import json, pathlib
tests = [json.loads(file.read_text())["historyId"] for file in pathlib.Path("results").glob("*-result.json")]
pathlib.Path("report").mkdir()
pathlib.Path("report/index.html").write_text(json.dumps(tests))
pathlib.Path("history.jsonl").write_text(json.dumps(dict(testResults=dict())))
"""


def test_profiles_change_the_roster_budgets_the_discussion_and_cells_are_separate_tests(tmp_path):
    project = Project(tmp_path)
    project.write("allure", ALLURE).chmod(0o755)
    project.feature(
        "plan",
        """
        Scenario: Both speak
          Given a team of Architect and Backend
          When I ask the team to "design a command-line tool that encrypts files"
          Then the collaboration reaches the reviewing phase
          And every agent speaks
        """,
    )
    ran = project.hubspec(
        "matrix", "--budget", "1x1,2x4", "--out", "m", env={"HUBSPEC_ALLURE": str(tmp_path / "allure")}
    )

    assert ran.code == 1, ran.output
    rows = [
        line.strip("| ").split(" | ") for line in (tmp_path / "m/matrix.md").read_text().splitlines()[2:6]
    ]
    assert [(*row[:3], row[4]) for row in rows] == [
        ("fast", "1", "1", "1 failed"),
        ("fast", "2", "4", "1 passed"),
        ("realistic", "1", "1", "1 failed"),
        ("realistic", "2", "4", "1 passed"),
    ]
    assert rows[1][3] != rows[3][3]
    assert rows[3][3] in ran.stdout
    folder = tmp_path / "m/realistic-2x4"
    (transcript,) = read_transcripts(folder, read_run(folder).scenarios[0])
    assert (transcript.collaborations[0].rounds[1], transcript.collaborations[0].turns[1]) == (2, 4)
    assert len(set(json.loads((tmp_path / "m/report.html").read_text()))) == 4


def test_an_interrupt_reaches_behave_and_ends_the_matrix(tmp_path):
    release = threading.Event()

    def slow_bot(request):
        if request.method == "POST":
            release.wait(60)
        return echo_bot(request)

    with Server(slow_bot) as bot:
        project = Project(tmp_path)
        project.bot(bot.url)
        project.feature("slow", 'Scenario: Slow\n  When I say "hi"\n  Then Assistant replies')
        running = project.start("hubspec", "matrix", "--profile", "bot", "--out", "m")
        wait_until(lambda: any(request.method == "POST" for request in bot.requests))
        running.send_signal(signal.SIGTERM)
        ran = running.finish()
        release.set()

    assert (ran.code, "interrupted" in ran.stderr) == (2, True), ran.output
    assert [path.name for path in (tmp_path / "m").iterdir()] == ["bot-1x2"]
    assert read_run(tmp_path / "m/bot-1x2").scenarios[0].verdict.outcome != "passed"


def test_a_suite_that_does_not_load_shows_behaves_complaint(tmp_path):
    project = Project(tmp_path)
    project.feature("typo", 'Scenario: Typo\n  When I sya "hi"')
    ran = project.hubspec("matrix")
    assert (ran.code, "typo.feature:3" in ran.stderr) == (2, True), ran.output


@pytest.mark.parametrize(
    ("profiles", "budgets", "complaint"),
    [
        (["fast", "realistik"], ["1x2"], 'Did you mean "realistic"'),
        (["fast"], ["0x2"], "ROUNDSxMESSAGES"),
        (["fast", "fast"], ["own"], "fast is in the matrix twice"),
    ],
)
def test_a_bad_matrix_is_refused_before_anything_runs(tmp_path, profiles, budgets, complaint):
    with pytest.raises(BadInput, match=complaint):
        matrix.plan(Suite(tmp_path), profiles, budgets)


def test_profiles_that_change_nothing_are_pointed_out(tmp_path):
    Project(tmp_path).profile("copy", 'extends = "fast"')
    (note,) = matrix.look_alikes(matrix.plan(Suite(tmp_path), ["fast", "realistic", "copy"], ["own"]))
    assert '"fast" and "copy"' in note
