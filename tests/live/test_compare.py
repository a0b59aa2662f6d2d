"""`hubspec compare`, on runs that are made up so that the truth is known."""

import math
import random

import pytest

from harness import Project
from hubspec.compare.comparison import Change, compare
from hubspec.results import Attempt, Outcome, Run, ScenarioInfo, ScenarioResult, Tally, Verdict
from hubspec.results.record import RunWriter
from hubspec.results.significance import Score, fisher, holm, trials_to_tell, whenever_stopped
from hubspec.results.stopping import Quota, Sequential, endings
from hubspec.results.trials import Repetition, decide

LETTERS = {"P": Outcome.PASSED, "F": Outcome.FAILED, "B": Outcome.BROKEN, "S": Outcome.SKIPPED}


def info(name, *tags):
    return ScenarioInfo(name, "features/a.feature", 1, "A", name, tags=tags)


def result(name, letters, *, pass_rate=None):
    outcomes = [LETTERS[letter] for letter in letters]
    verdict = decide(Repetition(pass_rate=pass_rate) if pass_rate else Repetition(len(letters)), outcomes)
    tags = [f"pass_rate={pass_rate}"] if pass_rate else []
    return ScenarioResult(info(name, *tags), verdict, [Attempt(each, 0, 0) for each in outcomes])


def scored(name, passed, trials):
    return result(name, "P" * passed + "F" * (trials - passed))


def run(*results, mode="live", **tested):
    facts = {name.replace("_", "."): value for name, value in tested.items()}
    return Run("r", 0, "p", "a bot", "m", mode, tested=facts, planned=len(results), scenarios=list(results))


def only(before, after, mode="live"):
    (finding,) = compare(run(before, mode=mode), run(after, mode=mode)).changes
    return finding


def test_six_against_three_of_ten_cannot_tell_but_of_a_hundred_is_worse():
    few = only(scored("s", 6, 10), scored("s", 3, 10))
    assert (few.change, few.why) == ("cannot tell", "p = 0.37; about 49 trials a run would tell 60% from 30%")
    assert only(scored("s", 60, 100), scored("s", 30, 100)).change == "worse"
    assert only(scored("s", 30, 100), scored("s", 60, 100)).change == "better"


def chance_of_an_alarm(rate_a, rate_b, trials, risk):
    def chances(rate):
        return [math.comb(trials, k) * rate**k * (1 - rate) ** (trials - k) for k in range(trials + 1)]

    return sum(
        one * other
        for a, one in enumerate(chances(rate_a))
        for b, other in enumerate(chances(rate_b))
        if one * other > 1e-7 and fisher(Score(a, trials), Score(b, trials)) <= risk
    )


def test_the_advised_number_of_trials_does_tell():
    assert chance_of_an_alarm(0.6, 0.3, trials_to_tell(0.6, 0.3, scenarios=1), 0.05) >= 0.79
    assert chance_of_an_alarm(0.95, 0.6, trials_to_tell(0.95, 0.6, scenarios=50), 0.001) >= 0.79


def test_fifty_scenarios_of_forty_trials():
    """The figures in docs/figures.md."""
    chance, comparisons = random.Random(1), 500
    tallies = [Verdict(Outcome.FAILED, "", Tally(passed, 40, (0, 1))) for passed in range(41)]
    infos = [info(str(number)) for number in range(50)]

    def simulated(rates):
        passes = (sum(chance.random() < rate for _ in range(40)) for rate in rates)
        return run(
            *(ScenarioResult(each, tallies[passed]) for each, passed in zip(infos, passes, strict=True))
        )

    false_alarms = found = 0
    for _ in range(comparisons):
        rates = [0.95, *(chance.uniform(0.5, 0.95) for _ in range(49))]
        before = simulated(rates)
        false_alarms += any(f.change != "cannot tell" for f in compare(before, simulated(rates)).changes)
        fallen = compare(before, simulated([0.6, *rates[1:]])).changes
        found += any(f.change is Change.WORSE and f.scenario.id == "0" for f in fallen)
    assert false_alarms / comparisons <= 0.05
    assert found / comparisons >= 0.6
    assert (false_alarms, found) == (6, 343)
    assert chance_of_an_alarm(0.95, 0.6, 40, 0.05 / 50) == pytest.approx(0.663, abs=0.001)


