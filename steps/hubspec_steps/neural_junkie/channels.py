"""Channels, slash commands, and holding the agents back."""

from collections.abc import Sequence

from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.vocabulary import Check, given, then, when


@given("I am in a channel with {agents}", needs=[Need.CHANNELS])
def join_channel(scene: Scene, agents: Sequence[str]) -> None:
    """A new channel, where an agent answers when it is addressed.

    Given I am in a channel with Assistant and Backend
    """
    scene.chat.open(agents, private=False)


@when("I delete the channel and make another with the same name", needs=[Need.CHANNELS])
def remake_channel(scene: Scene) -> None:
    """The new one has the same agents. No other step ever uses a channel's name twice.

    When I delete the channel and make another with the same name
    """
    scene.chat.remake_channel()


@when("I send the command {string}", needs=[Need.COMMANDS])
def send_command(scene: Scene, line: str) -> None:
    """A slash command; what the hub answers is `the reply`. `{collaboration}` is the current one's id.

    When I send the command "/collab-status"
    """
    scene.chat.command(line)


@when("I put the agents on hold", needs=[Need.INTERJECT])
def hold(scene: Scene) -> None:
    """Replies under way are called off, and nobody speaks until I do.

    When I put the agents on hold
    """
    scene.chat.hold()


@then("{agent} is thinking", negation="{agent} is not thinking", needs=[Need.CHANNELS])
def is_thinking(scene: Scene, agent: str) -> Check:
    """Whether the hub shows an answer as begun and not finished. Slow the model, or this is missed.

    Then Backend is thinking
    Then Backend is not thinking
    """
    return scene.replies.thinking(agent)
