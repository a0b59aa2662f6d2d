"""What the hub's router makes of my messages."""

from hubspec.checks.patterns import Pattern
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.vocabulary import Check, choice, pairs, then

choice(
    "intent",
    {
        **{name: name for name in ("closure", "casual", "substantive", "task", "meta")},
        "a task": "task",
        "a closure": "closure",
        "a command": "slash",
    },
    reads="(a closure / casual / substantive / a task / meta / a command)",
)


@then(
    "my message is classified as {intent}",
    negation="my message is not classified as {intent}",
    needs=[Need.INTENT],
    waits=False,
)
def is_classified(scene: Scene, intent: str) -> Check:
    """What kind of message the hub takes my last one for. A closure ends a talk, as "thanks" does.

    Then my message is classified as a task
    Then my message is classified as casual
    Then my message is not classified as a closure
    """
    return scene.router.intent(intent)


@then(
    "the hub would route {string} with:",
    negation="the hub would not route {string} with:",
    needs=[Need.INTENT],
    table=pairs,
    waits=False,
)
def would_route(scene: Scene, text: str, expected: dict[str, str]) -> Check:
    """Ask how the hub would treat this message, without sending it. It gives intent, mode and scope.

    Then the hub would route "review main.go" with:
      | intent | task |
      | mode   | code |
    Then the hub would not route "thanks" with:
      | intent | task |
    """
    return scene.router.route(text, expected)


@then(
    "the hub's decision on my message {pattern} has:",
    negation="the hub's decision on my message {pattern} does not have:",
    needs=[Need.INTENT],
    table=pairs,
)
def decided(scene: Scene, pattern: Pattern, expected: dict[str, str]) -> Check:
    """What the hub recorded on my last message that matches. Fields not listed may hold anything.

    Then the hub's decision on my message "go or rust" has:
      | action   | answer |
      | mutation | none   |
    Then the hub's decision on my message "go or rust" does not have:
      | action | edit |
    """
    return scene.router.decision(pattern, expected)
