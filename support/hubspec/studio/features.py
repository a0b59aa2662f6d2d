"""The `.feature` files under features/: reading, saving and moving them, and nothing else there."""

import contextlib
import difflib
import hashlib
import itertools
import os
import re
import shutil
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from hubspec.errors import BadInput
from hubspec.text.decoding import decode, decode_exactly, plain_lines, read_bytes
from hubspec.text.folding import is_accent
from hubspec.text.saving import save_whole

_SUFFIX = ".feature"
_BYTE_ORDER_MARK = "\ufeff"
_LINE_END = re.compile(r"(\r\n|\r|\n)")
_NAME_LETTERS = 60
_FIRST_HEADING = re.compile(r"^[^\S\n]*[^\s#@][^\n:：]*[:：](.*)", re.MULTILINE)
_FOLDER_NAME = re.compile(r'(?!\.|steps$)[^/\\:*?"<>|\0-\x1f]+(?<![. ])', re.IGNORECASE)
"""What every system takes. behave would look for code in a folder called steps."""


@dataclass(frozen=True)
class Document:
    name: str
    """Relative to features/, with forward slashes."""
    text: str
    """With plain newlines and no byte order mark."""
    version: str
    """Of the bytes on disk. A save must name the version that it replaces."""


class ChangedOnDisk(BadInput):
    """`current` is None when the file is gone."""

    def __init__(self, name: str, current: Document | None) -> None:
        super().__init__(f"{name} was {'changed' if current else 'moved or deleted'} outside this page.")
        self.current = current


class EncodingTooSmall(BadInput):
    pass


class FeatureFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._lock = threading.Lock()

    def names(self) -> list[str]:
        paths = (Path(parent, file) for parent, _, files in os.walk(self._folder) for file in files)
        ours = (path for path in paths if _is_feature(path) and self._holds(path) and path.is_file())
        names = (path.relative_to(self._folder).as_posix() for path in ours)
        return sorted(names, key=lambda name: name.casefold().removesuffix(_SUFFIX))

    def documents(self) -> Iterator[Document]:
        """Those that can be read."""
        for name in self.names():
            with contextlib.suppress(BadInput):
                yield self.read(name)

    def folders(self) -> list[str]:
        """Those that have a feature somewhere in them, and those that are still empty."""
        empty = (Path(path) for path, folders, files in os.walk(self._folder) if not (folders or files))
        ends = [path.relative_to(self._folder) for path in empty] + [
            Path(each).parent for each in self.names()
        ]
        names = {each.as_posix() for end in ends for each in (end, *end.parents)}
        return sorted((name for name in names if not re.search(r"(^|/)\.", name)), key=str.casefold)

    def locate(self, name: str) -> Path:
        """Where `name` really is, after any links."""
        written = PurePosixPath(name)
        is_plain = not (written.is_absolute() or ".." in written.parts or set(name) & set("\\\0"))
        if not (is_plain and _is_feature(written) and self._holds(self._folder / written)):
            raise BadInput(
                f'"{name}" is not a {_SUFFIX} file under features/, so the studio leaves it alone.'
            )
        return (self._folder / written).resolve()

    def read(self, name: str) -> Document:
        path = self.locate(name)
        if not path.is_file():
            raise ChangedOnDisk(name, None)
        return _document(name, read_bytes(path))

    def create(self, title: str, text: str, folder: str = "") -> Document:
        """A new file named after `title`, with a number if that name is taken."""
        return self.save(self._free_name(folder, _stem_for(title)), text, None)

    def move(self, name: str, folder: str, title: str = "") -> str:
        """Its new name, which follows `title` if there is one."""
        old = PurePosixPath(name)
        stem = _stem_for(title) if title else old.stem
        if PurePosixPath(folder, stem + old.suffix) == old:
            return name
        return self.take_in(self._own_file(name), folder, stem)

    def take_in(self, file: Path, folder: str, stem: str) -> str:
        """Move `file` here, never over another, and give its name."""
        with self._lock, _refusing(f"move {stem}{_SUFFIX}"):
            path = self.locate(name := self._free_name(folder, stem))
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(file, path)
        return name

    def give_up(self, name: str, new_place: Callable[[], Path]) -> None:
        """Move the file out of features/."""
        with self._lock, _refusing(f"delete {name}"):
            shutil.move(self._own_file(name), new_place())

    def add_folder(self, parent: str, name: str) -> None:
        if not _FOLDER_NAME.fullmatch(name):
            raise BadInput(
                f'A folder cannot be called "{name}".',
                cure="Choose another name, of letters, digits and spaces.",
            )
        with _refusing(f"make the folder {name}"):
            self._locate_folder(str(PurePosixPath(parent, name))).mkdir(parents=True)

    def remove_folder(self, name: str) -> None:
        """Only an empty one."""
        if name not in self.folders():
            raise BadInput(f"There is no folder {name} under features/.")
        with _refusing(f"remove the folder {name}"):
            self._locate_folder(name).rmdir()

    def save(self, name: str, text: str, version: str | None, *, as_utf8: bool = False) -> Document:
        """Replace `version` of the file or, given None, make a file that is not there."""
        path = self.locate(name)
        with self._lock, _refusing(f"save {name}"):
            before = _expect(path, name, version)
            after = _encode_like(before or b"", text, name, as_utf8=as_utf8)
            if after != before:
                _write(path, name, after, version)
        return _document(name, after)

    def _free_name(self, folder: str, stem: str) -> str:
        stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        names = (str(PurePosixPath(folder, each + _SUFFIX)) for each in stems)
        return next(name for name in names if not os.path.lexists(self._folder / name))

    def _own_file(self, name: str) -> Path:
        path = self.locate(name)
        if not path.is_file():
            raise ChangedOnDisk(name, None)
        if (self._folder / name).is_symlink():
            raise BadInput(f"{name} is a link to another file, so the studio does not move or delete it.")
        return path

    def _locate_folder(self, name: str) -> Path:
        return self.locate(f"{name}/any{_SUFFIX}").parent

    def _holds(self, path: Path) -> bool:
        try:
            real = path.resolve()
        except (OSError, RuntimeError, ValueError):  # links in a circle, or a name that no disk takes
            return False
        return real.is_relative_to(self._folder) and _is_feature(real)


