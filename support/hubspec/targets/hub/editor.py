"""What the hub's desktop app sends along with a message: the mode, the open workspace, attached files."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from hubspec.errors import BadInput
from hubspec.targets.capabilities import Setting, View
from hubspec.text.decoding import read_text

LISTED_FILES = 200
SHOWN_CHARACTERS = 10_000

_REFERENCE = re.compile(r"(?<!\w)@(file|folder):([^\s,;]*[^\s,;.:!?)\"'`])")
_LANGUAGES = {
    ".js": "javascript",
    ".jsx": "javascript",
    ".md": "markdown",
    ".py": "python",
    ".rs": "rust",
    ".ts": "typescript",
    ".tsx": "typescript",
}


def metadata_for(setting: Setting, text: str = "") -> dict[str, Any]:
    metadata: dict[str, Any] = {"conversation_mode": setting.mode} if setting.mode else {}
    scope = setting.scope or _usual_scope(setting)
    if scope != "auto":
        metadata["context_scope"] = scope
    if setting.workspace and scope != "none":
        metadata["workspace_context"] = _describe(setting.workspace, setting.view)
        if attachments := [_attach(setting.workspace, *found) for found in _REFERENCE.findall(text)]:
            metadata["prompt_attachments"] = attachments
    if setting.links and scope != "none":
        metadata["linked_workspaces"] = [
            _describe(link.folder, link.view) | {"workspace_name": name, "source": link.source}
            for name, link in setting.links.items()
        ]
    return metadata | dict(setting.extras)


def metadata_to_bind(source: Path, setting: Setting) -> dict[str, Any]:
    binding = {"collab_source_mode": "path", "collab_source_path": str(source)}
    return metadata_for(replace(setting, workspace=source)) | binding


def _usual_scope(setting: Setting) -> str:
    if setting.workspace:
        return "focus" if setting.view.open_files else "outline"
    return "none" if setting.mode == "chat" else "auto"


def _describe(workspace: Path, view: View) -> dict[str, Any]:
    opened = [_open(workspace, name) for name in view.open_files]
    if opened:
        opened[0] |= {"is_active": True, **_selection(opened[0], view)}
    return {
        "workspace_name": workspace.name,
        "workspace_path": str(workspace),
        "file_tree": view.outline or _outline(workspace),
        "open_files": opened,
    } | ({"unchanged_files": list(view.unchanged)} if view.unchanged else {})


def _outline(folder: Path) -> str:
    files = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return "".join(f"{file}\n" for file in files[:LISTED_FILES])


def _open(workspace: Path, name: str) -> dict[str, Any]:
    path = _inside(workspace, name)
    return {
        "path": str(path),
        "language": _LANGUAGES.get(path.suffix, path.suffix[1:]),
        "content": read_text(path)[:SHOWN_CHARACTERS],
        "is_active": False,
    }


def _selection(opened: dict[str, Any], view: View) -> dict[str, Any]:
    if view.selected_lines is None:
        return {"selected_text": view.selected_text} if view.selected_text else {}
    first, last = view.selected_lines
    text = view.selected_text or "\n".join(read_text(Path(opened["path"])).split("\n")[first - 1 : last])
    return {"selection_start_line": first, "selection_end_line": last, "selected_text": text}


def _attach(workspace: Path, kind: str, name: str) -> dict[str, Any]:
    if kind == "folder":
        return {"type": "folder_outline", "path": name, "content": _outline(_inside(workspace, name))}
    return {"type": "file_ref", "path": name, "content": _open(workspace, name)["content"]}


def _inside(workspace: Path, name: str) -> Path:
    path = workspace / name
    if not (path.exists() and path.resolve().is_relative_to(workspace.resolve())):
        raise BadInput(f'The workspace "{workspace.name}" has no "{name}" to open or attach.')
    return path
