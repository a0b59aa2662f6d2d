"""For trying a hub's own rules: its caps, its notices and its channels."""

from hubspec.checks.amounts import Amount
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.scene.hub_life import HubLife
from hubspec.vocabulary import given, parameter, then, when

parameter("how_many", r"[1-9]\d{0,2}", lambda digits, _: int(digits))


@given("{how_many} other collaboration(s) is/are executing", needs=[Need.COLLABORATION, Need.EXCLUSIVE])
def others(scene: Scene, number: int) -> None:
    """Like `another collaboration is executing`, each from a channel of its own.

    Given 2 other collaborations are executing
    """
    for _ in range(number):
        scene.team.start_another(here=False)


@when("I say {string} {how_many} time(s)", needs=[Need.CHAT])
def repeat(scene: Scene, text: str, times: int) -> None:
    """Each after the reply to the one before, to make a conversation long.

    When I say "And then?" 8 times
    """
    for _ in range(times):
        scene.chat.say(text)


@when("I delete the channel and make another with the same name", needs=[Need.CHANNELS])
def remake_channel(scene: Scene) -> None:
    """With the same agents. No other step ever uses a channel's name twice.

    When I delete the channel and make another with the same name
    """
    scene.part(HubLife).remake_channel()


@then("{agent} is thinking", needs=[Need.CHANNELS])
def is_thinking(scene: Scene, agent: str) -> None:
    """The hub shows that it has begun an answer and not finished it. Give the model time, or this is missed.

    Then Backend is thinking
    """
    scene.part(HubLife).expect_thinking(agent)


@then("the hub announces {string}", needs=[Need.COLLABORATION])
def announces(scene: Scene, text: str) -> None:
    """Since my last action, a notice from the hub itself contains this. An agent's words do not count.

    Then the hub announces "cycle"
    """
    scene.part(HubLife).expect_announcement(text)


@then("{amount} collaboration(s) is/are executing", needs=[Need.COLLABORATION], waits=False)
def are_executing(scene: Scene, amount: Amount) -> None:
    """Of those that this scenario started, once the target has settled.

    Then exactly 1 collaboration is executing
    """
    scene.part(HubLife).expect_executing(amount)
