"""Commands as a person would type them into this system's shell."""

import re
import shlex
import shutil
import sys
from collections.abc import Iterable


def typed(words: Iterable[str]) -> str:
    """On Windows with double quotes, which both cmd and PowerShell understand."""
    if sys.platform == "win32":
        return " ".join(
            word if re.fullmatch(r"[\w+=:./\\-]+", word) else '"' + word.replace('"', '""') + '"'
            for word in words
        )
    return shlex.join(words)


def command_for(program: str) -> str:
    """How to start behave or hubspec. On Windows, what pip installs is often not on the PATH."""
    if sys.platform != "win32" or shutil.which(program):
        return program
    python = "python" if (shutil.which("python") or "").lower() == sys.executable.lower() else sys.executable
    command = typed([python, "-m", program])
    return f"& {command}" if command.startswith('"') else command  # or PowerShell would take it for text


def with_variable(name: str, value: str, command: str) -> str:
    """On Windows, for PowerShell."""
    if sys.platform == "win32":
        return f"$env:{name}='" + value.replace("'", "''") + f"'; {command}"
    return f"{name}={shlex.quote(value)} {command}"
