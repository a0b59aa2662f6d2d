"""The language of feature files: phrases, subjects and checks, and how a step's words find them.

A module of steps registers each with a decorator. The function takes the scene, then the expression's values.
Its docstring says what it means, and ends with examples. A Then returns a `Check`, which its negation shares:

    @then("{agent} apologises", negation="{agent} does not apologise")
    def apologises(scene: Scene, agent: str) -> Check:
        return Check(scene.replies.reply(agent), contains("sorry"))
"""

from hubspec.checks.verifying import Check
from hubspec.vocabulary.binding import BoundStep, StepText, Vocabulary
from hubspec.vocabulary.parameters import choice, optional, parameter
from hubspec.vocabulary.phrases import Phrase, Registry
from hubspec.vocabulary.tables import Table, columns, pairs

VOCABULARY = Vocabulary()

given = VOCABULARY.phrases.decorator("Given")
when = VOCABULARY.phrases.decorator("When")
then = VOCABULARY.phrases.decorator("Then")
subject = VOCABULARY.subjects.decorator("subject")
check = VOCABULARY.checks.decorator("check")

__all__ = [
    "VOCABULARY",
    "BoundStep",
    "Check",
    "Phrase",
    "Registry",
    "StepText",
    "Table",
    "Vocabulary",
    "check",
    "choice",
    "columns",
    "given",
    "optional",
    "pairs",
    "parameter",
    "subject",
    "then",
    "when",
]
