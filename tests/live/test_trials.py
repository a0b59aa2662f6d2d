"""Verdicts on repeated trials. Error bounds are worked out exactly, apart from the code that claims them."""

import math
from collections import defaultdict

import pytest

from hubspec.errors import BadInput
from hubspec.results import Outcome
from hubspec.results.stopping import Sequential
from hubspec.results.trials import Repetition, decide, decide_rows

LETTERS = {"P": Outcome.PASSED, "F": Outcome.FAILED, "B": Outcome.BROKEN, "S": Outcome.SKIPPED}
AT_80 = Repetition(pass_rate=80)


def outcomes(letters):
    return [LETTERS[letter] for letter in letters]


def every_ending(repetition):
    """(verdict, number of orders of trials that end so), found by asking `decide` about one order of each."""
    level, found = {0: ("", 1)}, []
    while level:
        following = {}
        for passed, (letters, orders) in level.items():
            if verdict := decide(repetition, outcomes(letters)):
                found.append((verdict, orders))
                continue
            for key, letter in ((passed + 1, "P"), (passed, "F")):
                following[key] = (letters + letter, orders + following.get(key, ("", 0))[1])
        level = following
    return found


def expectation(endings, rate, value):
    return sum(
        orders * rate**v.tally.passed * (1 - rate) ** (v.tally.trials - v.tally.passed) * value(v)
        for v, orders in endings
    )


def passes(verdict):
    return verdict.outcome is Outcome.PASSED


@pytest.fixture(scope="module")
def at_80():
    return every_ending(AT_80)


def test_pass_rate_80_keeps_both_error_bounds_within_its_cap(at_80):
    assert expectation(at_80, 0.8, lambda _: 1) == pytest.approx(1)
    assert max(verdict.tally.trials for verdict, _ in at_80) == AT_80.most == 100
    assert expectation(at_80, 0.80, passes) == pytest.approx(0.040, abs=0.0005)
    assert expectation(at_80, 0.95, passes) == pytest.approx(0.966, abs=0.0005)


def test_every_whole_pass_rate_keeps_both_error_bounds():
    def chance_of_a_pass(rule, rate):
        going, passed_so_far = {0: 1.0}, 0
        for trials in range(1, rule.cap + 1):
            reached = defaultdict(float)
            for passed, chance in going.items():
                reached[passed + 1] += chance * rate
                reached[passed] += chance * (1 - rate)
            passed_so_far += sum(c for passed, c in reached.items() if rule.verdict(passed, trials))
            going = {passed: c for passed, c in reached.items() if rule.verdict(passed, trials) is None}
        assert not going
        return passed_so_far

    for rate in (percent / 100 for percent in range(1, 100)):
        assert chance_of_a_pass(Sequential(rate), rate) <= 0.05, rate
        assert chance_of_a_pass(Sequential(rate), rate + 0.75 * (1 - rate)) >= 0.95, rate


@pytest.mark.parametrize(
    "repetition", [AT_80, Repetition(pass_rate=50), Repetition(10, 8), Repetition(12), AT_80.with_trials(30)]
)
def test_intervals_cover_the_true_rate_and_pass_k_is_unbiased_however_trials_stop(repetition):
    endings = every_ending(repetition)
    for rate in (step / 200 for step in range(1, 200)):
        covered = expectation(
            endings, rate, lambda v, p=rate: v.tally.interval[0] <= p <= v.tally.interval[1]
        )
        assert covered >= 0.95 - 1e-9, rate
        assert expectation(endings, rate, lambda v: v.tally.pass_k[3]) == pytest.approx(rate**3)


def test_the_interval_and_the_words_agree_with_the_verdict(at_80):
    for verdict, _ in at_80:
        low, high = verdict.tally.interval
        assert (low >= 0.8) == passes(verdict) == verdict.reason.startswith("Shown to pass more")
        assert (high < 0.8) == verdict.reason.startswith("Shown to pass less")
        assert (low < 0.8 <= high) == verdict.reason.startswith("Not shown")


