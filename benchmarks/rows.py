"""The speed targets. Each row is given a scratch folder, and yields its figures."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from benchmarks.bare_loop import TURNS
from benchmarks.logs import Log
from benchmarks.processes import medians
from benchmarks.projects import CHECKOUT, Conversations, behave, reply_lags
from benchmarks.server import chat_server


@dataclass(frozen=True)
class Figure:
    work: str
    value: float
    limit: float
    unit: str
    basis: str = ""
    """The measurements that the value comes from."""

    @property
    def holds(self) -> bool:
        return self.value < self.limit


def warm_up(scratch: Path) -> None:
    """Fills the caches of bytecode and of the disk, for both sides."""
    with chat_server() as url:
        work = Conversations(scratch, url, 2)
        work.in_bare_loop()
        work.in_hubspec("-j", "2")


def _against_bare_loop(scratch: Path, *, work: str, count: int, limit: float) -> Iterator[Figure]:
    with chat_server() as url:
        conversations = Conversations(scratch, url, count)
        ours, bare = medians(conversations.in_hubspec, conversations.in_bare_loop, rounds=9)
    basis = f"{ours.cpu:.2f} s of CPU; bare loop {bare.cpu:.2f} s"
    yield Figure(work, ours.cpu / bare.cpu, limit, "x", basis)


def _scale(scratch: Path) -> Iterator[Figure]:
    with chat_server() as url:
        suites = [Conversations(scratch, url, count) for count in (200, 2000)]
        small, large = medians(*(suite.in_hubspec for suite in suites), rounds=3)
    basis = f"{large.wall:.2f} s; 200 take {small.wall:.2f} s"
    yield Figure("2,000 conversations, time", large.wall / small.wall, 10, "x", basis)
    yield Figure("2,000 conversations, memory", large.mib, 120, "MiB")


def _recorded(scratch: Path) -> Iterator[Figure]:
    few, many = (Log(scratch, count) for count in (1000, 10_000))
    small, large = few.check(jobs=2), many.check(jobs=2)
    yield Figure("10,000 recorded, five rules, -j 2", large.wall, 120, "s", f"{large.cpu:.0f} s of CPU")
    basis = f"1,000 take {small.wall:.1f} s"
    yield Figure("10,000 recorded, growth", large.wall / small.wall, 11, "x", basis)
    alone = many.check(jobs=1)  # the system tells the peak of only the largest process
    yield Figure("10,000 recorded, memory, -j 1", alone.mib, 300, "MiB", f"in {alone.wall:.0f} s")
    basis = f"{many.report_mib:.0f} MiB in all; {many.breaches:,} rows failed; log {many.mib:.0f} MiB"
    yield Figure("10,000 recorded, disk a row", many.kib_a_row, 2, "KiB", basis)


def _mutate(scratch: Path) -> Iterator[Figure]:
    count, heard = 50, list[str]()
    with chat_server(heard=heard) as url:
        work = Conversations(scratch, url, count)
        run, calls = work.in_hubspec(), len(heard)
        mutate, offers = work.in_mutate()
    basis = f"{mutate.cpu - run.cpu:.1f} s more of CPU, for {offers} steps; the run takes {run.wall:.1f} s"
    yield Figure(f"{count} scenarios, time beyond the run", mutate.wall - run.wall, 30, "s", basis)
    yield Figure(
        f"{count} scenarios, calls beyond it", len(heard) - 2 * calls, 1, "calls", f"it makes {calls}"
    )


def _parallel(scratch: Path) -> Iterator[Figure]:
    count, jobs, seconds_a_reply = 128, 16, 0.5
    with chat_server(seconds_a_reply) as url:
        (cost,) = medians(partial(Conversations(scratch, url, count).in_hubspec, "-j", str(jobs)), rounds=3)
    ideal = count * TURNS * seconds_a_reply / jobs
    basis = f"{cost.wall:.2f} s; ideal {ideal:.0f} s"
    yield Figure(f"{count} slow conversations, -j {jobs}", cost.wall / ideal, 1.25, "x", basis)


def _crowd(scratch: Path) -> Iterator[Figure]:
    count, jobs, seconds_a_reply = 1000, 250, 2
    with chat_server(seconds_a_reply) as url:
        work, more = (Conversations(scratch, url, each) for each in (count, 10 * count))
        ours, bare = medians(
            partial(work.in_hubspec, "-j", str(jobs)), partial(work.in_bare_threads, jobs), rounds=1
        )
        tenfold = more.in_hubspec("-j", str(jobs))
    ideal, name = count * TURNS * seconds_a_reply / jobs, f"{count:,} slow conversations, -j {jobs}"
    yield Figure(f"{name}, time", ours.wall / ideal, 1.2, "x", f"{ours.wall:.1f} s; ideal {ideal:.0f} s")
    yield Figure(
        f"{name}, CPU", ours.cpu / bare.cpu, 2.5, "x", f"{ours.cpu:.1f} s; bare threads {bare.cpu:.1f} s"
    )
    yield Figure(f"{name}, memory", ours.mib, 200, "MiB")
    yield Figure("Ten times as many, time", tenfold.wall / ours.wall, 10, "x", f"{tenfold.wall:.0f} s")
    yield Figure("Ten times as many, memory", tenfold.mib / ours.mib, 2, "x", f"{tenfold.mib:.0f} MiB")


def _latency(scratch: Path) -> Iterator[Figure]:
    profiles = {"practice hub": "fast"}
    if os.environ.get("NEURAL_JUNKIE_BIN"):
        profiles["Neural Junkie"] = "neural-junkie-launched"
    for hub, profile in profiles.items():
        lags = [1000 * lag for lag in reply_lags(scratch, profile, scenarios=10, replies=10)]
        basis = f"median {median(lags):.1f} ms of {len(lags)} replies"
        yield Figure(f"Reply to step, p95, {hub}", quantiles(lags, n=20)[-1], 25, "ms", basis)


def _own_suite(_scratch: Path, *, path: str, limit: float) -> Iterator[Figure]:
    (cost,) = medians(partial(behave, CHECKOUT, path), rounds=3)
    yield Figure(f"behave {path}", cost.wall, limit, "s", f"{cost.cpu:.2f} s of CPU")


ROWS: dict[str, Callable[[Path], Iterator[Figure]]] = {
    "many": partial(_against_bare_loop, work="200 conversations, CPU", count=200, limit=3.5),
    "one": partial(_against_bare_loop, work="1 conversation, CPU", count=1, limit=8),
    "scale": _scale,
    "recorded": _recorded,
    "mutate": _mutate,
    "parallel": _parallel,
    "crowd": _crowd,
    "latency": _latency,
    "smoke": partial(_own_suite, path="features/smoke", limit=3),
    "suite": partial(_own_suite, path="features", limit=20),
}
