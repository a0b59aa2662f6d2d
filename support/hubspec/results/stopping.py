"""When repeated trials stop, and what they then show about the pass rate.

A run of trials is a path through (passed, trials). Counting the paths that lead to each ending gives its
exact chance at any true rate. Error bounds, intervals and pass^k all come from those counts, so they hold
however early a rule stops.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Protocol

RISK = 0.05
"""The chance of error that a verdict, or an interval, may have."""

# Odds of 20 to 1 keep a verdict within RISK. Asking 22 of a pass leaves the interval enough risk to show
# that three failures out of three are below 80%.
_ENOUGH_TO_PASS = math.log(22)
_ENOUGH_TO_FAIL = math.log(RISK)


class Rule(Protocol):
    def verdict(self, passed: int, trials: int) -> bool | None:
        """Whether the scenario has passed; None to go on."""

    def __hash__(self) -> int: ...


@dataclass(frozen=True)
class Quota:
    """`needed` passes out of `of` trials."""

    needed: int
    of: int
    stops_early: bool = False

    def verdict(self, passed: int, trials: int) -> bool | None:
        certain = passed >= self.needed or passed + self.of - trials < self.needed
        return passed >= self.needed if trials == self.of or (certain and self.stops_early) else None


@dataclass(frozen=True)
class Sequential:
    """Wald's test of `rate` against a target that fails a quarter as often."""

    rate: float

    @property
    def good_rate(self) -> float:
        return self.rate + 0.75 * (1 - self.rate)

    @property
    def cap(self) -> int:
        """As many trials as bring 20 failures at `rate`. Fewer would fail too many good targets."""
        return math.ceil(round(20 / (1 - self.rate), 6))

    def verdict(self, passed: int, trials: int) -> bool | None:
        for_a_pass, for_a_failure = math.log(self.good_rate / self.rate), math.log(0.25)
        evidence = passed * for_a_pass + (trials - passed) * for_a_failure
        if evidence >= _ENOUGH_TO_PASS:
            return True
        out_of_reach = evidence + (self.cap - trials) * for_a_pass < _ENOUGH_TO_PASS
        return False if evidence <= _ENOUGH_TO_FAIL or out_of_reach else None


class Ending(NamedTuple):
    verdict: bool
    passed: int
    trials: int

    @property
    def rank(self) -> tuple[bool, int, int]:
        """From a quick failure, through slow ones and slow passes, to a quick pass."""
        return self.verdict, -self.trials if self.verdict else self.trials, self.passed


def first_ending(rule: Rule, passes: Iterable[bool]) -> Ending | None:
    passed = 0
    for trials, success in enumerate(passes, 1):
        passed += success
        if (verdict := rule.verdict(passed, trials)) is not None:
            return Ending(verdict, passed, trials)
    return None


def chance_of_passing(rule: Rule, rate: float) -> float:
    return _chance(_in_logs({end: paths for end, paths in endings(rule).items() if end.verdict}), rate)


def interval(rule: Rule, seen: Ending, *, bar: float | None = None) -> tuple[float, float]:
    """Exact 95% bounds on the pass rate.

    If the rule tests the rate against a `bar`, the lower bound takes as much of the risk as that test does.
    It is then at the bar or above exactly when the scenario has passed.
    """
    below = (bar and chance_of_passing(rule, bar)) or RISK / 2  # too few trials have no chance of passing
    low, high = _bounds(_in_logs(endings(rule)), seen, below, RISK - below)
    if bar and not seen.verdict:
        low = min(low, round(bar - 1e-6, 6))  # rounding must not lift a near miss on to the bar
    return low, high


def fixed_interval(passed: int, trials: int, *, tail: float = RISK / 2) -> tuple[float, float]:
    """Clopper and Pearson's bounds, each of which is wrong with a chance of at most `tail`."""
    ways = {Ending(True, each, trials): log_comb(trials, each) for each in range(trials + 1)}
    return _bounds(ways, Ending(True, passed, trials), tail, tail)


def pass_k(rule: Rule, seen: Ending, k: int) -> float | None:
    """The unbiased estimate that `k` trials all pass: the share of paths to `seen` that begin that way.

    It is 0 for a run that failed in fewer than `k` trials. To leave those out would raise the average.
    """
    if first_ending(rule, [True] * (k - 1)):
        return None
    if isinstance(rule, Quota) and not rule.stops_early:  # the same share, without counting every path
        return math.comb(seen.passed, k) / math.comb(seen.trials, k)
    return endings(rule, k).get(seen, 0) / endings(rule)[seen]


@lru_cache(maxsize=64)
def quota_for(rate: float, trials: int) -> Quota:
    """The passes that a fixed number of trials needs to show more than `rate`; maybe more than there are."""
    tail = 0.0
    for passed in range(trials, 0, -1):
        tail += _chance({Ending(True, passed, trials): log_comb(trials, passed)}, rate)
        if tail > RISK:
            return Quota(passed + 1, trials)
    return Quota(1, trials)


@lru_cache(maxsize=64)
def endings(rule: Rule, head_start: int = 0) -> dict[Ending, int]:
    """Each way to stop, with the number of paths to it that begin with `head_start` passes."""
    found: dict[Ending, int] = {}
    trials, paths_by_passed = head_start, Counter({head_start: 1})
    while paths_by_passed:
        following: Counter[int] = Counter()
        for passed, paths in paths_by_passed.items():
            if trials and (verdict := rule.verdict(passed, trials)) is not None:
                found[Ending(verdict, passed, trials)] = paths
            else:
                following[passed] += paths
                following[passed + 1] += paths
        trials, paths_by_passed = trials + 1, following
    return found


def log_comb(trials: int, passed: int) -> float:
    """The logarithm of the number of ways to pass so often, which can have thousands of digits."""
    return math.lgamma(trials + 1) - math.lgamma(passed + 1) - math.lgamma(trials - passed + 1)


def _in_logs(ways: dict[Ending, int]) -> dict[Ending, float]:
    return {end: math.log(paths) for end, paths in ways.items()}


def _bounds(ways: dict[Ending, float], seen: Ending, below: float, above: float) -> tuple[float, float]:
    as_good = {end: paths for end, paths in ways.items() if end.rank >= seen.rank}
    as_bad = {end: paths for end, paths in ways.items() if end.rank <= seen.rank}
    low = _least_rate(lambda rate: _chance(as_good, rate) > below)
    high = _least_rate(lambda rate: _chance(as_bad, rate) <= above)
    return low, high


def _chance(ways: dict[Ending, float], rate: float) -> float:
    """`ways` has the logarithms of the numbers of paths, which would outgrow a float."""
    success, failure = math.log(rate), math.log1p(-rate)
    return sum(
        math.exp(paths + end.passed * success + (end.trials - end.passed) * failure)
        for end, paths in ways.items()
    )


def _least_rate(holds: Callable[[float], bool]) -> float:
    low, high = 0.0, 1.0
    while high - low > 1e-8:
        middle = (low + high) / 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return round(high, 6)
