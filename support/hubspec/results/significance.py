"""Whether two pass rates differ by more than chance, and how many trials would tell."""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

from hubspec.results.stopping import RISK, log_comb

POWER = 0.8
"""How often the advised number of trials finds a real change."""


class Score(NamedTuple):
    passed: int
    trials: int

    @property
    def failed(self) -> int:
        return self.trials - self.passed

    @property
    def rate(self) -> float:
        return self.passed / self.trials


@lru_cache(maxsize=4096)
def fisher(a: Score, b: Score) -> float:
    """The two-sided p-value of Fisher's exact test. It needs numbers of trials that were fixed beforehand."""
    passed = a.passed + b.passed
    splits = range(max(0, passed - b.trials), min(passed, a.trials) + 1)
    ways = {each: log_comb(a.trials, each) + log_comb(b.trials, passed - each) for each in splits}
    total, seen = log_comb(a.trials + b.trials, passed), ways[a.passed] + 1e-7  # a tie must survive rounding
    return min(1.0, sum(math.exp(each - total) for each in ways.values() if each <= seen))


def whenever_stopped(a: Score, b: Score) -> float:
    """A p-value that holds whatever rule ended either run, at the price of some power.

    It divides the likelihood of the best single rate by that of a bet, made beforehand, on two rates. That
    is at least the inverse of a fair game's winnings, which stopping cannot inflate. Half of the stake is
    spread over all pairs of rates; half is on the commonest real change, between always and never.
    """
    both = Score(a.passed + b.passed, a.trials + b.trials)
    one_rate = sum(count * math.log(count / both.trials) for count in (both.passed, both.failed) if count)
    two_rates = math.log(0.5) + _log_average_likelihood(a) + _log_average_likelihood(b)
    if {a.rate, b.rate} == {0, 1}:
        two_rates = math.log(math.exp(two_rates) + 0.25)
    return math.exp(min(0, one_rate - two_rates))


def _log_average_likelihood(score: Score) -> float:
    """Over Jeffreys' prior."""
    halves = math.lgamma(score.passed + 0.5) + math.lgamma(score.failed + 0.5)
    return halves - math.lgamma(score.trials + 1) - math.log(math.pi)


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value, raised so that the risk of even one false alarm among them all stays at its level."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, p_values[index] * (len(p_values) - rank)))
        adjusted[index] = highest
    return adjusted


def trials_to_tell(rate: float, other: float, *, scenarios: int) -> int:
    """About how many trials in each run tell two rates apart: Fleiss's formula, with its correction."""
    quantile, gap, mean = NormalDist().inv_cdf, abs(rate - other), (rate + other) / 2
    if_same = quantile(1 - RISK / scenarios / 2) * math.sqrt(2 * mean * (1 - mean))
    if_changed = quantile(POWER) * math.sqrt(rate * (1 - rate) + other * (1 - other))
    plain = ((if_same + if_changed) / gap) ** 2
    return math.ceil(plain / 4 * (1 + math.sqrt(1 + 4 / (plain * gap))) ** 2)
