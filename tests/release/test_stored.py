"""run/ is what the first release wrote for run.feature. It is never written again."""

import json
import shutil
from pathlib import Path

from harness import Project
from hubspec.results.record import read_run, read_transcripts
from hubspec.results.stored import readable
from hubspec.runner.shards import read_timings

HERE = Path(__file__).parent
RUN = HERE / "run"


def holds(now, then):
    """Whether all that was stored is there, beside whatever has been added."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_its_transcripts_open_whole():
    for folder in (RUN, HERE / "run-of-every-field"):
        result, *others = read_run(folder).scenarios
        for each in [result, *others] if folder == RUN else [result]:
            [stored] = json.loads((folder / each.transcript).with_suffix(".json").read_bytes())["transcripts"]
            [transcript] = read_transcripts(folder, each)
            for key, value in stored.items():
                assert holds(json.loads(readable(getattr(transcript, key))), value), (each.scenario.name, key)


def test_its_timings_are_read():
    timings = read_timings(RUN / "timings.json")
    assert sorted(timings) == sorted(each.scenario.id for each in read_run(RUN).scenarios)


def test_its_run_is_compared_with_a_new_one_and_captured_from(tmp_path):
    project = Project(tmp_path)
    project.feature("kept", (HERE / "run.feature").read_text(encoding="utf-8"))
    shutil.copytree(RUN, tmp_path / "old")
    ran = project.behave("-D", "timings=old/timings.json", "-D", "shard=1/1")
    assert ran.outcomes == {"A tool call": "passed", "An error": "failed", "A plan": "passed"}

    compared = project.hubspec("compare", "old", ran.folder)
    assert compared.code == 0, compared.output
    captured = project.hubspec("capture", "--run", "old")
    assert 'When I say "what is a mutex?"' in captured.stdout, captured.output
