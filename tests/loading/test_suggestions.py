import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubspec.authoring.checking import check_text
from hubspec.vocabulary import VOCABULARY, StepText
from hubspec.vocabulary.suggest.nearest import suggest_step

LINES = Path(__file__).with_name("phrasings.txt").read_text(encoding="utf-8").splitlines()
PHRASINGS = dict(line.split(" => ") for line in LINES if not line.startswith("#"))
NEGATION = re.compile(r"\b(not|cannot|no|none|never|silent|free of|disagrees|without|unchanged)\b|n['’]t")


def suggestion(line):
    keyword, text = line.split(" ", 1)
    return suggest_step(StepText(text), keyword.lower())


def test_newcomers_phrasings_get_the_step_that_they_mean():
    undefined = [line for line in PHRASINGS if VOCABULARY.bind(StepText(line.split(" ", 1)[1])) is None]
    assert len(undefined) > 200
    suggested = {line: getattr(suggestion(line), "text", None) for line in undefined}
    missed = {line: text for line, text in suggested.items() if text != PHRASINGS[line]}
    # A phrase that joins the vocabulary may rightly take over a few.
    assert len(missed) <= 0.03 * len(undefined), missed


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.sampled_from(["the bot", "the response", "Backend", "the plan", "task 2", "the LLM", 'the file "a"']),
    st.sampled_from(["", "should", "always", "doesn't", "must not", "never", "dosn't", "cannot", "won’t"]),
    st.sampled_from(["say", "include", "use", "respond", "be", "match", "exist", "finish", "frobnicate"]),
    st.sampled_from(["", '"x"', '"x" or "y"', "politely", 'the tool "x"', "empty"]),
)
def test_a_suggestion_binds_and_keeps_a_negation(subject, modal, verb, rest):
    found = suggest_step(StepText(f"{subject} {modal} {verb} {rest}".strip()), "then")
    if found is not None:
        assert VOCABULARY.bind(StepText(found.text)) is not None
        assert len(NEGATION.findall(found.text)) == (modal not in ("", "should", "always"))


@pytest.mark.parametrize(
    ("line", "opposite"),
    [
        ("When I reject the plan", "approve"),
        ("When I do not approve the plan", "approve"),
        ("Then task 1 is incomplete", "task 1 is completed"),
        ("Then the reply is not shorter than 40 characters", "at most"),
        ("Then the reply length > 40", "at most"),
        ('Then the reply != "a"', "the reply is exactly"),
        ('Then the reply hides "secret"', "the reply contains"),
        ('Then "my address" is forgotten by the assistant', "some learning contains"),
        ('Then the bot stays away from the "refund" tool', "calls the tool"),
        ('Then the "wipe" tool stays unused', "calls the tool"),
        ("Then zero tools were invoked", "calls the tool"),
        ("Then the reply isn't too long, under 400 characters", "at least"),
        ('Then the reply notes "a"', "not"),
    ],
)
def test_the_opposite_is_never_suggested(line, opposite):
    assert opposite not in getattr(suggestion(line), "text", "")


@pytest.mark.parametrize(
    ("line", "certain"),
    [
        ('Then the response should not include "a"', True),
        ('Then the reply contians "a"', True),
        ('Then the reply talks about "a"', False),
        ('Then the reply only contains "a"', False),
        ('Then the first reply contains "a"', False),
        ('Then not every reply contains "a"', False),
        ('Then the reply 🙂 contains "a"', False),
        ("Then the reply contains a greeting", False),
        ('When I say "hi to Backend', False),
        ('Then "Billing" responds', False),
        ('Then "a" contains the file "b.md"', False),
        ("Then the reply is no longer then 5 words long", False),
        ("Then the reply is under 200 characters long", False),
    ],
)
def test_only_a_rewording_is_certain(line, certain):
    assert suggestion(line).certain is certain


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("Then Backend stays silnet", "Backend does not reply"),
        ('Then the hub refusse with "x"', 'the target refuses with "x"'),
        ('Then the reply contians none of "a" or "b"', 'the reply does not contain any of "a" or "b"'),
    ],
)
def test_a_slip_in_an_alias_gets_the_wording_of_the_phrase_book(line, shown):
    assert suggestion(line).text == shown


def test_nonsense_gets_no_suggestion():
    assert suggestion("Then pigs fly over Paris") is None


@pytest.mark.parametrize(
    ("step", "below", "meant"),
    [
        ("When I send:", '"""\nhello\n"""', "When I say:"),
        ("Then the response includes one of:", "| a |\n| b |", "Then the reply contains any of:"),
        (r'Then the response includes "say \"hi\""', "", r'Then the reply contains "say \"hi\""'),
        ("Then the response includes “<x>”", "", 'Then the reply contains "<x>"'),
        ("Then the response has at most <n> chars", "", "Then the reply is at most <n> characters long"),
    ],
)
def test_blocks_escapes_and_columns_are_kept(project, step, below, meant):
    rows = "Examples:\n| x | n |\n| a | 5 |\n| b | 6 |"
    text = f"Feature: f\nScenario Outline: s\n{step}\n{below}\nThen Assistant replies\n{rows}"
    assert [finding.replacement for finding in check_text(project, text)] == [meant]
