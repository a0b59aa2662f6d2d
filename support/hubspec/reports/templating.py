"""How every HTML page is rendered: text is escaped, and a misspelt name is an error."""

from collections.abc import Sequence
from pathlib import Path

import jinja2


def html_environment(templates: Path | Sequence[Path]) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(templates),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
