"""A Honcho test's assertions, as checks that mean the same."""

import ast
import json
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from hubspec.checks import fields
from hubspec.convert import gherkin
from hubspec.convert.fields import Fields
from hubspec.convert.gherkin import Items, Words
from hubspec.convert.honcho.story import Story
from hubspec.errors import BadInput
from hubspec.text.wording import quoted

CONTEXT_CUT = 50
"""How many characters of each message in a context Honcho's own runner looks at."""

_KINDS = ("contains", "not_contains", "exact_match", "json_match", "llm_judge")
_DREAMT_HEADING = re.compile(r"#* ?(deductive|inductive|contradiction)", re.IGNORECASE)
_PYTHON_SPELLING = re.compile(
    r"\b(?:None|Message\(|peer_(?:card|representation|id)|(?:id|messages|summary|content)=)"
)


@dataclass(frozen=True)
class QueryResult:
    """The result of one query."""

    target: str
    """chat, representation, card or context."""
    text: Words
    """The subject for checks on its text."""
    whole: Words
    """The subject that also shows its fields."""
    is_undreamt: bool = False
    """No dream can have written to it."""
    unasked: Sequence[str] = ()
    """The fields of a context that the query leaves null."""
    longest: int = 0
    """Of the messages in a context."""


def convert_assertions(assertions: Sequence[Fields], reading: QueryResult, story: Story) -> None:
    """Neighbours that look for plain text become one step."""
    for (kind, is_plain), group in groupby(assertions, key=lambda each: _kind(each, story)):
        if is_plain:
            _contains([each.required_text("text") for each in group], kind == "contains", reading, story)
            continue
        for assertion in group:
            if kind == "llm_judge":
                _judge(assertion, reading, story)
            elif kind == "json_match":
                _json_match(assertion, reading, story)
            elif kind == "exact_match":
                _exact_match(assertion, reading, story)
            else:
                _contains_exactly(assertion.required_text("text"), kind == "contains", reading, story)


def _kind(assertion: Fields, story: Story) -> tuple[str, bool]:
    """Its type, and whether it looks for text in any case."""
    if not (kind := assertion.choice("assertion_type", _KINDS)):
        kind = "llm_judge" if "prompt" in assertion else "contains" if "text" in assertion else "json_match"
        story.draft.note(
            f"{assertion.place('assertion_type')} is missing. Honcho's runner takes it for {kind}."
        )
    return kind, kind.endswith("contains") and not assertion.flag("case_sensitive")


def _contains(texts: Sequence[str], wanted: bool, reading: QueryResult, story: Story) -> None:
    _note_on_texts(texts, wanted, reading, story)
    if len(texts) == 1:
        story.draft.then("{} contains {}" if wanted else "{} does not contain {}", reading.text, texts[0])
    else:
        items = Items([gherkin.one_line(text) for text in texts], "and" if wanted else "or")
        story.draft.then("{} contains all of {}" if wanted else "{} contains none of {}", reading.text, items)


def _contains_exactly(text: str, wanted: bool, reading: QueryResult, story: Story) -> None:
    _note_on_texts([text], wanted, reading, story)
    if gherkin.fits_a_cell(text):
        verb = "contains" if wanted else "does not contain"
        story.draft.then(f"{{}} {verb} the exact text {{}}", reading.text, text)
    else:
        story.draft.then("{} matches {}" if wanted else "{} does not match {}", reading.text, _pattern(text))


def _note_on_texts(texts: Sequence[str], wanted: bool, reading: QueryResult, story: Story) -> None:
    if reading.target in ("card", "context") and (spelt := list(filter(_PYTHON_SPELLING.search, texts))):
        story.draft.note(
            f"{quoted(spelt)} may be meant for Python's spelling of the {reading.target}, which is not in "
            'the text here. If so, write "is empty" for a card, or check a field of "the raw context".'
        )
    if reading.longest > CONTEXT_CUT:
        story.note_once(
            f"Honcho's runner sees the first {CONTEXT_CUT} characters of each message in a context. "
            "Here checks see all of it."
        )
    if wanted or not reading.is_undreamt:
        return
    if reading.target == "card":
        _note_empty_card(story)
    elif headings := list(filter(_DREAMT_HEADING.match, texts)):
        story.note_once(
            f"The check for {quoted(headings)} cannot fail: that section needs a dream, and a read that is "
            "not confined to a session."
        )


