"""Where a run goes, and what becomes of the files that are already there."""

from pathlib import Path

import pytest

from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.reports.folder import claim_folder
from hubspec.results.record import run_folder


def prepare_folder(*arguments):
    with claim_folder(*arguments) as folder:
        return folder


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_runs_of_the_same_second_get_their_own_folders_and_latest_follows(tmp_path):
    first, second = (prepare_folder(Project(tmp_path), None, "noon") for _ in range(2))
    assert (first.name, second.name) == ("noon", "noon-2")
    assert (tmp_path / "reports/latest").resolve() == second


def test_without_links_a_note_says_which_run_is_the_latest(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr(Path, "symlink_to", refuse)
    _, second = (prepare_folder(Project(tmp_path), None, "noon") for _ in range(2))
    assert run_folder(tmp_path / "reports/latest") == second


def test_a_folder_named_latest_is_left_alone(samples, tmp_path):
    (tmp_path / "reports/latest").mkdir(parents=True)
    done = samples.write(tmp_path, [samples.result("One")])
    assert not (tmp_path / "reports/latest").is_symlink()
    assert "reports/run/transcripts/index.html" in done.console


def test_a_reused_folder_loses_the_old_run_and_nothing_else(samples, tmp_path):
    folder = samples.write(tmp_path, samples.every_outcome(), out="out").folder
    mine = {
        "notes.txt",
        "report.html",
        "transcripts/one.html",
        "artifacts/teamwork/x",
        "allure-results/y.json",
    }
    for name in mine:
        (folder / name).write_text("mine")
    prepare_folder(Project(tmp_path), str(folder), "next")
    assert files(folder) == mine
    again = samples.write(tmp_path, [samples.result("One")], out="out")
    assert again.run.scenarios[0].transcript == "transcripts/one-2.html"
    assert {(folder / name).read_text() for name in mine} == {"mine"}


@pytest.mark.parametrize("name", ["run.json", "junit.xml"])
def test_another_tools_files_are_not_written_over(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(BadInput, match=f"(?s)Will not write the reports over.*{name}"):
        prepare_folder(Project(tmp_path), str(tmp_path), "run")
    assert (tmp_path / name).read_text() == "{}"


def test_out_is_a_file(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(BadInput, match="Cannot write the reports to"):
        prepare_folder(Project(tmp_path), str(tmp_path / "taken"), "run")


def test_any_name_gives_a_file_of_its_own_inside_the_folder(samples, tmp_path):
    names = ["Index", "../../up", "Twin", "twin!", "Twin 2", "???", "语" * 300]
    done = samples.write(tmp_path, [samples.result(name) for name in names])
    pages = [result.transcript.removeprefix("transcripts/") for result in done.run.scenarios]
    stems = ["index-2", "up", "twin", "twin-2", "twin-2-2", "scenario", "语" * 26]
    assert pages == [f"{stem}.html" for stem in stems]


def test_artifacts_are_saved_under_the_scenario(written):
    assert written.run.scenarios[0].artifacts == {"../the plan.md": "artifacts/teamwork/the-plan.md"}
    assert (written.folder / "artifacts/teamwork/the-plan.md").read_text() == "1. Draft"
