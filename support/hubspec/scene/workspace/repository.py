"""Making a git repository of a folder, for a hub that works in a worktree."""

import os
import subprocess
from pathlib import Path

from hubspec.errors import Broken


def commit_all(folder: Path) -> Path:
    # The user's own settings could sign the commit, run hooks, or name another repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    git = ["git", "-c", "user.name=hubspec", "-c", "user.email="]
    try:
        for command in (["init"], ["add", "."], ["commit", "--message", "The fixture"]):
            subprocess.run([*git, *command], cwd=folder, env=environment, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise Broken(f"git could not make a repository of {folder}: {error}") from None
    return folder
