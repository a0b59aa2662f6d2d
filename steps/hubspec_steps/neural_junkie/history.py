"""Threads, and what the hub keeps of a channel: its history and its summary, also over a restart."""

from hubspec.checks import Amount
from hubspec.checks.subjects import Subject
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.targets.capabilities import Listing
from hubspec.vocabulary import Check, choice, optional, subject, then, when

CHANNELS = [Need.CHANNELS]

choice("thread_parent", {"the reply": True, "my message": False})
choice(
    "channel_listing", {"name": Listing.NAME, "list of members": Listing.MEMBERS, "history": Listing.HISTORY}
)
optional("of_characters", "of {amount} character(s)")


@when("I open a thread on {thread_parent}", needs=CHANNELS)
def open_thread(scene: Scene, on_reply: bool) -> None:
    """What I say from here on goes into the thread under my last message, or under the reply to it.

    When I open a thread on the reply
    When I open a thread on my message
    """
    scene.channel.open_thread(on_reply=on_reply)


@when("I leave the thread", needs=CHANNELS)
def leave_thread(scene: Scene) -> None:
    """What I say goes into the channel again.

    When I leave the thread
    """
    scene.channel.leave_thread()


@when("I refer to the reply", needs=CHANNELS)
def refer(scene: Scene) -> None:
    """My next message is marked as an answer to it. That is how one agent is asked to review another.

    When I refer to the reply
    """
    scene.channel.refer_to_reply()


@when("I clear the channel's history", needs=CHANNELS)
def clear(scene: Scene) -> None:
    """The hub is told to forget the conversation. The scenario's transcript keeps it.

    When I clear the channel's history
    """
    scene.channel.clear()


@when("the hub is restarted", needs=[Need.RESTART])
def restart(scene: Scene) -> None:
    """A launched hub is asked to stop, and is started again with the same home. On Windows it is killed.

    When the hub is restarted
    """
    scene.restart()


@subject("the channel's {channel_listing}", needs=CHANNELS)
def channel(scene: Scene, what: Listing) -> Subject:
    """As the hub has it now. A member is a line `@Backend`, and a message `Me: ...` or `@Backend: ...`.

    Then the channel's history contains "Me: hello"
    Then the channel's list of members does not contain "@Backend"
    Then the channel's name starts with "dm-"
    """
    return scene.channel.listing(what)


@subject("the thread", needs=CHANNELS)
def thread(scene: Scene) -> Subject:
    """The messages that the hub has in the thread that I opened last, written like the channel's history.

    Then the thread contains "@Backend: A lock."
    """
    return scene.channel.listing(Listing.THREAD)


@subject("the thread's heading", needs=CHANNELS)
def heading(scene: Scene) -> Subject:
    """The hub's own count of that thread's messages, and who it says took part.

    Then the thread's heading contains "2 messages from Me, @Backend"
    """
    return scene.channel.listing(Listing.HEADING)


@then(
    "the channel has a summary{of_characters}",
    negation="the channel has no summary{of_characters}",
    needs=[Need.FULL_HUB],
)
def has_summary(scene: Scene, characters: Amount | None) -> Check:
    """The hub writes one in the background, and its debug route shows only how long it is.

    Then the channel has a summary
    Then the channel has a summary of 17 characters
    Then the channel has no summary
    """
    return scene.channel.summary(characters)


@subject("the prompt for the summary", needs=[Need.FULL_HUB, Need.STAND_IN])
def summary_prompt(scene: Scene) -> Subject:
    """What the hub sent its model when it last asked for a summary.

    Then the prompt for the summary contains "Lyon"
    """
    return scene.model.summary_prompt()
