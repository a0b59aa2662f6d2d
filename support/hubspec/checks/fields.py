"""Fields of JSON: in a reply, or among a tool call's arguments."""

import contextlib
import json
import re
from collections.abc import Mapping
from functools import partial
from typing import Any

import jmespath
from hamcrest import all_of, empty, is_not, same_instance
from hamcrest.core.matcher import Matcher
from jmespath.exceptions import JMESPathError
from jmespath.visitor import TreeInterpreter

from hubspec.checks.matchers import Where
from hubspec.checks.worded_matcher import Worded
from hubspec.errors import BadInput, Failed
from hubspec.text.wording import shorten

ABSENT: Any = object()

_FENCED = re.compile(r"\s*```(?:json)?\s*\n(.*)\n\s*```\s*", re.DOTALL | re.IGNORECASE)


class Cells(dict[str, str]):
    """A table of names and values."""

    heading: tuple[str, str] | None = None
    """A first row such as `| name | value |`, which was left out but might be meant as a row."""


def parse(text: str, *, for_fields: bool = False) -> Any:
    """The JSON that `text` is, with or without a code fence around it; else ABSENT.

    `for_fields` raises Failed where a key has two values, so that neither a check nor its negation passes.
    """
    fenced = _FENCED.fullmatch(text)
    try:
        return json.loads(
            fenced[1] if fenced else text,
            parse_constant=_refuse,
            object_pairs_hook=_one_each if for_fields else None,
        )
    except (ValueError, RecursionError):
        return ABSENT


def _refuse(constant: str) -> None:
    raise ValueError(f"Python reads {constant}, but JSON has no such value.")


def _one_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    last = dict(pairs)
    for key, value in pairs:
        if value is not last[key] and json.dumps(value) != json.dumps(last[key]):
            both = " and ".join(
                shorten(json.dumps(each, ensure_ascii=False), 60) for each in (value, last[key])
            )
            raise Failed(f'The JSON has the key "{shorten(key, 60)}" twice, with {both}.')
    return last


def field(data: Any, path: str) -> Any:
    """The value at a key, or at a JMESPath such as `order.items[0].name`; else ABSENT."""
    keys = re.findall(r"[^.\[\]]+", path)
    # Keys need no quotes here, and `items.0` is `items[0]`.
    by_key = ".".join(map(json.dumps, keys))
    by_index = "@" + "".join(f"[{key}]" if key.isdecimal() else f".{json.dumps(key)}" for key in keys)
    for expression in (json.dumps(path), by_key, by_index, path):
        with contextlib.suppress(JMESPathError):
            if (value := jmespath.search(expression, data)) is not None or _is_null(expression, data):
                return ABSENT if _names_what_nothing_has(expression, data) else value
    return ABSENT


class _KeySearch(TreeInterpreter):
    """Notes each key of an expression that is looked for, and whether anything has it."""

    def __init__(self) -> None:
        super().__init__()
        self.found: dict[int, bool] = {}

    def visit_field(self, node: Any, value: Any) -> Any:
        has_it = isinstance(value, dict) and node["value"] in value
        self.found[id(node)] = has_it or self.found.get(id(node), False)
        return value[node["value"]] if has_it else None


def _names_what_nothing_has(expression: str, data: Any) -> bool:
    """JMESPath makes an empty list of `items[*].typo`. An expression with a fallback expects a gap."""
    search = _KeySearch()
    search.visit(jmespath.compile(expression).parsed, data)
    return not all(search.found.values()) and not re.search(r"\|\||not_null", expression)


def _is_null(expression: str, data: Any) -> bool:
    """JMESPath gives null for what is absent too, so it is asked again with every null made false."""
    marked = re.sub(r'("(?:[^"\\]|\\.)*")|null', lambda found: found[1] or "false", json.dumps(data))
    return jmespath.search(expression, json.loads(marked)) is False


def as_values(cells: Mapping[str, str]) -> dict[str, Any]:
    """A cell that is JSON stands for that value, and any other for its text."""
    return {name: cell if (value := parse(cell)) is ABSENT else value for name, cell in cells.items()}


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def readable(result: str) -> str:
    """JSON without its escapes for letters, so that "café" is found in it."""
    try:
        data = parse(result, for_fields=True)
    except Failed:  # written anew, it would lose one of a key's values
        return result
    return result if data is ABSENT or "\\u" not in result else json.dumps(data, ensure_ascii=False)


def differences(data: Any, expected: Mapping[str, str]) -> list[str]:
    """How `data` departs from a table of fields and values. Fields that the table leaves out are free."""
    _refuse_names_across(data, expected)
    found = []
    for path, cell in expected.items():
        value = field(data, path)
        if value is ABSENT:
            found.append(f'no field "{path}"')
        elif not _equal(value, cell):
            found.append(f'"{path}" is {shorten(json.dumps(value, ensure_ascii=False))}, not {cell}')
    if not found and isinstance(expected, Cells) and expected.heading:
        _refuse_unmet_heading(data, *expected.heading)
    return found


def _refuse_names_across(data: Any, expected: Mapping[str, str]) -> None:
    if isinstance(data, dict) and len(expected) > 1:
        (name, cell), *others = expected.items()
        if {name, cell} <= data.keys() and all(field(data, each) is ABSENT for each, _ in others):
            raise BadInput(
                f'The table\'s first row names two fields, "{name}" and "{cell}".',
                cure="Give each field a row of its own, with its name first and then its value.",
            )


def _refuse_unmet_heading(data: Any, name: str, cell: str) -> None:
    """If the data has such a field, the row is no heading. In case it was, a negation fails too."""
    if (value := field(data, name)) is not ABSENT and value != cell:
        raise Failed(
            f'The field "{name}" is {shorten(json.dumps(value, ensure_ascii=False))}, not {cell}.',
            cure="If the table's first row is meant as a heading, write it as | field | value |.",
        )


def _equal(value: Any, cell: str) -> bool:
    """7 stands for the number and for the text, "7" for the text alone, and null or true for no text."""
    return (value == cell and cell not in ("null", "true", "false")) or _fits(value, parse(cell))


def _fits(value: Any, wanted: Any) -> bool:
    """An object leaves other keys free, except for {}, which would then say nothing."""
    if isinstance(wanted, dict) and isinstance(value, dict) and wanted:
        return all(key in value and _fits(value[key], each) for key, each in wanted.items())
    if isinstance(wanted, list) and isinstance(value, list):
        return len(value) == len(wanted) and all(map(_fits, value, wanted))
    return bool(value == wanted) and isinstance(value, bool) == isinstance(wanted, bool)


def has_fields(expected: Mapping[str, str]) -> Matcher[Any]:
    return Where(lambda data: differences(data, expected), empty())


def is_json(expected: Mapping[str, str]) -> Worded:
    def no(text: str) -> str:
        data = parse(text)
        return "is not JSON" if data is ABSENT else f"is JSON, but {'; '.join(differences(data, expected))}"

    matcher = Where(
        partial(parse, for_fields=bool(expected)), all_of(is_not(same_instance(ABSENT)), has_fields(expected))
    )
    return Worded(matcher, "is JSON with those fields" if expected else "is JSON", no)
