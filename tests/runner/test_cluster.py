"""A real Dask scheduler and two worker processes on loopback give the results of a local run."""

import json
import os
import signal
import socket

import pytest

from harness import Project, Server, completion, wait_until

pytest.importorskip("distributed")

SECRET = "sk-only-on-the-workers"
FEATURE = """
    Scenario: Survives its worker
      Given "victim" is raised
      And I wait for "killed"
      Then all is well
    Scenario: Has the secret
      When I say "hi"
      Then the reply contains "Bearer sk-only"
    Scenario: Fails
      Then it fails
    Scenario: Dies
      When the worker dies
      Then all is well
    @trials=3
    Scenario: Repeats
      Then all is well
    Scenario: Attaches
      Then I attach a fixture
    @left_out
    Scenario: Not selected
      Then a step that does not exist
"""
STEPS = """
    from behave import then
    @then("I attach a fixture")
    def attach(context):
        context.attach("text/plain", open("fixtures/sent.txt", "rb").read())
"""


@pytest.fixture
def cluster(tmp_path, project):
    """Its address. Its processes have a folder and an environment of their own."""
    machine = Project(tmp_path / "elsewhere")
    machine.env = {"BOT_KEY": SECRET, "NOTES": str(project.root), "DASK_LOGGING__DISTRIBUTED": "error"}
    file = machine.root / "scheduler.json"
    common = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        file,
    ]
    worker = ["worker", "--nthreads", "1", "--no-nanny", "--local-directory", machine.root]
    processes = [
        machine.start("dask", *args, *common) for args in (["scheduler", "--port", "0"], worker, worker)
    ]
    try:
        yield json.loads(wait_until(lambda: file.exists() and file.read_text()))["address"]
    finally:
        for process in processes:
            process.kill()
            process.finish()


@pytest.mark.slow
def test_same_results_as_a_local_run_although_a_worker_is_killed(project, cluster):
    project.feature("spread", FEATURE)
    project.write("steps/more.py", STEPS)
    project.write("fixtures/sent.txt", "shipped and returned")
    with Server(lambda request: completion(request, request.headers["Authorization"])) as target:
        project.bot(target.url, 'api_key = "${BOT_KEY}"')
        running = project.start_behave("-D", f"cluster={cluster}", "--tags", "not @left_out")
        victim = project.root / "victim"
        wait_until(lambda: running.poll() is not None or victim.exists())
        assert running.poll() is None, running.finish().output
        os.kill(int(victim.read_text().split()[1]), signal.SIGKILL)
        wait_until(lambda: "cleaned victim" in project.notes())
        project.write("killed", "")
        remote = running.finish()
        local = project.behave("-j", "2", "--tags", "not @left_out", env={"BOT_KEY": SECRET})
    assert remote.outcomes == local.outcomes, remote.output
    assert sorted(remote.outcomes.values()) == ["broken", "failed", *["passed"] * 4]
    assert (remote.run["problems"], remote.message("Dies")) == ([], local.message("Dies"))
    texts = [path.read_text() for path in remote.folder.rglob("*") if path.is_file()]
    assert "shipped and returned" in texts
    assert "Bearer ***" in str(remote.transcript("Has the secret"))
    assert not any(SECRET in text for text in (remote.output, *texts))

    victim.unlink()
    (project.root / "killed").unlink()
    running = project.start_behave("-D", f"cluster={cluster}", "--tags", "not @left_out")
    wait_until(victim.exists)
    running.send_signal(signal.SIGINT)
    interrupted = running.finish()
    assert "interrupted by SIGINT" in interrupted.message("Survives its worker")
    assert interrupted.outcome("Attaches") == "not run"


def test_a_scheduler_that_is_not_there(project, bot):
    project.feature("fine", "Scenario: Fine\n  Then all is well")
    project.bot(bot.url, '[timeouts]\nlaunch = "300ms"')
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        ran = project.behave("-D", f"cluster=tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert ran.code == 1
    assert "No Dask scheduler answers" in ran.stderr
    assert "Traceback" not in ran.output
