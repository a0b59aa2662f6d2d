"""Files of the project that go along with my next message."""

import mimetypes
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.targets.capabilities import Attachment
from hubspec.text.limits import FILE_BYTES, in_mib
from hubspec.text.wording import nearest

_TYPES = {".webp": "image/webp", ".md": "text/markdown", ".wav": "audio/wav"}
"""On which versions of Python disagree."""


def find_attachment(name: str, project: Project) -> Path:
    path = None if ".." in Path(name).parts else project.find(f"fixtures/{name}")
    if path is None or not path.is_file():
        folder = project.root / "fixtures"
        files = (each.relative_to(folder).as_posix() for each in folder.rglob("*") if each.is_file())
        close = nearest(name, files)
        raise BadInput(f"There is no file fixtures/{name}." + (f' Did you mean "{close}"?' if close else ""))
    if path.stat().st_size > FILE_BYTES:
        raise BadInput(f"fixtures/{name} is larger than the limit of {in_mib(FILE_BYTES)}.")
    return path


def read_attachment(name: str, project: Project) -> Attachment:
    path = find_attachment(name, project)
    try:
        data = path.read_bytes()
    except OSError as error:
        raise BadInput(f"fixtures/{name} cannot be read: {error.strerror}.") from None
    # Python's own table, and not the machine's, so that a scenario sends the same everywhere.
    media_type = _TYPES.get(path.suffix.lower()) or mimetypes.MimeTypes().guess_type(path.name)[0]
    return Attachment(
        name, media_type or ("text/plain" if _is_text(data) else "application/octet-stream"), data
    )


def _is_text(data: bytes) -> bool:
    return b"\0" not in data and data.decode(errors="ignore").encode() == data
