"""Which files a new project gets."""

import os
from pathlib import Path
from string import Template

from hubspec.authoring.detection import KEY, Found, detect
from hubspec.authoring.init import editor, wheel
from hubspec.authoring.init.profile import TEMPLATES, profile_for, template
from hubspec.errors import BadInput
from hubspec.profiles.project import STARTER
from hubspec.text.wording import suggest

_TEAMS = ("adk", "a2a", "ag-ui", "langgraph")
_HUB_FEATURES = ("features/chat/greetings.feature", "features/chat/closure.feature")
_SHIPPED: dict[str | None, tuple[str, ...]] = {
    None: (*_HUB_FEATURES, "features/collab", "fixtures/minimal-repo"),
    "hub": (*_HUB_FEATURES, "features/collab/review.feature", "fixtures/minimal-repo"),
    "honcho": ("features/memory",),
    "openai": (),
    "http": (),
    **dict.fromkeys(_TEAMS, ()),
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


def target_of(kind: str | None, url: str | None, model: str = "") -> Found | None:
    """The target is asked only if its kind is not given. None is the practice hub."""
    if kind not in _SHIPPED:
        raise BadInput(f'There are no starters for the kind "{kind}". {suggest(str(kind), KINDS)}')
    if url is None:
        if kind:
            cure = "For example: --kind openai --url http://127.0.0.1:8000/v1"
            raise BadInput("--kind and --url go together.", cure=cure)
        return None
    if kind:
        return Found(kind, url, {"model": model} if kind == "openai" else {})
    return detect(url, model, key=os.environ.get(KEY, ""))


def create(folder: Path, target: Found | None = None) -> dict[str, bool]:
    """For each file of the project, whether it was written. One that exists is left as it is."""
    files = _files(target)
    try:
        return {name: _write_new(folder / name, content) for name, content in sorted(files.items())}
    except OSError as error:
        raise BadInput(f"Cannot write {error.filename}: {error.strerror}.") from None


def is_sample(name: str, text: str) -> bool:
    """Whether a feature, named as from the project's root, is still as hubspec ships it."""
    is_first = name == "features/first.feature"
    sources = [TEMPLATES / "first.feature", TEMPLATES / "team.feature"] if is_first else [STARTER / name]
    return any(each.is_file() and each.read_text(encoding="utf-8") == text for each in sources)


def _files(target: Found | None) -> dict[str, bytes]:
    kind = target.kind if target else None
    texts = {name: template(source) for name, source in _EVERY_PROJECT.items()} | editor.files()
    texts["requirements.txt"] = Template(template("requirements.txt")).substitute(wheel=wheel_path())
    texts["profiles/default.toml"] = profile_for(target) if target else template("practice.toml")
    if kind != "honcho":
        # Where tools run or agents take turns, one message of mine may get several.
        is_team = kind in _TEAMS or bool(target and target.extends)
        texts["features/first.feature"] = template("team.feature" if is_team else "first.feature")
    shipped = (path for name in _SHIPPED[kind] for path in (STARTER / name, *(STARTER / name).rglob("*")))
    copies = {path.relative_to(STARTER).as_posix(): path.read_bytes() for path in shipped if path.is_file()}
    return {name: text.encode() for name, text in texts.items()} | copies | {wheel_path(): wheel.pack()}


def wheel_path() -> str:
    return f".hubspec/{wheel.name()}"


def _write_new(path: Path, content: bytes) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True
