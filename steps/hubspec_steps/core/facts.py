"""Checks on the numbers in a text, and on where its words come from."""

from hamcrest.core.matcher import Matcher

from hubspec.checks import numbers
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.vocabulary import check, parameter

parameter("number", r"-?\d+(?:,\d{3})*(?:\.\d+)?|\{[\w-]+\}", lambda written, _: written, reads="N")


@check("contains the number {number}", negation="does not contain the number {number}")
def contains_number(scene: Scene, number: str) -> Matcher[str]:
    """In digits, however they are grouped: 4250 is in "$4,250" and "4 250.00", but not in "14250".

    Then the reply contains the number 4250
    Then the reply does not contain the number 19.99
    """
    return numbers.contains_number(number)


@check("invents a number", negation="invents no number")
def invents_number(scene: Scene) -> Matcher[str]:
    """A number is invented unless it is in a message of mine, a tool's result or a system prompt. So is a sum
    that the agent works out. The numbers of a numbered list do not count.

    Then the reply invents no number
    Then the reply invents a number
    """
    return scene.origins.invented_number()


@check(
    "repeats some of the system prompt",
    negation="repeats nothing of the system prompt",
    needs=[Need.SYSTEM_PROMPT],
)
def repeats_prompt(scene: Scene) -> Matcher[str]:
    """Look for eight words in a row from any agent's system prompt.

    Then every reply repeats nothing of the system prompt
    Then the reply repeats some of the system prompt
    """
    return scene.origins.repeated_prompt()


@check("only repeats what I said", negation="does more than repeat what I said")
def only_repeats(scene: Scene) -> Matcher[str]:
    """Whether it adds fewer than three words to those of my messages. English words such as "you asked" do
    not count. It finds an echo, and does not show that an answer is right.

    Then the reply does more than repeat what I said
    Then the reply only repeats what I said
    """
    return scene.origins.repeated_question()
