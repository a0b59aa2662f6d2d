"""How the hub handles my messages, and holding its agents back."""

from collections.abc import Sequence

from hubspec.checks.amounts import Amount
from hubspec.checks.patterns import Pattern
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.scene.handling import Handling
from hubspec.vocabulary import given, pairs, then, when

CHAT = [Need.CHAT]


@given("{agents} is/are online", needs=CHAT)
def are_online(scene: Scene, agents: Sequence[str]) -> None:
    """The scenario is broken without them, although it does not address them.

    Given Architect and Backend are online
    """
    for agent in agents:
        scene.cast.agent(agent)


@when("I put the agents on hold", needs=[Need.INTERJECT])
def hold(scene: Scene) -> None:
    """Interject: replies under way are called off, and nobody speaks until I do.

    When I put the agents on hold
    """
    scene.part(Handling).hold()


@then("{agent} has replied {amount} time(s) since my last action", needs=CHAT)
def has_replied_lately(scene: Scene, agent: str, amount: Amount) -> None:
    """A bare number means exactly that many.

    Then Backend has replied 1 time since my last action
    """
    scene.part(Handling).expect_recent_replies(agent, amount)


@then("{agent} replies or proposes a file change", needs=[Need.WORKSPACE])
def responds(scene: Scene, agent: str) -> None:
    """Either will do, since my last message.

    Then Backend replies or proposes a file change
    """
    scene.part(Handling).expect_reply_or_change(agent)


@then("the hub would route {string} with:", needs=[Need.INTENT], table=pairs, waits=False)
def would_route(scene: Scene, text: str, expected: dict[str, str]) -> None:
    """Ask the router, in the present mode and sharing, without sending it. It gives intent, mode and scope.

    Then the hub would route "review main.go" with:
      | intent | task |
      | mode   | code |
    """
    scene.part(Handling).expect_route(text, expected)


@then("the hub's decision on my message {pattern} has:", needs=[Need.INTENT], table=pairs)
def decided(scene: Scene, pattern: Pattern, expected: dict[str, str]) -> None:
    """What the hub recorded on my last message that matches. Other fields are free.

    Then the hub's decision on my message "go or rust" has:
      | action   | answer |
      | mutation | none   |
    """
    scene.part(Handling).expect_decision(pattern, expected)
