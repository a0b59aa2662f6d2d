@rules @prompts
Feature: The model is shown what it needs for an answer, and nothing from elsewhere

  Background:
    Given I am chatting with Backend

  Rule: Only words that do nothing but close are kept from the model

    Background:
      Given the model answers "A mutex is a lock."

    @closure
    Scenario: Each kind of closing words gets the hub's own answer
      When I say "What is a mutex?"
      And I say "Thank you!"
      Then the reply contains "welcome"
      When I say "THX"
      Then the reply contains "welcome"
      When I say "You already told me."
      Then the reply contains "won't repeat"
      And the model has been called 1 time

    @closing-words
    Scenario: Words that only resemble closing words reach the model
      When I say "ok"
      Then the reply contains "a lock"
      When I say "Thanks, now tell me about the mutex"
      Then the reply contains "a lock"
      When I say "Explain the mutex once more, thanks"
      Then the reply contains "a lock"
      When I say "You said that already, but why?"
      Then the reply contains "a lock"
      When I say "You said that already, so this time leave the theory out and show me how two workers would share one counter."
      Then the reply contains "a lock"

  Rule: The prompt holds this conversation

    @history-lost
    Scenario: Earlier messages come in order, and the newest comes once
      Given the model answers "Noted."
      And the model answers "They are talking." during a summary
      When I say "Is the first stop Lyon?"
      And I say "Is the second stop Turin?"
      And I say "Is the third stop Graz?"
      Then the prompt matches "(?s)Lyon.*Turin.*Graz"
      And the prompt does not match "(?s)Graz.*Graz"

    @history-lost
    Scenario: The agent is shown its own last answer
      Given the model answers "Try the night train."
      When I say "How do I get to Graz?"
      And I say "Why would that be best?"
      Then the prompt contains "night train"

    @history-lost
    Scenario: Another conversation stays out of it
      Given the model answers "Noted."
      When I say "Is the password swordfish?"
      And I say "Is that a good password?"
      Then the prompt contains "swordfish"
      When I start a new conversation
      And I say "What is a good password?"
      Then the reply contains "Noted"
      And the prompt does not contain "swordfish"

    @error-notice
    Scenario: Error notices and the hub's own words stay out of it
      Given the model fails
      When I say "What is a linker?"
      Then Backend reports an error
      Given the model answers "A linker joins object files." for Backend
      When I send the command "/help"
      And I say "What does it do, then?"
      Then the prompt contains "What is a linker?"
      And the prompt does not contain any of "encountered an error", "Available Commands" or "has joined"

  Rule: The prompt holds as much of the workspace as I share and the message calls for

    Background:
      Given the workspace is a copy of "minimal-repo"
      And the conversation is in code mode
      And the model answers "Noted."

    @prompt-tier
    Scenario: A few words get the short prompt, unless they ask something
      When I say "lovely weather"
      Then the prompt does not contain "core/sample/main.go"
      When I say "Why so?"
      Then the prompt contains "core/sample/main.go"
      When I say "Tell me how the project is laid out"
      Then the prompt contains "core/sample/main.go"
      When I say "What context do you get from me?"
      Then the prompt does not contain "core/sample/main.go"

    @sharing
    Scenario: I choose between nothing, the outline and the open files
      Given I have "core/sample/main.go" open
      And I share no files
      When I say "How big is this project?"
      Then the prompt does not contain "core/sample/main.go"
      Given I share the workspace's outline
      When I say "How old is this project?"
      Then the prompt contains "core/sample/main.go"
      And the prompt does not contain "func main"
      Given I share the open files
      When I say "How good is this project?"
      Then the prompt contains "func main"

    @sharing
    Scenario: A file that I name is read for the model
      When I say "What is in README.md?"
      Then the prompt does not contain "func main"
      When I say "What is in core/sample/main.go?"
      Then the prompt contains "func main"
