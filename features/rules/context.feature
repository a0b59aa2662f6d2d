@rules @context
Feature: What goes into a prompt depends on the message

  Background:
    Given the hub is the full Neural Junkie
    And the model answers "Noted."
    And the model answers "They are talking." during a summary

  Rule: In private

    Background:
      Given I am chatting with Backend

    Scenario: Every form of closing words is known, and each has its own answer
      When I say "ok   thanks!!"
      Then the reply contains "welcome"
      When I say "ty"
      Then the reply contains "welcome"
      When I say "As I already said, no."
      Then the reply contains "won't repeat"
      When I say "You said that."
      Then the reply contains "won't repeat"
      When I say "Somebody told me that."
      Then the reply contains "won't repeat"
      When I say "You already answered."
      Then the reply contains "won't repeat"
      When I say "You said that, and I did read it to the very end, but it is not of much use to me or to the team now"
      Then the reply contains "won't repeat"
      When I say "You said that, and I did read it to the very end, but it is not of much use to me or to the team now."
      Then the reply contains "Noted"
      When I say "thanks?"
      Then the reply contains "Noted"

    Scenario: The short prompt is for fewer than 25 characters, and for questions about the prompt
      When I say "the weather is very fine"
      Then the prompt contains all of "Respond briefly" and "the weather is very fine"
      When I say "the weather is quite fine"
      Then the prompt does not contain "Respond briefly"
      When I say "Which metadata comes with this message?"
      Then the prompt contains "Respond briefly"
      When I say "What Information comes with this message?"
      Then the prompt contains "Respond briefly"
      When I say "That is all very nice indeed, thank you"
      Then the prompt does not contain "Respond briefly"

    Scenario: The short prompt has two earlier messages, and the full one eight
      Given the model fails during a summary
      When I say "Is the first stop Lyon?"
      And I say "Is the second stop Turin?"
      And I say "Is the third stop Graz?"
      And I say "lovely weather"
      Then the prompt contains all of "Turin" and "Graz"
      And the prompt does not contain "Lyon"
      When I say "What context do you get from me?"
      Then the prompt contains "Graz"
      And the prompt does not contain "Turin"
      When I say "Is the way still long?" 4 times
      Then the prompt contains "Lyon"
      When I say "Is the last stop Brno?"
      Then the prompt contains "Turin"
      And the prompt does not contain "Lyon"

    Scenario: Pasted errors and leaked instructions stay out of the history
      When I say "Error: the disk in Lyon is full"
      And I say "Sorry, I encountered an error in Turin"
      And I say "Grounding: I loaded 3 files in Graz"
      And I say "There was an error: Brno is closed"
      And I say "What do I do now?"
      Then the prompt contains "Brno"
      And the prompt does not contain any of "Lyon", "Turin" or "Graz"

    Scenario: My words say how long the answer should be
      When I say "What is a mutex?"
      Then the prompt contains "Be concise but complete"
      When I say "In SHORT, what is a mutex?"
      Then the prompt contains "Keep your response brief"
      When I say "Can you explain a mutex in short?"
      Then the prompt contains "Be thorough and detailed"

    Scenario: In private, the whole workspace is cut down to its outline
      Given the workspace is a copy of "minimal-repo"
      And I have "core/sample/main.go" open
      And I share the whole workspace
      When I say "How big is this project?"
      Then the prompt contains "core/sample/main.go"
      And the prompt does not contain "func main"

    Scenario: A request to review has the hub look for source files, and a question on abilities does not
      Given the workspace is a copy of "minimal-repo"
      When I say "Can you review things for people?"
      Then the prompt does not contain any of "func main" or "Grounding requirement"
      When I say "Will a review make changes here?"
      Then the prompt does not contain "func main"
      When I say "review it"
      Then the prompt does not contain "func main"
      When I say "Can you show the source code?"
      Then the prompt contains "func main"
      When I say "Please review this project for me."
      Then the prompt contains all of "func main", "Prints the hours" and "I loaded 3 file(s)"

    Scenario: Twelve attachments reach the model, and a thirteenth does not
      Given my messages carry:
        | prompt_attachments | [{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {"content": "Lyon"}, {"content": "Turin"}] |
      When I say "Where do we stop?"
      Then the prompt contains "Lyon"
      And the prompt does not contain "Turin"

    Scenario: The hub's own data is shown when I grant it, except for what was skipped
      Given my messages carry:
        | granted_hub_data_access | {"entries": [{"content": "Lyon"}, {"content": "Turin", "skipped": true}]} |
      When I say "Where do we stop?"
      Then the prompt contains "Lyon"
      And the prompt does not contain "Turin"

    Scenario: A file that I name is shown once, with its line numbers
      Given the workspace is a copy of "minimal-repo"
      When I say "Are `core/sample/main.go` and (core/sample/main.go) the same as core/gone.go?"
      Then the prompt contains the exact text " 15 | func main"
      And the prompt does not match "(?s)func main.*func main"
      When I say "see core/sample/main.go"
      Then the prompt does not contain "func main"

  Rule: In a channel

    Background:
      Given I am in a channel with Assistant and Backend

    Scenario: An agent is told who else is there, and what they have said
      Given the model answers "Try the night train." for Assistant
      When I say "How do I get to Graz?" to Assistant
      And I say "Would you do that?" to Backend
      Then Backend's prompt contains all of "night train" and "- Assistant (assistant)"
      And Backend's prompt does not contain any of "(backend)" or "has joined"
      When I say "Is the last stop Brno?" to Assistant
      Then Assistant's prompt contains all of "Graz" and "Noted."
      And Assistant's prompt does not match any of "(?s)Brno.*Brno" or "has joined"

    Scenario Outline: The agent sees as much of the workspace as I share
      Given the workspace is a copy of "minimal-repo"
      And I have "README.md" open
      And I share the whole workspace
      When I say "How big is this project?" to <agent>
      Then the prompt contains all of "core/sample/main.go", "3 | Prints the hours" and "user is viewing this file"
      Given my messages carry:
        | context_scope | Hint |
      When I say "How old is this project?" to <agent>
      Then the prompt contains "Project: "
      And the prompt does not contain any of "core/sample/main.go" or "Prints the hours"
      Given my messages carry:
        | context_scope | none |
      When I say "How good is this project?" to <agent>
      Then the prompt does not contain any of "Project: " or "Prints the hours"
      Given my messages carry:
        | context_scope | unheard of |
      When I say "How new is this project?" to <agent>
      Then the prompt contains "Prints the hours"

      Examples:
        | agent     |
        | Backend   |
        | Assistant |

    Scenario: Assistant is told how much it can review
      Given the workspace is a copy of "minimal-repo"
      And I have "README.md" open
      When I say "What do you make of it?" to Assistant
      Then the prompt contains "DOCUMENT / CODE REVIEW"
      Given my messages carry:
        | context_scope | hint |
      When I say "Could you proofread my text?" to Assistant
      Then the prompt contains "only a project hint was shared"
      When I say "What is the time in Graz?" to Assistant
      Then the prompt does not contain any of "only a project hint was shared" or "DOCUMENT / CODE REVIEW"

    Scenario Outline: My rules and attachments go with the message that carries them, and with no other
      Given my messages carry:
        | user_rules_markdown | Always answer in Czech.                     |
        | prompt_attachments  | [{"path": "stops.txt", "content": "Turin"}] |
      When I say "Where do we stop?" to <agent>
      Then the prompt contains all of "Always answer in Czech.", "stops.txt" and "1 | Turin"
      Given my messages carry nothing extra
      When I say "Where do we stop next?" to <agent>
      Then the prompt does not contain any of "Czech", "USER-CONFIGURED RULES" or "Turin"

      Examples:
        | agent     |
        | Backend   |
        | Assistant |

  Rule: In a collaboration's channel

    Scenario: Even a few words get the full prompt
      Given a runbook with these tasks:
        | owner   | task           |
        | Backend | Choose a queue |
      When I say "lovely" to Backend
      Then Backend's prompt contains "Your expertise"
      And Backend's prompt does not contain "Respond briefly"
