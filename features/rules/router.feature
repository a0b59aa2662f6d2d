@rules @router
Feature: The hub decides how much of the model a message is worth
  Before any model is asked, the hub sorts my message. That decides what the model is shown and may use.

  Rule: Every message has an intent

    Scenario Outline: The hub tells what kind of message it is
      Given I am chatting with Assistant
      When I say "<message>"
      Then my message is classified as <intent>

      @closure
      Examples: Closing words
        | message                      | intent    |
        | thanks, that's all           | a closure |

      @small-talk
      Examples: Small talk
        | message                      | intent |
        | good morning, how are you?   | casual |

      @questions
      Examples: Questions, even after a thank-you
        | message                      | intent      |
        | thanks, but what is a mutex? | substantive |

      @orders
      Examples: Orders
        | message                      | intent |
        | fix the login                | a task |
        | could you review the parser? | a task |

  @closure
  Rule: Closing words are answered without the model

    Scenario Outline: Closing words cost no model call
      Given I am chatting with Assistant
      And the model answers "A goroutine is a lightweight thread."
      When I say "What is a goroutine?"
      Then the reply contains "is a lightweight thread"
      When I say "<closing words>"
      Then Assistant replies
      And the model is not called

      Examples:
        | closing words                |
        | ok thanks                    |
        | I know you said that already |

  @collab-mode
  Rule: A collaboration's channel is in collab mode

    Scenario: There, it does not matter what my message is about
      Given a runbook with these tasks:
        | owner   | task              |
        | Backend | Export the orders |
      Then the hub would route "review core/sample/main.go" with:
        | mode | collab |
      And the hub would route "What is a goroutine good for?" with:
        | mode | collab |
      When I am chatting with Backend
      Then the hub would route "review core/sample/main.go" with:
        | mode | code |
      And the hub would route "What is a goroutine good for?" with:
        | mode | chat |

  Rule: Tools are for a specialist with real work to do in code mode

    Scenario Outline: The model is offered tools
      Given I am chatting with Backend
      And the conversation is in code mode
      When I say "<message>"
      Then the model is offered the tool "read_file"

      @mode
      Examples: The mode that I chose counts, although I name no file
        | message                  |
        | Why is the build so slow? |

    Scenario Outline: The model is offered no tools
      Given I am chatting with <agent>
      And the conversation is in <mode> mode
      When I say "<message>"
      Then the model is not offered the tool "read_file"

      @mode
      Examples: The mode that I chose counts, although I name a file
        | agent   | mode | message                    |
        | Backend | chat | review core/sample/main.go |

      @tool-gate
      Examples: Small talk, and an agent who is no specialist
        | agent     | mode | message                    |
        | Backend   | code | hello                      |
        | Assistant | code | review core/sample/main.go |

  Rule: Small talk gets a short prompt, and a question the full one

    Scenario Outline: Only the full prompt shows the workspace
      Given I am chatting with Backend
      And the workspace is a copy of "minimal-repo"
      And the conversation is in code mode
      When I say "<message>"
      Then the prompt contains "<message>"
      And the prompt <shows or not> "core/sample/main.go"

      @prompt-tier
      Examples: The short prompt
        | message | shows or not     |
        | hello   | does not contain |

      @questions
      Examples: The full prompt
        | message                           | shows or not |
        | How is this project put together? | contains     |

  @history-cap
  Rule: The model sees the end of a conversation, not all of it

    Scenario Outline: Older messages drop out of the prompt
      Given I am chatting with Backend
      And the model answers "Noted."
      And the model answers "They are talking." during a summary
      When I say "Is the old password swordfish?"
      And I say "Is the weather still fine?" <kept> times
      And I say "<message>"
      Then the prompt contains "weather"
      And the prompt does not contain "swordfish"

      Examples:
        | message                 | kept |
        | hello                   | 2    |
        | What should I do first? | 8    |
