"""What a run records about what it tested."""

import hashlib
import subprocess

from hubspec.profiles import Options, Project, load_profile
from hubspec.scene.provenance import what_was_tested

PROFILE = """
[target]
kind = "openai"
url = "http://127.0.0.1:1/v1"
model = "bot"
repository = "../bot"
prompts = ["prompts/*.md", "gone.txt"]
[judge]
kind = "ollama"
url = "http://me:hunter2-provenance@127.0.0.1:2"
model = "wise"
"""


def git(folder, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    done = subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True, text=True)
    return done.stdout.strip()


def test_commits_models_and_prompts_are_recorded_and_each_change_shows_alone(tmp_path):
    suite, bot = tmp_path / "suite", tmp_path / "bot"
    for folder in (suite / "profiles", bot / "prompts", bot / "reports"):
        folder.mkdir(parents=True)
    (bot / "prompts/system.md").write_text("Be kind.")
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(bot, *words)
    (bot / "reports/run.json").write_text("{}")

    def facts(profile=PROFILE):
        (suite / "profiles/p.toml").write_text(profile)
        found = what_was_tested(load_profile("p", Project(suite)), Project(suite), Options(seed=7))
        del found["time"]
        return found

    first = facts()
    expected = {
        "suite.commit": "unknown",
        "suite.dirty": "unknown",
        "target.commit": git(bot, "rev-parse", "HEAD"),
        "target.dirty": "no",
        "model.name": "bot",
        "judge.model": "wise",
        "judge.transport": "ollama",
        "prompt.prompts/system.md": hashlib.sha256(b"Be kind.").hexdigest(),
        "prompt.gone.txt": "unknown",
        "seed": "7",
    }
    assert {name: first[name] for name in expected} == expected
    assert "hunter2" not in str(first)
    assert "unknown" not in (first["judge.prompt"], first["version.hubspec"], first["version.behave"])

    def changed(now):
        return {name for name in first if first[name] != now[name]}

    assert changed(facts(PROFILE.replace('model = "bot"', 'model = "other"'))) == {"model.name"}
    assert changed(facts(PROFILE + '[roster]\nA = "B"')) == {"profile.settings"}
    (bot / "prompts/system.md").write_text("Be brief.")
    assert changed(facts()) == {"target.dirty", "prompt.prompts/system.md"}
