"""What a conversation may cost."""

from hubspec.checks import Amount
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.vocabulary import Check, then


@then(
    "the conversation has used {amount} token(s)",
    negation="the conversation has not used {amount} token(s)",
    needs=[Need.TOKENS],
)
def has_used(scene: Scene, amount: Amount) -> Check:
    """Prompts and answers together, as a real model counted them. With a scripted model it is broken.

    Then the conversation has used at most 2000 tokens
    Then the conversation has not used between 1 and 10 tokens
    """
    return scene.budgets.tokens(amount)


@then(
    "the model has been called {amount} time(s)",
    negation="the model has not been called {amount} time(s)",
    needs=[Need.STAND_IN],
)
def has_been_called(scene: Scene, amount: Amount) -> Check:
    """By all agents, in the scenario so far. Calls that failed count, and housekeeping does not.

    Then the model has been called at most 3 times
    Then the model has not been called 2 times
    """
    return scene.budgets.model_calls(amount)


@then(
    "the first word took at most {duration}",
    negation="the first word took more than {duration}",
    needs=[Need.STREAM],
)
def begins_quickly(scene: Scene, seconds: float) -> Check:
    """The time from my last action to the start of a streamed reply. Thinking is no part of the reply.

    Then the first word took at most 1 second
    Then the first word took more than 200 milliseconds
    """
    return scene.budgets.first_word(seconds)
