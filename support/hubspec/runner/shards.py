"""Split a suite between machines so that each takes about as long, by how long scenarios took before."""

import heapq
import json
import math
from collections.abc import Iterable, Mapping
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.results import Outcome, ScenarioResult
from hubspec.text.saving import save_whole

FORMAT = 1
TIMINGS = "timings.json"


def split(sizes: Mapping[str, int], shards: int, timings: Mapping[str, float]) -> list[list[str]]:
    """The ids for each shard. `sizes` has the most attempts that each scenario can take.

    Longest first, each to the lightest shard. The order of `sizes` does not matter, so all machines agree.
    """
    known = sorted(timings[name] / size for name, size in sizes.items() if name in timings)
    typical = known[len(known) // 2] if known else 1.0
    weights = {name: max(timings.get(name, typical * size), 0.001) for name, size in sizes.items()}
    parts: list[list[str]] = [[] for _ in range(shards)]
    loads = [(0.0, index) for index in range(shards)]
    for name in sorted(weights, key=lambda name: (-weights[name], name)):
        load, index = loads[0]
        parts[index].append(name)
        heapq.heapreplace(loads, (load + weights[name], index))
    return parts


def read_timings(path: Path) -> dict[str, float]:
    """From a file, or from every timings.json below a folder. Empty if there is none yet."""
    files = sorted(path.rglob(TIMINGS)) if path.is_dir() else [path] if path.exists() else []
    return {name: seconds for file in files for name, seconds in _read(file).items()}


def _read(path: Path) -> dict[str, float]:
    try:
        data = json.loads(path.read_bytes())
        if data["format"] != FORMAT:
            raise BadInput(f"{path} has timings in format {data['format']}; this hubspec reads {FORMAT}.")
        timings = {name: float(seconds) for name, seconds in data["seconds"].items()}
        if all(map(math.isfinite, timings.values())):
            return timings
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise BadInput(f"{path} is not a timings file.", cure=f"Use the {TIMINGS} of an earlier run's folder.")


def timings_of(results: Iterable[ScenarioResult]) -> dict[str, float]:
    seconds: dict[str, float] = {}
    for result in (each for each in results if each.verdict.outcome is not Outcome.NOT_RUN):
        name = result.scenario.part_of or result.scenario.id
        seconds[name] = round(seconds.get(name, 0) + result.seconds, 3)
    return seconds


def write_timings(path: Path, timings: Mapping[str, float]) -> None:
    text = json.dumps({"format": FORMAT, "seconds": dict(sorted(timings.items()))}, indent=1)
    save_whole(path, text.encode())
