"""Named sets of patterns, for `is free of tool output`. A project's glossary adds to the one that ships."""

from dataclasses import dataclass
from functools import cache

from hubspec.checks.matchers import Finding, TextCheck
from hubspec.checks.patterns import Pattern
from hubspec.errors import BadInput
from hubspec.profiles import Project, Settings, read_toml, validate
from hubspec.profiles.project import STARTER
from hubspec.text.folding import find, fold
from hubspec.text.wording import shorten, suggest

FILE = "fixtures/glossary.toml"


class _Table(Settings):
    contains: tuple[str, ...] = ()
    matches: tuple[str, ...] = ()


@dataclass(frozen=True)
class Entry:
    texts: tuple[str, ...]
    patterns: tuple[Pattern, ...]

    def find(self, text: str) -> str | None:
        found = (*(find(each, text) for each in self.texts), *(each.find(text) for each in self.patterns))
        return next(filter(None, found), None)


def is_free_of(name: str, project: Project) -> TextCheck:
    known = entries(project)
    if fold(name) not in known:
        raise BadInput(f'{FILE} has no entry "{name}". {suggest(name, known)}')

    def examine(text: str) -> Finding:
        if quote := known[fold(name)].find(text):
            return Finding(False, f'contains "{shorten(quote, 60)}" ({name}, {FILE})', quote)
        return Finding(True, f"is free of {name}")

    return TextCheck(f"is free of {name}", examine)


@cache
def entries(project: Project) -> dict[str, Entry]:
    found: dict[str, Entry] = {}
    for path in dict.fromkeys((STARTER / FILE, project.root / FILE)):
        for name, data in read_toml(path).items() if path.is_file() else ():
            table = validate(_Table, data, FILE, table=name)
            if not (table.contains or table.matches) or not all(map(fold, table.contains)):
                raise BadInput(f'{FILE}: "{name}" needs some text under "contains" or "matches".')
            earlier = found.get(fold(name), Entry((), ()))
            patterns = map(Pattern.checked, table.matches)
            found[fold(name)] = Entry((*earlier.texts, *table.contains), (*earlier.patterns, *patterns))
    return found
