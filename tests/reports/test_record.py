"""run.json and the raw transcripts: always whole, read back as written, and refused clearly when damaged."""

import json
import shutil
from pathlib import Path

import pytest

from hubspec import secrets
from hubspec.conversation import Phase, Transcript
from hubspec.errors import BadInput
from hubspec.results import Outcome
from hubspec.results.record import RunWriter, exit_code, read_run, read_transcripts

FORMAT_1 = Path(__file__).parents[1] / "release/run-of-every-field"


def test_the_record_is_valid_from_the_start_and_after_every_result(samples, tmp_path):
    run = samples.run(planned=2)
    writer = RunWriter(tmp_path, run)
    assert read_run(tmp_path) == run
    for name in ("One", "Two"):
        writer.add(samples.result(name))
        assert read_run(tmp_path).scenarios[-1].scenario.name == name
    run.finished, run.problems = True, ["after_all raised"]
    writer.finish()
    stored = read_run(tmp_path)
    assert (stored.finished, stored.problems, len(stored.scenarios)) == (True, ["after_all raised"], 2)
    assert [path.name for path in tmp_path.iterdir()] == ["run.json"]


def test_everything_is_read_back_as_it_was_written(samples, written):
    stored = read_run(written.folder)
    for result, original in zip(stored.scenarios, samples.every_outcome(), strict=True):
        assert (result.scenario, result.verdict) == (original.scenario, original.verdict)
        assert [each.problems for each in result.attempts] == [each.problems for each in original.attempts]
        assert read_transcripts(written.folder, result) == [each.transcript for each in original.attempts]


def test_results_let_go_of_what_is_bulky(written):
    attempt = written.run.scenarios[0].attempts[0]
    assert attempt.transcript == Transcript()
    assert attempt.attachments == attempt.steps == []
    assert "hooked" not in (written.folder / "run.json").read_text(encoding="utf-8")


def test_format_1_stays_readable():
    """The sample is never written again: it stands for the runs that users have kept."""
    run = read_run(FORMAT_1)
    teamwork, repeated = run.scenarios
    assert (run.profile, run.shard.of, exit_code(run)) == ("bot", 2, 1)
    assert repeated.verdict.tally.pass_k == {2: pytest.approx(1 / 3)}
    assert repeated.attempts[1].problems[0].offending == ("kubectl",)
    (transcript,) = read_transcripts(FORMAT_1, teamwork)
    assert transcript.messages[1].tool_calls[0].arguments == {"order": 7}
    assert transcript.collaborations[0].history[1].phase is Phase.EXECUTING


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda text: text[:-40], "is damaged: it is not valid JSON"),
        (lambda text: "[]", "not written by hubspec"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "has format 2.*\nUpgrade hubspec"),
        (lambda text: text.replace('"failed"', '"fine"'), 'damaged at "scenarios.1.verdict.outcome"'),
        (lambda text: text.replace('"transcripts/', '"../'), "outside the folder of the run"),
    ],
)
def test_a_damaged_record_is_refused(tmp_path, damage, complaint):
    (tmp_path / "run.json").write_text(damage((FORMAT_1 / "run.json").read_text()))
    with pytest.raises(BadInput, match=complaint):
        read_run(tmp_path)


def test_missing_files_are_named(tmp_path):
    with pytest.raises(BadInput, match="There is no run in"):
        read_run(tmp_path)
    shutil.copy(FORMAT_1 / "run.json", tmp_path)
    with pytest.raises(BadInput, match=r"Cannot read .*teamwork\.json"):
        read_transcripts(tmp_path, read_run(tmp_path).scenarios[0])


def test_numbers_that_json_lacks_do_not_spoil_a_transcript(samples, tmp_path):
    odd = samples.attempt(transcript=samples.chat("Hi", metadata={"score": float("nan")}))
    folder = samples.write(tmp_path, [samples.result("Odd", Outcome.PASSED, odd)]).folder
    raw = json.loads((folder / "transcripts/odd.json").read_bytes(), parse_constant=pytest.fail)
    assert raw["transcripts"][0]["events"][1]["metadata"] == {"score": "NaN"}


@pytest.mark.parametrize(
    ("outcomes", "facts", "code"),
    [
        (["passed", "skipped", "known"], {}, 0),
        (["known"], {}, 0),
        (["passed", "failed"], {}, 1),
        (["passed", "broken"], {}, 1),
        (["passed", "not run"], {}, 1),
        (["passed"], {"problems": ["after_all raised"]}, 1),
        (["passed"], {"planned": 2}, 1),
        (["passed"], {"finished": False}, 1),
        (["skipped"], {}, 1),
        ([], {}, 1),
    ],
)
def test_exit_code(samples, outcomes, facts, code):
    results = [samples.result("Any", Outcome(outcome)) for outcome in outcomes]
    assert exit_code(samples.run(scenarios=results, **{"finished": True, **facts})) == code


def test_secrets_in_the_facts_of_a_run_reach_no_output(samples, tmp_path, monkeypatch):
    monkeypatch.setattr(secrets, "_spellings", [])
    secrets.keep_secret("hunter22")
    url = "http://me:hunter22@127.0.0.1"
    facts = {"target": url, "rerun_options": ["-D", f"url={url}"], "problems": [url], "caveats": [url]}
    done = samples.write(tmp_path, [samples.result("Bad", Outcome.FAILED, samples.failure())], **facts)
    assert "me:***@" in done.console
    assert "hunter22" not in done.console
    assert [path for path in done.folder.rglob("*.*") if b"hunter22" in path.read_bytes()] == []
