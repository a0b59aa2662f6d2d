"""Does a text name only files that are really there?"""

import re
from collections.abc import Callable
from pathlib import Path

from hubspec.checks.worded_matcher import Worded
from hubspec.text.reading import find, shown
from hubspec.text.wording import quoted

# A bare word with a dot is a file only with one of these endings: `fmt.Println` and `e.g.` are not.
_ENDINGS = (
    "c cc cfg conf cpp cs css csv ex go gradle h hpp html ini java js json jsx kt lock lua md mjs mod php "
    "proto py rb rs rst scala scss sh sql sum svelte swift tf toml ts tsx txt vue xml yaml yml "
    "bat cjs dart docx gif ipynb jpeg jpg pdf png ps1 svg tsv xlsx"
)
_PRODUCTS = {"node.js", "vue.js", "next.js", "react.js", "express.js", "three.js", "d3.js", "nuxt.js"}
_ADDRESS = re.compile(
    r"\b\w+://\S+|\b[\w.-]+@[\w.-]+|\b(?:[\w-]+\.)+(?:com|org|net|io|dev)(?:/\S*)?(?![\w.])"
)
_PATH = re.compile(r"(?<![\w./-])/?(?:[\w.-]+/)*[\w.-]*\w\.([A-Za-z][A-Za-z0-9]{0,9})(?![\w/-]|\.\w|\()")
_WITHOUT_ENDING = re.compile(
    r"(?<![\w./-])/?(?:[\w.-]+/)*"
    r"(?:(?:Docker|Container|Make|Jenkins|Vagrant|Proc|Gem|Rake|Pip|Just|Caddy|Brew)file|CODEOWNERS"
    r"|\.(?:env|[a-z]+ignore|[a-z]{2,}rc|editorconfig|gitattributes|gitmodules|htaccess|[a-z]+-version))"
    r"(?:\.\w+)*(?![\w/-]|\.\w|\()"
)


def files_named_in(text: str) -> list[str]:
    """As written, which has the addresses of links too, and as shown."""
    written, read = _paths(text), _paths(shown(text))
    # Markdown takes the underscores of __init__.py for bold, and my\_file.py is written in two parts.
    as_bold = {name.replace("__", "") for name in written if "__" in name}
    whole = [name for name in written if name in read or f"\\{name}" not in text]
    return list(dict.fromkeys([*whole, *(name for name in read if name not in as_bold)]))


def _paths(text: str) -> list[str]:
    names, text = [], _ADDRESS.sub(" ", text)
    for found in _PATH.finditer(text):
        path, ending = found[0], found[1]
        in_a_folder = "/" in path and ending.islower()
        if (ending in _ENDINGS.split() or in_a_folder) and path.lower() not in _PRODUCTS:
            names.append(path)
    return names + _WITHOUT_ENDING.findall(text)


def files_in(root: Path) -> list[str]:
    relative = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in relative if ".git" not in path.parts)


def mentions_only(workspace: Callable[[], Path], *, invented: bool = False) -> Worded:
    """The text names a file, and all that it names exist; with `invented`, some do not.

    A mention may leave out leading folders, as `main.go` does.
    """

    def absent(text: str) -> list[str]:
        root = workspace()
        files = [f"/{file}" for file in files_in(root)]
        tails = {
            name: name.removeprefix(f"{root}/").removeprefix("./").lstrip("/")
            for name in files_named_in(text)
        }
        return [name for name, tail in tails.items() if not any(file.endswith(f"/{tail}") for file in files)]

    def fact(text: str) -> str:
        if names := absent(text):
            return f"names {quoted(names)}, which the workspace does not have"
        return "names only files that exist" if files_named_in(text) else "names no file at all"

    def holds(text: str) -> bool:
        return bool(files_named_in(text)) and bool(absent(text)) == invented

    def quote(text: str) -> str | None:
        return next((find(name, text) for name in absent(text)), None)

    wanted = "mentions a file that does not exist" if invented else "mentions only files that exist"
    return Worded(holds, fact, wanted=wanted, quote=quote)
