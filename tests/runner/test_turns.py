"""On a hub that is shared, collaborations take turns under -j while other scenarios go on."""

from itertools import pairwise

from harness.hubs import RunningHub, attach

COLLABORATION = """
    Scenario: Team {0}
      Given a team of Architect and Backend
      When I ask the team to "import the old orders"
      Then the collaboration reaches the reviewing phase
      When "team{0}" is raised
      And I wait for "chatted"
"""
CHAT = """
    Scenario: Chat
      Given I wait for "team0"
      When I say "hello"
      Then Assistant replies
      When "chatted" is raised
"""


def test_collaborations_on_an_attached_hub_take_turns(project):
    project.feature("turns", "".join(map(COLLABORATION.format, range(3))) + CHAT)
    with RunningHub(project) as hub:
        attach(project, hub.url)
        ran = project.behave("-j", "4")
    assert ran.outcomes == dict.fromkeys(["Team 0", "Team 1", "Team 2", "Chat"], "passed"), ran.output
    attempts = [ran.scenario(f"Team {number}")["attempts"][0] for number in range(3)]
    for earlier, later in pairwise(attempts):
        assert earlier["started"] + earlier["seconds"] <= later["started"]
