"""Buttons, or quick replies, that come with a message."""

from collections.abc import Sequence

from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.vocabulary import Check, then, when

BUTTONS = [Need.BUTTONS]


@then("the reply offers the button(s) {and_list}", needs=BUTTONS)
def offers(scene: Scene, labels: Sequence[str]) -> Check:
    """Each of these, in any order and perhaps among others. Capitals do not matter.

    Then the reply offers the buttons "Yes" and "No"
    """
    return scene.buttons.offer_all(labels)


@then("the reply does not offer the button(s) {list}", needs=BUTTONS, waits=False, negates=offers)
def does_not_offer(scene: Scene, labels: Sequence[str]) -> Check:
    """For `does not offer`, it has none of them.

    Then the reply does not offer the button "Delete"
    """
    return scene.buttons.offer_any(labels).negated()


@when("I press the button {string}", needs=BUTTONS)
def press(scene: Scene, label: str) -> None:
    """It fails if the last reply has no such button.

    When I press the button "Yes"
    """
    scene.buttons.press(label)
