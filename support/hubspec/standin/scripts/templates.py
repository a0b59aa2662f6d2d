"""A script's replies: Jinja templates over its captures, fitted into a JSON Schema where one is asked for.

Captured text is only ever data.
"""

import functools
import json
from collections.abc import Callable
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta
from jinja2.sandbox import SandboxedEnvironment

from hubspec.errors import Broken
from hubspec.text.wording import join, shorten

_DEEPEST = 8
"""Where a schema that refers to itself is cut off."""


def _brief(text: str, length: int = 120) -> str:
    """`text` on one line, cut at a word, without its closing punctuation."""
    line = " ".join(text.split())
    if len(line) > length:
        line = line[: length + 1].rpartition(" ")[0] or line[:length]
    return line.rstrip(" .,;:!?")


_JINJA = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_JINJA.filters.update(brief=_brief, listed=join)


def names_in(source: str) -> frozenset[str]:
    """The variables that a template reads. Raises ValueError if it is not a template."""
    try:
        return _prepared(source)[1]
    except TemplateSyntaxError as error:
        raise ValueError(f"{str(error.message).rstrip('.')}, in its line {error.lineno}") from None


def render(source: str, value_of: Callable[[str], Any]) -> str:
    template, names = _prepared(source)
    values = {name: value_of(name) for name in names}
    try:
        return template.render(values).strip()
    except Exception as error:  # an expression in a template can raise anything
        raise Broken(
            f'The script\'s template "{shorten(source, 60)}" cannot be filled in: {error}.'
        ) from None


@functools.lru_cache(maxsize=256)
def _prepared(source: str) -> tuple[Template, frozenset[str]]:
    tree = _JINJA.parse(source)
    return _JINJA.from_string(tree), frozenset(meta.find_undeclared_variables(tree))


def as_json(text: str, schema: dict[str, Any]) -> str:
    """`text` itself if it is a JSON object or list; else the smallest value that fits, with `text` in it."""
    try:
        if isinstance(json.loads(text), dict | list):
            return text
    except ValueError:
        pass
    is_open = schema.keys() <= {"type", "title"} and schema.get("type", "object") == "object"
    return json.dumps({"answer": text} if is_open else _example(schema, schema, text, 0), ensure_ascii=False)


def _example(schema: Any, root: dict[str, Any], text: str, depth: int) -> Any:
    schema = _resolved(schema, root)
    if "const" in schema or schema.get("enum"):
        return schema["const"] if "const" in schema else schema["enum"][0]
    kind = schema.get("type", "object" if "properties" in schema else "string")
    kind = next((each for each in kind if each != "null"), "null") if isinstance(kind, list) else kind
    if kind == "object" and depth < _DEEPEST:
        fields = schema.get("properties", {}).items()
        return {name: _example(field, root, text, depth + 1) for name, field in fields}
    if kind == "array":
        length = max(schema.get("minItems", 1), 1) if depth < _DEEPEST - 1 else 0
        return [_example(schema.get("items"), root, text, depth + 1) for _ in range(length)]
    if kind in ("integer", "number"):
        return schema.get("minimum", schema.get("exclusiveMinimum", -1) + 1)
    return {"string": text[: schema.get("maxLength")], "boolean": False}.get(kind)


def _resolved(schema: Any, root: dict[str, Any]) -> dict[str, Any]:
    """`schema` after following references and taking the first of any alternatives that is not null."""
    for _ in range(_DEEPEST):
        if not isinstance(schema, dict):
            break
        if "$ref" in schema:
            path, schema = schema["$ref"].split("/")[1:], root
            for key in path:
                schema = schema.get(key, {})
        elif choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
            schema = next((choice for choice in choices if choice != {"type": "null"}), choices[0])
        else:
            return schema
    return {}
