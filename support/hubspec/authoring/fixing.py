"""Apply the suggestions that are certain, and change no other byte of the file."""

import os
import re
from pathlib import Path

from hubspec.authoring.checking import Finding, check_text
from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.text.decoding import decode_exactly, read_bytes
from hubspec.text.saving import save_whole

_LINE_END = re.compile(r"(\r\n|\r|\n)")
_PASSES = 8
"""A line takes one replacement a pass, and mending one fault can uncover the next."""


def fix_text(project: Project, text: str, path: Path | None = None) -> tuple[str, list[Finding]]:
    """The mended text, and the findings that were mended."""
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    lines_and_ends = _LINE_END.split(text.removeprefix(mark))
    mended: list[Finding] = []
    for _ in range(_PASSES):
        findings = check_text(project, "".join(lines_and_ends), path)
        by_line = {finding.line: finding for finding in reversed(findings) if finding.certain}
        if not by_line:
            break
        for line, finding in by_line.items():
            lines_and_ends[2 * (line - 1)] = finding.replacement
        mended += by_line.values()
    return mark + "".join(lines_and_ends), sorted(mended, key=lambda finding: finding.line)


def fix_file(project: Project, path: Path) -> list[Finding]:
    """The findings that were mended. A file that cannot be read is left for `check_files` to report."""
    try:
        before = read_bytes(path)
        text, encoding = decode_exactly(before, path.name)
    except BadInput:
        return []
    fixed, mended = fix_text(project, text, path)
    if mended:
        try:
            _replace(path.resolve(), before, fixed.encode(encoding))
        except UnicodeEncodeError:
            raise BadInput(
                f"{path} cannot hold the fixes.", cure="Save it in UTF-8, and try again."
            ) from None
        except OSError as error:
            raise BadInput(f"Cannot save {path}: {error.strerror}. It is unchanged.") from None
    return mended


def _replace(path: Path, before: bytes, after: bytes) -> None:
    if not os.access(path, os.W_OK):
        raise BadInput(f"{path} is read-only, so it was not fixed.")

    def still_as_before() -> None:
        if path.read_bytes() != before:
            raise BadInput(f"{path} was changed while it was being fixed, so it was left as it is.")

    save_whole(path, after, last_look=still_as_before)