def _is_feature(path: Path | PurePosixPath) -> bool:
    return path.suffix.lower() == _SUFFIX


def _stem_for(title: str) -> str:
    """Its words, in any script."""
    plain = unicodedata.normalize("NFC", re.sub("['’]", "", title.lower()))
    words = "".join(each if each.isalnum() or is_accent(each) else " " for each in plain).split()
    if not any(map(str.isalnum, plain)):
        raise BadInput("Give the feature a name with a letter or a digit in it.")
    return "-".join(words)[:_NAME_LETTERS].strip("-")


def title_in(text: str) -> str:
    """What follows `Feature:`, in any language. Empty if nothing does."""
    found = _FIRST_HEADING.search(text)
    return found[1].strip() if found else ""


def _version(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _document(name: str, data: bytes) -> Document:
    return Document(name, decode(data, name), _version(data))


@contextlib.contextmanager
def _refusing(deed: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"Cannot {deed}: {error.strerror}.", cure="Your text is still here.") from None


def _expect(path: Path, name: str, version: str | None) -> bytes | None:
    """What is on disk, provided that it is `version`."""
    data = read_bytes(path) if path.is_file() else None
    if (None if data is None else _version(data)) != version:
        raise ChangedOnDisk(name, None if data is None else _document(name, data))
    return data


def _write(path: Path, name: str, data: bytes, version: str | None) -> None:
    if version and not os.access(path, os.W_OK):
        raise BadInput(f"{name} is read-only, so it was not saved.", cure="Your text is still here.")

    def still_as_expected() -> None:
        _expect(path, name, version)
        if version is None:
            path.touch(exist_ok=False)

    save_whole(path, data, last_look=still_as_expected)


def _encode_like(before: bytes, text: str, name: str, *, as_utf8: bool) -> bytes:
    """`text` with the encoding, byte order mark and line ends of `before`."""
    old, encoding = decode_exactly(before, name)
    mark = _BYTE_ORDER_MARK if old.startswith(_BYTE_ORDER_MARK) else ""
    new = mark + _with_line_ends_of(old.removeprefix(mark), plain_lines(text))
    if re.search("[\0\ud800-\udfff]", new):
        raise BadInput("The text holds a damaged or null character, which a feature file cannot hold.")
    data = new.encode("utf-8" if as_utf8 else encoding, errors="replace")
    if decode_exactly(data, name)[0] != new:
        raise EncodingTooSmall(
            f"{name} is in an old encoding ({encoding}) that cannot hold all of your text."
        )
    return data


def _with_line_ends_of(old: str, new: str) -> str:
    """A line that has not changed keeps its own ending. The others get the file's commonest."""
    pieces, lines = _LINE_END.split(old), new.split("\n")
    old_lines, old_ends = pieces[:-1:2], pieces[1::2]
    kinds = Counter(old_ends)
    ends = [kinds.most_common(1)[0][0] if kinds else "\n"] * (len(lines) - 1)
    if len(kinds) > 1:
        for source, target, size in difflib.SequenceMatcher(
            None, old_lines, lines[:-1]
        ).get_matching_blocks():
            ends[target : target + size] = old_ends[source : source + size]
    return "".join(line + end for line, end in zip(lines, [*ends, ""], strict=True))
