@rules @addressing
Feature: A message is answered by those it is meant for, and by nobody else
  Redis is in Backend's field, and in nobody else's here.

  Rule: In a channel, a mention decides who answers

    Background:
      Given I am in a channel with Architect, Backend and Assistant

    @mentions
    Scenario: An agent keeps out of a question for another, even in its own field
      When I say "What is Redis good for?" to Architect
      Then Architect's reply contains "Redis"
      And Backend does not reply
      And Assistant does not reply
      And Architect has replied 1 time
      When I say "Is the Assistant right about Redis, @Architect?"
      Then Architect replies
      And Assistant does not reply
      And Backend does not reply

    @mentions
    Scenario: A mention counts once, whatever its capitals
      When I say "@ASSISTANT what is Redis good for, @ASSISTANT?"
      Then Assistant's reply contains "Redis"
      And Assistant has replied 1 time
      And Backend does not reply

    @mentions
    Scenario: The whole channel can be called on, but nobody outside it
      When I say "@here what is a cache?"
      Then Architect replies
      And Backend replies
      And Assistant replies
      When I say "@everyone what is a queue?"
      Then Architect replies
      And Backend replies
      And Assistant replies
      When I say "@Platform what is Redis good for?"
      Then Backend does not reply
      And the model has been called 6 times

    @mentions
    Scenario: An unknown name calls on nobody, and does not silence a known one
      When I say "What is a cache?" to Assistant
      And I try to say "@Nobody what is Redis good for?"
      Then the hub refuses with "not found"
      And Backend does not reply
      When I try to say "@Nobody @Architect what is Redis good for?"
      Then the hub refuses with "not found"
      And Architect has replied 1 time
      And Backend has replied 0 times

    @mentions
    Scenario: One agent's answer does not set off another
      Given the model answers "@Backend, is Redis right for this? Assistant may know too." for Architect
      When I say "Would Redis do as a cache?" to Architect
      Then Architect's reply contains "right for this"
      And Backend does not reply
      And Assistant does not reply

  Rule: A mention may name a kind of agent

    @mentions
    Scenario: The agent of that kind answers
      Given I am in a channel with ChatModerator and Backend
      When I say "@moderator what is Redis good for?"
      Then ChatModerator replies
      And Backend does not reply

  Rule: Without a mention, an agent answers only what concerns it

    Background:
      Given I am in a channel with Architect, Backend and Assistant

    @fields
    Scenario: A question goes to the agent whose field it is, or whose name it holds
      When I say "What is Redis good for?"
      Then Backend's reply contains "Redis"
      And Architect does not reply
      And Assistant does not reply
      When I say "Does the assistant know Lyon?"
      Then Assistant replies
      And Backend does not reply
      When I say "Is the server room cold?"
      Then Backend does not reply
      And Architect does not reply
      And Assistant does not reply

    @fields
    Scenario: A remark needs no answer, but a question or a request does
      Given my messages carry:
        | type | chat |
      When I say "Redis was slow on Monday."
      Then Backend does not reply
      When I interrupt with "Is Redis slow today?"
      Then Backend replies
      When I say "Explain Redis to me."
      Then Backend replies
      And Backend has replied 2 times

    @fields
    Scenario: A roll call gets two answers, not one from everybody
      When I say "Who is here?"
      Then the reply contains "here"
      And the model has been called 2 times

  Rule: In private, my partner answers everything but commands

    @off-topic
    Scenario: A remark and a mention of somebody else are answered, and a command is not
      Given I am chatting with Backend
      And my messages carry:
        | type | chat |
      When I say "The weather was fine on Monday."
      Then Backend replies
      When I say "Would @Architect agree about the weather?"
      Then Backend's reply contains "weather"
      When I send the command "/help"
      Then the reply contains "Available Commands"
      And Backend does not reply
      When I try to send the command "/no-such-command"
      Then the hub refuses with "Unknown command"
      And Backend has replied 2 times
