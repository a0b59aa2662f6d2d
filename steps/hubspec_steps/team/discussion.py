"""What a team says. "Is posted" counts from my last action."""

from hubspec.checks.amounts import SOME, Amount
from hubspec.checks.queries import Quantifier
from hubspec.checks.subjects import Subject
from hubspec.scene import Scene
from hubspec.vocabulary import Check, optional, subject, then
from hubspec_steps.needs import TEAMWORK

optional("how_often", "{amount} time(s)", absent=SOME, reads="[N times]")


@then(
    "{quantifier} agent speaks{how_often}",
    negation="{quantifier} agent does not speak{how_often}",
    needs=TEAMWORK,
)
def all_speak(scene: Scene, quantifier: Quantifier, amount: Amount) -> Check:
    """Whether members of the team take a turn in the discussion, or that many turns, such as `at least 2`.
    Recaps and error notices do not count.

    Then every agent speaks
    Then every agent speaks at least 2 times
    Then some agent does not speak
    Then some agent does not speak 2 times
    """
    return scene.discussion.speech(quantifier, amount)


@then("{agent} speaks{how_often}", negation="{agent} does not speak{how_often}", needs=TEAMWORK)
def speaks(scene: Scene, agent: str, amount: Amount) -> Check:
    """Whether that member of the team takes a turn, or that many turns, such as `at most 2`.

    Then Backend speaks
    Then Backend speaks at most 2 times
    Then Backend does not speak
    Then Backend does not speak 3 times
    """
    return scene.discussion.speech(agent, amount)


@then("the agents take turns", negation="the agents do not take turns", needs=TEAMWORK)
def take_turns(scene: Scene) -> Check:
    """Taking turns means that in planning nobody speaks twice in a row, or twice in one round.

    Then the agents take turns
    Then the agents do not take turns
    """
    return scene.discussion.turn_taking()


@then(
    "the discussion has {amount} turn(s)",
    negation="the discussion does not have {amount} turn(s)",
    needs=TEAMWORK,
)
def has_turns(scene: Scene, amount: Amount) -> Check:
    """Count the turns of all the agents in planning.

    Then the discussion has at most 4 turns
    Then the discussion does not have 1 turn
    """
    return scene.discussion.length(amount)


@then("the discussion ends in agreement", needs=TEAMWORK)
def agrees(scene: Scene) -> Check:
    """Planning ends because everyone agrees.

    Then the discussion ends in agreement
    """
    return scene.discussion.ending("converged")


@then("the discussion ends without agreement", needs=TEAMWORK, negates=agrees)
def disagrees(scene: Scene) -> Check:
    """Without agreement, it ends because its rounds or messages are used up.

    Then the discussion ends without agreement
    """
    return scene.discussion.ending("budget_exhausted")


@then("the recap is posted", negation="the recap is not posted", needs=TEAMWORK)
def recap_is_posted(scene: Scene) -> Check:
    """Whether an agent sums up, after planning or the last task. One that the hub gave up on fails.

    Then the recap is posted
    Then the recap is not posted
    """
    return scene.discussion.new_recap()


@subject("the discussion", needs=TEAMWORK)
def discussion(scene: Scene) -> Subject:
    """The agents' turns, all together. An error notice among them fails the step.

    Then the discussion is free of grounding spam
    """
    return scene.discussion.text()


@subject("the recap", needs=TEAMWORK)
def recap(scene: Scene) -> Subject:
    """The latest summing-up by an agent.

    Then the recap contains "encrypt"
    """
    return scene.discussion.recap()
