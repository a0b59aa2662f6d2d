"""Checks that only a model can make."""

from typing import TYPE_CHECKING

from hubspec.checks.subjects import Subject
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.vocabulary import then

if TYPE_CHECKING:
    from hubspec.scene.judging import Judging

JUDGE = [Need.JUDGE]


@then("the judge agrees that {subject} {string}", needs=JUDGE)
def agrees(scene: Scene, subject: Subject, claim: str) -> None:
    """The profile's judge reads the text, with the conversation as context. Without a verdict it is broken.

    Then the judge agrees that the reply "is polite"
    Then the judge agrees that no reply "promises a refund"
    """
    _judging(scene).expect(subject, claim)


@then("the judge disagrees that {subject} {string}", needs=JUDGE)
def disagrees(scene: Scene, subject: Subject, claim: str) -> None:
    """The judge says that the claim is false. "Cannot tell" is not enough.

    Then the judge disagrees that the reply "blames the customer"
    """
    _judging(scene).expect(subject, claim, agrees=False)


@then("{subject} means the same as {string}", needs=JUDGE)
def means(scene: Scene, subject: Subject, expected: str) -> None:
    """In the judge's view the wording may differ, but no fact is changed or left out.

    Then the reply means the same as "Returns are free for 14 days"
    """
    _judging(scene).expect_meaning(subject, expected)


def _judging(scene: Scene) -> "Judging":
    from hubspec.scene.judging import Judging  # most runs never ask a judge

    return scene.part(Judging)
