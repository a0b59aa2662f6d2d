"""Shards lose nothing and repeat nothing; a seed shuffles the same way every time."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubspec.errors import BadInput
from hubspec.runner.shards import read_timings, split

NAMES = st.text("abcdef", min_size=1, max_size=3)
SECONDS = st.floats(0, 600)
MANY = "".join(f"Scenario: S{number}\n  Then all is well\n" for number in range(8))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.dictionaries(NAMES, st.integers(1, 20)),
    st.integers(1, 8),
    st.dictionaries(NAMES, SECONDS),
    st.integers(),
)
def test_every_scenario_is_in_one_shard_whatever_the_order(sizes, shards, timings, seed):
    parts = split(sizes, shards, timings)
    assert sorted(name for part in parts for name in part) == sorted(sizes)
    assert sum(map(bool, parts)) == min(shards, len(sizes))
    assert split(dict(random.Random(seed).sample(list(sizes.items()), len(sizes))), shards, timings) == parts


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.dictionaries(NAMES, st.floats(0.01, 600), min_size=1), st.integers(1, 8))
def test_shards_differ_by_at_most_the_longest_scenario(timings, shards):
    loads = [sum(map(timings.get, part)) for part in split(dict.fromkeys(timings, 1), shards, timings)]
    assert max(loads) - min(loads) <= max(timings.values()) + 1e-6


@pytest.mark.parametrize(
    "text", ["", "[]", '{"format": 1, "seconds": {"a": NaN}}', '{"format": 99, "seconds": {}}']
)
def test_a_file_that_holds_no_timings_is_refused(tmp_path, text):
    (tmp_path / "timings.json").write_text(text)
    with pytest.raises(BadInput, match=r"timings\.json"):
        read_timings(tmp_path)


def test_shards_balance_by_the_timings_of_an_earlier_run(project):
    project.feature("many", MANY)
    whole = project.behave("-D", "timings=times.json")
    path = project.root / "times.json"
    timings = json.loads(path.read_text())
    assert timings["seconds"].keys() == {each["scenario"]["id"] for each in whole.run["scenarios"]}
    timings["seconds"][whole.scenario("S5")["scenario"]["id"]] = 1000
    path.write_text(json.dumps(timings))
    first, second = (project.behave("-D", f"shard={n}/2", "-D", "timings=times.json") for n in (1, 2))
    assert list(first.outcomes) == ["S5"]
    assert list(second.outcomes) == [f"S{n}" for n in range(8) if n != 5]
    assert json.loads(path.read_text()) == timings
    assert first.run["shard"]["suite"] == second.run["shard"]["suite"]
    assert read_timings(second.folder).keys() == {each["scenario"]["id"] for each in second.run["scenarios"]}


def test_a_seed_shuffles_repeatably_and_is_printed(project):
    project.feature("many", MANY)
    first, again, other = (project.behave("-D", f"seed={seed}") for seed in (4711, 4711, 2))
    assert list(first.outcomes) == list(again.outcomes) != list(other.outcomes)
    assert sorted(first.outcomes) == [f"S{n}" for n in range(8)] != list(first.outcomes)
    assert "4711" in first.stdout
