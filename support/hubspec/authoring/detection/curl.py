"""A `curl` command, read as the request that it would send. Nothing is run, and no file or variable is read.

No error quotes a value of the command, since any of them may be a key.
"""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import quote

from hubspec.authoring.detection.asking import NeedsKey
from hubspec.errors import BadInput

FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"

_COMMAND = re.compile(r"\s*(?:[$>]\s+)?curl(?:\.exe)?\s", re.IGNORECASE)
_SIGNS_OF_CMD = re.compile(r'\A[^\']*?(?:\s\^"|\s\^\r?\n|"\^?\{(?:""|\^))')
_CMD_WORD = re.compile(r'(?:"(?:\\.|""|[^"\\])*"|[^\s"])+|(")', re.DOTALL)
_BASH_PIECE = re.compile(
    r"""
      (?P<joint>\\[ \t]*\r?\n) | (?P<space>\s+) | (?P<end>\||\d?>|(?<!\S)\#) | (?P<next>;|&&)
    | '(?P<single>[^']*)' | \$'(?P<ansi>(?:\\.|[^'\\])*)' | "(?P<double>(?:\\.|[^"\\])*)"
    | (?P<bare>(?:\\[^\s]|[^\s'"\\|;>$&]|\$(?!')|&(?!&))+|\\[ ]) | (?P<unclosed>.)
    """,
    re.VERBOSE | re.DOTALL,
)
_IN_DOUBLE_QUOTES = re.compile(r'\\\r?\n|\\([$`"\\])|(\$\(|`)|\$(\{[^}]*\}|[A-Za-z_]\w*)')
_OUTSIDE_QUOTES = re.compile(r"\\(.)|(\$\(|`)|\$(\{[^}]*\}|[A-Za-z_]\w*)")
_ANSI_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{1,4})|([0-7]{1,3})|(.))", re.DOTALL)
_ANSI_LETTERS = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", '"': '"'}

_LONG = {"X": "request", "H": "header", "d": "data", "F": "form", "b": "cookie", "u": "user", "G": "get"}
_LONG |= {"A": "user-agent", "e": "referer", "m": "max-time", "o": "output", "w": "write-out"}
_LONG |= dict.fromkeys("sSLivNfgk", "silent")
_IDLE = {"silent", "show-error", "location", "include", "verbose", "no-buffer", "fail", "fail-with-body"}
_IDLE |= {"globoff", "insecure", "compressed", "http1.1", "http2", "no-progress-meter"}
_IDLE_WITH_VALUE = {"max-time", "connect-timeout", "retry", "output", "write-out"}
_DATA = {"data", "data-raw", "data-binary", "data-ascii", "data-urlencode", "json", "form", "form-string"}
_WITH_VALUE = {"url", "request", "header", "cookie", "user", "user-agent", "referer", "oauth2-bearer"}
_WITH_VALUE |= _DATA | _IDLE_WITH_VALUE


@dataclass
class Request:
    url: str = ""
    method: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    """By lower-case name."""
    body: str = ""
    """The fields of any form are encoded as in a query."""


def is_command(text: str) -> bool:
    return bool(_COMMAND.match(text))


def read_command(text: str, key: str = "") -> Request:
    """`key` stands in for a variable such as $API_KEY, which a bot's documentation has in its place."""
    text = _COMMAND.sub(" ", text, count=1)
    words = _cmd_words(text) if _SIGNS_OF_CMD.match(text) else _bash_words(text, key)
    request, data, is_query = Request(), list[str](), False
    for option, value in _options(words):
        if option in _DATA:
            data.append(_data(option, value, request))
        elif option == "get":
            is_query = True
        else:
            _apply(option, value, request)
    if not request.url:
        raise BadInput("This command has no address.", cure="Copy all of it, and paste it again.")
    if is_query and data:
        request.url += ("&" if "?" in request.url else "?") + "&".join(data)
    else:
        request.body = "&".join(data)
    request.method = request.method or ("POST" if request.body else "GET")
    return request


def basic(login: str) -> str:
    """The Authorization header for "name:password"."""
    return "Basic " + base64.b64encode((login if ":" in login else f"{login}:").encode()).decode()


def _apply(option: str, value: str, request: Request) -> None:
    match option:
        case "url" if request.url:
            raise BadInput("This command has more than one address.", cure="Paste one command, in one piece.")
        case "url":
            request.url = value
        case "request":
            request.method = value.upper()
        case "header" | "cookie" if value.startswith("@") or (option == "cookie" and "=" not in value):
            raise _names_a_file(option)
        case "header":
            name, _, content = map(str.strip, value.partition(":"))
            request.headers |= {name.lower(): content} if content else {}
        case "cookie":
            request.headers["cookie"] = "; ".join(filter(None, [request.headers.get("cookie"), value]))
        case "user-agent" | "referer":
            request.headers[option] = value
        case "user":
            request.headers["authorization"] = basic(value)
        case "oauth2-bearer":
            request.headers["authorization"] = f"Bearer {value}"