@pytest.mark.parametrize("other", [Sequential(0.8), Quota(8, 10, stops_early=True), Quota(40, 40)])
def test_runs_that_stopped_early_raise_no_more_false_alarms_than_promised(other):
    pairs = [
        (whenever_stopped(Score(*a[1:]), Score(*b[1:])), a.passed + b.passed, a.trials + b.trials, m * n)
        for a, m in endings(Sequential(0.8)).items()
        for b, n in endings(other).items()
    ]
    for risk in (0.05, 0.001):
        for rate in (step / 20 for step in range(1, 20)):
            alarms = sum(ways * rate**k * (1 - rate) ** (n - k) for p, k, n, ways in pairs if p <= risk)
            assert alarms <= risk


def test_a_sequential_scenario_that_dies_is_found_among_fifty():
    steady = [result(str(number), "P" * 18, pass_rate=80) for number in range(50)]
    worst = compare(run(*steady), run(result("0", "FFF", pass_rate=80), *steady[1:])).changes[0]
    assert (worst.change, worst.why) == ("worse", "p = 0.034")


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_scenarios_run_once_do_not_blunt_the_test_of_the_others():
    once = [result(str(number), "P") for number in range(50)]
    assert compare(run(scored("s", 10, 10), *once), run(scored("s", 4, 10), *once)).exit_code == 1


@pytest.mark.parametrize(
    ("mode", "before", "after", "change", "code"),
    [
        ("scripted", "P", "F", "worse", 1),
        ("replay", "P", "F", "worse", 1),
        ("scripted", "F", "P", "better", 0),
        ("scripted", "P", "P", "same", 0),
        ("scripted", "P", "B", "cannot tell", 2),
        ("scripted", "P", "S", "not compared", 2),
        ("live", "P", "F", "now fails", 0),
        ("live", "F", "P", "now passes", 0),
        ("live", "P", "P", "cannot tell", 0),
        ("live", "P" * 20, "B" * 20, "cannot tell", 2),
        ("live", "P" * 20, "B" + "F" * 19, "worse", 1),
    ],
)
def test_what_counts_as_a_change(mode, before, after, change, code):
    comparison = compare(run(result("s", before), mode=mode), run(result("s", after), mode=mode))
    assert (comparison.changes[0].change, comparison.exit_code) == (change, code)


def test_a_known_failure_that_starts_to_pass_is_better():
    before, after = result("s", "F"), result("s", "P")
    before.verdict, after.verdict = Verdict(Outcome.KNOWN), Verdict(Outcome.FAILED)
    assert only(before, after, "scripted").change == "better"


def test_replayed_trials_are_no_evidence_against_live_ones():
    comparison = compare(run(scored("s", 40, 40), mode="replay"), run(scored("s", 20, 40)))
    assert comparison.changes[0].change == "cannot tell"
    assert any("not independent evidence" in warning for warning in comparison.warnings)


def test_a_run_that_stopped_is_not_a_clean_bill():
    after = run(result("s", "P"))
    after.planned = 2
    assert compare(run(result("s", "P"), result("t", "P")), after).exit_code == 2


def test_only_a_second_thing_that_differs_brings_a_warning():
    def warnings(**changed):
        facts = {"model_name": "m", "agent_A_model": "m", "prompt_x": "1", "time": "1", "seed": "1"}
        return compare(run(result("s", "P"), **facts), run(result("s", "P"), **facts | changed)).warnings

    assert warnings(model_name="n", agent_A_model="n", time="2", seed="2") == []
    assert "(model and prompt)" in warnings(model_name="n", prompt_x="2")[0]


def test_the_command_writes_three_views_in_which_text_stays_text(tmp_path):
    project, name = Project(tmp_path), "<script>x</script> | \x1b[31m *a*"
    for folder, passed, saved, model in (("a", 60, "same\nold\n", "one"), ("b", 30, "same\n```<b>\n", "two")):
        scenario = scored(name, passed, 100)
        scenario.artifacts = {"notes": "artifacts/notes.txt"}
        project.write(f"{folder}/artifacts/notes.txt", saved)
        RunWriter(tmp_path / folder, run(scenario, model_name=model)).finish()

    ran = project.hubspec("compare", "a", "b/run.json", "--markdown", "c.md", "--html", "c.html")

    markdown, page = ((tmp_path / file).read_text() for file in ("c.md", "c.html"))
    assert ran.code == 1, ran.output
    for view in (ran.stdout, markdown, page):
        assert all(words in view for words in ("1 worse", "60/100", "model.name", "-old"))
        assert "\x1b" not in view
    assert r"\<script\>x\</script\> \|" in markdown
    assert "````diff" in markdown
    assert "<script>" not in page
    assert '<line class="bounds" x1="49.7%" x2="69.7%"' in page

    missing = project.hubspec("compare", "a", "nowhere")
    assert (missing.code, "There is no run in nowhere" in missing.stderr) == (2, True)
