"""Workers that die, and runs that are interrupted or killed, leave results and nothing else."""

import os
import signal
import sys

import psutil
import pytest

from harness import CHECKOUT, wait_until

LAUNCHED_BOT = """
import os, sys
sys.path.insert(0, sys.argv[1])
import servers
with open(sys.argv[2], "a") as pids:
    print(os.getpid(), file=pids)
server = servers.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[3])), servers._Handler)
server.answer, server.requests = servers.echo_bot, []
server.serve_forever()
"""

STUCK = """
    Scenario: Stuck {0}
      When I say "so far"
      Then the reply contains "so far"
      When "stuck{0}" is raised
      And I wait for "never"
      Then all is well
"""
FINE = "\n    Scenario: {}\n      Then all is well\n"
A_THREAD = "import threading, time\nthreading.Thread(target=time.sleep, args=[1000], daemon=True).start()\n"
"""With a second thread the run must not fork, so its workers start as they do on macOS and Windows."""


@pytest.fixture
def launching(project):
    script, pids = project.write("bot.py", LAUNCHED_BOT), project.root / "pids"
    launch = [sys.executable, str(script), str(CHECKOUT / "tests/harness"), str(pids), "{port}"]
    project.bot("http://127.0.0.1:{port}", f"launch = {launch}")
    project.targets = lambda: [int(pid) for pid in pids.read_text().split()]
    return project


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def start_until_stuck(project, jobs):
    project.feature(
        "stuck", FINE.format("Before") + "".join(map(STUCK.format, range(jobs))) + FINE.format("After")
    )
    running = project.start_behave("-j", jobs)
    flags = [project.root / f"stuck{number}" for number in range(jobs)]
    wait_until(lambda: running.poll() is not None or all(flag.exists() for flag in flags))
    assert running.poll() is None, running.finish().output
    return running, [int(flag.read_text().split()[0]) for flag in flags]


@pytest.mark.parametrize(
    ("jobs", "send", "number", "hooks"),
    [
        (1, os.kill, signal.SIGTERM, ""),
        (2, os.killpg, signal.SIGINT, ""),
        (2, os.kill, signal.SIGTERM, ""),
        pytest.param(2, os.killpg, signal.SIGINT, A_THREAD, id="spawned"),
    ],
)
def test_an_interrupt_keeps_results_and_cleans_up(launching, jobs, send, number, hooks):
    launching.hooks(hooks)
    running, workers = start_until_stuck(launching, jobs)
    send(running.pid, number)
    ran = running.finish()
    stuck = {f"Stuck {each}": "broken" for each in range(jobs)}
    assert (ran.code, ran.outcomes) == (1, {"Before": "passed", **stuck, "After": "not run"})
    assert f"interrupted by {number.name}" in ran.message("Stuck 0")
    assert "You said: so far" in str(ran.transcript("Stuck 0"))
    assert sorted(launching.notes()) == [f"cleaned stuck{each}" for each in range(jobs)]
    assert len(launching.targets()) == jobs
    assert all(map(is_gone, workers + launching.targets()))
    assert "Traceback" not in ran.output


@pytest.mark.parametrize("hooks", ["", A_THREAD], ids=["forked", "spawned"])
def test_workers_and_targets_end_when_the_run_is_killed(launching, hooks):
    launching.hooks(hooks)
    running, workers = start_until_stuck(launching, 2)
    running.kill()
    wait_until(lambda: all(map(is_gone, workers + launching.targets())))
    ran = running.finish()
    assert ran.outcomes == {"Before": "passed"}
    assert not ran.run["finished"]
    assert "Traceback" not in ran.output


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_second_interrupt_ends_a_clean_up_that_hangs(project, jobs):
    project.hooks("""
        import pathlib, time
        def after_scenario(context, scenario):
            if scenario.name == "Stuck 0":
                pathlib.Path("hanging").touch()
                time.sleep(1000)
    """)
    running, _ = start_until_stuck(project, jobs)
    running.send_signal(signal.SIGINT)
    wait_until((project.root / "hanging").exists)
    running.send_signal(signal.SIGINT)
    ran = running.finish(timeout=60)
    assert (ran.outcome("Stuck 0"), ran.outcome("After")) == ("broken", "not run")


def test_a_dead_worker_breaks_only_its_scenario(project):
    dies = "\n    Scenario: Dies {}\n      When the worker dies\n      Then all is well\n"
    noted = '\n    Scenario: Lives {}\n      Given I note "in"\n      Then all is well\n'
    project.feature("deaths", "".join([*map(dies.format, range(3)), *map(noted.format, range(8))]))
    ran = project.behave("-j", "2")
    assert ran.outcomes == {f"Dies {n}": "broken" for n in range(3)} | {
        f"Lives {n}": "passed" for n in range(8)
    }
    assert "ended with exit code 3" in ran.message("Dies 0")
    assert len(set(project.notes())) <= 2, "workers should be long-lived"


NOTING_HOOKS = """
import os

def note(line):
    with open("notes.txt", "a") as file:
        print(line, file=file)

def before_all(context):
    note(f"{context.config.userdata['mine']} {os.getpid()}")

note("loaded")
"""


def test_a_run_of_one_thread_forks_its_workers(project):
    project.hooks(NOTING_HOOKS)
    project.feature("two", FINE.format("One") + FINE.format("Two"))
    assert project.behave("-j", "2", "-D", "mine=set").code == 0
    assert project.notes().count("loaded") == 1


def test_spawned_workers_have_the_hooks_and_steps_and_read_the_run_that_was_latest(project):
    talks = 'Scenario: Talks {}\n  When I say "hi"\n  Then the reply contains "hi"\n  And all is well\n'
    project.feature("talks", talks.format(1) + talks.format(2))
    assert project.start("behave").finish().code == 0
    project.hooks(A_THREAD + NOTING_HOOKS)
    project.feature("logs", '@conversations=reports/latest\nScenario: Logged\n  Then the reply contains "hi"')

    ran = project.start("behave", "-j", "2", "-D", "mine=set", "-D", "recheck=reports/latest").finish()
    assert (ran.code, "4 passed" in ran.output) == (0, True), ran.output
    assert project.notes().count("loaded") == 3
    assert len({line for line in project.notes() if line.startswith("set ")}) == 2


def test_a_project_that_cannot_be_loaded_twice_stops_the_run_and_says_why(project):
    project.hooks(A_THREAD + 'open("only once", "x")')
    project.feature("two", FINE.format("One") + FINE.format("Two"))
    ran = project.behave("-j", "2")
    assert (ran.code, set(ran.outcomes.values())) == (1, {"broken"})
    assert "A worker could not load the project again" in ran.output
    assert "File exists: 'only once'" in ran.output
