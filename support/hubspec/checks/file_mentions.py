"""Does a text name only files that are really there?"""

import re
from collections.abc import Callable
from pathlib import Path

from hubspec.checks.matchers import Finding, TextCheck
from hubspec.text.wording import quoted

# A bare word with a dot is a file only with one of these endings: `fmt.Println` and `e.g.` are not.
_ENDINGS = (
    "c cc cfg conf cpp cs css csv ex go gradle h hpp html ini java js json jsx kt lock lua md mjs mod php "
    "proto py rb rs rst scala scss sh sql sum svelte swift tf toml ts tsx txt vue xml yaml yml"
)
_PRODUCTS = {"node.js", "vue.js", "next.js", "react.js", "express.js", "three.js", "d3.js", "nuxt.js"}
_ADDRESS = re.compile(
    r"\b\w+://\S+|\b[\w.-]+@[\w.-]+|\b(?:[\w-]+\.)+(?:com|org|net|io|dev)(?:/\S*)?(?![\w.])"
)
_PATH = re.compile(r"(?<![\w./-])/?(?:[\w.-]+/)*[\w.-]*\w\.([A-Za-z][A-Za-z0-9]{0,9})(?![\w/-]|\.\w|\()")


def files_named_in(text: str) -> list[str]:
    names = []
    for found in _PATH.finditer(_ADDRESS.sub(" ", text)):
        path, ending = found[0], found[1]
        in_a_folder = "/" in path and ending.islower()
        if (ending in _ENDINGS.split() or in_a_folder) and path.lower() not in _PRODUCTS:
            names.append(path)
    return list(dict.fromkeys(names))


def files_in(root: Path) -> list[str]:
    relative = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in relative if ".git" not in path.parts)


def mentions_only(workspace: Callable[[], Path]) -> TextCheck:
    """A mention may leave out leading folders, as `main.go` does."""

    def examine(text: str) -> Finding:
        root, named = workspace(), files_named_in(text)
        files = [f"/{file}" for file in files_in(root)]

        def exists(name: str) -> bool:
            tail = name.removeprefix(f"{root}/").removeprefix("./").lstrip("/")
            return any(file.endswith(f"/{tail}") for file in files)

        if not named:
            return Finding(False, "names no file at all")
        if invented := [name for name in named if not exists(name)]:
            return Finding(False, f"names {quoted(invented)}, which the workspace does not have", invented[0])
        return Finding(True, "names only files that exist")

    return TextCheck("mentions only files that exist", examine)
