"""Placeholders. A value goes into a request as data, and is never searched for placeholders itself."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote

_PLACEHOLDER = re.compile(r"\{([a-z_]+(?:\.[\w-]+)?)\}", re.IGNORECASE)

LookUp = Callable[[str], Any]


def placeholders_in(*templates: Any) -> set[str]:
    return set(_PLACEHOLDER.findall(json.dumps(templates, default=str)))


def fill_json(template: Any, look_up: LookUp) -> Any:
    """A string that is just one placeholder becomes that value, whatever its type."""
    if isinstance(template, dict):
        return {key: fill_json(item, look_up) for key, item in template.items()}
    if isinstance(template, list):
        return [fill_json(item, look_up) for item in template]
    if not isinstance(template, str):
        return template
    whole = _PLACEHOLDER.fullmatch(template)
    return look_up(whole[1]) if whole else _fill_text(template, look_up)


def fill_url(template: str, look_up: LookUp) -> str:
    return _fill_text(template, lambda name: quote(as_text(look_up(name)), safe=""))


def fill_headers(templates: Mapping[str, str], look_up: LookUp) -> dict[str, str]:
    return {name.lower(): _fill_text(template, look_up) for name, template in templates.items()}


def as_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _fill_text(template: str, look_up: LookUp) -> str:
    return _PLACEHOLDER.sub(lambda found: as_text(look_up(found[1])), template)
