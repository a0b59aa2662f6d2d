"""A feature file in the making: one scenario, the notes on what it leaves out, and its data files."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hubspec.convert import gherkin
from hubspec.convert.fields import Fields
from hubspec.convert.gherkin import Rows, Value
from hubspec.errors import BadInput
from hubspec.profiles import Project


class Draft:
    """In a step's wording, each `{}` takes one value. Text is quoted; see `gherkin` for the other kinds.

    draft.when("I say {} to {}", text, gherkin.name(agent))
    draft.then("the reply matches any of {}", Items(patterns), within=90)
    """

    def __init__(self, source: Path, project: Project) -> None:
        self.source = source
        self.project = project
        self.name = source.stem
        self.description = ""
        self.tags: list[str] = []
        self.last_step = ""
        self.notes: list[str] = []
        self.data_files: dict[str, str] = {}
        self._lines: list[str] = []
        self._keywords: list[str] = []
        self._is_leaving_out = False

    def __len__(self) -> int:
        """The scenario's lines so far, comments included."""
        return len(self._lines)

    def given(self, wording: str, *values: Value, table: Rows = ()) -> None:
        self._add("Given", gherkin.step(wording, values, table))

    def arrange(self, wording: str, *values: Value, table: Rows = ()) -> None:
        """A Given while nothing has happened yet, and a When after that."""
        add = self.given if set(self._keywords) <= {"Given"} else self.when
        add(wording, *values, table=table)

    def when(self, wording: str, *values: Value, table: Rows = ()) -> None:
        self._add("When", gherkin.step(wording, values, table))

    def then(self, wording: str, *values: Value, table: Rows = (), within: float | None = None) -> None:
        if within:
            wording += f" within {gherkin.duration(within)}"
        self._add("Then", gherkin.step(wording, values, table))

    def comment(self, text: str) -> None:
        self._lines += gherkin.comment(text)

    def note(self, text: str) -> None:
        """Say what was left out or changed: in a comment at this place, and in the summary."""
        self.notes.append(gherkin.one_line(text))
        self.comment(text)

    @contextmanager
    def leaving_out(self, what: str | None) -> Iterator[None]:
        """Steps written inside become comments, for the user to enable. With None, they stay steps."""
        outer = self._is_leaving_out
        if what and not outer:
            self.notes.append(f"Not carried over: {what}.")
            self._lines += gherkin.comment(f"Not carried over: {what}. To require it:")
            self._is_leaving_out = True
        yield
        self._is_leaving_out = outer

    def note_unknown(self, fields: Fields) -> None:
        for sentence in fields.unknown():
            self.note(sentence)

    def each(self, steps: Iterable[Fields]) -> Iterator[Fields]:
        """Go through the source's steps, noting the unknown fields of each where it stood."""
        for step in steps:
            yield step
            self.note_unknown(step)

    def data_file(self, ending: str, text: str) -> str:
        """Put `text` beside the feature, in a file whose name ends like `messages.csv`. Returns the name."""
        name, number = f"{self.source.stem}.{ending}", 1
        while name in self.data_files:
            number += 1
            name = f"{self.source.stem}.{number}.{ending}"
        self.data_files[name] = text
        return name

    def text(self) -> str:
        if "Then" not in self._keywords:
            raise BadInput("It checks nothing, so it could only ever pass.", details=self.notes)
        name = gherkin.one_line(self.name)
        title = " ".join(name.replace("-", " ").replace("_", " ").split())
        lines = [
            *_tag_line(self.tags),
            f"Feature: {title[:1].upper()}{title[1:]}",
            *_indented(gherkin.description(self.description)),
            "",
            *_indented([*_tag_line([name]), f"Scenario: {name}", *_indented(self._lines)]),
        ]
        return "\n".join(lines) + "\n"

    def _add(self, keyword: str, lines: list[str]) -> None:
        if self._is_leaving_out:
            self._lines += [f"#   {line}".rstrip() for line in (f"{keyword} {lines[0]}", *lines[1:])]
            return
        shown = "And" if self._keywords[-1:] == [keyword] else keyword
        self._keywords.append(keyword)
        self.last_step = lines[0]
        self._lines += [f"{shown} {lines[0]}", *lines[1:]]


def _tag_line(names: Iterable[str]) -> list[str]:
    tags = [tag for tag in dict.fromkeys(map(gherkin.tag, names)) if tag != "@"]
    return [" ".join(tags)] if tags else []


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" if line else "" for line in lines]
