"""The buttons that come with a reply."""

import re
import unicodedata
from collections.abc import Sequence
from functools import partial

from hubspec.checks import Check, Evidence, Query, Worded
from hubspec.conversation import Sight
from hubspec.errors import Failed
from hubspec.scene.core import Part
from hubspec.targets import capabilities
from hubspec.text.folding import fold
from hubspec.text.reading import shown
from hubspec.text.wording import quoted


class Buttons(Part):
    def offer_all(self, labels: Sequence[str]) -> Check:
        def missing(offered: Sequence[str]) -> list[str]:
            return [each for each in labels if _among(offered, each) is None]

        def no(offered: Sequence[str]) -> str:
            return f"does not offer {quoted(missing(offered), 'or')}: it has {_listed(offered)}"

        yes = f"offers {_listed(labels)}"
        return Check(self._offered(), Worded(lambda offered: not missing(offered), yes, no, lasting=True))

    def offer_any(self, labels: Sequence[str]) -> Check:
        """For a negation, so a label counts whatever decorates it."""

        def found(offered: Sequence[str]) -> list[str]:
            return [each for each in offered if _words(each) in map(_words, labels)]

        no = f"does not offer {quoted(labels, 'or')}"
        matcher = Worded(found, lambda offered: f"offers {_listed(found(offered))}", no, lasting=True)
        return Check(self._offered(), matcher)

    def press(self, label: str) -> None:
        """One of those of the last reply."""
        self._turns.wait_for_reply()
        offered, exchange = self._labels(), self._turns.last
        if (actual := _among(offered, label)) is None:
            raise Failed(f'There is no button "{label}" to press: the reply has {_listed(offered)}.')
        room = self._target.capability(capabilities.Buttons, exchange.room)
        self._turns.send(exchange.room, exchange.addressed, partial(room.press, actual))

    def _offered(self) -> Query[list[str]]:
        def read() -> list[Evidence[list[str]]]:
            reply = self._turns.reply()
            if not any(each.is_reply or each.buttons for each in reply):
                return []
            return [Evidence("The reply", self._labels(), all(each.whole for each in reply))]

        missing = "The reply has neither words nor buttons"
        return Query(read, self._scopes.reply(), sees={Sight.MESSAGES, Sight.BUTTONS}, missing=missing)

    def _labels(self) -> list[str]:
        return [label for each in self._turns.reply() for label in each.buttons]


def _among(offered: Sequence[str], label: str) -> str | None:
    return label if label in offered else next((each for each in offered if fold(each) == fold(label)), None)


def _words(label: str) -> str:
    """Without emoji, markup and closing signs, unless it has nothing else."""
    signs = re.sub(r"\D\ufe0f", "", shown(label))  # some emoji are letters or punctuation
    kept = "".join(each for each in signs if unicodedata.category(each) not in ("So", "Sk", "Me", "Cf"))
    return fold(kept).strip(" .!?→←") or fold(label)


def _listed(labels: Sequence[str]) -> str:
    return f"the button{'s' * (len(labels) > 1)} {quoted(labels)}" if labels else "no buttons"
