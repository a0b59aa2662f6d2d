"""From a TOML file to typed settings, with errors in plain words."""

import re
import tomllib
import typing
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from hubspec.errors import BadInput
from hubspec.text.decoding import read_text
from hubspec.text.wording import suggest

DEEPEST = 100
"""Levels of tables and lists inside each other, in TOML and in the JSON of an answer."""

_DURATION = re.compile(r"(\d+(?:\.\d+)?)\s*(ms|s|sec|seconds?|m|min|minutes?)?", re.IGNORECASE)
_TOML_STRING = r"""\"\"\".*?\"\"\"|'''.*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\n]*"""
_WORD_PROCESSED = rf"({_TOML_STRING})|[“”„]([^“”\n]*)[“”]|[‘’]([^‘’\n]*)[‘’]|[^\S\n]"


class Settings(BaseModel):
    """A table of a TOML file. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


S = TypeVar("S", bound=BaseModel)


def _seconds(value: object) -> float:
    found = _DURATION.fullmatch(str(value).strip())
    if found is None:
        raise ValueError('should be a duration such as "500ms", "90s" or "2m"')
    unit = (found[2] or "s").lower()
    return float(found[1]) * (0.001 if unit == "ms" else 60 if unit.startswith("m") else 1)


Seconds = Annotated[float, BeforeValidator(_seconds)]


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        with suppress(RecursionError):
            if not is_too_deep(data := tomllib.loads(text if text.isascii() else _straighten(text))):
                return data
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} is not valid TOML: {error}.") from None
    raise BadInput(f"{path} is nested more than {DEEPEST} levels deep, which is hubspec's limit.")


def is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(DEEPEST):
        containers = (each for each in level if isinstance(each, dict | list))
        level = [item for each in containers for item in (each.values() if isinstance(each, dict) else each)]
        if not level:
            break
    return any(isinstance(each, dict | list) for each in level)


def _straighten(text: str) -> str:
    """Undo a word processor's quotes and spaces, but not inside strings that are fine as they are."""

    def plain(found: re.Match[str]) -> str:
        intact, double, single = found.groups()
        if double is not None:
            return f'"{double}"'
        return intact or (" " if single is None else f"'{single}'")

    return re.sub(_WORD_PROCESSED, plain, text, flags=re.DOTALL)


def validate(model: type[S], data: Mapping[str, Any], source: str, *, table: str = "") -> S:
    """`data` as a `model`. The error names `source` and every key at fault, below `table`."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first, *others = (_explain(model, fault, table) for fault in error.errors())
        raise BadInput(f"{source}: {first}", details=others) from None


def _explain(model: type[BaseModel], fault: ErrorDetails, table: str) -> str:
    path = fault["loc"]
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in (table, *path) if part != "")
    if fault["type"] == "extra_forbidden":
        return f'unknown key "{key}". {suggest(str(path[-1]), _keys_at(model, path[:-1]))}'
    if fault["type"] == "missing":
        return f'"{key}" is missing.'
    if fault["type"] in ("enum", "literal_error"):
        choices = re.findall(r"'([^']+)'", fault["ctx"]["expected"])
        return f'"{key}" cannot be "{fault["input"]}". {suggest(str(fault["input"]), choices)}'
    complaint = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f'"{key}" {complaint}.' if key else f"{complaint}."


def _keys_at(model: type[BaseModel], path: tuple[int | str, ...]) -> list[str]:
    for part in path:
        if part in model.model_fields:
            model = _model_in(model.model_fields[str(part)].annotation) or model
    return [field.alias or name for name, field in model.model_fields.items()]


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, typing.get_args(annotation))), None)
