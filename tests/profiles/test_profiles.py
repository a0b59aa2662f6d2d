"""Reading profiles."""

import os

import pytest

from hubspec.errors import BadInput
from hubspec.profiles import Options, Project, load_profile
from hubspec.scene import check_profile
from hubspec.secrets import mask

BOT = '[target]\nkind = "openai"\nurl = "http://127.0.0.1:1/v1"\n'
HTTP = '[target]\nkind = "http"\nurl = "http://127.0.0.1:1"\n'


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (tmp_path / "profiles").mkdir(exist_ok=True)
        (tmp_path / "profiles/mine.toml").write_text(text, encoding="utf-8")
        profile = load_profile("mine", Project(tmp_path), **options)
        check_profile(profile, Project(tmp_path))
        return profile

    return load


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        (BOT + "straem = true", 'unknown key "target.straem". Did you mean "stream"?'),
        (BOT + "[timeout]\nreply = 3", 'Did you mean "timeouts"?'),
        (BOT + '[timeouts]\nreply = "soon"', '"timeouts.reply" should be a duration'),
        (BOT + 'lacks = ["intents"]', 'Did you mean "intent"?'),
        (BOT + 'api_key = "${NOT_SET_ANYWHERE}"', "NOT_SET_ANYWHERE, which is not set"),
        (BOT + '[model]\nmode = "scripted"', 'needs "model.port"'),
        (
            BOT + '[[known_failures]]\nfile = "a"\nscenario = "b"\nstep = "c"',
            '"known_failures.1.why" is missing',
        ),
        (BOT.replace("openai", "opneai"), 'Did you mean "openai"?'),
        (BOT.replace("http://", ""), "should be an address"),
        ('[target]\nkind = "hub"', 'needs "url"'),
        ('extends = "mine"', "in a circle"),
        ('extends = "fats"', 'Did you mean "fast"?'),
        ("[target", "not valid TOML"),
        (HTTP + 'reply = "a"\nbody = { text = "hi" }', "never sends the message"),
        (HTTP + 'reply = "a"\nbody = { text = "{mesage}" }', 'Did you mean "message"?'),
        (HTTP + 'approvals = "a"\nbody = { text = "{message}" }', "never sends my answer"),
        (HTTP + 'tool_results = "a"\nbody = { text = "{message}" }', 'also needs "tool_calls"'),
        ('[target]\nkind = "openai"\nurl = "ws://127.0.0.1:1"', 'needs a target of kind "http"'),
        (HTTP + 'reply = "a["\nbody = { text = "{message}" }', "should be a JMESPath"),
    ],
)
def test_a_mistake_is_named(load, text, saying):
    with pytest.raises(BadInput) as caught:
        load(text)
    assert saying in str(caught.value)


def test_a_profile_adds_to_the_one_that_it_extends(load):
    profile = load('extends = "fast"\n[roster]\nBackend = "Other"\n[timeouts]\nreply = "2m"')
    assert (profile.roster["Backend"], profile.roster["Architect"]) == ("Other", "SoftwareArchitect")
    assert (profile.timeouts.reply, profile.is_launched) == (120, True)


def test_another_kind_inherits_nothing_about_the_target(load):
    profile = load('extends = "fast"\n' + BOT)
    assert (profile.is_launched, profile.model.mode, profile.roster) == (False, "live", {})


def test_attaching_leaves_the_script_and_its_short_timeouts_behind(load):
    profile = load('extends = "fast"', url="http://127.0.0.1:1")
    assert (profile.is_launched, profile.model.mode, profile.timeouts.reply) == (False, "live", 90)


def test_secrets_are_masked_wherever_they_come_from(load, monkeypatch):
    monkeypatch.setenv("SOME_VALUE", "from the/environment")
    url = "http://me:in-the-url@127.0.0.1:1/v1?api_key=in-the-query"
    load(
        f'[target]\nkind = "openai"\nurl = "{url}"\napi_key = "written-out"\nheaders.X-A = "${{SOME_VALUE}}"'
    )
    shown = mask("from%20the%2Fenvironment in-the-url in-the-query written-out 127.0.0.1")
    assert shown == "*** *** *** *** 127.0.0.1"


def test_a_placeholder_for_a_key_is_not_masked(load):
    load('[target]\nkind = "openai"\nlaunch = ["bot"]\napi_key = "EMPTY"\nenv.OPENAI_API_KEY = "none"')
    assert mask("none of them is EMPTY") == "none of them is EMPTY"


def test_a_define_wins_over_the_environment(monkeypatch):
    monkeypatch.setenv("HUBSPEC_ROUNDS", "3")
    monkeypatch.setenv("HUBSPEC_KEEP", "1")
    options = Options.read({"keep": "0", "my_own": "x"})
    assert (options.rounds, options.keep) == (3, False)


def test_a_variable_is_read_from_dotenv_and_stays_out_of_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("BOT_NAME", "outside")
    (tmp_path / ".env").write_bytes(b'\xef\xbb\xbfexport DOTENV_KEY="from a file"\r\nBOT_NAME=inside\r\n')
    path = tmp_path / "mine.toml"
    path.write_text(
        '[target]\nkind = "openai"\nlaunch = ["bot"]\napi_key = "${DOTENV_KEY}"\nmodel = "${BOT_NAME}"'
    )
    target = load_profile(str(path), Project(tmp_path)).target
    assert (target.api_key, target.model) == ("from a file", "outside")
    assert mask("from+a%20file") == "***"
    assert "DOTENV_KEY" not in os.environ
