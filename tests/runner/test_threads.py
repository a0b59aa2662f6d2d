"""`-j N` on a running target uses threads, and each scenario still stands alone."""

import json
import signal
import threading

import pytest

from harness import Project, Reply, Server, completion, echo_bot, wait_until

CROWD = 250


class CrowdServer(Server):
    request_queue_size = 1024


def scenario(name, steps, tags=""):
    return f"{tags}\nScenario: {name}\n{steps}\n"


def test_no_conversation_of_a_crowd_sees_anothers_words(tmp_path):
    everyone = threading.Barrier(CROWD, timeout=60)

    def bot(request):
        if len(request.json["messages"]) == 1:
            everyone.wait()
        return echo_bot(request)

    steps = 'When I say "a{0}"\nAnd I say "b{0}"\nThen the reply is exactly "You said: a{0} | b{0}"'
    project = Project(tmp_path)
    project.feature("crowd", "".join(scenario(n, steps.format(n)) for n in range(CROWD)))
    with CrowdServer(bot) as server:
        project.bot(server.url)
        ran = project.behave("-j", CROWD)
    assert (ran.code, ran.run["workers"]) == (0, f"{CROWD} threads"), ran.output[-3000:]
    for n in (0, 100, CROWD - 1):
        assert [each["text"] for each in ran.events(str(n))][::2] == [f"a{n}", f"b{n}"]


def test_a_hang_a_wait_and_a_failed_trial_stay_with_their_scenario(tmp_path):
    released, seen = threading.Event(), []

    def bot(request):
        said = request.json["messages"][-1]["content"]
        seen.append(said)
        if said == "hang":
            released.wait(60)
        if said == "busy" and seen.count(said) == 1:
            return Reply("", 429, {"Retry-After": "0"})
        return completion(request, "bad" if said == "flaky" and next(flaky) == 0 else "good")

    flaky, good = iter(range(100)), 'When I say "{}"\nThen the reply contains "good"'
    project = Project(tmp_path)
    project.feature(
        "mixed",
        scenario("Hangs", good.format("hang") + " within 1 second")
        + scenario("Busy", good.format("busy"))
        + scenario("Flaky", good.format("flaky"), "@trials=6")
        + scenario("Plain", good.format("hi")),
    )
    with Server(bot) as server:
        project.bot(server.url)
        ran = project.behave("-j", "9")
        released.set()
    assert ran.outcomes == {"Hangs": "failed", "Busy": "passed", "Flaky": "failed", "Plain": "passed"}
    assert "5 of 6" in ran.message("Flaky")
    assert [name for name in ran.outcomes if "HTTP 429" in json.dumps(ran.transcript(name))] == ["Busy"]


def test_ctrl_c_ends_every_conversation_and_keeps_the_reports(tmp_path):
    released = threading.Event()

    def hang(request):
        released.wait(60)

    project = Project(tmp_path)
    project.feature("slow", "".join(scenario(n, 'When I say "hi"\nThen Assistant replies') for n in range(5)))
    with Server(hang) as server:
        project.bot(server.url)
        running = project.start_behave("-j", "4")
        wait_until(lambda: len(server.requests) == 4)
        running.send_signal(signal.SIGINT)
        ran = running.finish()
        released.set()
    assert (ran.code, sorted(ran.outcomes.values())) == (1, [*["broken"] * 4, "not run"]), ran.output
    assert "did not end" not in ran.output
    assert ran.events("0")[0]["text"] == "hi"


@pytest.mark.parametrize(
    ("file", "code", "why"),
    [
        ("environment.py", "def before_all(context): pass", "environment.py has hooks"),
        (
            "steps/library.py",
            "import hamcrest, hubspec.vocabulary as v\nv.check('is fine')(lambda scene: hamcrest.anything())",
            "the scenarios have steps of the project's own",
        ),
    ],
)
def test_code_of_the_projects_own_gets_processes_and_the_run_says_why(tmp_path, file, code, why):
    project = Project(tmp_path)
    project.write(file, (tmp_path / file).read_text() + code)
    check = "is fine" if "steps" in file else "is not empty"
    project.feature("two", scenario("Twice", f'When I say "hi"\nThen the reply {check}', "@trials=2"))
    with Server(echo_bot) as server:
        project.bot(server.url)
        ran = project.behave("-j", "2")
    assert ran.code == 0, ran.output
    assert f"2 processes, since {why}" in ran.stdout
