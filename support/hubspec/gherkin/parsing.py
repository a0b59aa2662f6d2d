"""Read the lines of a feature file into sections.

behave's own parser stops at the first fault, and takes any line that it does not know for description.
This one reads the same language, notes every fault, and carries on with what was probably meant.
"""

import re

from hubspec.gherkin import escapes
from hubspec.gherkin.keywords import LANGUAGES, Heading, StepLine, keywords_of, language_of
from hubspec.gherkin.misspelt_keywords import LIST_ITEM, Misspelling, MisspellingFinder, StepTypeOf
from hubspec.gherkin.syntax import FeatureFile, Section, SectionKind, TableRow, WrittenStep, WrittenTag
from hubspec.text.wording import count, nearest, shorten

_LANGUAGE = re.compile(r"#\s*language\s*:\s*(\S*)", re.IGNORECASE)
_INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff"
_HOLD_STEPS = (SectionKind.BACKGROUND, SectionKind.SCENARIO, SectionKind.OUTLINE)
_SCENARIOS = (SectionKind.SCENARIO, SectionKind.OUTLINE)
_AS_A_NOTE = "If it is a note, begin it with #."
_FENCES = (re.compile('["“”„‟]{3}'), re.compile("['‘’‚‛]{3}"), re.compile("```"))
_MEDIA_TYPE = re.compile(r"[a-z0-9/+.-]*")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_CLOSED_CELL = re.compile(r"((?:[^\\|]|\\.)*)\|")


def parse(file: FeatureFile, type_of: StepTypeOf) -> None:
    """Fill in `file.feature`, which stays None if there is nothing to read."""
    if _read_language(file):
        _Parser(file, type_of).read()


def _bare(line: str) -> str:
    bare = line.strip()
    return bare if bare.isascii() else bare.strip(_INVISIBLE).strip()


def _read_language(file: FeatureFile) -> bool:
    for number, line in enumerate(map(_bare, file.lines), 1):
        if line and not line.startswith("#"):
            break
        if found := _LANGUAGE.match(line):
            code = found[1].lower().replace("_", "-")
            known = LANGUAGES.get(code) or LANGUAGES.get(code.partition("-")[0])
            if known is None:
                close = nearest(code[:2], LANGUAGES.values(), cutoff=1)
                guess = f'Did you mean "{close}"? ' if close else ""
                advice = f"{guess}`behave --lang-list` shows the codes."
                file.report(number, f'"{found[1]}" is not the code of a language.', advice)
                return False
            file.language = known
    if file.language not in LANGUAGES.values():
        message = f'The setting lang = "{file.language}" is not the code of a language.'
        file.report(0, message, "`behave --lang-list` shows the codes.")
        return False
    return True


