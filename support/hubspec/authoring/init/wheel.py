"""This installation of hubspec as a wheel, for a new project to keep.

hubspec is not on PyPI, where its name could find a stranger's package, and CI may not reach its source.
"""

import base64
import csv
import hashlib
import io
import zipfile
from importlib import metadata, resources
from pathlib import Path

from hubspec.profiles.project import STARTER

_WHEEL = "Wheel-Version: 1.0\nGenerator: hubspec\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def name() -> str:
    return f"hubspec-{metadata.version('hubspec')}-py3-none-any.whl"


def pack() -> bytes:
    installed = metadata.distribution("hubspec")
    info = f"hubspec-{installed.version}.dist-info"
    files = _contents() | {f"{info}/WHEEL": _WHEEL.encode()}
    for each in ("METADATA", "entry_points.txt"):
        files[f"{info}/{each}"] = (installed.read_text(each) or "").encode()
    files[f"{info}/RECORD"] = _record(files, f"{info}/RECORD")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in files.items():
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _contents() -> dict[str, bytes]:
    """Without hidden files, which in a checkout may hold secrets."""
    folders = {package: Path(str(resources.files(package))) for package in ("hubspec", "hubspec_steps")}
    folders |= {f"hubspec/starter/{each}": STARTER / each for each in ("features", "fixtures", "profiles")}
    return {
        f"{place}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for place, folder in folders.items()
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)
    }


def _record(files: dict[str, bytes], own_path: str) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text)
    for path, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        rows.writerow((path, f"sha256={digest}", len(content)))
    rows.writerow((own_path, "", ""))
    return text.getvalue().encode()
