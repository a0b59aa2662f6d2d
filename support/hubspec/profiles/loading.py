"""Find a profile, follow `extends`, fill in `${NAME}` and `${NAME:-default}`, and check it."""

import io
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from dotenv.main import DotEnv

from hubspec.errors import BadInput
from hubspec.profiles.project import STARTER, Project
from hubspec.profiles.settings import Profile, ServerSettings
from hubspec.profiles.validation import read_toml, validate
from hubspec.secrets import keep_secret
from hubspec.text.decoding import read_text
from hubspec.text.wording import suggest

Table = dict[str, Any]
_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
_SECRET_NAME = re.compile(
    r"(key|token|secret|password|passwd|authorization|cookie|signature)$", re.IGNORECASE
)
_PUBLIC_KEYS = {"url", "launch", "model", "mode", "kind", "port", "repository", "cassette", "script"}
_PUBLIC_KEYS |= set(ServerSettings.model_fields)


def profile_names(project: Project) -> list[str]:
    return project.names("profiles", "*.toml")


def load_profile(name: str, project: Project, *, url: str | None = None) -> Profile:
    """The profile of that name or path. With `url`, attached to that address instead."""
    path = _locate(name, project, beside=Path.cwd())
    data = _read(path, project, ())
    if url:
        data = _overlay(data, {"target": {"url": url}})
    source = project.show(path)
    return validate(Profile, {**expand(data, source, project=project), "name": path.stem}, source)


def profile_of(data: Table, name: str, project: Project) -> Profile:
    """The profile that a file of that name would give, if it held `data`."""
    if "extends" in data:
        parent = _locate(data["extends"], project, beside=project.root)
        data = _overlay(_read(parent, project, ()), _without(data, "extends"))
    return validate(Profile, {**expand(data, "The profile", project=project), "name": name}, "The profile")


def _locate(name: str, project: Project, *, beside: Path) -> Path:
    if name.endswith(".toml") or "/" in name:
        for folder in (beside, project.root, project.root / "profiles"):
            if (folder / name).is_file():
                return (folder / name).resolve()
        raise BadInput(f"There is no profile at {name}.")
    if path := project.find(f"profiles/{name}.toml"):
        return path
    raise BadInput(f'There is no profile "{name}". {suggest(name, profile_names(project))}')


def _read(path: Path, project: Project, children: tuple[Path, ...]) -> Table:
    if path in children:
        circle = " -> ".join(project.show(each) for each in (*children, path))
        raise BadInput(f"Profiles extend each other in a circle: {circle}.")
    data = read_toml(path)
    if path.parent == STARTER / "profiles" and project.root != STARTER and "known_failures" in data:
        # A shipped profile lists failures of shipped features, of which a project may have only some.
        listed = data["known_failures"]
        data["known_failures"] = [each for each in listed if (project.root / each["file"]).is_file()]
    if "extends" not in data:
        return data
    parent = _locate(str(data.pop("extends")), project, beside=path.parent)
    shipped = STARTER / "profiles" / path.name
    if parent == path and shipped.is_file():
        parent = shipped  # a project's "fast" may build on the "fast" that it hides
    return _overlay(_read(parent, project, (*children, path)), data)


def _overlay(base: Table, changes: Table) -> Table:
    """`changes` on top of `base`, dropping what only made sense for the base's way of reaching the target."""
    old, new = base.get("target"), changes.get("target")
    if isinstance(old, dict) and isinstance(new, dict):
        if new.get("kind", old.get("kind")) != old.get("kind"):
            base = _without(base, "target", "model", "roster", "known_failures")
        elif "url" in new and "launch" not in new and "launch" in old:
            base = _attached(base)
        elif "launch" in new and "launch" not in old:
            base = {**base, "target": _without(old, "url")}
    return _merge(base, changes)


def _attached(launched: Table) -> Table:
    """A running target brings its own model, and timeouts made for a script do not suit it."""
    profile = {
        **_without(launched, "model"),
        "target": _without(launched["target"], "launch", "env", "files"),
    }
    model, timeouts = launched.get("model"), launched.get("timeouts")
    if isinstance(model, dict) and isinstance(timeouts, dict) and model.get("mode") in ("scripted", "replay"):
        profile["timeouts"] = _without(timeouts, "reply", "collaboration", "quiet")
    return profile


def _without(table: Table, *keys: str) -> Table:
    return {key: value for key, value in table.items() if key not in keys}


def _merge(base: Table, changes: Table) -> Table:
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_tables else value
    return merged


def expand(value: Any, source: str, path: tuple[str, ...] = (), *, project: Project | None = None) -> Any:
    """`value` with variables filled in. Secrets met on the way are masked from then on."""
    if isinstance(value, dict):
        return {key: expand(item, source, (*path, key), project=project) for key, item in value.items()}
    if isinstance(value, list):
        return [expand(item, source, path, project=project) for item in value]
    if not isinstance(value, str):
        return value
    text = _VARIABLE.sub(lambda found: _look_up(found, source, path, project), value)
    # A login's `token` says where the token is, and a value in braces is filled in later.
    is_secret = _SECRET_NAME.search(path[-1]) or ("headers" in path and path[-1].lower().endswith("auth"))
    if is_secret and path[-2:] != ("login", "token") and "{" not in text:
        keep_secret(text.removeprefix("Bearer ").removeprefix("Basic "))
    if path[-1] == "url":
        _keep_credentials_secret(text)
    return text


def _look_up(found: re.Match[str], source: str, path: tuple[str, ...], project: Project | None) -> str:
    name, default = found.groups()
    value = os.environ.get(name) or _in_dotenv(name, project or Project.around())
    if not value and default is None:
        raise BadInput(
            f'{source}: "{".".join(path)}" needs the environment variable {name}, which is not set.',
            cure=f"Set it, or add the line {name}=... to the file .env in the project's folder.",
        )
    if _SECRET_NAME.search(name) or not (path[-1] in _PUBLIC_KEYS or path[0] in ("timeouts", "roster")):
        keep_secret(value)
    return value or default


def _in_dotenv(name: str, project: Project) -> str:
    """The file is never loaded into the environment, which other programs would inherit."""
    if not (path := project.root / ".env").is_file():
        return ""
    return DotEnv(None, stream=io.StringIO(read_text(path)), override=False).dict().get(name) or ""


def _keep_credentials_secret(url: str) -> None:
    try:
        parts = urlsplit(url)
    except ValueError:
        return  # reported when the address is validated
    if parts.username or parts.password:
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        keep_secret(password or user)  # a name without a password is a token
        keep_secret(f"{user}:{password}")  # what the Authorization header encodes
    for name, value in parse_qsl(parts.query):
        if _SECRET_NAME.search(name) and "{" not in value:
            keep_secret(value)