class _Parser:
    def __init__(self, file: FeatureFile, type_of: StepTypeOf) -> None:
        self.file = file
        self.type_of = type_of
        self.keywords = keywords_of(file.language)
        self.misspellings = MisspellingFinder(self.keywords, type_of)
        self.number = 0
        self.tags: list[WrittenTag] = []
        self.last_prose = -1

    def read(self) -> None:
        if not self._read_feature_heading():
            return
        while line := self._advance():
            if self.section.steps or self.section.table or self.tags or not self._is_prose(line):
                self._read_line(line)
            else:
                self.section.description.append(line)
                self.last_prose = self.number
        self._drop_tags()

    def _advance(self) -> str:
        line, self.number = self._peek()
        return line

    def _peek(self) -> tuple[str, int]:
        """The next line that is neither blank nor a comment, and its number. Empty at the end."""
        for index in range(self.number, len(self.file.lines)):
            line = _bare(self.file.lines[index])
            if line and not line.startswith("#"):
                return line, index + 1
        return "", len(self.file.lines)

    def _read_feature_heading(self) -> bool:
        while (line := self._advance()).startswith("@"):
            self.tags += _read_tags(self.file, self.number, line)
        heading = self.keywords.heading(line)
        if not line:
            self.file.report(1, "This file holds no feature.", "Write one in it, or delete it.")
            return False
        if heading is None and (language := language_of(line)):
            advice = f'Put "# language: {language}" on the first line.'
            self.file.report(self.number, "The keywords of this file are in another language.", advice)
            return False
        if (
            heading is None
            and (misspelling := self.misspellings.heading(line))
            and isinstance(misspelling.meant, Heading)
        ):
            self._report(misspelling)
            heading = misspelling.meant
        if heading is None or heading.kind is not SectionKind.FEATURE:
            advice = 'Put a line such as "Feature: Greetings" above this one.'
            self.file.report(self.number, "A feature file begins with the name of its feature.", advice)
            return False
        self.feature = self.section = self.file.feature = self._new_section(heading, None)
        return True

    # What may stand between a heading and its first step

    def _is_prose(self, line: str) -> bool:
        wrapped = self._continues_a_sentence(line)
        if line.startswith("@"):
            return self._is_mention(line)
        if self.keywords.heading(line):
            return wrapped and not self._body_follows()
        if step := self.keywords.step(line):
            return not self._is_meant_as_step(step, wrapped)
        if self.misspellings.heading(line) and self._body_follows():
            # Under a scenario's heading, "Background reading is in the wiki" is followed by steps too.
            return self.section.kind in _HOLD_STEPS and not self._is_misspelt_heading(line)
        if line.startswith("|"):
            return self.section.kind is not SectionKind.EXAMPLES
        if self._is_listed(line):
            return False
        misspelling = self.misspellings.step(line) if self.section.kind in _HOLD_STEPS else None
        return misspelling is None or (wrapped and not misspelling.certain and '"' not in line)

    def _is_listed(self, line: str) -> bool:
        """Under a scenario's heading, a list is taken for steps in the author's own words."""
        return self.section.kind in _HOLD_STEPS and LIST_ITEM.match(line) is not None

    def _is_mention(self, line: str) -> bool:
        """Whether a line that begins with @ is a sentence about someone, rather than tags."""
        if all(word.startswith("@") for word in _tag_words(line)):
            return False
        following = self._peek()[0]
        is_above_heading = following.startswith("@") or self.keywords.heading(following)
        return not is_above_heading or (line.endswith((".", "!", "?")) and "=" not in line)

    def _continues_a_sentence(self, line: str) -> bool:
        if not self.section.description or not line[0].islower():
            return False
        if (step := self.keywords.step(line)) and step.type == "and":
            return True
        has_gap = not all(map(_bare, self.file.lines[self.last_prose : self.number]))
        return not has_gap and self.section.description[-1][-1] not in ".!?:"

    def _body_follows(self) -> bool:
        following = self._peek()[0]
        step = self.keywords.step(following)
        if step is None:
            return following.startswith("|") and self.section.kind in _SCENARIOS
        return self.section.kind in _HOLD_STEPS or self.type_of(step.text) is not None

    def _is_misspelt_heading(self, line: str) -> bool:
        misspelling = self.misspellings.heading(line) if ":" in line else None
        return (
            misspelling is not None
            and isinstance(misspelling.meant, Heading)
            and misspelling.meant.kind in _SCENARIOS
        )

    def _is_meant_as_step(self, step: StepLine, wrapped: bool) -> bool:
        if self.section.kind in _HOLD_STEPS and not wrapped:
            return True
        following = self._peek()[0]
        then = self.keywords.step(following)
        if self.type_of(step.text):
            return True
        if self.section.kind in _HOLD_STEPS:  # the rest of a sentence, unless all steps are in lower case
            return '"' in step.text or (then is not None and following[0].islower())
        # A feature's description may say "When a user...", but it does not go on to a line with "Then".
        is_pair = then is not None and then.type == "then" and following[0].isupper()
        return is_pair and step.type != "and" and not wrapped

    # Everything else

    def _read_line(self, line: str) -> None:
        if line.startswith("@"):
            self.tags += _read_tags(self.file, self.number, line)
        elif line.startswith("|"):
            self._add_row(line)
        elif heading := self.keywords.heading(line):
            self._open(self._as_meant(heading))
        elif step := self.keywords.step(line):
            self._add_step(step)
        elif fence := _fence_of(line):
            self._add_doc_string(fence)
        elif misspelling := self.misspellings.heading(line) or self.misspellings.step(line):
            self._report(misspelling)
            if isinstance(misspelling.meant, Heading):
                self._open(misspelling.meant)
            else:
                self._add_step(misspelling.meant)
        elif self._is_listed(line):
            advice = f"Write it as a step that begins with Given, When or Then. {_AS_A_NOTE}"
            self._garbled(f'"{shorten(line, 60)}" is not a step, so it would never run.', advice)
        else:
            advice = f"A step fits on one line, and begins with Given, When, Then, And or But. {_AS_A_NOTE}"
            self._garbled(f'"{shorten(line, 60)}" is neither a step nor a heading.', advice)

    def _as_meant(self, heading: Heading) -> Heading:
        """To Gherkin, "Example:" begins a new scenario."""
        if heading.keyword != "Example" or not self._peek()[0].startswith("|"):
            return heading
        meant = Heading(SectionKind.EXAMPLES, "Examples", heading.name)
        self._report(
            Misspelling(meant, 'The rows of an outline go under "Examples:", with an s.', certain=True)
        )
        return meant

    def _report(self, misspelling: Misspelling) -> None:
        self.file.propose(
            self.number, misspelling.message, str(misspelling.meant), certain=misspelling.certain
        )

    def _garbled(self, message: str, advice: str) -> None:
        self.file.report(self.number, message, advice)
        self.section.garbled = True

    def _drop_tags(self) -> None:
        if self.tags:
            advice = "Put tags just above a Feature, Rule, Scenario or Examples line."
            self.file.report(self.tags[0].line, f"@{self.tags[0].name} applies to nothing here.", advice)
            self.tags = []

    def _new_section(self, heading: Heading, parent: Section | None) -> Section:
        tags, self.tags = self.tags, []
        return Section(heading.kind, heading.keyword, heading.name, self.number, tags, parent)

    def _enclosing(self, *kinds: SectionKind) -> Section | None:
        return next((above for above in reversed(self.section.lineage()) if above.kind in kinds), None)

    def _open(self, heading: Heading) -> None:
        container = self._enclosing(SectionKind.RULE) or self.feature
        if heading.kind is SectionKind.FEATURE:
            self._garbled("A file holds only one feature.", "Move this one to a file of its own.")
            self.tags = []
        elif heading.kind is SectionKind.BACKGROUND:
            self._open_background(heading, container)
        elif heading.kind is SectionKind.EXAMPLES:
            self._open_examples(heading, container)
        else:
            parent = self.feature if heading.kind is SectionKind.RULE else container
            self.section = self._new_section(heading, parent)
            parent.children.append(self.section)

    def _open_background(self, heading: Heading, container: Section) -> None:
        self._drop_tags()
        self.section = self._new_section(heading, container)
        if container.background or container.children:
            advice = "Write one Background, above the first scenario."
            self._garbled("This Background comes too late to apply.", advice)
        else:
            container.background = self.section

    def _open_examples(self, heading: Heading, container: Section) -> None:
        outline = self._enclosing(*_SCENARIOS)
        self.section = self._new_section(heading, outline or container)
        if outline:
            outline.children.append(self.section)
        else:
            advice = "Put it under the steps of a Scenario Outline."
            self._garbled(f'"{heading.keyword}:" belongs to no scenario.', advice)

    def _add_step(self, step: StepLine) -> None:
        self._drop_tags()
        if self.section.kind not in _HOLD_STEPS:
            advice = f'Put a line such as "Scenario: A greeting" above it. {_AS_A_NOTE}'
            self._garbled("This step is in no scenario, so it would never run.", advice)
            self._open(Heading(SectionKind.SCENARIO, "Scenario", ""))
            self.section.garbled = True
        step_type = step.type
        if step_type == "and":
            earlier = self.section.steps or self.section.background_steps()
            step_type = earlier[-1].type if earlier else "given"
        self.section.steps.append(WrittenStep(self.number, step.keyword, step_type, step.text))

    def _add_row(self, line: str) -> None:
        self._drop_tags()
        if self.section.kind is SectionKind.EXAMPLES:
            table = self.section.table
        elif self.section.steps:
            table = self.section.steps[-1].table
        else:
            return self._garbled("This table belongs to no step.", "Put it under a step, or under Examples.")
        if not _add_row(self.file, self.number, line, table):
            self.section.garbled = True
        return None

    def _add_doc_string(self, fence: re.Pattern[str]) -> None:
        self._drop_tags()
        text, last_line = _read_doc_string(self.file, self.number, fence)
        if self.section.steps and self.section.steps[-1].doc_string is None:
            self.section.steps[-1].doc_string = text
        else:
            self._garbled("This doc string belongs to no step.", "A step takes one, just under it.")
        self.section.garbled |= last_line == len(self.file.lines)
        self.number = last_line


