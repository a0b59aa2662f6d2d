"""One run folder from the folders of a suite's shards, provided that together they are exactly the suite."""

import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.reports.allure.results import AllureResults, copy_results
from hubspec.reports.folder import ALLURE, JUNIT, claim_folder
from hubspec.reports.junit import JUnitReport
from hubspec.reports.live import Writer, free_memory
from hubspec.reports.transcripts import TranscriptFiles
from hubspec.results import Run, Shard
from hubspec.results.record import RunWriter, read_run, read_transcripts
from hubspec.text.wording import count, join

_LISTED = 10


def merge_shards(folders: Sequence[Path], project: Project, out: str | None = None) -> Path:
    """The merged run's folder. Nothing is written unless the shards are exactly one suite."""
    shards = [(folder, read_run(folder)) for folder in folders]
    run = _whole_run(shards)
    shards = [(folder.resolve(), shard) for folder, shard in shards]  # reports/latest will be repointed
    if out is not None and Path(out).expanduser().resolve() in dict(shards):
        raise BadInput(f"{out} holds one of the shards.", cure="Merge them into another folder.")
    with claim_folder(project, out, run.id) as merged:
        _write_merged(merged, run, shards)
    return merged


def _write_merged(merged: Path, run: Run, shards: Sequence[tuple[Path, Run]]) -> None:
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
            free_memory(result)
    for writer in (*writers, allure):
        writer.finish()


def _whole_run(runs: Sequence[tuple[Path, Run]]) -> Run:
    """The facts of the whole run, with no scenarios yet. `runs` are the shards, each with its folder."""
    shards = [(folder, _shard_of(folder, run)) for folder, run in runs]
    _check_same_suite(shards)
    _check_same_subject(runs)
    _check_each_shard_once(shards)
    suite = shards[0][1].suite
    parts = [run for _, run in runs]
    _check_each_scenario_once(suite, parts)
    first = min(parts, key=lambda run: run.started)
    return dataclasses.replace(
        first,
        id=f"{first.id}-merged",
        caveats=list(dict.fromkeys(caveat for run in parts for caveat in run.caveats)),
        tested=_all_tested(parts),
        seed=first.seed if all(run.seed == first.seed for run in parts) else None,
        shard=None,
        planned=max(len(suite), sum(run.planned for run in parts)),
        load_seconds=max(run.load_seconds for run in parts),
        run_seconds=max(run.run_seconds for run in parts),
        finished=all(run.finished for run in parts),
        problems=[
            f"Shard {shard.index}/{shard.of}: {problem}"
            for run, (_, shard) in zip(parts, shards, strict=True)
            for problem in run.problems
        ],
        scenarios=[],
    )


def _shard_of(folder: Path, run: Run) -> Shard:
    if run.shard is None:
        raise BadInput(f"{folder} holds a whole run, which cannot be merged with shards.")
    return run.shard


def _check_same_suite(shards: Sequence[tuple[Path, Shard]]) -> None:
    (first_folder, first), *others = shards
    for folder, shard in others:
        if shard.of != first.of:
            raise BadInput(f"{first_folder} is one of {first.of} shards, but {folder} is one of {shard.of}.")
        if differing := set(first.suite) ^ set(shard.suite):
            raise BadInput(
                f"{first_folder} and {folder} are shards of different suites. Only one of them has:",
                details=_first_few(sorted(differing)),
                cure="Run every shard on the same files, with the same paths and tags.",
            )


def _check_same_subject(runs: Sequence[tuple[Path, Run]]) -> None:
    (first_folder, first), *others = runs
    for folder, run in others:
        ours, theirs = _subject(first), _subject(run)
        if differing := [name for name in ours if ours[name] != theirs.get(name, ours[name])]:
            raise BadInput(
                f"{first_folder} and {folder} did not test the same thing.",
                details=[f"{name}: {ours[name]} against {theirs[name]}" for name in differing],
            )


def _subject(run: Run) -> Mapping[str, str]:
    """What shards must agree on. Addresses and versions may differ between machines."""
    commits = {name: v for name, v in run.tested.items() if name.endswith("commit") and v != "unknown"}
    return {"profile": run.profile, "model mode": run.model_mode, **commits}


def _check_each_shard_once(shards: Sequence[tuple[Path, Shard]]) -> None:
    total = shards[0][1].of
    folders: dict[int, Path] = {}
    for folder, shard in shards:
        if shard.index in folders:
            raise BadInput(
                f"Shard {shard.index}/{total} is given twice: {folders[shard.index]} and {folder}."
            )
        folders[shard.index] = folder
    if missing := [f"{index}/{total}" for index in range(1, total + 1) if index not in folders]:
        raise BadInput(
            f"Shard {missing[0]} is missing."
            if len(missing) == 1
            else f"Shards {join(missing)} are missing.",
            cure=f"Give the folders of all {total} shards.",
        )


def _check_each_scenario_once(suite: Sequence[str], runs: Sequence[Run]) -> None:
    seen = Counter[str]()
    for run in runs:
        infos = [
            result.scenario
            for result in run.scenarios
            if "always" not in result.scenario.tags or not result.scenario.part_of
        ]
        seen.update(
            [each.id for each in infos if not each.part_of] + list({each.part_of for each in infos} - {""})
        )
    faults = {
        "in no shard's results": [name for name in suite if name not in seen],
        "in more than one shard's results": [name for name, times in seen.items() if times > 1],
        "in the results but not in the suite": sorted(seen.keys() - suite),
    }
    for fault, names in faults.items():
        if names:
            raise BadInput(
                f"{count(len(names), 'scenario is', 'scenarios are')} {fault}:",
                details=_first_few(names),
                cure="Let every shard finish, and give all of them the same timings file.",
            )


def _all_tested(runs: Sequence[Run]) -> dict[str, str]:
    values: dict[str, dict[str, None]] = {}
    for run in runs:
        for name, value in run.tested.items():
            values.setdefault(name, {})[value] = None
    # A shard learns an agent's model only if one of its scenarios meets that agent.
    return {name: ", ".join(sorted(each.keys() - {"unknown"})) or "unknown" for name, each in values.items()}


def _first_few(names: Sequence[str]) -> list[str]:
    more = len(names) - _LISTED
    return [*names[:_LISTED], *([f"and {more} more"] if more > 0 else [])]
