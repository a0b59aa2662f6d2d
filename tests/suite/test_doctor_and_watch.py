"""`hubspec doctor`, and `hubspec watch` on a collaboration that was kept."""

import json
import re
from itertools import takewhile

import pytest

from harness import Project, Reply, Server, echo_bot
from harness.hubs import RunningHub, attach
from hubspec import profiles
from hubspec.conversation import Sight
from hubspec.doctor.health import examine, is_ready
from hubspec.targets import driver_for


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with RunningHub(Project(tmp_path_factory.mktemp("hub"))) as hub:
        yield hub


def doctor(project, *options):
    ran = project.hubspec("doctor", "--json", *options)
    return ran.code, {check["name"]: check for check in json.loads(ran.stdout)["checks"]}


def unwell(checks):
    return {
        name: check["health"] for name, check in checks.items() if check["health"] not in ("ok", "skipped")
    }


def test_the_default_profile_is_ready_also_from_python(tmp_path):
    checks = examine(profiles.Options(), profiles.Project(tmp_path))
    assert is_ready(checks)
    assert {"credentials", "persistence", "socket", "debug route", "roster", "model"} <= {
        check.name for check in checks if check.health == "ok"
    }


def test_each_problem_comes_with_its_cure(hub, tmp_path):
    project = Project(tmp_path)
    with Server(lambda request: Reply("", 404) if "/debug/" in request.path else hub.relay(request)) as proxy:
        attach(project, proxy.url)
        project.profile("typo", 'extends = "attached"\n[roster]\nBackend = "BackendEnginer"')
        code, checks = doctor(project, "--profile", "typo")
    assert (code, unwell(checks)) == (1, {"socket": "warning", "debug route": "failed", "roster": "failed"})
    assert "NEURAL_JUNKIE_DEBUG=1" in checks["debug route"]["cure"]
    assert 'Did you mean "BackendEngineer"?' in checks["roster"]["finding"]


def test_a_hub_that_forgets_is_found_out(hub, tmp_path):
    project = Project(tmp_path)
    with Server(lambda request: [] if request.path == "/api/channels" else hub.relay(request)) as proxy:
        attach(project, proxy.url)
        _, checks = doctor(project)
    assert checks["persistence"]["health"] == "failed"


def test_it_cleans_up_unless_told_to_keep(hub, tmp_path):
    def custom_channels():
        return {each["name"] for each in hub.call("GET", "/api/channels") if each["type"] == "custom"}

    project, before = Project(tmp_path), custom_channels()
    attach(project, hub.url)
    assert (doctor(project)[0], custom_channels()) == (0, before)
    _, checks = doctor(project, "--keep")
    [kept] = custom_channels() - before
    assert kept in checks["clean-up"]["finding"]


def test_it_says_what_can_be_seen_and_how_to_see_more(tmp_path):
    project = Project(tmp_path)
    keys = 'body = { q = "{message}" }\nreply = "a"\nbuttons = "b"\ntokens = "t"\nlacks = ["tokens"]'
    with Server(lambda request: {"a": "Hello"}) as bot:
        target = f'[target]\nkind = "http"\nurl = "{bot.url}"\nagents = ["Triage", "Billing"]\n{keys}'
        project.profile("default", target)
        code, checks = doctor(project)
    assert (code, checks["sees"]["finding"], "sees also" in checks) == (0, "messages, buttons", False)
    assert checks["roster"]["finding"] == "2 agents online: Triage and Billing"
    cures = checks["cannot see"]["cure"].splitlines()
    assert 'For hand-overs, set "handovers", or use the stand-in.' in cures
    assert 'For token counts, take "tokens" out of "lacks".' in cures


def test_it_tells_what_only_the_stand_in_sees(tmp_path):
    checks = {each.name: each for each in examine(profiles.Options(), profiles.Project(tmp_path))}
    assert "model calls" in checks["sees also"].finding
    assert "model calls" not in checks["sees"].finding + checks["cannot see"].finding


def test_a_judge_that_is_no_judge_and_a_key_that_is_refused(tmp_path):
    project = Project(tmp_path)
    with Server(lambda request: Reply("no", 401)) as bot, Server(echo_bot) as judge:
        project.bot(bot.url, f'[judge]\nkind = "openai"\nurl = "{judge.url}/v1"\nmodel = "echo"')
        code, checks = doctor(project)
    assert (code, checks["model"]["health"], checks["judge"]["health"]) == (1, "failed", "failed")
    assert "key" in checks["model"]["cure"]


def test_watch_shows_a_kept_collaboration_follows_it_and_only_reads(hub, tmp_path):
    project = Project(tmp_path)
    steps = 'Given a team of Architect and Backend\nWhen I ask the team to "design a cache"'
    project.feature("kept", f"Scenario: Kept\n{steps}\nThen the recap is posted")
    attach(project, hub.url)
    [kept] = re.findall(r"Kept the collaboration ([\w-]+)", project.behave("-D", "keep=1").output)
    with Server(hub.relay) as proxy:
        watching = project.start("hubspec", "watch", kept[:8], "--url", proxy.url)
        before = "".join(takewhile(lambda line: not line.startswith("Following"), watching.stdout))
        hub.call("POST", "/api/send", json={"channel": "general", "content": f"/cancel-plan {kept}"})
        after = watching.finish()
    assert "Silent:    nobody" in before
    assert (after.code, "-- cancelled --" in after.stdout) == (0, True)
    assert {each.path for each in proxy.requests if each.method != "GET"} == {"/api/auth/session"}


@pytest.mark.parametrize("kind", ["adk", "a2a", "ag-ui", "langgraph"])
def test_no_framework_claims_what_only_the_stand_in_sees(kind):
    assert driver_for(kind).sees.isdisjoint({Sight.MODEL_CALLS, Sight.SYSTEM_PROMPT})
