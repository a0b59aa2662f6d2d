"""A busy machine must never look like a catch. Load cannot be had on demand, so these runs are scripted."""

import pytest

import hubspec_steps  # noqa: F401 (the phrases say which step is a check)
from harness import CHECKOUT
from hubspec.mutate import faults
from hubspec.mutate.catches import CatchTable
from hubspec.mutate.search import Search
from hubspec.profiles import Project, load_profile
from hubspec.results import Attempt, Outcome, Problem, Run, ScenarioInfo, ScenarioResult, StepResult, Verdict

SCENARIO = ScenarioInfo("only", "features/only.feature", 2, "Only", "Only")


class ScriptedRuns:
    """Each run takes the next of `script`: "passes", "fails" or "times out"."""

    def __init__(self, script, keyword="Then", text="Assistant replies"):
        self.script, self.step = list(script), (keyword, text)
        self.batches = []

    def side_by_side(self, batches, jobs):
        for batch in batches:
            self.batches.append((batch.fault and batch.fault.name, batch.timeouts["reply"]))
            yield batch, self.run(self.script.pop(0), batch.timeouts["reply"])

    def run(self, what, limit):
        outcome = Outcome.PASSED if what == "passes" else Outcome.FAILED
        step = StepResult(*self.step, 3, outcome, seconds=limit if what == "times out" else 0.1)
        problems = [] if what == "passes" else [Problem(" ".join(self.step), "No.")]
        result = ScenarioResult(SCENARIO, Verdict(outcome), [Attempt(outcome, 0, 0, [step], problems)])
        return Run("id", 0, "fast", "", "", "scripted", planned=1, finished=True, scenarios=[result])


def finding_of(runs):
    profile, chosen = load_profile("fast", Project(CHECKOUT)), faults.choose(["off-topic"], {})
    table = CatchTable.of(runs.run("passes", 0), chosen)
    Search(table, profile, runs, jobs=1, every_pair=False, tell=print).complete()
    assert not runs.script
    assert table.passed is (table.results[chosen[0], SCENARIO.id].finding == "caught")
    return table.results[chosen[0], SCENARIO.id].finding


@pytest.mark.parametrize(
    ("script", "finding"),
    [
        (["fails"], "caught"),
        (["times out", "passes"], "passed"),
        (["times out", "fails"], "caught"),
        (["times out", "times out", "times out"], "unclear"),
        (["times out", "times out", "passes"], "caught"),
    ],
)
def test_a_timeout_counts_only_if_it_repeats_and_the_control_is_quick(script, finding):
    assert finding_of(ScriptedRuns(script)) == finding


def test_the_repeat_has_more_time_and_the_control_has_no_fault():
    runs = ScriptedRuns(["times out", "times out", "passes"])
    finding_of(runs)
    assert runs.batches == [("off-topic", 2), ("off-topic", 6), (None, 2)]


def test_an_action_that_times_out_gets_more_time_but_is_never_a_catch():
    runs = ScriptedRuns(["times out", "times out"], "When", 'I say "hello"')
    assert finding_of(runs) == "stopped"


@pytest.mark.parametrize("text", ["Assistant replies within 1 second", "the reply took at most 1 second"])
def test_a_step_with_a_time_limit_of_its_own_is_doubted_too(text):
    assert finding_of(ScriptedRuns(["fails", "passes"], text=text)) == "passed"


@pytest.mark.parametrize(
    ("keyword", "text", "finding"),
    [
        ("Then", "I approve the plan", "stopped"),
        ("When", 'the reply contains "within"', "caught"),
        ("Dann", "ein eigener Schritt", "caught"),
        ("Wenn", "ein eigener Schritt", "stopped"),
    ],
)
def test_a_phrase_or_else_its_keyword_tells_a_check_from_an_action(keyword, text, finding):
    assert finding_of(ScriptedRuns(["fails"], keyword, text)) == finding
