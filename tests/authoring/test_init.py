"""A new project passes at once. test_install.py shows it from a wheel and from a git URL."""

import pytest

from harness import Project, Server, echo_bot
from harness.hubs import RunningHub


@pytest.fixture
def outside(tmp_path):
    """Runs commands in a folder that is no project."""
    project = Project(tmp_path / "unused")
    project.root = tmp_path
    return project


def start(outside, *options):
    made = outside.hubspec("init", "new", *options)
    assert made.code == 0, made.output
    return outside.behave(cwd="new")


def test_on_an_openai_endpoint(outside):
    with Server(echo_bot) as bot:
        ran = start(outside, "--kind", "openai", "--url", f"{bot.url}/v1", "--model", 'my "bot"')
    assert (ran.code, set(ran.outcomes.values())) == (0, {"passed"}), ran.output
    assert {request.json["model"] for request in bot.requests} == {'my "bot"'}


def test_on_a_plain_json_endpoint(outside):
    with Server(lambda request: {"answer": f"You said {request.json['message']}"}) as bot:
        ran = start(outside, "--kind", "http", "--url", f"{bot.url}/chat")
    assert (ran.code, len(bot.requests)) == (0, 3), ran.output


def test_a_reply_inside_an_object_is_its_text(outside):
    with Server(lambda request: {"answer": {"text": ""}}) as bot:
        ran = start(outside, "--kind", "http", "--url", f"{bot.url}/chat")
    assert set(ran.outcomes.values()) == {"failed"}, ran.output


def test_on_a_hub_it_picks_the_roster_that_is_there(outside):
    with RunningHub(outside) as hub:
        assert outside.hubspec("init", "new", "--kind", "hub", "--url", hub.url).code == 0
        assert outside.hubspec("doctor", cwd="new").code == 0
    assert outside.hubspec("check", cwd="new").code == 0


def test_for_honcho_the_starters_load(outside):
    outside.hubspec("init", "new", "--kind", "honcho", "--url", "http://127.0.0.1:1")
    ran = outside.behave("--dry-run", cwd="new")
    assert ran.code == 0, ran.output


def test_nothing_is_overwritten(outside):
    mine = outside.write("new/README.md", "Mine")
    outside.write("new/profiles/default.toml", 'extends = "fast"')
    made = outside.hubspec("init", "new", "--kind", "openai", "--url", "http://127.0.0.1:1")
    assert "--kind and --url were not used" in made.stdout
    assert (mine.read_text(), "kept   README.md" in made.stdout) == ("Mine", True)
    assert (outside.root / "new/features/first.feature").is_file()


@pytest.mark.parametrize(
    ("options", "saying"),
    [
        (["--kind", "openai"], "go together"),
        (["--kind", "opnai", "--url", "http://127.0.0.1:1"], 'Did you mean "openai"?'),
        (["--kind", "openai", "--url", "localhost"], "should be an address"),
    ],
)
def test_a_mistake_writes_nothing(outside, options, saying):
    refused = outside.hubspec("init", "new", *options)
    assert saying in refused.stderr
    assert not (outside.root / "new").exists()
