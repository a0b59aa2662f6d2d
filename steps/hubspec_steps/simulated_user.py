"""A model plays the user."""

from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.vocabulary import when


@when("a user who {string} talks for up to {limit} turn(s)", needs=[Need.CHAT, Need.SIMULATED_USER])
def user_talks(scene: Scene, who: str, turns: int) -> None:
    """A model writes my messages until it is done or out of turns. Then check `the reply` or `every reply`.

    When a user who "wants a refund but has lost the receipt" talks for up to 6 turns
    """
    from hubspec.scene.simulated_user import Understudy  # most runs have no simulated user

    scene.part(Understudy).talk(who, turns)
