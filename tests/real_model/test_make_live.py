"""`make live` against loopback servers that stand for an Ollama in each state."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from harness import CHECKOUT, Project, Reply, Server
from hubspec.errors import Broken
from hubspec.profiles import ModelSettings
from hubspec.standin.real_model import check_ollama


def ollama(request):
    """Has pulled "small" and "embedder", and answers these routes as Ollama 0.24.0 does."""
    abilities = {"small": ["completion"], "embedder": ["embedding"]}
    if request.path == "/api/tags":
        return {"models": [{"name": f"{name}:latest"} for name in abilities]}
    name = request.json["model"]
    if name not in abilities:
        return Reply({"error": f"model '{name}' not found"}, 404)
    if request.path == "/api/show":
        return {"capabilities": abilities[name]}
    return json.dumps({"message": {"role": "assistant", "content": "A mutex is a lock."}, "done": True})


@pytest.fixture
def make_live(tmp_path):
    Project(tmp_path).feature(
        "chat/asking",
        """
        Scenario: A question
          Given I am chatting with Backend
          When I say "What is a mutex?"
          Then the reply contains "is a lock"
        """,
    )

    def make_live(url, model):
        installed = ["--assume-old", ".venv/runtime", f"BIN={Path(sys.executable).parent}"]
        return subprocess.run(
            ["make", "--silent", "--file", CHECKOUT / "Makefile", *installed, "live"],
            cwd=tmp_path,
            env={"PATH": os.environ["PATH"], "OLLAMA_URL": url, "OLLAMA_MODEL": model},
            capture_output=True,
            text=True,
        )

    return make_live


def test_the_chat_scenarios_run_on_the_model(make_live):
    with Server(ollama) as server:
        done = make_live(server.url, "small")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "live (small)" in done.stdout
    assert "1 passed" in done.stdout


def test_an_ollama_that_is_not_running_is_named_before_any_scenario(make_live, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        done = make_live(url, "small")
    assert done.returncode != 0
    assert f"Ollama is not running at {url}." in done.stdout
    assert f"Start it with: OLLAMA_HOST={url} ollama serve" in done.stdout
    assert not (tmp_path / "reports").exists()


def test_a_model_that_is_not_pulled_is_named_before_any_scenario(make_live, tmp_path):
    with Server(ollama) as server:
        done = make_live(server.url, "large:70b")
    assert done.returncode != 0
    assert "It has embedder:latest and small:latest." in done.stdout
    assert f"Pull it with: OLLAMA_HOST={server.url} ollama pull large:70b" in done.stdout
    assert not (tmp_path / "reports").exists()


@pytest.mark.parametrize(
    ("answer", "model", "words"),
    [
        (ollama, "embedder", '"embedder" cannot chat'),
        (ollama, "two words; more", "ollama pull 'two words; more'"),
        (lambda request: Reply("<html>"), "small", "is not Ollama"),
        (lambda request: Reply({"detail": "Not Found"}, 404), "small", 'model.kind = "openai"'),
        (lambda request: Reply({"error": "unauthorized"}, 401), "small", 'Check "model.api_key"'),
    ],
)
def test_a_server_that_cannot_serve_says_why(answer, model, words):
    with Server(answer) as server, pytest.raises(Broken, match=words):
        check_ollama(ModelSettings(url=server.url, model=model))
