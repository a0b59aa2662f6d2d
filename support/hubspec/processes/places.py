"""Where each system keeps a user's caches and settings, and the certificates that it trusts."""

import os
import sys
from pathlib import Path

OPENSSL_FINDS_THE_TRUST_STORE = sys.platform == "linux"


def cache_folder() -> Path:
    """hubspec's own, among the user's caches."""
    usual = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or usual, "hubspec")


def settings_folders() -> list[Path]:
    """In the order in which behave looks at them."""
    has_own = sys.platform == "win32" and "APPDATA" in os.environ
    return [Path("~").expanduser(), *([Path(os.environ["APPDATA"])] if has_own else [])]