def _tag_words(line: str) -> list[str]:
    return [word.rstrip(",") for word in re.split(r"\s+#", line)[0].replace(",@", " @").split()]


def _read_tags(file: FeatureFile, number: int, line: str) -> list[WrittenTag]:
    words = _tag_words(line)
    if stray := next((word for word in words if not word.startswith("@") or word == "@"), None):
        closed_up = re.sub(r"\s*=\s*", "=", re.sub(r"@\s+", "@", line))
        if all(word.startswith("@") and word != "@" for word in _tag_words(closed_up)):
            file.propose(number, "A tag cannot hold a space.", closed_up, certain=True)
            words = _tag_words(closed_up)
        else:
            advice = "Each tag is one word that begins with @, and a line of tags holds nothing else."
            file.report(number, f'"{stray}" is not a tag.', advice)
    return [WrittenTag(name, number) for word in words if word[:1] == "@" for name in word.split("@") if name]


def _add_row(file: FeatureFile, number: int, line: str, table: list[TableRow]) -> bool:
    """Add the row to `table`, unless it does not fit."""
    width = len(table[0].cells) if table else None
    parts, after = _split_row(line, width)
    is_comment = after.lstrip().startswith("#") and parts and width in (None, len(parts))
    if after and not is_comment:
        parts.append(after)
        file.propose(
            number, "This row does not end with |.", f"{line} |", certain=width in (None, len(parts))
        )
    if not parts or width not in (None, len(parts)):
        message = (
            f"This row has {count(len(parts), 'cell')}, but the table has {count(width or 1, 'column')}."
        )
        file.report(number, message, r"For a | inside a cell, write \|.")
        return False
    table.append(TableRow(tuple(map(escapes.cell, parts)), number, tuple(map(escapes.cell_as_typed, parts))))
    return True


