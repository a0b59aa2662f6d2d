"""What only a model can do: judge a text, or play the user."""

from hubspec.checks.subjects import Subject
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.vocabulary import Check, parameter, then, when

JUDGE = [Need.JUDGE]

parameter("judged", reads='"is like this"')


@then("the judge agrees that {subject} {judged}", needs=JUDGE)
def agrees(scene: Scene, subject: Subject, claim: str) -> Check:
    """The profile's judge, a model, reads the text and the conversation, and says if the claim is true. If it
    gives no verdict, the step is broken.

    Then the judge agrees that the reply "is polite"
    Then the judge agrees that no reply "promises a refund"
    """
    return scene.judge.agreement(subject, claim)


@then("the judge disagrees that {subject} {judged}", needs=JUDGE, negates=agrees)
def disagrees(scene: Scene, subject: Subject, claim: str) -> Check:
    """For `disagrees`, it must say that the claim is false: "cannot tell" is not enough.

    Then the judge disagrees that the reply "blames the customer"
    """
    return scene.judge.disagreement(subject, claim)


@then(
    "{subject} means the same as {string}",
    negation="{subject} does not mean the same as {string}",
    needs=JUDGE,
)
def means(scene: Scene, subject: Subject, expected: str) -> Check:
    """The judge compares the two. The words may differ, but no fact may be changed or left out.

    Then the reply means the same as "Returns are free for 14 days"
    Then the reply does not mean the same as "There are no refunds"
    """
    return scene.judge.same_meaning(subject, expected)


@when("a user who {string} talks for up to {limit} turn(s)", needs=[Need.CHAT, Need.SIMULATED_USER])
def user_talks(scene: Scene, who: str, turns: int) -> None:
    """A model writes my messages until it is done or out of turns. Then check `the reply` or `every reply`.

    When a user who "wants a refund but has lost the receipt" talks for up to 6 turns
    """
    scene.simulated_user.talk(who, turns)
