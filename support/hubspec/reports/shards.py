"""One run folder from the folders of a suite's shards."""

from collections.abc import Sequence
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.reports.allure.results import AllureResults, copy_results
from hubspec.reports.folder import ALLURE, JUNIT, prepare_folder
from hubspec.reports.junit import JUnitReport
from hubspec.reports.live import Writer, lighten
from hubspec.reports.transcripts import TranscriptFiles
from hubspec.results.merging import merge
from hubspec.results.record import RunWriter, read_run, read_transcripts


def merge_shards(folders: Sequence[Path], project: Project, out: str | None = None) -> Path:
    """The merged run's folder. Nothing is written unless the shards are exactly one suite."""
    shards = [(folder, read_run(folder)) for folder in folders]
    run = merge(shards)
    shards = [(folder.resolve(), shard) for folder, shard in shards]  # reports/latest is about to move
    if out is not None and Path(out).expanduser().resolve() in dict(shards):
        raise BadInput(f"{out} holds one of the shards.", cure="Merge them into another folder.")
    merged = prepare_folder(project, out, run.id)
    # Two shards may have given one name to their pages, so those are written anew.
    writers: list[Writer] = [
        TranscriptFiles(merged, run),
        RunWriter(merged, run),
        JUnitReport(merged / JUNIT, run),
    ]
    allure = AllureResults(merged, run)
    for folder, shard in shards:
        copy_results(folder, shard, merged / ALLURE)
        for result in shard.scenarios:
            for attempt, transcript in zip(result.attempts, read_transcripts(folder, result), strict=True):
                attempt.transcript = transcript
            for writer in writers:
                writer.add(result)
            lighten(result)
    for writer in (*writers, allure):
        writer.finish()
    return merged
