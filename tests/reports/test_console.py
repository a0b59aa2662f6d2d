"""What a person reads while the run goes on, and when it ends."""

import io
import os
import re
from textwrap import dedent

import pytest

from hubspec.profiles import Project
from hubspec.reports.live import Reports
from hubspec.results import Outcome
from hubspec.results.record import read_run


def test_it_opens_with_what_is_tested(written):
    assert written.console.startswith("Profile: bot\nTarget:  a bot, attached\nModel:   live\nSeed:    7\n")


def test_a_failure_says_what_came_and_what_to_try(written):
    expected = """
        failed  Greeting -- line 8 (word: hello)  (features/chat/greeting.feature:8, 0.5 s)
            Then the reply is free of tool output
              Assistant's reply contains "kubectl" (tool output):
                ...could run >>kubectl<< get pods...
              Keep tools out of greetings.
              Last messages:
                12:01:07  Me         hello
                12:01:09  Assistant  Hi! You could run kubectl get pods to see.
              Row:        faq.csv row 12
              Transcript: reports/latest/transcripts/greeting.html
              Run again:  behave features/chat/greeting.feature:8 -D 'profile=my bot' -D keep=1
        """
    assert dedent(expected) in written.console


@pytest.mark.parametrize(
    "pattern",
    [
        r"Skipped:\n  The target lacks memory.\n    Skipped one .*\n    Skipped two ",
        r"Known failures:\n  Explains itself again\n    Known ",
        r"Failed:\n  Greeting -- line 8 \(word: hello\)  "
        r"\(features/chat/greeting.feature:8, faq.csv row 12\)",
        r"Not run:\n  Interrupted.\n    Never ",
        r"All 3 must pass.\n    2/3 trials passed; 95% interval 9% to 99%; pass\^2 33%\n    Trial 2:",
        r"passed  Teamwork .*\n    Kept channel #room.",
        r"Keep in mind:\n  This proves nothing about a real hub.",
        r"2 passed, 3 failed, 1 broken, 1 known, 2 skipped, 1 not run \(10 scenarios\)\. "
        r"Load time 0.25 s, run time 7 s\.\nSlowest:\n +4 s  Teamwork .*\n +1.5 s  Repeated .*\n.*\n\Z",
    ],
)
def test_nothing_goes_unsaid(written, pattern):
    assert re.search(pattern, written.console), written.console


def test_a_reply_can_neither_drive_the_terminal_nor_pose_as_a_result(written):
    assert r"\x1b[31mred\x00" in written.console
    assert not re.search("[\x1b\0]|^passed  Forged", written.console, re.MULTILINE)


@pytest.mark.parametrize("progress", [False, True])
def test_an_emoji_on_a_cp1252_console(samples, tmp_path, progress):
    console = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    samples.write(tmp_path, [samples.result("Café 🎉")], console=console, progress=progress)
    assert "Café \\U0001f389" in console.buffer.getvalue().decode("cp1252")


def test_a_terminal_gets_a_bar_with_time_left(samples, tmp_path, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    shown = samples.write(
        tmp_path, [samples.result("[red]One"), samples.result("Two")], progress=True
    ).console
    plain = re.sub(r"\x1b\[[\d;?]*\w", "", shown)
    assert re.search(r"2/2 scenarios, \d:\d\d:\d\d left", plain)
    assert "passed  [red]One" in plain


def test_a_closed_pipe_costs_no_report(samples, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with io.TextIOWrapper(io.FileIO(writer, "w"), write_through=True) as console:
        folder = samples.write(tmp_path, [samples.result("One")], console=console).folder
    assert read_run(folder).finished


def test_verbose_lines_name_their_scenario_when_it_changes(samples, tmp_path):
    console = io.StringIO()
    reports = Reports(
        samples.run(), tmp_path, Project(tmp_path), console=console, progress=False, junit_directory=None
    )
    one, two = (samples.result(name, Outcome.PASSED).scenario for name in ("One", "Two"))
    question, answer = samples.chat("Hi\nthere").messages
    for scenario, message in [(one, question), (one, answer), (two, question)]:
        reports.message(scenario, message)
    reports.finish()
    pattern = r"  One .*\n +[\d:]{8}  Me +hello\n +[\d:]{8}  Assistant  Hi\n {25}there\n  Two "
    assert re.search(pattern, console.getvalue())


def test_the_counts_do_not_hide_a_problem_with_the_run(samples, tmp_path):
    shown = samples.write(tmp_path, [samples.result("One")], problems=["after_all raised"]).console
    assert "Problems with the run:\n  after_all raised" in shown
    assert "1 passed (1 scenario), with problems" in shown