def _split_row(line: str, width: int | None) -> tuple[list[str], str]:
    r"""The cells, and what follows them. `\\|` ends a cell only where the row would not fit otherwise."""
    *parts, after = _CELL_BORDER.split(line)[1:]
    if (after or width not in (None, len(parts))) and "\\\\|" in line:
        closed = _CLOSED_CELL.findall(line[1:])
        if "|".join(["", *closed, ""]) == line and width in (None, len(closed)):
            return closed, ""
    return parts, after


def _fence_of(line: str) -> re.Pattern[str] | None:
    return next((fence for fence in _FENCES if fence.match(line)), None)


def _read_doc_string(file: FeatureFile, number: int, fence: re.Pattern[str]) -> tuple[str, int]:
    """The text of the doc string that opens at line `number`, and the number of its last line."""
    opening = file.lines[number - 1]
    beside = opening.strip()[3:].strip()
    if not _MEDIA_TYPE.fullmatch(beside):
        advice = 'Put each """ on a line of its own, with the text between them.'
        file.report(number, "Text beside the quotes that open a doc string would be lost.", advice)
        if fence.fullmatch(beside[-3:]):
            return beside[:-3], number
    for end in range(number, len(file.lines)):
        if fence.fullmatch(file.lines[end].strip()):
            body = file.lines[number:end]
            margin = min(_indent(line) for line in (opening, *body) if line.strip())
            text = "\n".join(line[margin:].rstrip() for line in body)
            return escapes.doc_string(text, opening.strip()[:3]), end + 1
    file.report(number, "This doc string is never closed.", 'End it with """ on a line of its own.')
    return "\n".join(file.lines[number:]), len(file.lines)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
