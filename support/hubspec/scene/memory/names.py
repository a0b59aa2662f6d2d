"""The peers, sessions and scopes of a scenario. A memory service reads any other name as an empty memory."""

import re
from collections.abc import Iterable

from hubspec.errors import Broken
from hubspec.text.typos import typo_of
from hubspec.text.wording import suggest


def mistaken_for(name: str, known: Iterable[str]) -> str | None:
    """The known name of which a new one looks like a slip. "week_2" is no slip for "week_1"."""
    unnumbered = re.sub(r"\d+", "", name)
    return typo_of(name, [each for each in known if re.sub(r"\d+", "", each) != unnumbered])


class Names:
    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._known: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name in self._known

    def add(self, names: Iterable[str]) -> None:
        self._known.update(names)

    def require(self, *names: str | None) -> None:
        for name in names:
            if name is not None and name not in self:
                raise Broken(
                    f'This scenario has no {self._kind} "{name}". {suggest(name, self._known)}'.strip()
                )

    def allow(self, names: Iterable[str]) -> None:
        """Names that a message may introduce in passing: any but a near miss, also of one another."""
        seen = set(self._known)
        for name in names:
            if name not in seen and (meant := mistaken_for(name, seen)):
                raise Broken(
                    f'This scenario has no {self._kind} "{name}". Did you mean "{meant}"?',
                    cure=f'If it is another, first say so: Given a {self._kind} "{name}"',
                )
            seen.add(name)
