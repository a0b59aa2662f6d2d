"""The lines of a feature file that have a syntax of their own: tags, table rows and doc strings."""

import re

from hubspec.gherkin.syntax import FeatureFile, TableRow, WrittenTag
from hubspec.text.wording import count

_FENCES = (re.compile('["“”„‟]{3}'), re.compile("['‘’‚‛]{3}"), re.compile("```"))
_MEDIA_TYPE = re.compile(r"[a-z0-9/+.-]*")
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def tag_words(line: str) -> list[str]:
    return [word.rstrip(",") for word in re.split(r"\s+#", line)[0].replace(",@", " @").split()]


def read_tags(file: FeatureFile, number: int, line: str) -> list[WrittenTag]:
    words = tag_words(line)
    if stray := next((word for word in words if not word.startswith("@") or word == "@"), None):
        closed_up = re.sub(r"\s*=\s*", "=", re.sub(r"@\s+", "@", line))
        if all(word.startswith("@") and word != "@" for word in tag_words(closed_up)):
            file.propose(number, "A tag cannot hold a space.", closed_up, certain=True)
            words = tag_words(closed_up)
        else:
            advice = "Each tag is one word that begins with @, and a line of tags holds nothing else."
            file.report(number, f'"{stray}" is not a tag.', advice)
    return [WrittenTag(name, number) for word in words if word[:1] == "@" for name in word.split("@") if name]


def add_row(file: FeatureFile, number: int, line: str, table: list[TableRow]) -> bool:
    """Add the row to `table`, unless it does not fit."""
    *parts, after = _CELL_BORDER.split(line)[1:]
    width = len(table[0].cells) if table else None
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
    table.append(TableRow(tuple(part.replace("\\|", "|").strip() for part in parts), number))
    return True


def fence_of(line: str) -> re.Pattern[str] | None:
    return next((fence for fence in _FENCES if fence.match(line)), None)


def read_doc_string(file: FeatureFile, number: int, fence: re.Pattern[str]) -> tuple[str, int]:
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
            return "\n".join(line[margin:].rstrip() for line in body), end + 1
    file.report(number, "This doc string is never closed.", 'End it with """ on a line of its own.')
    return "\n".join(file.lines[number:]), len(file.lines)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
