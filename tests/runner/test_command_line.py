"""behave's own options, other folders, and what a run prints and imports."""

import contextlib
import json
import os
import pty

from harness import Reply, Server, completion

THREE = """
    Scenario: First
      Then all is well
    Scenario: Second
      Then it fails
    Scenario: Third
      Then all is well
"""
CHAT = 'Scenario: Chat\n  When I say "hi"\n  Then the reply contains "hi"'


def test_stop_lists_the_rest_as_not_run(project):
    project.feature("three", THREE)
    ran = project.behave("--stop")
    assert (ran.code, ran.outcomes) == (1, {"First": "passed", "Second": "failed", "Third": "not run"})


def test_a_dry_run_touches_nothing(project):
    project.hooks("def before_all(context): open('notes.txt', 'w').write('hook')")
    project.feature("chat", CHAT)
    with Server(lambda request: None) as target:
        project.bot(target.url)
        ran = project.behave("--dry-run", "-f", "steps.usage")
    assert (ran.code, target.requests, project.notes(), ran.folder.exists()) == (0, [], [], False)
    assert 'When I say "hi"' in ran.stdout
    assert "UNDEFINED" not in ran.stdout
    assert "1 scenario loaded" in ran.stderr


def test_the_catalog_lists_our_phrases_and_the_users(project):
    ran = project.behave("--steps-catalog")
    assert ran.code == 0, ran.output
    assert "When I say {" in ran.stdout
    assert "Then all is well" in ran.stdout


def test_a_formatter_on_stdout_has_it_to_itself(project):
    project.hooks("def before_all(context): print('from a hook')")
    project.feature("three", THREE)
    ran = project.behave("-f", "allure_behave.formatter:AllureFormatter", "-o", "mine", "-f", "json")
    (feature,) = json.loads(ran.stdout)
    assert [each["status"] for each in feature["elements"]] == ["passed", "failed", "passed"]
    assert "one is not two" in ran.stderr
    assert "from a hook" in ran.stderr
    assert len(list((project.root / "mine").glob("*-result.json"))) == 3


def test_from_a_subfolder(project):
    project.feature("a/three", THREE)
    project.feature("b/chat", CHAT)
    assert project.behave(cwd="features/b").outcomes == {"Chat": "passed"}
    ran = project.behave("three.feature:2", "../b", "-f", "pretty", "-o", "told.txt", cwd="features/a")
    assert (ran.code, ran.outcomes) == (0, {"First": "passed", "Chat": "passed"})
    assert "Scenario: First" in (project.root / "features/a/told.txt").read_text()


def test_a_project_without_settings_or_without_our_environment(project):
    project.feature("three", THREE)
    settings = (project.root / "pyproject.toml").read_text()
    (project.root / "pyproject.toml").unlink()
    assert project.behave().outcome("Second") == "failed"
    project.write("pyproject.toml", settings)
    project.write("environment.py", "def before_all(context): pass")
    assert project.behave().outcome("Second") == "failed"


def test_bad_input_is_refused_before_anything_runs(project):
    project.feature("good", 'Scenario: Good\n  Given I note "ran"\n  Then all is well')
    project.feature("bad", 'Scenario: Typo\n  Gven I say "hi"\n@trails=10\nScenario: Tag\n  Then all is well')
    ran = project.behave()
    assert (ran.code, project.notes()) == (1, [])
    assert "features/bad.feature:3" in ran.stderr
    assert "@trials" in ran.stderr
    assert "Traceback" not in ran.output


def test_an_emoji_on_a_cp1252_console(project):
    project.feature("emoji", 'Scenario: Party 🎉\n  When I say "🎉"\n  Then the reply contains "💥"\n' + CHAT)
    ran = project.behave("-f", "plain", env={"PYTHONIOENCODING": "cp1252"})
    assert ran.outcomes == {"Party 🎉": "failed", "Chat": "passed"}
    assert "Traceback" not in ran.output


def test_a_secret_reaches_no_output(project):
    secret = "sk-very-secret-123"

    def leak(request):
        header = request.headers["Authorization"]
        return Reply({"error": header}, 401) if b"deny" in request.body else completion(request, header)

    project.write(
        "steps/leaky.py",
        """
        import os, allure
        from behave import then
        @then("I leak")
        def leak(context):
            print(os.environ["BOT_KEY"])
            allure.attach(os.environ["BOT_KEY"], name="key")
            raise ValueError(os.environ["BOT_KEY"])
        """,
    )
    project.hooks("import os\ndef after_all(context): print('key', os.environ['BOT_KEY'])")
    project.feature(
        "leaks",
        CHAT + '\nScenario: Denied\n  When I say "deny"\n  Then all is well\nScenario: Own\n  Then I leak',
    )
    with Server(leak) as target:
        project.bot(target.url, 'api_key = "${BOT_KEY}"')
        for jobs in ("1", "2"):
            ran = project.behave("-j", jobs, "-D", "verbose=1", "-f", "plain", env={"BOT_KEY": secret})
            files = [path.read_text() for path in ran.folder.rglob("*") if path.is_file()]
            assert "Bearer ***" in ran.output
            assert "key ***" in ran.output
            assert not any(secret in text for text in (ran.output, *files))


def test_a_plain_run_imports_nothing_heavy(project):
    project.hooks(
        "import atexit, sys\natexit.register(lambda: open('notes.txt', 'w').write('\\n'.join(sys.modules)))"
    )
    project.feature("chat", CHAT)
    assert project.behave().code == 0
    heavy = {
        "allure",
        "dask",
        "distributed",
        "multiprocessing",
        "starlette",
        "uvicorn",
        "typer",
    }
    assert "hubspec.runner" in project.notes()
    assert heavy.isdisjoint(project.notes())


def test_a_terminal_gets_a_progress_bar(project):
    project.feature("three", THREE)
    screen, terminal = pty.openpty()
    running = project.start_behave("-j", "2", env={"TERM": "xterm"}, stdout=terminal)
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError), os.fdopen(screen, "rb", buffering=0) as file:
        while piece := file.read(4096):
            shown += piece
    assert running.finish().code == 1
    assert all(part in shown for part in (b"0/3", b"left", b"one is not two", b"2 passed, 1 failed"))


def test_a_reader_that_goes_away_costs_no_report(project):
    project.hooks("def before_all(context): print('nobody reads this', flush=True)")
    project.feature("three", THREE)
    reader, writer = os.pipe()
    os.close(reader)
    running = project.start_behave("-f", "plain", stdout=writer)
    os.close(writer)
    ran = running.finish()
    assert ran.outcomes == {"First": "passed", "Second": "failed", "Third": "passed"}
    assert (ran.code, ran.run["finished"]) == (1, True)
