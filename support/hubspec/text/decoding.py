"""Read a text file, whichever editor saved it."""

import codecs
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.text.limits import FILE_BYTES, in_mib

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(FILE_BYTES + 1) if path.stat().st_size > FILE_BYTES else file.read()
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > FILE_BYTES:
        raise BadInput(f"{path} is larger than the limit of {in_mib(FILE_BYTES)} for one file.")
    return data


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def decode(data: bytes, name: str) -> str:
    """The text, without a byte order mark and with every line ending in a plain newline."""
    return plain_lines(decode_exactly(data, name)[0])


def plain_lines(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def decode_exactly(data: bytes, name: str) -> tuple[str, str]:
    """The text with its mark and line ends, and the encoding that turns it back into `data`."""
    for encoding in likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text, encoding
    raise BadInput(f"{name} is not plain text.", cure="Save it as plain text, in UTF-8.")


def likely_encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    # Without a mark, UTF-16 shows as a zero beside every Latin letter.
    even, odd = data[0:200:2], data[1:200:2]
    if odd.count(0) > len(odd) / 2:
        return ("utf-16-le",)
    if even.count(0) > len(even) / 2:
        return ("utf-16-be",)
    return ("utf-8", "cp1252")