def _data(option: str, value: str, request: Request) -> str:
    name, equals, content = value.partition("=")
    is_file = content.startswith(("@", "<")) if option == "form" else value.startswith("@")
    if (is_file and option not in ("data-raw", "form-string")) or (
        option == "data-urlencode" and "@" in name
    ):
        raise _names_a_file(option)
    if option == "json":
        request.headers.setdefault("content-type", "application/json")
    if option.startswith("form"):
        request.headers["content-type"] = MULTIPART
        content = content.removeprefix('"').removesuffix('"')
    if option.startswith("form") or option == "data-urlencode":
        return name + equals + quote(content, safe="")
    return value


def _names_a_file(option: str) -> BadInput:
    return BadInput(
        f"The command's --{option} names a file, and hubspec reads no file for a pasted command.",
        cure="Write what the file holds into the command.",
    )


def _options(words: Iterator[str]) -> Iterator[tuple[str, str]]:
    """Each by its long name, with its value."""

    def value_of(name: str) -> str:
        if (value := next(words, None)) is None:
            raise BadInput(f"The command ends before the value of --{name}.", cure="Copy all of it.")
        return value

    for word in words:
        if not word.startswith("-"):
            yield "url", word
        elif word.startswith("--"):
            name = _known(word[2:], word.partition("=")[0])
            yield name, value_of(name) if name in _WITH_VALUE else ""
        else:
            for place, letter in enumerate(word[1:], 2):
                if (name := _known(_LONG.get(letter, ""), f"-{letter}")) in _WITH_VALUE:
                    yield name, word[place:] or value_of(name)
                    break
                yield name, ""


def _known(name: str, written: str) -> str:
    if name not in {"get", *_IDLE, *_WITH_VALUE}:
        raise BadInput(f"hubspec cannot do what curl's {written} does.", cure="Take it out, and try again.")
    return name


def _unclosed() -> BadInput:
    return BadInput("A quote in this command is never closed.", cure="Copy all of it, and paste it again.")


def _cmd_words(text: str) -> Iterator[str]:
    """As browsers write for Windows: a ^ before each sign, and a \\ before each quote and backslash."""
    plain = re.sub(r"\^(?:\r?\n(?:\r?(\n))?|(.))", lambda found: found[1] or found[2] or "", text)
    for word in _CMD_WORD.finditer(plain):
        if word[1]:
            raise _unclosed()
        if word[0] in ("|", ">"):
            return
        yield re.sub(r'\\(["\\])|(?<=.)"(")|"', lambda found: found[1] or found[2] or "", word[0])


def _bash_words(text: str, key: str) -> Iterator[str]:
    pieces: list[str] = []
    for piece in _BASH_PIECE.finditer(text.rstrip().rstrip(";") + " "):
        if piece.lastgroup in ("space", "end"):
            yield from ["".join(pieces)] if pieces else []
            pieces = []
        elif piece.lastgroup != "joint":
            pieces.append(_unquoted(piece, key))
        if piece.lastgroup == "end":
            return


def _unquoted(piece: re.Match[str], key: str) -> str:
    match piece.lastgroup:
        case "single":
            return piece["single"]
        case "ansi":
            return _ANSI_ESCAPE.sub(_unescaped, piece["ansi"])
        case "double":
            return _IN_DOUBLE_QUOTES.sub(partial(_filled, key), piece["double"])
        case "bare":
            return _OUTSIDE_QUOTES.sub(partial(_filled, key), piece["bare"])
        case "next":
            raise BadInput("This is more than one command.", cure="Paste only the one that sends a message.")
    raise _unclosed()


def _filled(key: str, found: re.Match[str]) -> str:
    escaped, command, variable = found.groups()
    if command:
        raise BadInput("This command would run another, and hubspec runs none.", cure="Write in its result.")
    if not variable:
        return escaped or ""
    if not re.search("key|token|secret|pass|auth", variable, re.IGNORECASE):
        raise BadInput(f"The command has the variable ${variable}.", cure="Write its value in its place.")
    if not key:
        raise NeedsKey(f"The command has `${variable}` where a key belongs.")
    return key


def _unescaped(found: re.Match[str]) -> str:
    byte, character, octal, letter = found.groups()
    if letter:
        return _ANSI_LETTERS.get(letter, found[0])
    return chr(int(octal, 8) if octal else int(byte or character, 16))
