"""Which files a new project gets."""

import contextlib
import json
from pathlib import Path
from string import Template

from hubspec.authoring.init import editor, wheel
from hubspec.errors import BadInput, Broken
from hubspec.profiles import Profile, Project, validate
from hubspec.profiles.project import STARTER
from hubspec.scene import Stage
from hubspec.text.wording import suggest

TEMPLATES = Path(__file__).with_name("templates")

_HUB_FEATURES = ("features/chat/greetings.feature", "features/chat/closure.feature")
_SHIPPED = {
    None: (*_HUB_FEATURES, "features/collab", "fixtures/minimal-repo"),
    "hub": (*_HUB_FEATURES, "features/collab/review.feature", "fixtures/minimal-repo"),
    "honcho": ("features/memory",),
    "openai": (),
    "http": (),
}
KINDS = [kind for kind in _SHIPPED if kind]

_EVERY_PROJECT = {
    "README.md": "readme.md",
    "behave.ini": "behave.ini",
    "environment.py": "environment.txt",
    "steps/library.py": "library.txt",
    "fixtures/glossary.toml": "glossary.toml",
    ".gitignore": "gitignore.txt",
    ".github/workflows/hubspec.yml": "workflow.yml",
}


def create(folder: Path, kind: str | None = None, url: str | None = None, model: str = "") -> dict[str, bool]:
    """For each file of the project, whether it was written. One that exists is left as it is."""
    files = _files(kind, url, model)
    try:
        return {name: _write_new(folder / name, content) for name, content in sorted(files.items())}
    except OSError as error:
        raise BadInput(f"Cannot write {error.filename}: {error.strerror}.") from None


def _files(kind: str | None, url: str | None, model: str) -> dict[str, bytes]:
    if kind not in _SHIPPED:
        raise BadInput(f'There are no starters for the kind "{kind}". {suggest(str(kind), KINDS)}')
    if (kind is None) != (url is None):
        raise BadInput(
            "--kind and --url go together.", cure="For example: --kind openai --url http://127.0.0.1:8000/v1"
        )
    texts = {name: _template(source) for name, source in _EVERY_PROJECT.items()} | editor.files()
    texts["requirements.txt"] = Template(_template("requirements.txt")).substitute(wheel=wheel_path())
    texts["profiles/default.toml"] = (
        _profile(kind, url, model) if kind and url else _template("practice.toml")
    )
    if kind != "honcho":
        texts["features/first.feature"] = _template("first.feature")
    shipped = (path for name in _SHIPPED[kind] for path in (STARTER / name, *(STARTER / name).rglob("*")))
    copies = {path.relative_to(STARTER).as_posix(): path.read_bytes() for path in shipped if path.is_file()}
    return {name: text.encode() for name, text in texts.items()} | copies | {wheel_path(): wheel.pack()}


def wheel_path() -> str:
    return f".hubspec/{wheel.name()}"


def _profile(kind: str, url: str, model: str) -> str:
    probe = validate(Profile, {"name": "new", "target": {"kind": kind, "url": url}}, "--url")
    name = "later-hub" if kind == "hub" and _has_later_agents(probe) else kind
    quoted = {"url": url, "model": model or "default"}
    values = {key: json.dumps(value, ensure_ascii=False) for key, value in quoted.items()}
    return Template(_template(f"{name}.toml")).safe_substitute(values)


def _has_later_agents(profile: Profile) -> bool:
    """The agents were renamed after v1.0.0-beta.12, which is assumed if the hub cannot be asked."""
    with (
        contextlib.suppress(Broken),
        Stage(profile, Project(STARTER)) as stage,
        stage.open_scene("init") as scene,
    ):
        return "BackendEngineer" in scene.cast.online()
    return False


def _template(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


def _write_new(path: Path, content: bytes) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True
