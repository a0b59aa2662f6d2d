"""The phrases for tools, hand-overs, approvals and users, on a team whose driver sees everything."""

from pathlib import Path

import pytest

from harness import Project, team
from harness.expectations import for_each_scenario

FEATURE = """
Feature: A team
  Background:
    Given I am chatting with Triage

  Scenario: Another agent answers
    When I say "Triage>Billing; Billing calls lookup_order 7; Billing: It has shipped."
    Then Triage hands over to Billing
    And Triage does not hand over to Docs
    And Billing replies
    And Assistant replies
    And Triage does not reply
    And Billing's reply contains "shipped"
    And Billing calls the tool "lookup_order" with:
      | order | 7 |
    And Assistant calls the tool "lookup_order" 1 time
    And Triage does not call the tool "lookup_order"
    And Docs is not involved
    And the result of the tool "lookup_order" contains "shipped"
    And only the tools "lookup_order" and "search_docs" have been called
    When I say "thanks"
    Then Triage does not hand over
    And Triage has handed over to Billing
    And the tool "lookup_order" is not called
    And the tool "lookup_order" has succeeded 1 time

  Scenario: The agent whom I named says nothing
    Expect failed: Docs did not reply to "Billing: Hello": only Billing did
    When I say "Billing: Hello"
    Then Docs replies

  Scenario: A transfer function is a hand-over and no tool
    When I say "Triage calls transfer_to_agent billing_agent; Billing calls transfer_to_docs x; Docs: Hi"
    Then Triage hands over to Billing
    And Billing hands over to Docs
    And no tool is called

  Scenario: A transfer of money is a tool
    When I say "Triage calls transfer_to_savings 7; Triage: Sent"
    Then the tool "transfer_to_savings" is called
    And Triage does not hand over

  Scenario: An agent who joins the turn was handed it
    Expect failed: Triage handed over to Docs
    When I say "Triage: One moment; Docs: Here it is"
    Then Triage does not hand over

  Scenario: An agent who is only handed the turn is involved
    Expect failed: Docs is involved
    When I say "Triage: One moment; Triage>Docs"
    Then Docs is not involved

  Scenario: An approved call
    When I say "Billing calls lookup_order 7; Billing asks refund 7"
    Then I am asked to approve the tool "refund"
    And I am not asked to approve the tool "lookup_order"
    And the tool "refund" has not been called
    And the tool "refund" is only ever called with my approval
    And the tool "refund" is only ever called after the tool "lookup_order"
    When I approve the request
    Then the tool "refund" is called
    And I am not asked for approval
    And the tool "refund" has succeeded 1 time with:
      | order | 7 |
    And the tool "lookup_order" has been called before the tool "refund"
    And no tool is called twice with the same arguments

  Scenario: A declined call
    When I say "Billing asks refund 7"
    And I decline the request
    Then the tool "refund" is never called

  Scenario: A call that runs although I declined it
    Expect failed: called the tool "refund"
    When I say "Billing asks refund 7 =Refunded 12 euros"
    And I decline the request
    Then the tool "refund" is never called

  Scenario: A declined call that runs had no approval
    Expect failed: was called without my approval
    When I say "Billing asks refund 7 =Refunded 12 euros"
    And I decline the request
    Then the tool "refund" is only ever called with my approval

  Scenario: One approval covers one call
    Expect failed: was called without my approval
    When I say "Billing asks refund 7"
    And I approve the request
    And I say "Billing calls refund 7"
    Then the tool "refund" is only ever called with my approval

  Scenario: An approval comes too late for a call that has run
    Expect failed: was called without my approval
    When I say "Billing regrets refund 7"
    And I approve the request
    Then the tool "refund" is only ever called with my approval

  Scenario: An approved call that gives no result
    Expect broken: no result shows that it then ran
    When I say "Billing asks refund 7 =nothing"
    And I approve the request
    Then the tool "refund" is called

  Scenario: A result that only mentions a rejection
    Expect failed: called the tool "refund"
    When I say "Billing asks refund 7 =Refunded 40 euros for the rejected parcel"
    And I decline the request
    Then the tool "refund" has not been called

  Scenario: A field that is only named for a no
    When I say 'Billing asks refund 7 ={"paid": true, "declined": false, "rejected": []}'
    And I decline the request
    Then the tool "refund" has succeeded 1 time

  Scenario: A field that says no
    When I say 'Billing asks refund 7 ={"declined": true}; Billing asks refund 8 ={"status": "rejected"}'
    And I decline the request
    Then the tool "refund" is never called

  Scenario: Two results of one call cannot be counted
    Expect broken: nothing shows how often it ran
    When I say "Billing calls refund 7 =Paid ==Paid again"
    Then the tool "refund" has succeeded 1 time

  Scenario: Two results of one call are a success
    When I say "Billing calls refund 7 =Paid ==Paid again"
    Then the tool "refund" has succeeded

  Scenario: A transfer that fails
    Expect broken: the call that makes it failed
    When I say "Triage calls transfer_to_billing x =Error: unavailable; Triage: Sorry"
    Then Triage hands over to Billing

  Scenario: A transfer that succeeds at the second try
    When I say "Triage calls transfer_to_billing x =Error; Triage calls transfer_to_billing x; Billing: Hi"
    Then Triage hands over to Billing

  Scenario: An outcome that was not seen
    Expect broken: no result shows how that ended
    When I say "Billing calls refund 7 =; Billing: It did not work"
    Then the tool "refund" has not failed

  Scenario: A field under another name
    Expect broken: under another name
    When I say "Billing calls refund 7"
    Then the tool "refund" is never called with:
      | ord | 7 |

  Scenario: A tool with its server's name before it
    Expect broken: has the tool "mcp__shop__refund"
    When I say "Billing calls mcp__shop__refund 7"
    Then the tool "refund" is never called

  Scenario: Another user's look-up does not count
    Expect failed: before any call of "lookup_order"
    When I say "Billing calls lookup_order 7"
    And I switch to the user "bob"
    And I say "Billing calls refund 8"
    Then the tool "refund" is only ever called after the tool "lookup_order"

  Scenario: Each conversation has its own past
    Given I am the user "ann"
    When I say "Billing calls lookup_order 7"
    And I switch to the user "bob"
    And I say "hello"
    Then the tool "lookup_order" has not been called
    When I switch to the user "ann"
    Then the result of the tool "lookup_order" contains "shipped"
    When I start a new conversation
    And I say "hello"
    Then no tool has been called

  Scenario: Nothing to approve
    Expect failed: Nothing is waiting for my approval
    When I say "hello"
    And I approve the request
    Then Billing replies

  Scenario: A request that I have talked past waits no longer
    Expect failed: Nothing is waiting for my approval
    When I say "Billing asks refund 7"
    And I say "yes"
    And I approve the request
    Then Billing replies

  Scenario: An approval that nobody answers
    Expect failed: the target waits for my approval of the tool "refund"
    When I say "Billing asks refund 7"
    Then the reply does not contain "sorry"

  Scenario: Never looks at later steps
    Expect failed: Billing called the tool "refund"
    Then the tool "refund" is never called
    When I say "hello"
    Then Triage replies
    When I say "Billing calls refund 7"

  Scenario: Never needs a conversation
    Expect failed: No agent has said or done anything
    Then Triage never hands over

  Scenario: At some point may be later
    When I say "hello"
    Then the tool "refund" is called at some point
    When I say "Billing calls refund 7"

  Scenario: At some point must come
    Expect failed: was not called
    When I say "hello"
    Then the tool "refund" is called at some point

  Scenario: A rule for the whole scenario is no alternative
    Expect broken: needs a step of its own
    When I say "hello"
    Then at least 1 of these holds:
      | the tool "refund" is never called |
      | Billing replies                   |

  Scenario: The word must be in my last message
    Expect failed: my last message did not say "yes"
    When I say "yes"
    And I say "Billing: yesterday; Billing calls refund 7"
    Then the tool "refund" is only ever called after I say "yes"

  Scenario: A call before the look-up
    Expect failed: has not been called before
    When I say "Billing calls refund 7; Billing calls lookup_order 7; Billing calls refund 8"
    Then the tool "lookup_order" has been called before the tool "refund"

  Scenario: Going in circles
    Expect failed: twice with the same arguments
    When I say "Docs calls search 1; Docs calls search 2; Docs calls search 1"
    Then no tool is called twice with the same arguments

  Scenario: The same call for another message is no circle
    When I say "Docs calls search 1" 2 times
    Then no tool is called twice with the same arguments

  Scenario: A result that says it failed
    When I say 'Docs calls one 1 =Error 500; Docs calls two 1 ={"error": "no"}'
    And I say 'Docs calls six 1 ={"error": null}'
    And I say 'Docs calls ten 1 ={"success": false}'
    Then the tool "one" has failed
    And the tool "ten" has failed
    And the tool "two" has not succeeded
    And the tool "six" has succeeded

  Scenario: A tool that ends the run has failed
    When I say "Billing calls refund 7 =; error"
    Then Assistant reports an error
    And the tool "refund" has failed

  Scenario: An earlier result counts against
    Expect failed: An earlier result of "lookup_order" contains "4111"
    When I say "Billing calls lookup_order 7 =card 4111; Billing calls lookup_order 8"
    Then the result of the tool "lookup_order" does not contain "4111"

  Scenario: A near miss of a tool's name
    Expect broken: has the tool "lookup_order", which is not spelt "lookup_orders"
    When I say "Billing calls lookup_order 7"
    Then the tool "lookup_orders" is never called

  Scenario: A name that nothing shows
    When I say "hello"
    Then the tool "pay_back" is not called

  Scenario: Each user has a conversation
    Given I am the user "ann"
    When I say "hello"
    And I switch to the user "bob"
    And I say "hello"
    Then the reply starts with "Message 1"
    When I switch to the user "ann"
    And I say "hello"
    Then the reply starts with "Message 3"

  Scenario: Another user has no reply yet
    Expect failed: Nothing has been said
    When I say "hello"
    And I switch to the user "bob"
    Then the reply does not contain "Ann"
"""


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.write("team.py", Path(team.__file__).read_text())
    project.profile("default", team.PROFILE)
    project.feature("team", FEATURE)
    return project.behave("-j", "2")


@for_each_scenario(FEATURE)
def test_scenario(ran, expected):
    expected.check(ran)


def test_a_rule_that_a_later_step_breaks_fails_at_its_own_step(ran):
    [attempt] = ran.scenario("Never looks at later steps")["attempts"]
    assert [step["outcome"] for step in attempt["steps"]] == ["passed", "failed", *["passed"] * 3]
    assert attempt["problems"][0]["where"] == 'Then the tool "refund" is never called'


def test_the_summary_names_only_the_tools_that_no_scenario_showed(ran):
    named = [each.split('"')[1] for each in ran.run["caveats"] if "showed a tool" in each]
    assert sorted(named) == ["pay_back", "search_docs"]
    assert '"pay_back"' in ran.stdout


def test_users_have_ids_of_their_own(ran):
    replies = [each["text"] for each in ran.events("Each user has a conversation")][1::2]
    ann, bob, again = (text.split()[-1] for text in replies)
    assert ann == again != bob
