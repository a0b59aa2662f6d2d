"""pass^k over many scenarios: the chance that one of them, picked at random, passes k trials in a row."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from hubspec.results import ScenarioResult, Tally


def repeated(results: Iterable[ScenarioResult]) -> dict[str, Tally]:
    """By id, the scenarios with trials, live or recorded. The rows of an outline are no trials."""
    tallies = ((result.scenario.id, result.verdict.tally) for result in results)
    return {key: tally for key, tally in tallies if tally and tally.pass_k}


def mean_pass_k(tallies: Sequence[Tally]) -> dict[int, float]:
    """For each k that all of them have enough trials for."""
    shared = set.intersection(*(set(tally.pass_k) for tally in tallies)) if tallies else ()
    return {k: fmean(tally.pass_k[k] for tally in tallies) for k in sorted(shared)}
