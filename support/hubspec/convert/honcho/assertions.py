"""A Honcho test's assertions, as checks that mean the same."""

import ast
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from hubspec.convert import gherkin
from hubspec.convert.fields import Fields
from hubspec.convert.gherkin import Items, Words
from hubspec.convert.honcho.state import State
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
    """The length of the longest message in a context."""


def convert_assertions(assertions: Sequence[Fields], result: QueryResult, state: State) -> None:
    """Neighbours that look for plain text become one step."""
    for (kind, is_plain), group in groupby(assertions, key=lambda each: _kind(each, state)):
        if is_plain:
            _contains([each.required_text("text") for each in group], kind == "contains", result, state)
            continue
        for assertion in group:
            if kind == "llm_judge":
                _judge(assertion, result, state)
            elif kind == "json_match":
                _json_match(assertion, result, state)
            elif kind == "exact_match":
                _exact_match(assertion, result, state)
            else:
                _contains_exactly(assertion.required_text("text"), kind == "contains", result, state)


def _kind(assertion: Fields, state: State) -> tuple[str, bool]:
    """Its type, and whether it looks for text whatever the letter case."""
    if not (kind := assertion.choice("assertion_type", _KINDS)):
        kind = "llm_judge" if "prompt" in assertion else "contains" if "text" in assertion else "json_match"
        state.draft.note(
            f"{assertion.place('assertion_type')} is missing. Honcho's runner takes it for {kind}."
        )
    return kind, kind.endswith("contains") and not assertion.flag("case_sensitive")


def _contains(texts: Sequence[str], wanted: bool, result: QueryResult, state: State) -> None:
    _note_on_texts(texts, wanted, result, state)
    if len(texts) == 1:
        state.draft.then("{} contains {}" if wanted else "{} does not contain {}", result.text, texts[0])
    else:
        items = Items([gherkin.one_line(text) for text in texts], "and" if wanted else "or")
        state.draft.then("{} contains all of {}" if wanted else "{} contains none of {}", result.text, items)


def _contains_exactly(text: str, wanted: bool, result: QueryResult, state: State) -> None:
    _note_on_texts([text], wanted, result, state)
    if gherkin.fits_a_cell(text):
        verb = "contains" if wanted else "does not contain"
        state.draft.then(f"{{}} {verb} the exact text {{}}", result.text, text)
    else:
        state.draft.then("{} matches {}" if wanted else "{} does not match {}", result.text, _pattern(text))


def _note_on_texts(texts: Sequence[str], wanted: bool, result: QueryResult, state: State) -> None:
    if result.target in ("card", "context") and (spelt := list(filter(_PYTHON_SPELLING.search, texts))):
        state.draft.note(
            f"{quoted(spelt)} may be meant for Python's spelling of the {result.target}, which is not in "
            'the text here. If so, write "is empty" for a card, or check a field of "the raw context".'
        )
    if result.longest > CONTEXT_CUT:
        state.note_once(
            f"Honcho's runner sees the first {CONTEXT_CUT} characters of each message in a context. "
            "Here checks see all of it."
        )
    if wanted or not result.is_undreamt:
        return
    if result.target == "card":
        _note_empty_card(state)
    elif headings := list(filter(_DREAMT_HEADING.match, texts)):
        state.note_once(
            f"The check for {quoted(headings)} cannot fail: that section needs a dream, and a read that is "
            "not confined to a session."
        )


def _judge(assertion: Fields, result: QueryResult, state: State) -> None:
    """Honcho's prompts are questions or orders. Our judge expects a claim, so each is made into one."""
    verb = "disagrees" if assertion.flag("pass_if") is False else "agrees"
    claim = f"passes this test: {assertion.required_text('prompt').strip()}"
    lines = (
        textwrap.fill(line, gherkin.WIDTH, break_long_words=False, break_on_hyphens=False)
        for line in claim.splitlines()
    )
    state.draft.then(f"the judge {verb} that {{}} {{}}", result.whole, "\n".join(lines))


def _exact_match(assertion: Fields, result: QueryResult, state: State) -> None:
    if "text" not in assertion:
        raise assertion.wrong("text", "text")
    text = assertion.text("text")
    if result.target == "context":
        raise BadInput(
            f"{assertion.place('text')} is held against Python's spelling of a context, with its random ids.",
            cure="Use contains or json_match.",
        )
    if result.target == "card":
        _card_is(_printed_card(text, assertion), assertion.place("text"), result, state)
    else:
        _is_exactly(text, result, state)


def _is_exactly(text: str, result: QueryResult, state: State) -> None:
    if not text:
        state.draft.then("{} is empty", result.text)
    elif all(map(gherkin.fits_a_cell, text.split("\n"))) and text == text.strip():
        state.draft.then("{} is exactly {}", result.text, text)
    else:  # a doc string would lose the space at the end of a line
        state.draft.then("{} matches {}", result.text, _pattern(text, whole=True))


def _pattern(text: str, *, whole: bool = False) -> str:
    def spelled(character: str) -> str:
        if character.isprintable() and character not in '"\\':
            return re.sub(r"[][(){}.*+?^$|]", r"\\\g<0>", character)
        return {"\n": r"\n", "\t": r"\t"}.get(character) or f"\\U{ord(character):08x}"

    body = "".join(map(spelled, text))
    return rf"\A(?-i:{body})\Z" if whole else f"(?-i:{body})"


def _json_match(assertion: Fields, result: QueryResult, state: State) -> None:
    if assertion.used("schema_path"):
        state.draft.note(f"Honcho's runner never reads {assertion.place('schema_path')}, so it is left out.")
    expected, place = assertion.child("key_value_pairs").rest(), assertion.place("key_value_pairs")
    if not expected and result.target in ("card", "context"):
        state.draft.note(f"{place} names no key, so that check cannot fail and is left out.")
    elif not expected:
        state.draft.note(f"{place} names no key, so any JSON passes.")
        state.draft.then("{} is JSON", result.whole)
    elif result.target == "card":
        _card_is(expected, place, result, state)
    else:
        _has_fields(expected, result, state)


def _has_fields(expected: Mapping[str, Any], result: QueryResult, state: State) -> None:
    if idle := [key for key in result.unasked if expected.get(key, "") is None]:
        state.draft.note(
            f"The check for null in {quoted(idle)} cannot fail: the query does not ask for that."
        )
    renamed = {"session_id": "id"} if result.target == "context" else {}
    rows = [(renamed.get(key, key), gherkin.json_cell(value)) for key, value in expected.items()]
    state.draft.then("{} is JSON with", result.whole, table=[("field", "value"), *rows])


def _printed_card(text: str, assertion: Fields) -> Mapping[str, Any]:
    try:
        card = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        card = None
    if not isinstance(card, dict):
        raise assertion.wrong("text", "a card as Python prints it, such as {'peer_card': None}")
    return card


def _card_is(expected: Mapping[str, Any], place: str, result: QueryResult, state: State) -> None:
    lines = expected.get("peer_card")
    is_card = lines is None or (isinstance(lines, list) and lines and all(isinstance(x, str) for x in lines))
    if list(expected) != ["peer_card"] or not is_card:
        raise BadInput(f'{place} can never pass: a card has one key, "peer_card", with null or its lines.')
    if lines is None and result.is_undreamt:
        _note_empty_card(state)
    _is_exactly("\n".join(lines or []), result, state)


def _note_empty_card(state: State) -> None:
    state.note_once(
        "The check on the card cannot fail: only a dream writes a card, and none is scheduled for it."
    )
