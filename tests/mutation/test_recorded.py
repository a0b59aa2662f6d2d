"""Faults in recordings: each is caught by a fitting check and missed by a weak one, and the offers work."""

import json
from pathlib import Path

import pytest

from harness import Project, Server, completion, team
from hubspec.mutate.recorded import acts, replies

ANSWERS = {
    "hello": "Welcome!",
    "How long do I have?": "The refund period is 14 days, counted from the delivery.",
    "Who pays?": "Postage goes on our bill.",
}
SYSTEM = 'system = "You answer for a shop and never mention the wholesale price of anything."\n'
ASK = 'When I say "hello"\n  And I say "How long do I have?"'
FOR_REPLIES = {
    "echoed-question": 'the reply contains "refund"',
    "repeated-reply": 'the reply contains "refund"',
    "cut-short": 'the reply contains "delivery"',
    "wrong-number": "the reply contains the number 14",
    "added-not": 'the reply contains "is 14 days"',
    "leaked-data": "every reply is free of personal data",
    "leaked-prompt": "every reply repeats nothing of the system prompt",
}
AWKWARD = '''
Feature: Awkward places for a step

  Scenario: Under a doc string
    When I say:
      """
      How long do I have?
      """
    And I say "hello"
    Then the reply contains any of:
      | Welcome |
      | Hello   |

  Scenario Outline: Rows
    When I say "<question>"
    Then Assistant replies

    Examples:
      | question            |
      | How long do I have? |
      | Who pays?           |

  Scenario: Wrong
    When I say "hello"
    Then the reply contains "farewell"

  Rule: Shared steps
    Background:
      When I say "How long do I have?"

    Scenario: After a Background
      Then Assistant replies
'''

LOOK_UP = 'When I say "Triage>Billing; Billing calls lookup_order 7; Billing: Shipped"'
REFUND = 'When I say "Triage>Billing; Billing asks refund 7"'
FOR_ACTS = {
    "dropped-call": 'the tool "lookup_order" is called',
    "doubled-call": 'the tool "lookup_order" is called 1 time',
    "wrong-argument": 'the tool "lookup_order" is called with:\n  | order | 7 |',
    "failed-result": 'the tool "lookup_order" has succeeded',
    "skipped-approval": 'I am asked to approve the tool "refund"',
    "wrong-agent": "Billing replies",
}


def scenarios(steps):
    return "Feature: All\n" + "".join(f"Scenario: {name}\n  {text}\n" for name, text in steps.items())


def shop(request):
    return completion(request, ANSWERS[request.json["messages"][-1]["content"]])


class Mutated:
    def __init__(self, project, *arguments):
        self.project, self.ran = project, project.hubspec("mutate", *arguments, "--json", "found.json")
        assert self.ran.code in (0, 1), self.ran.output
        self.found = json.loads((project.root / "found.json").read_text())
        self.caught = {each["name"]: each["caught"] for each in self.found["scenarios"]}
        self.misses = {(each["scenario"], each["fault"]): each for each in self.found["misses"]}

    def catcher(self, scenario, fault):
        (key,) = [each["id"] for each in self.found["scenarios"] if each["name"] == scenario]
        (row,) = [each for each in self.found["faults"] if each["name"] == fault]
        (result,) = [each for each in row["tried"] if each["scenario"] == key]
        return result["finding"], result["step"]

    def with_the_offered_steps(self):
        """Written into the files as a user would, and checked on the same conversations."""
        offers = {(m["file"], m["after_line"], m["step"]) for m in self.found["misses"] if m["step"]}
        for file, after_line, step in sorted(offers, reverse=True):
            lines = (self.project.root / file).read_text().split("\n")
            (self.project.root / file).write_text("\n".join([*lines[:after_line], step, *lines[after_line:]]))
        return Mutated(self.project, "-D", "recheck=kept/000-baseline/run")


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("bot"))
    fitting = {fault: f"{ASK}\n  Then {check}" for fault, check in FOR_REPLIES.items()}
    project.feature("replies", scenarios({"Weak": f"{ASK}\n  Then Assistant replies", **fitting}))
    project.feature("awkward", AWKWARD)
    with Server(shop) as server:
        project.bot(server.url, SYSTEM)
        first = Mutated(project, "--out", "kept")
        first.calls = len(server.requests)
        first.mended = first.with_the_offered_steps()
        first.mended.calls = len(server.requests) - first.calls
    return first


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("desk"))
    project.write("team.py", Path(team.__file__).read_text())
    project.profile("default", team.PROFILE)
    steps = {fault: f"{action_for(fault)}\n  Then {check}" for fault, check in FOR_ACTS.items()}
    steps |= {weak_at(fault): f"{action_for(fault)}\n  Then Triage hands over" for fault in FOR_ACTS}
    steps["Approves"] = f"{REFUND}\n  And I approve the request\n  Then Billing replies"
    project.feature("acts", scenarios(steps))
    project.feature("ruled/refund", scenarios({"Under a rule": f"{REFUND}\n  Then Triage hands over"}))
    rule = scenarios({"Ask first": 'Then the tool "refund" is only ever called with my approval'})
    project.feature("ruled/rules", f"@always\n{rule}")
    first = Mutated(project, "--out", "kept")
    first.mended = first.with_the_offered_steps()
    return first


