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
    ("jobs", "send", "number"),
    [
        (1, os.kill, signal.SIGTERM),
        (2, os.killpg, signal.SIGINT),
        (2, os.kill, signal.SIGTERM),
    ],
)
def test_an_interrupt_keeps_results_and_cleans_up(launching, jobs, send, number):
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


def test_workers_and_targets_end_when_the_run_is_killed(launching):
    running, workers = start_until_stuck(launching, 2)
    running.kill()
    wait_until(lambda: all(map(is_gone, workers + launching.targets())))
    ran = running.finish()
    assert ran.outcomes == {"Before": "passed"}
    assert not ran.run["finished"]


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
