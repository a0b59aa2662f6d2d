"""The formats that can be converted. A file's shape tells which it is; its name and folder do not matter."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from hubspec.convert.draft import Draft
from hubspec.convert.fields import Fields
from hubspec.convert.honcho import steps
from hubspec.convert.neural_junkie import chat, collab, learning, shapes
from hubspec.errors import BadInput
from hubspec.text.wording import join


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[Mapping[str, Any]], bool]
    convert: Callable[[Fields, Draft], None]


FORMATS: tuple[Format, ...] = (
    Format("Honcho's unified tests", steps.recognises, steps.convert),
    Format("Neural Junkie's learning", shapes.is_learning, learning.convert),
    Format("collab", shapes.is_collab, collab.convert),
    Format("chat scenarios", shapes.is_chat, chat.convert),
)
"""The first that recognises a file converts it."""


def format_of(document: object) -> Format:
    for each in FORMATS:
        if isinstance(document, dict) and each.recognises(document):
            return each
    known = join((each.name for each in FORMATS), "or")
    raise BadInput("It is not a scenario of a known shape.", cure=f"Expected an object with steps: {known}.")
