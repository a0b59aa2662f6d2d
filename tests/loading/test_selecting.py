import pytest

from hubspec.errors import BadInput

FEATURE = """
    Feature: f
      @smoke
      Scenario: first
        Then Assistant replies

      @slow
      Scenario: second
        Then Assistant replies

      Rule: r
        @rows_must_pass=2
        Scenario Outline: row <x>
          Then the reply contains "<x>"
          Examples:
            | x |
            | a |
            | b |
          @extra
          Examples:
            | x |
            | c |
"""
FILE = "features/a.feature"
ROWS = ["row a", "row b", "row c"]


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        (["--tags", "@smoke or @extra"], ["first", "row c"]),
        (["--tags", "not @slow", "--tags", "not @known_failure"], ["first", *ROWS]),
        (["--tags", "@s*"], ["first", "second"]),
        (["--tags=-smoke", "--tags=slow,extra"], ["second", "row c"]),
        (["-n", "sec", "-n", "row b"], ["second", "row b"]),
        (["-n", "@2.1"], ["row c"]),
        (["-i", "a.feat"], ["first", "second", *ROWS]),
        ([f"{FILE}:1"], ["first", "second", *ROWS]),
        ([f"{FILE}:6"], ["second"]),
        ([f"{FILE}:8", f"{FILE}:4", f"{FILE}:3"], ["first", "second"]),
        ([f"{FILE}:10"], ROWS),
        ([f"{FILE}:13"], ROWS),
        ([f"{FILE}:14"], ["row a", "row b"]),
        ([f"{FILE}:17"], ["row b"]),
        (["@features/again.txt"], ["first", "row c"]),
        (["-D", "speed=1", "-D", "browser=x", "-D", "seed=1", f"{FILE}:3"], ["first"]),
    ],
)
def test_cases_and_features_hold_only_the_selection(load, project, arguments, names):
    (project.root / "features/again.txt").write_text(f"# failed\n{FILE}:3\na.feature:21\n", encoding="utf-16")
    suite = load(FEATURE, *arguments)
    assert [case.info.name for case in suite.cases] == names
    assert list(map(id, suite.features[0].walk_scenarios())) == [id(case.scenario) for case in suite.cases]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--tags", "@smoek"], "Did you mean @smoke?"),
        (["--tags", "@smoke or @slwo"], "Did you mean @slow?"),
        (["--tags", "not @slwo"], "Did you mean @slow?"),
        (["--tags", "@smoke and @slow"], "No scenario is selected"),
        (["-n", "first", "-n", "secnd"], 'Did you mean "second"?'),
        (["-i", "other"], '--include "other"'),
        (["-e", "a.feature"], '--exclude "a.feature"'),
        ([f"{FILE}:22"], "the file has 21 lines"),
        (["features/aa.feature"], 'Did you mean "a.feature"?'),
        (["features", "empty"], "holds no feature file"),
        (["@absent.txt"], "Cannot read absent.txt"),
        (["-D", "trails=3"], "Did you mean -D trials?"),
        (["-D", "PROFILE=x"], "Did you mean -D profile?"),
    ],
)
def test_a_filter_that_asks_for_nothing_is_refused(load, project, arguments, said):
    (project.root / "empty").mkdir()
    with pytest.raises(BadInput) as refusal:
        load(FEATURE, *arguments)
    assert said in str(refusal.value)


def test_a_tag_may_be_in_another_file_or_in_the_projects_settings(load, project):
    (project.root / "features/b.feature").write_text("@live\nFeature: b")
    assert len(load(FEATURE, FILE, "--tags", "not @live").cases) == 5
    assert len(load(FEATURE, FILE, default_tags="not @wip").cases) == 5


def test_unfinished_steps_matter_only_when_selected(load):
    unfinished = FEATURE.replace("second\n        Then Assistant replies", "second\n        Then pigs fly")
    assert len(load(unfinished, "--tags", "not @slow").cases) == 4
    with pytest.raises(BadInput, match="pigs fly"):
        load(unfinished)


def test_rows_share_a_verdict_only_when_all_of_them_run(load):
    (group,) = {case.row_group for case in load(FEATURE, "-n", "row").cases}
    assert (group.must_pass, group.info.name, group.info.line) == (2, "row <x>", 12)
    assert [case.row_group for case in load(FEATURE, f"{FILE}:14").cases] == [None, None]
