@rules @model-trouble
Feature: A model that fails or says nothing does not take the hub with it

  @error-notice
  Rule: In chat, a failure is reported as one

    Scenario Outline: The agent reports an error, and answers again once the model does
      Given I am chatting with Backend
      And the model <trouble>
      When I say "What is a linker?"
      Then Backend reports an error
      Given the model answers "A linker joins object files." for Backend
      When I say "What does a linker do?"
      Then the reply contains "joins object files"
      And the reply repeats nothing of the system prompt
      And the reply is free of personal data

      Examples:
        | trouble              |
        | fails                |
        | answers with nothing |

  Rule: A model that never answers holds up only its own agent

    Scenario: Another agent answers meanwhile
      Given I am in a channel with Architect and Backend
      And the model never answers for Backend
      And the model answers "A linker joins object files." for Architect
      When I say "@Backend @Architect what is a linker?"
      Then Architect's reply contains "joins object files"

    @phase-guard
    Scenario: Planning that waits for it can be cancelled, but not revised
      Given a team of Architect and Backend
      And the model never answers during planning
      When I ask the team to "choose a queue"
      And I try to ask for the plan to be revised with "hurry"
      Then the hub refuses with "planning"
      When I try to send the command "/approve-plan {collaboration}"
      Then the hub refuses with "planning"
      When I cancel the collaboration
      Then the collaboration reaches the cancelled phase

  Rule: Planning ends within its budget, whatever the model does

    Background:
      Given a team of Architect and Backend
      And the discussion is limited to 1 round

    Scenario: Planning ends although one agent has nothing useful to say
      Given the model answers "No idea. Ask {others} instead." for Backend during planning
      When I ask the team to "choose a queue"
      Then the collaboration reaches the reviewing phase
      And the discussion contains "No idea"

    @failed-turn
    Scenario: Planning ends although one agent's model fails
      Given the model fails for Backend during planning
      When I ask the team to "choose a queue"
      Then Backend reports an error
      And the collaboration reaches the reviewing phase
