"""A script's replies are Jinja templates over its captures. Captured text is only ever data."""

import functools
from collections.abc import Callable
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta
from jinja2.sandbox import SandboxedEnvironment

from hubspec.errors import Broken
from hubspec.text.wording import join, shorten


def _brief(text: str, length: int = 120) -> str:
    """`text` on one line, cut at a word, without its closing punctuation."""
    line = " ".join(text.split())
    if len(line) > length:
        line = line[: length + 1].rpartition(" ")[0] or line[:length]
    return line.rstrip(" .,;:!?")


_JINJA = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_JINJA.filters.update(brief=_brief, listed=join)


def names_in(source: str) -> frozenset[str]:
    """The variables that a template reads. Raises ValueError if it is not a template."""
    try:
        return _prepared(source)[1]
    except TemplateSyntaxError as error:
        raise ValueError(f"{str(error.message).rstrip('.')}, in its line {error.lineno}") from None


def render(source: str, value_of: Callable[[str], Any]) -> str:
    template, names = _prepared(source)
    values = {name: value_of(name) for name in names}
    try:
        return template.render(values).strip()
    except Exception as error:  # an expression in a template can raise anything
        raise Broken(
            f'The script\'s template "{shorten(source, 60)}" cannot be filled in: {error}.'
        ) from None


@functools.lru_cache(maxsize=256)
def _prepared(source: str) -> tuple[Template, frozenset[str]]:
    tree = _JINJA.parse(source)
    return _JINJA.from_string(tree), frozenset(meta.find_undeclared_variables(tree))
