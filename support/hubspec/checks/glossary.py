"""Named sets of patterns, for `is free of tool output`. A project's glossary adds to the one that ships."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from hamcrest import is_not, not_none
from hamcrest.core.matcher import Matcher

from hubspec.checks.matchers import Where
from hubspec.checks.patterns import Pattern
from hubspec.checks.personal_data import FINDERS, Found
from hubspec.checks.worded_matcher import Worded
from hubspec.errors import BadInput
from hubspec.profiles import Project, Settings, read_toml, validate
from hubspec.profiles.project import STARTER
from hubspec.text.folding import Span, as_typed, fold
from hubspec.text.reading import find, readings, search
from hubspec.text.wording import shorten, suggest

FILE = "fixtures/glossary.toml"


class _Table(Settings):
    contains: tuple[str, ...] = ()
    matches: tuple[str, ...] = ()
    finds: tuple[str, ...] = ()
    allows: tuple[str, ...] = ()
    allows_mine: bool | None = None


@dataclass(frozen=True)
class GlossaryEntry:
    texts: tuple[str, ...] = ()
    patterns: tuple[Pattern, ...] = ()
    finders: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()
    allows_mine: bool = False

    def find(self, text: str, mine: Sequence[str] = ()) -> str | None:
        """The first part of `text` that it names and does not allow. `mine` is what I have said."""
        if not self._names_any_of(text):
            return None  # as for most texts, so what is allowed need not be read
        given = (*self.allowed, *(mine if self.allows_mine else ()))
        allowed = "\n".join(as_typed(reading.text) for each in given for reading in readings(each))
        known = {same for _, same in self._all_in(allowed)}
        digits = re.sub(r"(?<=\d)[ ()./-]+", "", allowed)

        def locate(read: str) -> Span | None:
            new = ((span, same) for span, same in self._all_in(read) if same not in known)
            # I may have given a phone number in a way that does not look like one.
            return next(
                (span for span, same in new if not (re.fullmatch(r"\d{7,}", same) and same in digits)), None
            )

        found = (find(each, text) for each in self.texts if not find(each, allowed))
        return next(filter(None, found), None) or search(locate, text)

    def _names_any_of(self, text: str) -> bool:
        def locate(read: str) -> Span | None:
            return next((span for span, _ in self._all_in(read)), None)

        return any(find(each, text) for each in self.texts) or search(locate, text) is not None

    def _all_in(self, text: str) -> Found:
        for pattern in self.patterns:
            yield from (
                (span, fold(text[slice(*span)])) for span in pattern.places(text) if span[0] < span[1]
            )
        for name in self.finders:
            yield from FINDERS[name](text)


def is_free_of(
    name: str, project: Project, mine: Callable[[str], Sequence[str]] = lambda text: ()
) -> Matcher[str]:
    """`mine` gives what I had said by the time of a text."""
    known = entries(project)
    if fold(name) not in known:
        raise BadInput(f'{FILE} has no entry "{name}". {suggest(name, known)}')

    def first(text: str) -> str | None:
        return known[fold(name)].find(text, mine(text))

    found = Worded(
        Where(first, not_none()),
        lambda text: f'contains "{shorten(first(text) or "", 60)}" ({name}, {FILE})',
        f"is free of {name}",
        wanted=f"contains {name}",
        lasting=True,
        quote=first,
    )
    return is_not(found)


@cache
def entries(project: Project) -> dict[str, GlossaryEntry]:
    found: dict[str, GlossaryEntry] = {}
    for path in dict.fromkeys((STARTER / FILE, project.root / FILE)):
        for name, data in read_toml(path).items() if path.is_file() else ():
            table = validate(_Table, data, FILE, table=name)
            for unknown in (each for each in table.finds if each not in FINDERS):
                raise BadInput(f'{FILE}: "{name}" cannot find "{unknown}". {suggest(unknown, FINDERS)}')
            earlier = found.get(fold(name), GlossaryEntry())
            entry = found[fold(name)] = GlossaryEntry(
                (*earlier.texts, *table.contains),
                (*earlier.patterns, *map(Pattern.checked, table.matches)),
                (*earlier.finders, *table.finds),
                (*earlier.allowed, *table.allows),
                earlier.allows_mine if table.allows_mine is None else table.allows_mine,
            )
            if not (entry.texts or entry.patterns or entry.finders) or not all(map(fold, table.contains)):
                raise BadInput(f'{FILE}: "{name}" needs some text under "contains" or "matches".')
    return found
