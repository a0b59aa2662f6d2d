"""Looking back over a conversation. A pattern picks out messages of mine."""

from collections.abc import Sequence

from hubspec.checks.patterns import Pattern
from hubspec.checks.queries import Quantifier
from hubspec.checks.subjects import Subject
from hubspec.scene import Scene
from hubspec.vocabulary import Check, Table, columns, optional, parameter, subject, then
from hubspec_steps.needs import CHAT


def _corrections(table: Table) -> list[tuple[Pattern, Pattern]]:
    rows = columns("my message", "reply")(table)
    return [(Pattern.checked(row["my message"]), Pattern.checked(row["reply"])) for row in rows]


optional("among_replies", "in replies that match {pattern}")
optional("and_then", "and then {pattern}")
parameter("average", r"\d+(?:\.\d+)?", lambda digits, _: float(digits), reads="N")


@subject("{quantifier} reply to {pattern}", needs=CHAT)
def replies_to(scene: Scene, quantifier: Quantifier, mine: Pattern) -> Subject:
    """Each reply to any message of mine that matches the pattern.

    Then some reply to "make it vegetarian" contains "lentil"
    """
    return scene.history.replies(quantifier, [mine], direct=True)


@subject("{quantifier} reply after {pattern}{and_then}", needs=CHAT)
def replies_after(scene: Scene, quantifier: Quantifier, mine: Pattern, later: Pattern | None) -> Subject:
    """Each reply after my first message that matches. With `and then`, after a later one that does.

    Then no reply after "make it vegetarian" contains "chicken"
    Then some reply after "answer in French" and then "what is next" contains "ensuite"
    """
    return scene.history.replies(quantifier, [mine, later] if later else [mine], direct=False)


@then(
    "these corrections take at most {average} reply/replies on average:",
    negation="these corrections take more than {average} reply/replies on average:",
    needs=CHAT,
    table=_corrections,
)
def are_quick(scene: Scene, most: float, corrections: Sequence[tuple[Pattern, Pattern]]) -> Check:
    """How soon a correction is followed: count from my message to the first reply that matches. Both columns
    hold patterns.

    Then these corrections take at most 1.5 replies on average:
      | my message | reply  |
      | vegetarian | lentil |
    Then these corrections take more than 1 reply on average:
      | my message | reply  |
      | vegetarian | lentil |
    """
    return scene.history.quick_corrections(most, corrections)


@then(
    "a question is asked twice{among_replies}",
    negation="no question is asked twice{among_replies}",
    needs=CHAT,
    negation_waits=True,
)
def asks_twice(scene: Scene, pattern: Pattern | None) -> Check:
    """Whether the agents repeat a question of theirs. Capitals, punctuation and a lead-in do not matter.

    Then a question is asked twice
    Then no question is asked twice
    """
    return scene.history.repeated_question(pattern)
