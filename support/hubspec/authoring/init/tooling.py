"""The files of a new project that depend on this installation of hubspec."""

import importlib
import json
import re
from importlib import metadata

from hubspec.vocabulary import VOCABULARY
from hubspec.vocabulary.parameters import PARAMETERS, QUOTE

EXTENSION = "CucumberOpen.cucumber-official"
_GLUE = ".vscode/hubspec_phrases.py"


def files() -> dict[str, str]:
    importlib.import_module("hubspec_steps")  # defines the phrases and their parameter types
    return {
        "requirements.txt": _requirements(),
        _GLUE: _glue(),
        ".vscode/settings.json": json.dumps(_editor_settings(), indent=2) + "\n",
        ".vscode/extensions.json": json.dumps({"recommendations": [EXTENSION]}, indent=2) + "\n",
    }


def _requirements() -> str:
    """Where this hubspec came from. It is not on PyPI, where its name could find a stranger's package."""
    origin = json.loads(metadata.distribution("hubspec").read_text("direct_url.json") or "{}")
    url = re.sub(r"(?<=^https://)[^/@]*@", "", origin.get("url", ""))
    if checkout := origin.get("vcs_info"):
        return f"hubspec @ {checkout['vcs']}+{url}@{checkout['commit_id']}\n"
    advice = "# CI must be able to fetch this. If it cannot, put hubspec's git URL here: hubspec @ git+https://...\n"
    return f"{advice}hubspec @ {url}\n" if url else advice


def _glue() -> str:
    """The extension reads only a decorator's bare strings, so it misses negations and aliased phrases."""
    aliased = {phrase.alias_of for phrase in VOCABULARY.phrases}
    missed = [each for each in VOCABULARY.phrases if not each.hidden and (each.negated or each in aliased)]
    steps = (f"@{each.keyword.lower()}({each.expression!r})\ndef _(): ...\n" for each in missed)
    return "# Never run: wordings of hubspec's for VS Code to complete.\n# ruff: noqa\n" + "".join(steps)


def _editor_settings() -> dict[str, object]:
    ours = {name: each.regexp.replace(QUOTE, '"[^"]*"') for name, each in PARAMETERS.items()}
    types = ours | dict.fromkeys(("subject", "check", "action"), ".+")
    return {
        "cucumber.features": ["features/**/*.feature"],
        "cucumber.glue": ["steps/**/*.py", ".venv/**/site-packages/hubspec_steps/**/*.py", _GLUE],
        "cucumber.parameterTypes": [
            {"name": name, "regexp": regexp}
            for name, regexp in types.items()
            if name not in ("string", "int")
        ],
    }
