@rules @fields
Feature: Without a mention, the words of a message decide who answers

  Background:
    Given the hub is the full Neural Junkie
    And my messages carry:
      | type | chat |

  Scenario: In a channel of mine, it takes a skill or two of an agent's keywords, as whole words
    Given I am in a channel with Architect, Backend and Platform
    When I say "Is the endpoint slow?"
    Then Backend does not reply
    When I say "Is the endpoint on that server slow?"
    Then Backend replies
    When I say "Should we redistribute the seats?"
    Then Backend does not reply
    When I say "Is GO any good?"
    Then Backend replies
    When I say "Do Docker, Redis and TLS mix well?"
    Then Architect replies
    And Backend replies
    And Platform replies
    And the model has been called 5 times

  Scenario: In a channel of mine, a request counts as a question
    Given I am in a channel with Backend
    When I say "Please look at Redis."
    Then Backend replies
    When I say "Look at Redis please"
    Then Backend replies
    When I say "Now please look at Redis."
    Then Backend replies
    When I say "How to size Redis"
    Then Backend replies
    When I say "Fix Redis."
    Then Backend replies
    When I say "However slow, Redis works."
    Then Backend does not reply
    When I say "Please look at the weather."
    Then Backend does not reply

  Scenario: In a public channel, one keyword is enough, but it takes a question mark
    Given I am in a public channel with Architect and Backend
    When I say "Is the endpoint slow?"
    Then Backend replies
    And Architect does not reply
    When I say "Explain Redis to me."
    Then Backend does not reply
    When I say "Who is here?"
    Then the model is not called

  Scenario: A message of the type question needs no question mark
    Given I am in a public channel with Backend
    And my messages carry nothing extra
    When I say "Redis was slow on Monday."
    Then Backend replies

  Scenario: An agent answers a remark that has its name in it, unless that mentions another
    Given I am in a channel with Assistant and Backend
    When I say "The ASSISTANT was right on Monday."
    Then Assistant replies
    When I say "The assistant was right on Monday." to Backend
    Then Assistant does not reply

  Scenario: A call to the whole team is answered by two, also if there are only two
    Given I am in a channel with Architect and Backend
    When I say "Can you all hear me?"
    Then Architect replies
    And Backend replies
    When I say "The team did well."
    Then the model is not called
    When I add Platform to the channel
    And I say "Is the team ready?"
    Then the reply contains "ready"
    And the model has been called 4 times

  Scenario: Even in private, a notice gets no answer, nor a picture from an agent that cannot see
    Given I am chatting with Backend
    When I say "Is the build green?"
    Then Backend replies
    Given my messages carry:
      | type | system_info |
    When I say "Is the build red?"
    Then Backend does not reply
    Given my messages carry:
      | user_images | [{"mime": "image/png", "data": "iVBORw0KGgo="}] |
    When I say "What is in this picture?"
    Then Backend does not reply

  Scenario: A mention is a whole name, and ends at punctuation
    Given I am in a channel with Assistant and Backend
    When I try to say "@Assist what is a cache?"
    Then the hub refuses with "@assist not found"
    When I try to say "@Assistant-two what is a cache?"
    Then the hub refuses with "@assistant-two not found"
    When I try to say "@Assistant2 what is a cache?"
    Then the hub refuses with "@assistant2 not found"
    When I say "What is a cache (@Assistant)?"
    Then Assistant has replied 1 time

  Scenario: An unknown name in an agent's answer draws no complaint
    Given I am in a channel with Backend
    And the model answers "Mark it with @Override." for Backend
    When I say "How do I mark the method?" to Backend
    Then the reply contains "Override"
    And the channel's history does not contain "not found"
