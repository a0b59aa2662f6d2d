"""A team in which one agent passes the conversation to another."""

from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.scene.chat.acts import Tense
from hubspec.vocabulary import Check, then

HANDOVERS = [Need.HANDOVERS]


@then("{agent} hands over{to_agent}", negation="{agent} does not hand over{to_agent}", needs=HANDOVERS)
def hands_over(scene: Scene, agent: str, to: str | None) -> Check:
    """Whether it passes the conversation on, after my last action.

    Then Triage hands over to Billing
    Then Triage does not hand over
    """
    return scene.handovers.handover(agent, to, Tense.PRESENT)


@then("{agent} has handed over{to_agent}", negation="{agent} has not handed over{to_agent}", needs=HANDOVERS)
def has_handed_over(scene: Scene, agent: str, to: str | None) -> Check:
    """Like `hands over`, for the whole conversation so far.

    Then Triage has handed over to Billing
    Then Triage has not handed over
    """
    return scene.handovers.handover(agent, to, Tense.PERFECT)


@then(
    "{agent} hands over{to_agent} at some point",
    negation="{agent} never hands over{to_agent}",
    needs=HANDOVERS,
)
def ever_hands_over(scene: Scene, agent: str, to: str | None) -> Check:
    """For the whole scenario, so the steps after this one count too.

    Then Triage hands over to Billing at some point
    Then Triage never hands over to Docs
    """
    return scene.handovers.handover(agent, to, Tense.EVER)


@then("{agent} is involved", negation="{agent} is not involved", needs=HANDOVERS)
def is_involved(scene: Scene, agent: str) -> Check:
    """Whether it says anything, calls anything or is handed the conversation, after my last action.

    Then Billing is involved
    Then Docs is not involved
    """
    return scene.handovers.involvement(agent)
