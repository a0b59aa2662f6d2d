"""What `behave -D NAME=VALUE`, or HUBSPEC_NAME in the environment, says about one run."""

import configparser
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from hubspec.errors import BadInput
from hubspec.processes.places import settings_folders
from hubspec.profiles.project import Project
from hubspec.profiles.validation import read_toml


def _switch(text: str) -> bool:
    if text.lower() not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ValueError("1 or 0")
    return text.lower() in ("1", "true", "yes", "on")


def _whole(least: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ValueError(f"a whole number, at least {least}")
        return int(text)

    return read


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", text)
    if found is None or not 1 <= int(found[1]) <= int(found[2]):
        raise ValueError("I/N with I from 1 to N, such as 2/3")
    return int(found[1]), int(found[2])


READERS: dict[str, Callable[[str], Any]] = {
    "profile": str,
    "url": str,
    "out": str,
    "keep": _switch,
    "verbose": _switch,
    "slowest": _whole(0),
    "event_log": str,
    "rounds": _whole(1),
    "messages": _whole(1),
    "trials": _whole(1),
    "seed": _whole(0),
    "shard": _shard,
    "timings": str,
    "cluster": str,
    "recheck": str,
}


def _configured_defines(project: Project) -> dict[str, str]:
    """behave takes its userdata from the first of these files alone, even if that one has none."""
    folders = [project.root, *settings_folders()]
    names = ("behave.ini", ".behaverc", "setup.cfg", "tox.ini", "pyproject.toml")
    with suppress(BadInput, configparser.Error, UnicodeError, KeyError):  # a run explains a faulty file
        for path in filter(Path.is_file, (folder / name for folder in folders for name in names)):
            if path.suffix != ".toml":
                settings = configparser.ConfigParser()
                settings.read(path, encoding="utf-8")
                return dict(settings["behave.userdata"])
            if (tools := read_toml(path).get("tool")) is not None:
                return dict(tools["behave"]["userdata"])
    return {}


@dataclass(frozen=True)
class Options:
    profile: str = "fast"
    url: str | None = None
    out: str | None = None
    keep: bool = False
    verbose: bool = False
    slowest: int | None = None
    event_log: str | None = None
    rounds: int | None = None
    messages: int | None = None
    trials: int | None = None
    seed: int | None = None
    shard: tuple[int, int] | None = None
    timings: str | None = None
    cluster: str | None = None
    recheck: str | None = None

    @classmethod
    def read(cls, defines: Mapping[str, str], project: Project | None = None) -> Self:
        """A define wins over the environment. Names that are not ours are left to the user's own steps."""
        own_default = (project or Project.around()).root / "profiles/default.toml"
        values: dict[str, Any] = {"profile": "default"} if own_default.is_file() else {}
        for name, reader in READERS.items():
            variable = f"HUBSPEC_{name.upper()}"
            text = str(defines.get(name, os.environ.get(variable, ""))).strip()
            try:
                if text:
                    values[name] = reader(text)
            except ValueError as error:
                given = f"-D {name}" if name in defines else variable
                raise BadInput(f"{given}={text} should be {error}.") from None
        return cls(**values)

    @classmethod
    def for_command(cls, project: Project, **flags: str | None) -> Self:
        """The options that `behave` would use in `project`, if the flags that are given were its defines."""
        defines = _configured_defines(project)
        return cls.read(defines | {name: value for name, value in flags.items() if value}, project)
