"""What a user of Windows does, with the real commands."""

import json
import signal

import httpx
import pytest

from harness import wait_until

pytestmark = pytest.mark.timeout(1800)

STEPS = """
    import pathlib, time
    from behave import step

    @step("the run is stuck")
    def stuck(context):
        context.add_cleanup(pathlib.Path(f"{context.scenario.name}.cleaned").touch)
        pathlib.Path(f"{context.scenario.name}.stuck").touch()
        time.sleep(1000)
"""
STUCK = 'Scenario: {}\n  When I say "hello"\n  And the run is stuck\n  Then the reply contains "a"\n'
FIRST = "features/first.feature:7"


def soon(condition):
    return wait_until(condition, 600)


def with_stuck_scenarios(project):
    project.write("steps/own.py", STEPS)
    project.feature("stuck", STUCK.format("One") + STUCK.format("Two"))


def start_until_stuck(project, jobs):
    with_stuck_scenarios(project)
    running = project.start_behave("-j", jobs, "features/stuck.feature")
    soon(lambda: running.poll() is not None or len(list(project.root.glob("*.stuck"))) == jobs)
    assert running.poll() is None, running.finish().output
    assert project.processes("serve")
    return running


def test_a_new_project_passes_serially_and_with_two_workers(project):
    assert 'cd "mes scénarios"' in project.made.stdout
    assert "-m behave" in project.made.stdout
    for jobs in (1, 2):
        ran = project.behave("-j", jobs)
        assert (ran.code, set(ran.outcomes.values())) == (0, {"passed"}), ran.output
        assert not project.processes()
    assert ran.run["workers"].startswith("2 processes")


def test_text_is_utf8_whatever_the_console_and_the_latest_run_is_found(project):
    project.write("bot.py", "def answer(message):\n    print('日本')\n    return 'Ça va 日本 🙂'")
    project.profile("bot", '[target]\nkind = "python"\ncall = "bot:answer"\n[timeouts]\nlaunch = "300s"')
    scenario = 'Scenario: Été {0}\n  When I say "hi"\n  Then the reply contains "{0}"\n'
    project.feature("été", scenario.format("日本") + scenario.format("中国"))
    for more in ([], ["-D", "recheck=reports/latest", "-j", "2"]):
        ran = project.start("behave", "-D", "profile=bot", "features/été.feature", *more).finish()
        assert (ran.code, "1 passed, 1 failed" in ran.stdout) == (1, True), ran.output
        assert r"Ça va \u65e5\u672c" in ran.stdout


@pytest.mark.parametrize("jobs", [1, 2])
def test_killing_behave_leaves_nothing_running(project, jobs):
    running = start_until_stuck(project, jobs)
    for process in project.processes("behave"):
        process.kill()
    soon(lambda: not project.processes())
    assert not running.finish().run["finished"]


def test_ctrl_c_cleans_up_and_meanwhile_the_folder_is_taken(project):
    running = start_until_stuck(project, 2)
    second = project.start("behave", "-D", "out=reports/run 1", FIRST).finish()
    assert "Another run is writing its reports" in second.output
    for process in project.processes("behave"):
        process.send_signal(signal.SIGINT)  # Wine makes a Ctrl-C of it
    ran = running.finish()
    assert ran.outcomes == {"One": "broken", "Two": "broken"}
    assert "interrupted by SIGINT" in ran.message("One")
    assert len(list(project.root.glob("*.cleaned"))) == 2
    assert "Traceback" not in ran.output, ran.output
    assert not project.processes()


def test_the_studio_runs_a_scenario_and_stops_one(project):
    with_stuck_scenarios(project)
    studio = project.start("hubspec", "studio", "--no-open")
    url, token = studio.stdout.readline().split()[-1].split("/#token=")

    def ask(action, **values):
        headers = {"Authorization": f"Bearer {token}"}
        answer = httpx.post(f"{url}/api/{action}", json=values, headers=headers, trust_env=False, timeout=300)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def outcomes(run):
        soon(lambda: ask("progress", run=run["id"], after=0)["over"])
        events = ask("progress", run=run["id"], after=0)["events"]
        assert events[-1]["event"] == "end", events
        return [each["result"]["outcome"] for each in events if each["event"] == "result"]

    assert outcomes(ask("run", name="first.feature", line=7, profile="default")) == ["passed"]
    stuck = ask("run", name="stuck.feature", line=2, profile="default")
    soon((project.root / "One.stuck").exists)
    ask("stop", run=stuck["id"])
    assert outcomes(stuck) == ["broken"]
    assert (project.root / "One.cleaned").exists()
    assert not project.processes("serve")


def test_matrix_and_mutate_run_behave(project):
    matrix = project.hubspec("matrix", "--no-report", "--budget", "own", FIRST)
    assert (matrix.code, "1 passed" in matrix.stdout) == (0, True), matrix.output
    mutate = project.hubspec("mutate", "--fault", "tool-dump", "--json", FIRST)
    assert mutate.code == 0, mutate.output
    assert json.loads(mutate.stdout)
    assert not project.processes()
