"""Launched targets: what they are given, and that they always end."""

import json
import os
from pathlib import Path

import pytest

from harness import Project, wait_until

BOT = """
    import json, os, sys
    from http.server import BaseHTTPRequestHandler, HTTPServer

    class Bot(BaseHTTPRequestHandler):
        def do_POST(self):
            said = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
            facts = {"pid": os.getpid(), "env": dict(os.environ), "bin": os.listdir(os.environ["PATH"])}
            facts["config"] = open("config/bot.ini").read()
            with open(sys.argv[2] + ".new", "w") as file:
                json.dump(facts, file)
            os.replace(sys.argv[2] + ".new", sys.argv[2])
            if said == "die":
                print("out of memory", flush=True)
                os._exit(3)
            if said != "hang":
                self.send_response(200)
                self.end_headers()
                self.wfile.write(b'{"choices": [{"message": {"content": "ok"}}]}')
            else:
                self.rfile.read()
                __import__("time").sleep(600)

    HTTPServer(("127.0.0.1", int(sys.argv[1])), Bot).serve_forever()
"""
PROFILE = """
    [target]
    kind = "openai"
    launch = ["{python}", "{root}/bot.py", "{port}", "{root}/facts.json"]
    env = { DATA = "{scratch}/data" }
    files = { "config/bot.ini" = "port = {port}" }
"""


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    project.write("bot.py", BOT)
    project.profile("fast", PROFILE)
    return project


def saying(*texts):
    return "".join(f'Scenario: {text}\n  When I say "{text}"\n  Then Assistant replies\n' for text in texts)


def facts_of(project):
    wait_until((project.root / "facts.json").exists)
    return json.loads((project.root / "facts.json").read_text())


def is_gone(facts):
    try:
        os.kill(facts["pid"], 0)
        is_running = Path(f"/proc/{facts['pid']}/stat").read_text().split()[2] != "Z"
    except OSError:
        is_running = False
    return not is_running and not Path(facts["env"]["HOME"]).exists()


def test_it_gets_a_clean_environment_and_is_started_again_after_it_dies(project):
    project.feature("bot", saying("die", "hello"))
    ran = project.behave(env={"PRIVATE_THING": "1"})
    facts = facts_of(project)
    assert ran.outcomes == {"die": "broken", "hello": "passed"}
    assert "ended with exit code 3.\nout of memory" in ran.message("die")
    assert set(facts["env"]) - {"LC_CTYPE"} == {"HOME", "PATH", "DATA"}
    assert facts["env"]["DATA"] == facts["env"]["HOME"] + "/data"
    assert sorted(facts["bin"]) == ["git", "sh"]
    assert facts["config"].removeprefix("port = ").isdecimal()
    assert is_gone(facts)


def test_it_ends_when_behave_is_killed_outright(project):
    project.feature("bot", saying("hang"))
    behave = project.start_behave()
    facts = facts_of(project)
    behave.kill()
    behave.finish()
    assert wait_until(lambda: is_gone(facts))


@pytest.mark.parametrize(
    ("launch", "message"),
    [
        ('["no-such-hub"]', 'Cannot launch "no-such-hub"'),
        ('["sh", "-c", "echo bad flag; exit 2"]', "ended with exit code 2.\nbad flag"),
        ('["sleep", "600"]\n[timeouts]\nlaunch = "200ms"', "was not listening"),
    ],
)
def test_a_program_that_does_not_come_up(project, launch, message):
    project.profile("fast", f'[target]\nkind = "openai"\nlaunch = {launch}')
    project.feature("bot", saying("hello"))
    ran = project.behave()
    assert ran.outcome("hello") == "broken"
    assert message in ran.message("hello")
