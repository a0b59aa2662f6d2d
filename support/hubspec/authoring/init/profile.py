"""The text of a new project's profile."""

import contextlib
import json
import re
from pathlib import Path
from string import Template
from typing import Any

from hubspec.authoring.detection import KEY, Found
from hubspec.errors import Broken
from hubspec.profiles import Profile, Project, validate
from hubspec.profiles.project import STARTER
from hubspec.scene import Stage, check_profile

TEMPLATES = Path(__file__).with_name("templates")
_DEFAULT = "What `behave` talks to unless -D profile=NAME says otherwise."


def template(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


def profile_for(target: Found) -> str:
    """From the kind's template, unless the target has told more than that has room for."""
    probe = validate(Profile, {"name": "new", "target": {"kind": target.kind, "url": target.url}}, "--url")
    if target.kind in ("openai", "hub", "honcho"):
        check_profile(probe, Project(STARTER))
        name = "later-hub" if target.kind == "hub" and _has_later_agents(probe) else target.kind
    elif target.kind == "http" and not (target.keys or target.extends):
        name = "http"
    else:
        headers = f'headers = {{ Authorization = "Bearer ${{{KEY}}}" }}'
        return written_out(target, _DEFAULT, headers if target.needs_key else f"# {headers}")
    values = {"url": _toml(target.url), "model": _toml(target.keys.get("model") or "default")}
    return Template(template(f"{name}.toml")).safe_substitute(values)


def written_out(target: Found, comment: str, *more_keys: str) -> str:
    keys = ({} if target.extends else {"kind": target.kind}) | {"url": target.url, **target.keys}
    if target.kind == "http" and _holds_null(keys.get("body", {})):
        keys["body"] = json.dumps(keys["body"], ensure_ascii=False)
    lines = [
        f"# {comment}",
        *([f"extends = {_toml(target.extends)}"] if target.extends else []),
        "\n[target]",
        *_assignments(keys),
        *more_keys,
        *(["\n[timeouts]", *_assignments(target.timeouts)] if target.timeouts else []),
    ]
    return "\n".join(lines) + "\n"


def _assignments(table: dict[str, Any]) -> list[str]:
    named = ((key if re.fullmatch("[A-Za-z0-9_-]+", key) else _toml(key), table[key]) for key in table)
    return [f"{key} = {_toml(value)}" for key, value in named if value is not None]


def _holds_null(value: Any) -> bool:
    """TOML has none, so such a body is written as JSON."""
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value is None or any(map(_holds_null, inner))


def _toml(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_toml(each) for each in value if each is not None)}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(_assignments(value))} }}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def _has_later_agents(profile: Profile) -> bool:
    """The agents were renamed after v1.0.0-beta.12, which is assumed if the hub cannot be asked."""
    with (
        contextlib.suppress(Broken),
        Stage(profile, Project(STARTER)) as stage,
        stage.open_scene("init") as scene,
    ):
        return "BackendEngineer" in scene.cast.online()
    return False
