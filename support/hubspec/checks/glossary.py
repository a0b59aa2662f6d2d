"""Named sets of patterns, for `is free of tool output`. A project's glossary adds to the one that ships."""

from dataclasses import dataclass
from functools import cache

from hamcrest import is_not, not_none
from hamcrest.core.matcher import Matcher

from hubspec.checks.matchers import Where
from hubspec.checks.patterns import Pattern
from hubspec.checks.worded import Worded
from hubspec.errors import BadInput
from hubspec.profiles import Project, Settings, read_toml, validate
from hubspec.profiles.project import STARTER
from hubspec.text.folding import fold
from hubspec.text.reading import find
from hubspec.text.wording import shorten, suggest

FILE = "fixtures/glossary.toml"


class _Table(Settings):
    contains: tuple[str, ...] = ()
    matches: tuple[str, ...] = ()


@dataclass(frozen=True)
class GlossaryEntry:
    texts: tuple[str, ...]
    patterns: tuple[Pattern, ...]

    def find(self, text: str) -> str | None:
        found = (*(find(each, text) for each in self.texts), *(each.find(text) for each in self.patterns))
        return next(filter(None, found), None)


def is_free_of(name: str, project: Project) -> Matcher[str]:
    known = entries(project)
    if fold(name) not in known:
        raise BadInput(f'{FILE} has no entry "{name}". {suggest(name, known)}')

    search = known[fold(name)].find
    found = Worded(
        Where(search, not_none()),
        lambda text: f'contains "{shorten(search(text) or "", 60)}" ({name}, {FILE})',
        f"is free of {name}",
        wanted=f"contains {name}",
        lasting=True,
        quote=search,
    )
    return is_not(found)


@cache
def entries(project: Project) -> dict[str, GlossaryEntry]:
    found: dict[str, GlossaryEntry] = {}
    for path in dict.fromkeys((STARTER / FILE, project.root / FILE)):
        for name, data in read_toml(path).items() if path.is_file() else ():
            table = validate(_Table, data, FILE, table=name)
            if not (table.contains or table.matches) or not all(map(fold, table.contains)):
                raise BadInput(f'{FILE}: "{name}" needs some text under "contains" or "matches".')
            earlier = found.get(fold(name), GlossaryEntry((), ()))
            patterns = map(Pattern.checked, table.matches)
            found[fold(name)] = GlossaryEntry(
                (*earlier.texts, *table.contains), (*earlier.patterns, *patterns)
            )
    return found