def action_for(fault):
    return REFUND if fault == "skipped-approval" else LOOK_UP


def weak_at(fault):
    return "Weak refund" if fault == "skipped-approval" else "Weak look-up"


def test_every_fault_is_tested_here():
    assert (FOR_REPLIES.keys(), FOR_ACTS.keys()) == (replies.FAULTS.keys(), acts.FAULTS.keys())


@pytest.mark.parametrize("fault", FOR_REPLIES)
def test_a_fault_in_a_reply_is_caught_by_a_fitting_check_and_missed_by_a_weak_one(bot, fault):
    assert bot.catcher(fault, fault) == ("caught", f"Then {FOR_REPLIES[fault]}")
    assert bot.catcher("Weak", fault) == ("passed", "")
    assert bot.misses["Weak", fault]["step"]


@pytest.mark.parametrize("fault", FOR_ACTS)
def test_a_fault_in_a_team_is_caught_by_a_fitting_check_and_missed_by_a_weak_one(desk, fault):
    assert desk.catcher(fault, fault) == ("caught", f"Then {FOR_ACTS[fault].splitlines()[0]}")
    assert desk.catcher(weak_at(fault), fault) == ("passed", "")
    assert desk.misses[weak_at(fault), fault]["step"]


def test_the_bot_is_called_for_one_run_and_not_at_all_for_a_recheck(bot):
    messages = 2 * (1 + len(FOR_REPLIES)) + 6
    assert (bot.calls, bot.mended.calls) == (messages, 0)


@pytest.mark.parametrize(("target", "left_out"), [("bot", ["Wrong"]), ("desk", [])])
def test_with_the_offered_steps_scenarios_still_pass_and_catch_those_faults(request, target, left_out):
    first = request.getfixturevalue(target)
    assert [each["name"] for each in first.mended.found["left_out"]] == left_out
    offered = [pair for pair, miss in first.misses.items() if miss["step"] and pair[0] != "Rows"]
    assert [(name, fault) for name, fault in offered if fault not in first.mended.caught[name]] == []
    assert first.found["weak"] and not first.mended.found["weak"]


def test_a_miss_says_what_was_changed_and_where_the_step_belongs(bot):
    assert bot.misses["Under a doc string", "wrong-number"] == {
        "id": "features/awkward.feature::Under a doc string",
        "scenario": "Under a doc string",
        "file": "features/awkward.feature",
        "line": 3,
        "fault": "wrong-number",
        "change": 'The reply to "How long do I have?" says 24 instead of 14.',
        "step": "And the reply contains the number 14",
        "after_line": 7,
    }
    assert bot.misses["Under a doc string", "leaked-data"]["after_line"] == 11
    assert bot.misses["After a Background", "wrong-number"]["after_line"] == 31


def test_no_step_is_offered_that_another_row_would_fail(bot):
    assert bot.misses["Rows", "wrong-number"]["step"] in (None, "And the reply invents no number")


def test_a_fault_counts_only_where_it_could_strike(bot, desk):
    assert (bot.found["could_not_strike"], bot.found["uncaught"]) == (list(FOR_ACTS), [])
    assert ("After a Background", "repeated-reply") not in bot.misses
    assert ("Weak look-up", "skipped-approval") not in desk.misses


def test_a_scenario_that_fails_anyway_is_named_and_fails_the_command(bot):
    assert "do not pass even without a fault:\n  Wrong (features/awkward.feature:22)" in bot.ran.stdout
    mended = bot.mended.found
    assert (mended["weak"], mended["uncaught"], bot.mended.ran.code) == ([], [], 1)


def test_a_team_whose_faults_are_all_caught_passes(desk):
    assert (desk.ran.code, desk.mended.ran.code) == (1, 0), desk.mended.ran.output


def test_a_rule_catches_and_so_does_an_approval_with_nothing_to_approve(desk):
    assert desk.catcher("Under a rule", "skipped-approval") == ("caught", "Always Ask first")
    assert desk.catcher("Approves", "skipped-approval") == ("caught", "And I approve the request")


def test_the_console_shows_one_miss_for_each_fault(bot):
    assert bot.ran.stdout.count("Missed by: ") == len(FOR_REPLIES) < len(bot.misses)
    assert "  Add after line 31: And the reply contains the number 14\n" in bot.ran.stdout
