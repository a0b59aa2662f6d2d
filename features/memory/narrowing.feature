@memory @narrowing
Feature: A search or a question stays inside the sessions that it names
  Each check asks for the very fact that lies outside, so only the filter keeps it out.

  Background:
    When Alice says "I ship compilers for a living" in "job"
    And Alice says "I bake rye bread every Sunday" in "home"
    And Alice says "I row on the lake at dawn" in "club"

  Scenario: A search in one session finds nothing of another
    Then the memory of Alice searched for "I bake rye bread every Sunday" contains "rye"
    And the memory of Alice in "job" searched for "I bake rye bread every Sunday" contains "compilers"
    But the memory of Alice in "job" searched for "I bake rye bread every Sunday" does not contain "rye"

  @known_failure
  Scenario: A question in one session is answered from that session
    Seen on Honcho ddbb90e3, with a scripted model: the facts that are fetched before the model is asked come
    from every session. The next scenario is the control, since with scopes they do not.

    When I ask Alice "What do I bake, and what do I do for a living?" about Alice in "job"
    Then the reply contains "compiler"
    But the reply does not contain "rye"

  Scenario: Several scopes hold their sessions together, and no other
    Given a scope "work" with the session "job"
    And a scope "sport" with the session "club"
    Then the memory of Alice in the scope "work" searched for "rye bread" does not contain "rye"
    When I ask Alice "What do I bake, where do I row, and what is my living?" about Alice in the scopes "work" and "sport"
    Then the reply contains all of "compiler" and "lake"
    But the reply does not contain "rye"

  Scenario: A scope follows its sessions, and takes in one that is added
    Given a scope "work" with the session "job"
    When Alice says "I am moving to the Tallinn office" in "job"
    And Alice says "I grow quinces behind the house" in "home"
    Then the memory of Alice in the scope "work" contains all of "compilers" and "Tallinn"
    But the memory of Alice in the scope "work" does not contain "quinces"
    Given a scope "work" with the session "club"
    Then the memory of Alice in the scope "work" contains all of "compilers" and "lake"
    But the memory of Alice in the scope "work" does not contain "rye"

  Scenario: What a dream concludes from all sessions belongs to none of them
    When Alice dreams about Alice
    Then the memory of Alice contains "has shared something"
    And the memory of Alice in "club" contains "lake"
    But the memory of Alice in "job" does not contain "has shared something"
    And the memory of Alice in "home" searched for "has shared something" does not contain "has shared something"
    And the memory of Alice in "club" does not contain "has shared something"
