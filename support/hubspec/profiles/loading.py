"""Find a profile, follow `extends`, and check it."""

from pathlib import Path
from typing import Any

from hubspec.errors import BadInput
from hubspec.profiles.environment import expand
from hubspec.profiles.project import STARTER, Project
from hubspec.profiles.settings import Profile
from hubspec.profiles.validation import read_toml, validate
from hubspec.text.wording import suggest

Table = dict[str, Any]


def profile_names(project: Project) -> list[str]:
    return project.names("profiles", "*.toml")


def load_profile(name: str, project: Project, *, url: str | None = None) -> Profile:
    """The profile of that name or path. With `url`, attached to that address instead."""
    path = _locate(name, project, beside=Path.cwd())
    data = _read(path, project, ())
    if url:
        data = _overlay(data, {"target": {"url": url}})
    source = project.show(path)
    return validate(Profile, {**expand(data, source), "name": path.stem}, source)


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