def test_a_fixed_sample_has_the_textbook_interval_and_pass_k():
    tally = decide(Repetition(10), outcomes("PPPPPPPPFF")).tally
    assert tally.interval == pytest.approx((0.4439, 0.9748), abs=1e-4)
    assert tally.pass_k[5] == pytest.approx(math.comb(8, 5) / math.comb(10, 5))


@pytest.mark.parametrize(
    ("repetition", "letters", "outcome", "words"),
    [
        (AT_80, "P" * 18, "passed", "Shown to pass more than 80% of the time: 18 of 18"),
        (AT_80, "FFF", "failed", "Shown to pass less than 80%"),
        (AT_80, "PPF" * 3, "failed", "Not shown to pass more than 80% of the time, nor less"),
        (AT_80, "FBF", "broken", "depends on the broken"),
        (AT_80, "B" + "P" * 27, "passed", "27 of 28 trials passed and 1 was broken"),
        (AT_80.with_trials(5), "PPPPP", "failed", "it takes at least 14"),
        (AT_80.with_trials(5), "BBBBB", "broken", "5 were broken"),
        (AT_80.with_trials(14), "P" * 14, "passed", "14 of 14"),
        (AT_80.with_trials(20), "F" * 20, "failed", "Shown to pass less"),
        (Repetition(3), "PPP", "passed", "all must pass"),
        (Repetition(3), "FPP", "failed", "2 of 3"),
        (Repetition(3), "PBP", "broken", "depends on the broken"),
        (Repetition(3), "BFP", "failed", "1 was broken"),
        (Repetition(3), "PSP", "broken", "2 of 3"),
        (Repetition(10, 8), "P" * 8, "passed", "8 of 10 must pass"),
        (Repetition(10, 8), "FFF", "failed", "0 of 3"),
        (Repetition(10, 8), "FFB", "broken", "depends on the broken"),
        (Repetition(10, 8), "BB" + "P" * 8, "passed", "2 were broken"),
        (Repetition(10, 8).with_trials(5), "PPPPF", "passed", "4 of 5 must pass"),
        (Repetition(10, 8).with_trials(3), "FPP", "failed", "3 of 3 must pass"),
    ],
)
def test_the_verdict_comes_with_the_last_trial_and_later_ones_change_nothing(
    repetition, letters, outcome, words
):
    verdict = decide(repetition, outcomes(letters))
    assert decide(repetition, outcomes(letters[:-1])) is None
    assert (verdict.outcome, verdict.tally.trials) == (outcome, len(letters))
    assert words in verdict.reason
    assert decide(repetition, outcomes(letters + "PFB")) == verdict


@pytest.mark.parametrize("letter", LETTERS)
def test_a_single_trial_is_its_own_verdict(letter):
    verdict = decide(Repetition(), outcomes(letter))
    assert (verdict.outcome, verdict.reason, verdict.tally) == (LETTERS[letter], "", None)


@pytest.mark.parametrize(
    "tags",
    [
        {"trials": 0},
        {"trials": 10**9},
        {"must_pass": 3},
        {"trials": 3, "must_pass": 4},
        {"trials": 3, "must_pass": 0},
        {"pass_rate": 100},
        {"pass_rate": 0.8},
        {"pass_rate": math.nan},
        {"pass_rate": 80, "trials": 10},
        {"pass_rate": 80, "must_pass": 8},
    ],
)
def test_a_senseless_demand_is_refused(tags):
    with pytest.raises(BadInput):
        Repetition(**tags)


@pytest.mark.parametrize(
    ("letters", "outcome"),
    [
        ("PPF", "passed"),
        ("PBP", "passed"),
        ("PFF", "failed"),
        ("FFB", "failed"),
        ("PFB", "broken"),
        ("SSS", "skipped"),
    ],
)
def test_two_of_three_rows(letters, outcome):
    assert decide_rows(2, outcomes(letters)).outcome == outcome


def test_more_rows_cannot_be_demanded_than_there_are():
    with pytest.raises(BadInput, match="its 2 rows"):
        decide_rows(3, outcomes("PP"))
