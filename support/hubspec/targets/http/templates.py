"""Placeholders in a request. A value goes in as data and is never read again."""

import json
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

PLACEHOLDER = re.compile(r"\{([a-z_]+(?:\.[\w-]+)?)\}", re.IGNORECASE)

LookUp = Callable[[str], Any]


def placeholders(template: Any) -> set[str]:
    return set(PLACEHOLDER.findall(json.dumps(template, default=str)))


def fill_json(template: Any, look_up: LookUp) -> Any:
    """A string that is just one placeholder becomes that value, whatever its type."""
    if isinstance(template, dict):
        return {key: fill_json(item, look_up) for key, item in template.items()}
    if isinstance(template, list):
        return [fill_json(item, look_up) for item in template]
    if not isinstance(template, str):
        return template
    whole = PLACEHOLDER.fullmatch(template)
    return look_up(whole[1]) if whole else fill_text(template, look_up)


def fill_text(template: str, look_up: LookUp) -> str:
    return PLACEHOLDER.sub(lambda found: as_text(look_up(found[1])), template)


def fill_url(template: str, look_up: LookUp) -> str:
    return fill_text(template, lambda name: quote(as_text(look_up(name)), safe=""))


def as_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
