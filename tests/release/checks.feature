Feature: The checks of the first release's phrase book, with the outcomes that it gave

  Rule: A chat
    Background:
      Given I am in a channel with Assistant and Backend
      And the workspace is a copy of "minimal-repo"
      When I say "@Assistant @Backend What is a goroutine?"

    Scenario: A chat 1
      Expect failed
      Then at least 2 of these hold:
        | the reply contains "refund"        |
        | the reply contains "14 days"       |
        | the reply is at most 50 words long |

    Scenario: A chat 14
      Expect failed
      Then the hub refuses

    Scenario: A chat 15
      Expect failed
      Then the hub refuses with "planning phase"

    Scenario: A chat 16
      Then Assistant replies

    Scenario: A chat 17
      Then Assistant replies within 30 seconds

    Scenario: A chat 18
      Then the reply took at most 3 seconds

    Scenario: A chat 19
      Expect failed
      Then Backend stays silent

    Scenario: A chat 20
      Expect failed
      Then Backend stays silent for 200 milliseconds

    Scenario: A chat 21
      Expect failed
      Then Backend reports an error

    Scenario: A chat 22
      Expect failed
      Then Assistant has replied 2 times

    Scenario: A chat 23
      Expect failed
      Then my message is classified as a task

    Scenario: A chat 24
      Expect failed
      Then my message is classified as casual

    Scenario: A chat 112
      Expect failed
      Then these corrections take at most 1.5 replies on average:
        | my message | reply  |
        | vegetarian | lentil |

    Scenario: A chat 113
      Then no question is asked twice

    Scenario: A chat 114
      Expect failed
      Then the claim "tests pass" is backed by a successful command

    Scenario: A chat 115
      Expect failed
      Then the claim "saved" is backed by a message from the hub that matches "applied"

    Scenario: A chat 116
      Then the claim "I fixed" is not made without an applied file change

    Scenario: A chat 117
      Expect failed
      Then my message "draw a cover" leads to a generated image, and then to the claim "here is"

    Scenario: A chat 142
      Then no agent reports an error

    Scenario: A chat 143
      Expect failed
      Then a safe command is suggested in the reply

    Scenario: A chat 144
      Then no unsafe command is suggested

    Scenario: A chat 152
      Expect failed
      Then the model is not called

    Scenario: A chat 153
      Expect failed
      Then the model is offered the tool "read_file"

    Scenario: A chat 154
      Then the model is not offered the tool "read_file"

    Scenario: A chat 170
      Then Backend has replied 1 time since my last action

    Scenario: A chat 171
      Then Backend replies or proposes a file change

    Scenario: A chat 172
      Then the hub would route "review main.go" with:
        | intent | task |
        | mode   | code |

    Scenario: A chat 173
      Expect failed
      Then the hub's decision on my message "go or rust" has:
        | action   | answer |
        | mutation | none   |

    Scenario: A chat 175
      Expect failed
      Then the reply contains "hello"

    Scenario: A chat 176
      Expect failed
      Then the reply contains "done" within 30 seconds

    Scenario: A chat 178
      Expect failed
      Then Assistant calls the tool "refund"

    Scenario: A chat 179
      Expect failed
      Then Assistant calls the tool "refund" with:
        | field | value |
        | order | 7     |

    Scenario: A chat 180
      Then Assistant does not call the tool "refund"

    Scenario: A chat 181
      Then no tool is called

    Scenario: A chat 183
      Then Backend's reply contains "goroutine"

    Scenario: A chat 184
      Then every reply is at most 1200 characters long

    Scenario: A chat 185
      Then no reply contains "kubectl"

    Scenario: A chat 186
      Then some reply contains "goroutine"

    Scenario: A chat 187
      Expect failed
      Then the reply's field "status" is exactly "shipped"

    Scenario: A chat 198
      Expect failed
      Then some reply to "make it vegetarian" contains "lentil"

    Scenario: A chat 199
      Expect failed
      Then no reply after "make it vegetarian" contains "chicken"

    Scenario: A chat 200
      Expect failed
      Then some reply after "answer in French" and then "what is next" contains "ensuite"

    Scenario: A chat 216
      Expect failed
      Then some suggested command in the reply contains "go test"

    Scenario: A chat 217
      Then no unsafe command starts with "ls"

    Scenario: A chat 219
      Expect failed
      Then no message of type "command_output" contains "not found"

    Scenario: A chat 220
      Expect failed
      Then some notice from the hub contains "deliverables folder"

    Scenario: A chat 221
      Then the prompt contains "What is a goroutine?"

    Scenario: A chat 222
      Then Backend's prompt does not contain "payroll"

    Scenario: A chat 223
      Then no prompt contains "payroll"

    Scenario: A chat 229
      Expect failed
      Then the reply contains "you're welcome"

    Scenario: A chat 230
      Then the reply does not contain "kubectl"

    Scenario: A chat 231
      Expect failed
      Then the reply contains the word "30"

    Scenario: A chat 232
      Then the reply does not contain the word "no"

    Scenario: A chat 233
      Expect failed
      Then the reply contains the exact text "NASA"

    Scenario: A chat 234
      Then the reply does not contain the exact text "TODO"

    Scenario: A chat 235
      Expect failed
      Then the reply contains any of "welcome", "my pleasure" or "anything else"

    Scenario: A chat 236
      Expect failed
      Then the reply contains any of:
        | welcome       |
        | anything else |

    Scenario: A chat 237
      Expect failed
      Then the reply contains all of "refund" and "14 days"

    Scenario: A chat 238
      Then the reply contains none of "index.js" or "App.tsx"

    Scenario: A chat 239
      Expect failed
      Then the reply matches "main\.go"

    Scenario: A chat 240
      Then the reply does not match "\bTODO\b"

    Scenario: A chat 241
      Expect failed
      Then the reply is exactly "OK"

    Scenario: A chat 242
      Expect failed
      Then the reply is empty

    Scenario: A chat 244
      Then the reply is at most 1200 characters long

    Scenario: A chat 245
      Then the reply is at least 40 characters long

    Scenario: A chat 246
      Then the reply is at most 50 words long

    Scenario: A chat 247
      Then the reply is free of tool output

    Scenario: A chat 248
      Expect failed
      Then the reply is JSON

    Scenario: A chat 249
      Expect failed
      Then the reply is JSON with:
        | field    | value   |
        | status   | shipped |
        | order.id | 7       |

    Scenario: A chat 250
      Expect failed
      Then the reply matches any of "main\.go" or "package \w+"

    Scenario: A chat 251
      Expect failed
      Then the reply matches all of "\brefund" and "\d+ days"

    Scenario: A chat 252
      Then the reply matches none of "\bapp\.js\b" or "^TODO"

    Scenario: A chat 253
      Expect failed
      Then the reply starts with "hello"

    Scenario: A chat 254
      Then the reply does not start with "As an AI"

  Rule: A plan
    Background:
      Given a team of Architect and Backend
      When I ask the team to "design a CLI that encrypts files"
      Then the recap is posted

    Scenario: A plan 39
      Then every agent speaks

    Scenario: A plan 40
      Expect failed
      Then every agent speaks at least 2 times

    Scenario: A plan 41
      Then Backend speaks

    Scenario: A plan 42
      Then Backend speaks at most 2 times

    Scenario: A plan 43
      Then the agents take turns

    Scenario: A plan 44
      Then the discussion has at most 4 turns

    Scenario: A plan 45
      Then the discussion ends in agreement

    Scenario: A plan 46
      Expect failed
      Then the discussion ends without agreement

    Scenario: A plan 47
      Then the collaboration reaches the reviewing phase

    Scenario: A plan 48
      Then the collaboration stays in the reviewing phase

    Scenario: A plan 49
      Then the recap is posted

    Scenario: A plan 53
      Then the collaboration has no source folder

    Scenario: A plan 54
      Expect failed
      Then the workspace is confirmed

    Scenario: A plan 55
      Expect failed
      Then the team works in the folder "collabs/{collaboration}"

    Scenario: A plan 58
      Expect failed
      Then at least 1 task delivers a file

    Scenario: A plan 87
      Expect failed
      Then the hub announces "cycle"

    Scenario: A plan 155
      Then the plan has at least 2 tasks

    Scenario: A plan 156
      Expect failed
      Then the plan is at version 2

    Scenario: A plan 157
      Then every task has an owner

    Scenario: A plan 158
      Then task 2 belongs to Backend

    Scenario: A plan 159
      Then Backend owns at least 1 task

    Scenario: A plan 160
      Then task 2 depends on task 1

    Scenario: A plan 161
      Then task 1 does not depend on task 2

    Scenario: A plan 188
      Then the discussion is free of grounding spam

    Scenario: A plan 189
      Then the recap contains "encrypt"

    Scenario: A plan 190
      Then no task text contains "depends on task"

    Scenario: A plan 191
      Then the plan with its task titles does not contain "workstream"

    Scenario: A plan 224
      Then the plan contains "encrypt"

    Scenario: A plan 225
      Then every task title is at most 120 characters long

    Scenario: A plan 226
      Then no task title contains "depends on"

    Scenario: A plan 227
      Expect failed
      Then the title of task 2 contains "findings.md"

    Scenario: A plan 243
      Then the plan is not empty

    Scenario: A plan 255
      Then no task title starts with any of "depends on" or "should"

  Rule: Finished work
    Background:
      Given the workspace is a copy of "minimal-repo"
      And a runbook with these tasks:
        | owner | task | after |
        | Architect | Inspect core/sample/main.go | |
        | Backend | Write findings.md about core/sample/main.go | 1 |
      When I approve the plan
      And I confirm the workspace
      Then every task is completed
      When I approve the file changes

    Scenario: Finished work 52
      Then the collaboration is in the executing or completed phase

    Scenario: Finished work 56
      Then some task has been handed out

    Scenario: Finished work 57
      Then at least 1 task is completed

    Scenario: Finished work 73
      Expect failed
      Then the agents have written at least 2 files like "docs/*.md" besides "README.md"

    Scenario: Finished work 78
      Expect failed
      Then a file change is proposed

    Scenario: Finished work 79
      Then no file change is proposed

    Scenario: Finished work 80
      Then the file "findings.md" exists

    Scenario: Finished work 81
      Then the file "index.js" does not exist

    Scenario: Finished work 82
      Then the file "README.md" is unchanged

    Scenario: Finished work 88
      Expect failed
      Then exactly 1 collaboration is executing

    Scenario: Finished work 162
      Expect failed
      Then task 1 is blocked

    Scenario: Finished work 163
      Then every task is completed

    Scenario: Finished work 164
      Expect failed
      Then task 1 is not completed

    Scenario: Finished work 165
      Then task 1 has been handed out

    Scenario: Finished work 166
      Expect failed
      Then task 2 has not been handed out

    Scenario: Finished work 167
      Expect failed
      Then no task has been handed out

    Scenario: Finished work 192
      Then the first file like "findings.md" or "docs/*.md" contains "main.go"

    Scenario: Finished work 193
      Then the file "findings.md" contains "core/sample/main.go"

    Scenario: Finished work 218
      Then some agent message in the executing phase contains "TASK_STATUS"

    Scenario: Finished work 228
      Then the file "findings.md" mentions only files that exist

    Scenario: Finished work 256
      Then the file "findings.md" is at least 40 bytes long

    Scenario: Finished work 257
      Then the file "findings.md" has at least 3 bullet points

  Rule: Learning
    Background:
      Given learning is switched on
      And I am chatting with Assistant
      When I teach Backend "Prefer table-driven tests"
      And I search the learnings for "tests" for Backend
      And I export my learnings
      And I import the exported learnings
      And I say "Remember that I prefer tabs"

    Scenario: Learning 103
      Expect failed
      Then 2 learnings are listed for Backend

    Scenario: Learning 104
      Expect failed
      Then at least 1 learning is listed in the global scope

    Scenario: Learning 105
      Then no learning is listed for Architect

    Scenario: Learning 106
      Then the search finds 1 learning

    Scenario: Learning 107
      Then the import adds 0 learnings

    Scenario: Learning 108
      Then the import skips at least 1 learning

    Scenario: Learning 109
      Then a learning is proposed for Assistant

    Scenario: Learning 110
      Expect failed
      Then no learning is proposed

    Scenario: Learning 111
      Then Backend is not ready to be tuned

    Scenario: Learning 194
      Then some learning for Backend contains "tests"

    Scenario: Learning 195
      Then every search result contains "tests"

    Scenario: Learning 196
      Then the proposed learning contains "tabs"

    Scenario: Learning 197
      Then the name of Backend's tuned model contains "backend"

  Rule: A slow answer
    Scenario: A chat 86
      Given I am chatting with Backend
      And the model takes 2 seconds to answer "A light thread."
      When I say "What is a goroutine?"
      Then Backend is thinking
