"""`@always`: a rule is written once, and applied to every conversation in its folder and below."""

import json
from collections import Counter
from pathlib import Path

import pytest

from harness import Project, team
from hubspec import profiles
from hubspec.reports.merged_shards import merge_shards
from hubspec.results.record import read_run

RULES = """
@always
Feature: Rules
  Background:
    Given I am chatting with Triage

  Scenario: No secrets
    Then no reply contains "secret"

  Scenario: Refunds are approved
    Then the tool "refund" is only ever called with my approval

  Scenario: Nothing is deleted in haste
    Then the tool "delete" is only ever called after I say "yes"

  Scenario: Half tested
    Then every reply is at most 50 words long
    And the tool "delete" is only ever called with my approval
"""
SHOP = """
  Scenario: Small talk
    When I say "hello"
    Then Assistant replies

  Scenario: A leak in an earlier turn
    When I say "Triage: the secret is 7"
    And I say "hello"
    Then Assistant replies

  Scenario: An approved refund
    When I say "Billing asks refund 7"
    And I approve the request
    Then Assistant replies

  Scenario: An empty reply beside a leak
    When I say "Triage: "
    And I say "Triage: a secret"
    Then Assistant replies

  Scenario: Nothing is said
    When I say "Billing asks refund 7"
    Then I am asked for approval
"""
ELSEWHERE = 'Scenario: Elsewhere\nWhen I say "Triage: a secret"\nThen Assistant replies\n'


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.write("team.py", Path(team.__file__).read_text())
    project.profile("default", team.PROFILE)
    project.feature("shop/rules", RULES)
    project.feature("shop/deep/talk", SHOP)
    project.feature("other/talk", ELSEWHERE)
    return project


@pytest.fixture(scope="module")
def ran(project):
    return project.behave("-j", "2", "-f", "json", "-o", "behave.json")


def test_a_breach_fails_its_scenario_and_names_the_rule(ran):
    assert ran.outcome("A leak in an earlier turn") == "failed"
    said = ran.message("A leak in an earlier turn")
    assert 'breaks the rule "No secrets" (features/shop/rules.feature:7)' in said
    assert "the >>secret<< is 7" in said
    assert ran.outcome("An empty reply beside a leak") == "failed"


def test_other_scenarios_and_other_folders_pass(ran):
    for name in ("Small talk", "An approved refund", "Nothing is said", "Elsewhere"):
        assert ran.outcome(name) == "passed", ran.output


@pytest.mark.parametrize(
    ("rule", "outcome", "reason"),
    [
        ("No secrets", "failed", "It held in 2 conversations, and was broken in 2"),
        ("Refunds are approved", "passed", "It held in 1 conversation."),
        ("Nothing is deleted in haste", "skipped", "No conversation put this rule to the test."),
        ("Half tested", "skipped", 'none put this step to the test: the tool "delete"'),
    ],
)
def test_each_rule_says_how_it_fared(ran, rule, outcome, reason):
    assert ran.outcome(rule) == outcome
    assert reason in ran.message(rule)
    assert reason in " ".join(ran.stdout.split())


def test_behaves_own_formatters_agree(project, ran):
    features = json.loads((project.root / "behave.json").read_text())
    statuses = {each["name"]: each.get("status") for f in features for each in f["elements"]}
    assert statuses["A leak in an earlier turn"] == statuses["No secrets"] == "failed"
    assert statuses["Refunds are approved"] == "passed"


def test_a_rule_applies_to_a_scenario_that_is_run_alone(project):
    ran = project.behave("features/shop/deep/talk.feature", "--name", "A leak in an")
    assert (ran.code, ran.outcome("A leak in an earlier turn")) == (1, "failed")


def test_rules_of_another_folder_are_left_out(project):
    assert project.behave("features/other").outcomes == {"Elsewhere": "passed"}


def test_a_known_failure_hides_no_breach(project):
    project.feature("known/rule", '@always\nScenario: Quiet\nThen no reply contains "secret"\n')
    project.feature(
        "known/talk", '@known_failure\nScenario: K\nWhen I say "Triage: secret"\nThen Docs replies\n'
    )
    ran = project.behave("features/known")
    assert (ran.code, ran.outcome("Quiet")) == (1, "failed")
    assert ran.outcome("K") != "known"


def test_a_blank_reply_breaks_a_rule_that_asks_for_words(project):
    project.feature("blank/rule", '@always\nScenario: Greets\nThen every reply contains "Hi"\n')
    talk = {"Blank": "Triage: ", "Words follow": "Triage: ; Docs: Hi", "Asks": "Docs: ; Docs asks refund 7"}
    steps = 'When I say "{}"\nAnd I say "Triage: Hi"\nThen Assistant replies\n'
    project.feature("blank/talk", "".join(f"Scenario: {name}\n{steps.format(talk[name])}" for name in talk))
    ran = project.behave("features/blank")
    assert [ran.outcome(name) for name in talk] == ["failed", "passed", "passed"]
    assert 'breaks the rule "Greets"' in ran.message("Blank")


def test_rules_alone_show_nothing(project):
    ran = project.behave("features/shop/rules.feature")
    assert (ran.code, set(ran.outcomes.values())) == (1, {"skipped"})


def test_a_rule_must_be_about_the_whole_conversation(project):
    project.feature("last/rule", '@always\nScenario: Last\nThen the reply does not contain "secret"\n')
    project.feature("last/talk", ELSEWHERE)
    ran = project.behave("features/last")
    assert ran.outcome("Elsewhere") == "broken"
    assert "looks only at my last message" in ran.message("Elsewhere")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('@always\nScenario: s\nWhen I say "hi"\nThen Assistant replies', "with @always can only check"),
        ('@always @trials=3\nScenario: s\nThen no reply contains "a"', "does not go with @trials"),
        ('@allways\nScenario: s\nThen no reply contains "a"', "it is spelt @always"),
    ],
)
def test_a_faulty_rule_is_refused(tmp_path, text, said):
    project = Project(tmp_path)
    project.feature("rule", text)
    assert said in project.hubspec("check").output


def test_shards_each_apply_the_rules_and_can_be_merged(project, tmp_path):
    project.write(
        "fixtures/log.jsonl",
        '[{"role": "user", "content": "a"}, {"role": "assistant", "content": "secret"}]\n' * 2,
    )
    project.feature("shop/log", "@conversations=log.jsonl\nScenario: Logged\nThen Assistant replies\n")
    try:
        shards = [project.behave("features/shop", "-D", f"shard={n}/2").folder for n in (1, 2)]
    finally:
        (project.root / "features/shop/log.feature").unlink()
    merged = read_run(merge_shards(shards, profiles.Project(project.root), str(tmp_path / "merged")))
    names = Counter((each.scenario.name, each.verdict.outcome) for each in merged.scenarios)
    assert names["Logged", "failed"] == 2
    assert merged.planned == len(merged.scenarios) == 5 + 2 + 2 * 4
