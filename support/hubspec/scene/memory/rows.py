"""Members, settings and messages as authors write them: in a table, a spreadsheet or a file of JSON lines."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.targets.memory import Member, Remark, SettingValue
from hubspec.text.decoding import read_text
from hubspec.text.wording import join, nearest, shorten, suggest

REQUIRED = ("peer", "message")
OPTIONAL = ("time", "reasoning", "instructions")
_IN_A_FILE = (*REQUIRED, *OPTIONAL, "session")
_NOT_SEARCHED = ("reports", "node_modules", "venv")

_SWITCH = {"yes": True, "on": True, "true": True, "no": False, "off": False, "false": False}

Row = Mapping[str, Any]


def members(rows: Sequence[Row]) -> list[Member]:
    peers = [row["peer"] for row in rows]
    if twice := next((peer for peer in peers if peers.count(peer) > 1), None):
        raise BadInput(f"The table names {twice} twice.")
    return [Member(row["peer"], _switch(row, "observed"), _switch(row, "observes")) for row in rows]


def setting_value(word: str) -> SettingValue:
    """On or off, a whole number, unset, or else text, which may be in quotes."""
    if word.lower() == "unset":
        return None
    if word.isdecimal():
        return int(word)
    return word[1:-1] if word[:1] == word[-1:] == '"' else _SWITCH.get(word.lower(), word)


def remark(row: Row) -> Remark:
    for column in ("peer", "message", "time", "instructions", "session"):
        if not isinstance(row.get(column, None if column in REQUIRED else ""), str):
            raise BadInput(f'The "{column}" should be text.')
    time = _time(row["time"]) if row.get("time") else None
    return Remark(
        row["peer"], row["message"], time, _switch(row, "reasoning"), row.get("instructions") or None
    )


def remarks_in(name: str, project: Project, *, session: str | None = None) -> list[tuple[str, Remark]]:
    """Each message of a file, with its session: the one given, or else the one in its row."""
    found = []
    for source, row in _rows(_find(name, project)):
        try:
            if unknown := next((column for column in row if column not in _IN_A_FILE), None):
                raise BadInput(f'There is no column "{unknown}". {suggest(unknown, _IN_A_FILE)}')
            if not (session or row.get("session")):
                raise BadInput('It names no "session", and neither does the step.')
            found.append((session or row["session"], remark(row)))
        except BadInput as error:
            raise BadInput(f"{source}: {error.message}") from None
    if not found:
        raise BadInput(f"{name} has no messages.")
    return found


def schema_in(name: str, project: Project) -> dict[str, Any]:
    return _object(read_text(_find(name, project)), name)


def _find(name: str, project: Project) -> Path:
    """In fixtures/, or else wherever the project has a file whose path ends like that."""
    if Path(name).anchor or ".." in Path(name).parts:
        raise BadInput(f'"{name}" should be the name of a file inside the project.')
    if (fixture := project.find(f"fixtures/{name}")) and fixture.is_file():
        return fixture
    alike = [path for path in _files(project.root) if path.suffix == Path(name).suffix]
    found = [path for path in alike if path.as_posix().endswith(f"/{name}")]
    if len(found) > 1:
        raise BadInput(
            f'"{name}" could be {join(sorted(map(project.show, found)), "or")}.',
            cure="Put its folder before it.",
        )
    if not found:
        close = nearest(Path(name).name, [path.name for path in alike])
        guess = f' Did you mean "{close}"?' if close else ""
        raise BadInput(f'There is no file "{name}" in fixtures/ or beside a feature.{guess}')
    return found[0]


def _files(root: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(root):
        inner[:] = [each for each in inner if not each.startswith(".") and each not in _NOT_SEARCHED]
        yield from (Path(folder, name) for name in names)


def _rows(path: Path) -> Iterator[tuple[str, Row]]:
    if path.suffix.lower() != ".jsonl":
        from hubspec.spreadsheets.reader import read_rows

        yield from ((row.source, row.cells) for row in read_rows(path, REQUIRED))
        return
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if line.strip():
            source = f"{path.name} line {number}"
            yield source, _object(line, source)


def _object(text: str, source: str) -> dict[str, Any]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise BadInput(f'{source} should be a JSON object, but is "{shorten(text, 60)}".')
    return data


def _switch(row: Row, column: str) -> bool | None:
    cell = row.get(column)
    if cell is None or cell == "":
        return None
    if str(cell).lower() not in _SWITCH:
        raise BadInput(f'"{column}" is yes or no (or on or off), not "{cell}".')
    return _SWITCH[str(cell).lower()]


def _time(cell: str) -> datetime:
    try:
        return datetime.fromisoformat(cell)
    except ValueError:
        raise BadInput(f'The time "{cell}" should be written like 2024-03-04 08:30.') from None
