"""A folder that agents may look into, and the tools with which they do."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from hubspec.practice.wire import Json, Refusal, text_at

FILES_LISTED = 200
CHARACTERS_READ = 6000


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def at(cls, path: str) -> "Workspace | None":
        """The workspace at an absolute path, if a folder is there."""
        exists = Path(path).is_absolute() and os.path.isdir(path)  # noqa: PTH112 (never raises)
        return cls(Path(path).resolve()) if exists else None

    def resolve(self, path: str) -> Path:
        """Where a path really leads, through `..` and symbolic links."""
        try:
            return (self.root / path).resolve()
        except (OSError, RuntimeError, ValueError):
            raise Refusal(f"not a usable path: {path!r}") from None

    def locate(self, path: str) -> Path:
        target = self.resolve(path)
        if self.root not in target.parents:
            raise Refusal(f"path outside workspace: {path}")
        return target

    def files(self) -> list[str]:
        return list(islice(self._walk(), FILES_LISTED))

    def read(self, path: str, limit: int | None = CHARACTERS_READ) -> str:
        target = self.locate(path)
        try:
            if not target.is_file():
                raise Refusal(f"no such file: {path}")
            with target.open(encoding="utf-8", newline="") as file:
                return file.read(limit)
        except (OSError, UnicodeError):
            raise Refusal(f"not readable as text: {path}") from None

    def _walk(self) -> Iterator[str]:
        for folder, subfolders, names in os.walk(self.root):
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
            for name in sorted(names):
                if not name.startswith("."):
                    yield Path(folder, name).relative_to(self.root).as_posix()


def _tool(name: str, description: str, **parameters: str) -> Json:
    properties = {key: {"type": "string", "description": text} for key, text in parameters.items()}
    schema = {"type": "object", "properties": properties, "required": list(parameters)}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}


TOOLS = (
    _tool("read_file", "Read one file of the workspace.", path="Relative to the workspace's root."),
    _tool("list_files", "List the files of the workspace."),
)


def use_tool(workspace: Workspace | None, name: str, arguments: object) -> str:
    """What the model is told in return for a tool call; its mistakes come back as text too."""
    if workspace is None:
        return "Error: no workspace is open."
    try:
        match name:
            case "read_file":
                return workspace.read(text_at(arguments, "path"))
            case "list_files":
                return "\n".join(workspace.files())
            case _:
                return f"Error: there is no tool named {name}."
    except Refusal as refusal:
        return f"Error: {refusal}"
