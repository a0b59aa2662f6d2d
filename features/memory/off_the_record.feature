@memory @reproducer
Feature: A message can be off the record
  A reproducer and its control. They differ only in where the private message stands.

  Scenario: A private message at the end is not remembered
    When these messages are posted in "job":
      | peer  | message                       | reasoning |
      | Alice | I ship compilers for a living |           |
      | Alice | I live in the city of Tallinn |           |
      | Alice | I am being treated for asthma | off       |
    Then the memory of Alice contains all of "compilers" and "Tallinn"
    But the memory of Alice does not contain "asthma"

  @known_failure
  Scenario: A private message between two others is not remembered
    Seen on Honcho ddbb90e3, with a scripted model: the deriver hands its model every message from the first
    to the last of a batch, the private one included, and "Alice said: I am being treated for asthma." is stored.

    When these messages are posted in "job":
      | peer  | message                       | reasoning |
      | Alice | I ship compilers for a living |           |
      | Alice | I am being treated for asthma | off       |
      | Alice | I live in the city of Tallinn |           |
    Then the memory of Alice contains all of "compilers" and "Tallinn"
    But the memory of Alice does not contain "asthma"
