"""A file gives the same cases however it was saved, and the same model as behave's own parser."""

import re

import pytest
from behave.parser import parse_feature
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hubspec.authoring.checking import check_text
from hubspec.profiles import Need
from hubspec.results.trials import Repetition

CLEAN = '''\
@smoke
Feature: Café
  What it is for.

  Background:
    Given I am chatting with Assistant

  # a comment
  Scenario: Plain
    When I say "héllo  there"
    And I say:
      """
      line one
        # indented, and no comment
      """
    Then the reply contains any of:
      | a \\| b |
      | c      |

  @slow
  Rule: A rule
    Background:
      When I say "first"

    @rows
    Scenario Outline: Ask <question>
      When I say "<question>"
      Then the reply contains "<answer>"

      @few
      Examples: Some
        | question | answer |
        | one      | 1      |
        | two      | 2      |
'''


def described(scenario):
    steps = [
        (s.line, s.keyword, s.step_type, s.name, s.text, s.table and [s.table.headings, *map(list, s.table)])
        for s in scenario.all_steps
    ]
    return scenario.name, scenario.line, scenario.effective_tags, scenario.parent.name, steps


def meaning(suite):
    return [
        (case.info, [(s.step.line, s.bound.phrase, s.step.text, s.step.table) for s in case.steps])
        for case in suite.cases
    ]


def test_a_clean_file_gives_the_model_that_behave_would(load):
    (ours,) = load(CLEAN).features
    theirs = parse_feature(CLEAN)
    assert list(map(described, ours.walk_scenarios())) == list(map(described, theirs.walk_scenarios()))
    assert (ours.name, ours.description, ours.tags) == (theirs.name, theirs.description, theirs.tags)


KEYWORD = r"(?m)^( *)(Feature|Background|Scenario Outline|Scenario|Rule|Examples|Given|When|Then|And)\b"
RETYPINGS = [
    lambda text: re.sub(KEYWORD, lambda found: found[0].lower(), text),
    lambda text: re.sub(KEYWORD, lambda found: found[0].upper(), text),
    lambda text: re.sub(r"(Given|When|Then) ", "\\1\t", text),
    lambda text: re.sub(r"(Given|When|Then|Scenario) ", "\\1\u00a0", text),
    lambda text: re.sub(r"(Scenario|Feature|Examples):", r"\1 :", text),
    lambda text: text.replace("I say", "i  Say"),
    lambda text: text.replace('"""', "“””"),
    lambda text: text.replace('"""', "```"),
    lambda text: re.sub(r' "([^"\n]+)"', r" “\1”", text),
    lambda text: text.replace("with Assistant", "with Assistant."),
    lambda text: text.replace("with Assistant", "with Assistant  # why"),
    lambda text: text.replace("\n", "  \n"),
]
SAVINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
QUICK = settings(
    derandomize=True,
    max_examples=40,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


@QUICK
@given(
    st.lists(st.sampled_from(RETYPINGS), unique=True),
    st.sampled_from(SAVINGS),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_how_a_file_was_typed_and_saved_changes_nothing(load, retypings, encoding, line_end):
    text = CLEAN
    for retype in retypings:
        text = retype(text)
    assert meaning(load(text.replace("\n", line_end).encode(encoding))) == meaning(load(CLEAN))


@QUICK
@given(st.lists(st.sampled_from([*CLEAN.split("\n"), "|", "@", "*", "Then", "@examples=", "Rule:", "<>"])))
def test_any_jumble_of_lines_gets_findings_and_never_a_crash(project, lines):
    for finding in check_text(project, "\n".join(["Feature: f", *lines])):
        assert 1 <= finding.line <= len(lines) + 1


def test_only_a_newline_ends_a_line(load):
    (case,) = load('Feature: f\nScenario: s\nWhen I say "a\u2028b\x0cc"\nThen Assistant replies').cases
    assert [(step.step.line, step.text) for step in case.steps][1] == (4, "Assistant replies")


def test_a_doc_string_may_stand_left_of_its_quotes(load):
    (case,) = load(
        'Feature: f\nScenario: s\nAnd I say:\n    """\none\n  two\n    """\nThen Assistant replies'
    ).cases
    assert case.steps[0].step.text == "one\n  two"


@pytest.mark.parametrize(
    "text",
    [
        '# language: de\nFunktionalität: f\nSzenario: s\nwenn I say "a"\nDann Assistant replies',
        '#Language : FR\nFonctionnalité : f\nScénario : s\nLorsqu\'I say "a"\nAlors Assistant replies',
        '# language: zh-CN\n功能：f\n场景：s\n当I say "a"\n那么Assistant replies',
    ],
)
def test_other_languages(load, text):
    (case,) = load(text).cases
    assert [(s.step.step_type, s.text) for s in case.steps] == [
        ("when", 'I say "a"'),
        ("then", "Assistant replies"),
    ]


def test_a_cell_is_a_value(load):
    (case,) = load("""
        Feature: f
          Scenario Outline: s
            When I say "<Question>"
            Then the reply contains "<answer>"
            Examples:
              | question               | answer |
              | a" to "Bob <answer>    | x      |
    """).cases
    assert case.steps[0].bound.arguments[0] == 'a" to "Bob <answer>'


TWINS = """
    Feature: f
      Scenario: s
        Then Assistant replies
      Scenario: s
        Then Assistant replies
      Scenario: s#2
        Then Assistant replies
      Scenario Outline: s
        Then the reply contains "<x>"
        Examples:
          | x |
          | a |
          | a |
          | b |
"""


def test_ids_are_unique_and_survive_edits(load):
    before = [case.info.id for case in load(TWINS).cases]
    edited = TWINS.replace("Feature: f", "Feature: f\n\n").replace("| x |", "| x |\n          | new |")
    after = [case.info.id for case in load(edited).cases]
    assert len(set(before)) == 6
    assert after[:3] + after[4:] == before
    assert [case.info.id for case in load(TWINS, "features/a.feature:13").cases] == [before[4]]


def test_the_nearest_tag_wins(load):
    suite = load("""
        @trials=10
        Feature: f
          @must_pass=8 @known_failure
          Scenario: inherits
            Then Assistant replies
          @pass_rate=80
          Scenario: replaces
            Then Assistant replies
          @trials=<n>
          Scenario Outline: rows
            Then Assistant replies
            Examples:
              | n |
              | 3 |
            @trials=2
            Examples:
              | n |
              | 4 |
    """)
    expected = [Repetition(10, 8), Repetition(pass_rate=80), Repetition(3), Repetition(2)]
    assert [case.repetition for case in suite.cases] == expected
    assert [case.known_failure for case in suite.cases] == [True, False, False, False]


def test_a_background_adds_its_needs(load):
    (case,) = load("""
        Feature: f
          Background:
            Given I am in a channel with Assistant and Backend
          Scenario: s
            Then no tool is called
    """).cases
    assert {Need.CHANNELS, Need.TOOL_CALLS} <= case.needs