def _judge(assertion: Fields, reading: QueryResult, story: Story) -> None:
    """Honcho's prompts are questions or orders, where our judge expects something said of the text."""
    verb = "disagrees" if assertion.flag("pass_if") is False else "agrees"
    claim = f"passes this test: {assertion.required_text('prompt').strip()}"
    lines = (
        textwrap.fill(line, gherkin.WIDTH, break_long_words=False, break_on_hyphens=False)
        for line in claim.splitlines()
    )
    story.draft.then(f"the judge {verb} that {{}} {{}}", reading.whole, "\n".join(lines))


def _exact_match(assertion: Fields, reading: QueryResult, story: Story) -> None:
    if "text" not in assertion:
        raise assertion.wrong("text", "text")
    text = assertion.text("text")
    if reading.target == "context":
        raise BadInput(
            f"{assertion.place('text')} is held against Python's spelling of a context, with its random ids.",
            cure="Use contains or json_match.",
        )
    if reading.target == "card":
        _card_is(_printed_card(text, assertion), assertion.place("text"), reading, story)
    else:
        _is_exactly(text, reading, story)


def _is_exactly(text: str, reading: QueryResult, story: Story) -> None:
    if not text:
        story.draft.then("{} is empty", reading.text)
    elif all(map(gherkin.fits_a_cell, text.split("\n"))) and text == text.strip():
        story.draft.then("{} is exactly {}", reading.text, text)
    else:  # a doc string would lose the space at the end of a line
        story.draft.then("{} matches {}", reading.text, _pattern(text, whole=True))


def _pattern(text: str, *, whole: bool = False) -> str:
    def spelled(character: str) -> str:
        if character.isprintable() and character not in '"\\':
            return re.sub(r"[][(){}.*+?^$|]", r"\\\g<0>", character)
        return {"\n": r"\n", "\t": r"\t"}.get(character) or f"\\U{ord(character):08x}"

    body = "".join(map(spelled, text))
    return rf"\A(?-i:{body})\Z" if whole else f"(?-i:{body})"


def _json_match(assertion: Fields, reading: QueryResult, story: Story) -> None:
    if assertion.used("schema_path"):
        story.draft.note(f"Honcho's runner never reads {assertion.place('schema_path')}, so it is left out.")
    expected, place = assertion.child("key_value_pairs").rest(), assertion.place("key_value_pairs")
    if not expected and reading.target in ("card", "context"):
        story.draft.note(f"{place} names no key, so that check cannot fail and is left out.")
    elif not expected:
        story.draft.note(f"{place} names no key, so any JSON passes.")
        story.draft.then("{} is JSON", reading.whole)
    elif reading.target == "card":
        _card_is(expected, place, reading, story)
    else:
        _has_fields(expected, reading, story)


def _has_fields(expected: Mapping[str, Any], reading: QueryResult, story: Story) -> None:
    if idle := [key for key in reading.unasked if expected.get(key, "") is None]:
        story.draft.note(
            f"The check for null in {quoted(idle)} cannot fail: the query does not ask for that."
        )
    renamed = {"session_id": "id"} if reading.target == "context" else {}
    rows = [(renamed.get(key, key), _cell(value)) for key, value in expected.items()]
    story.draft.then("{} is JSON with", reading.whole, table=[("field", "value"), *rows])


def _cell(value: Any) -> str:
    """Text stands bare, unless it could be taken for something else."""
    if (
        isinstance(value, str)
        and value
        and gherkin.fits_a_cell(value)
        and fields.parse(value) is fields.ABSENT
    ):
        return value
    written = json.dumps(value, ensure_ascii=False)
    return written if gherkin.fits_a_cell(written) else json.dumps(value)


def _printed_card(text: str, assertion: Fields) -> Mapping[str, Any]:
    try:
        card = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        card = None
    if not isinstance(card, dict):
        raise assertion.wrong("text", "a card as Python prints it, such as {'peer_card': None}")
    return card


def _card_is(expected: Mapping[str, Any], place: str, reading: QueryResult, story: Story) -> None:
    lines = expected.get("peer_card")
    is_card = lines is None or (isinstance(lines, list) and lines and all(isinstance(x, str) for x in lines))
    if list(expected) != ["peer_card"] or not is_card:
        raise BadInput(f'{place} can never pass: a card has one key, "peer_card", with null or its lines.')
    if lines is None and reading.is_undreamt:
        _note_empty_card(story)
    _is_exactly("\n".join(lines or []), reading, story)


def _note_empty_card(story: Story) -> None:
    story.note_once(
        "The check on the card cannot fail: only a dream writes a card, and none is scheduled for it."
    )
