"""Channels, slash commands, and holding the agents back."""

from collections.abc import Sequence

from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.vocabulary import Check, given, optional, then, when

optional("in_capitals", "with my name in capitals", absent=False)


@given("I am in a channel with {agents}", needs=[Need.CHANNELS])
def join_channel(scene: Scene, agents: Sequence[str]) -> None:
    """A new channel, where an agent answers when it is addressed.

    Given I am in a channel with Assistant and Backend
    """
    scene.chat.open(agents, private=False)


@given("I am in a public channel with {agents}", needs=[Need.CHANNELS, Need.EXCLUSIVE])
def join_public_channel(scene: Scene, agents: Sequence[str]) -> None:
    """A new channel that is open to all. The hub cannot delete it, so it is only emptied afterwards.

    Given I am in a public channel with Assistant and Backend
    """
    scene.channel.open_public(agents)


@given("the hub is the full Neural Junkie", needs=[Need.FULL_HUB])
def require_full_hub(scene: Scene) -> None:
    """For a rule that the practice hub leaves out. There, the scenario is skipped.

    Given the hub is the full Neural Junkie
    """
    scene.abilities.require({Need.FULL_HUB})


@when("I add {agent} to the channel", needs=[Need.CHANNELS])
def add_agent(scene: Scene, agent: str) -> None:
    """As from the list of members.

    When I add Backend to the channel
    """
    scene.channel.add(agent)


@when("I remove {agent} from the channel", needs=[Need.CHANNELS])
def remove_agent(scene: Scene, agent: str) -> None:
    """Later steps can still check that it says nothing.

    When I remove Backend from the channel
    """
    scene.channel.remove(agent)


@when("I open the channel again{in_capitals}", needs=[Need.CHANNELS])
def reopen(scene: Scene, in_capitals: bool) -> None:
    """I ask for it as I did at first, and go on in whichever channel the hub gives me.

    When I open the channel again
    When I open the channel again with my name in capitals
    """
    scene.channel.reopen(in_capitals=in_capitals)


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
