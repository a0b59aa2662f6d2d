"""From JSON files to feature files. One bad file loses no other, and no file is overwritten."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hubspec.convert.draft import Draft
from hubspec.convert.fields import Fields
from hubspec.convert.formats import converter_for
from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.runner.loading import inspect_text
from hubspec.text.decoding import read_bytes, read_text


@dataclass(frozen=True)
class Conversion:
    source: Path
    feature: Path
    notes: Sequence[str] = ()
    refusal: str = ""
    """Why nothing was written."""
    faults: Sequence[str] = ()
    """Why behave would not load what was written."""


def convert_files(paths: Sequence[Path], folder: Path) -> Iterator[Conversion]:
    """A folder among `paths` stands for every .json file below it, and its layout is kept."""
    project = Project.around(folder)
    for path in paths:
        if not path.is_dir():
            yield _convert(path, folder / f"{path.stem}.feature", project)
        elif sources := sorted(each for each in path.rglob("*") if each.suffix.lower() == ".json"):
            for source in sources:
                yield _convert(source, folder / source.relative_to(path).with_suffix(".feature"), project)
        else:
            yield Conversion(path, folder, refusal="This folder holds no .json file.")


def _convert(source: Path, feature: Path, project: Project) -> Conversion:
    draft = Draft(source, project)
    try:
        document = _read_json(source)
        fields = Fields(document)
        converter_for(document)(fields, draft)
        draft.note_unknown(fields)
        data_files = {feature.with_name(name): text for name, text in draft.data_files.items()}
        text = draft.text()
        _write({**data_files, feature: text})
        faults = [str(finding) for finding in inspect_text(text, feature.resolve(), project)]
    except BadInput as error:
        return Conversion(source, feature, refusal=str(error))
    return Conversion(source, feature, draft.notes, faults=faults)


def _read_json(source: Path) -> Any:
    text = read_text(source)
    if not text.strip():
        raise BadInput("It is empty.")
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise BadInput(f"It is not JSON: line {error.lineno}, column {error.colno}: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise BadInput("It is nested too deeply, or holds too long a number, to be a scenario.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if repeated := [name for name, times in Counter(name for name, _ in pairs).items() if times > 1]:
        raise BadInput(f'One object gives "{repeated[0]}" twice, so one of the values would be lost.')
    return dict(pairs)


def _write(files: dict[Path, str]) -> None:
    """A file that is already there with the same text is left alone, so converting again is harmless."""
    try:
        contents = {path: text.encode() for path, text in files.items()}
        new = {path: data for path, data in contents.items() if not path.exists() or read_bytes(path) != data}
        if taken := [path for path in new if path.exists()]:
            raise BadInput(f"{taken[0]} exists already.", cure="Delete it, or convert into another folder.")
        for path, data in new.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(data)
    except UnicodeEncodeError:
        raise BadInput("A text holds half a character, which no file can.") from None
    except OSError as error:
        raise BadInput(f"Cannot write {error.filename}: {error.strerror}.") from None
