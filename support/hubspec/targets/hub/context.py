"""What the hub's desktop app sends along with a message: the mode, and the open workspace."""

from pathlib import Path
from typing import Any

from hubspec.targets.capabilities import Setting

LISTED_FILES = 200


def metadata_for(setting: Setting) -> dict[str, Any]:
    metadata: dict[str, Any] = {"conversation_mode": setting.mode} if setting.mode else {}
    if setting.workspace:
        metadata |= {"context_scope": "outline", "workspace_context": _describe(setting.workspace)}
    elif setting.mode == "chat":
        metadata["context_scope"] = "none"
    return metadata


def metadata_to_bind(source: Path) -> dict[str, Any]:
    binding = {"collab_source_mode": "path", "collab_source_path": str(source)}
    return metadata_for(Setting(workspace=source)) | binding


def _describe(workspace: Path) -> dict[str, Any]:
    files = sorted(path.relative_to(workspace).as_posix() for path in workspace.rglob("*") if path.is_file())
    return {
        "workspace_name": workspace.name,
        "workspace_path": str(workspace),
        "file_tree": "".join(f"{file}\n" for file in files[:LISTED_FILES]),
        "open_files": [],
    }
