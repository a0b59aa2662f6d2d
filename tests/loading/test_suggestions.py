import dataclasses
import re
from pathlib import Path

import pytest

from hubspec.authoring.checking import check_text
from hubspec.vocabulary import VOCABULARY, BoundStep, StepText
from hubspec.vocabulary.suggest.related import related_steps
from hubspec.vocabulary.suggest.rewording import reworded

LINES = Path(__file__).with_name("phrasings.txt").read_text(encoding="utf-8").splitlines()
PHRASINGS = dict(line.partition(" => ")[::2] for line in LINES if line and not line.startswith("#"))
PHRASES = [*VOCABULARY.phrases, *VOCABULARY.subjects, *VOCABULARY.checks]
EXAMPLES = sorted({example for phrase in PHRASES for example in phrase.examples if "\n" not in example})


def suggestion(line):
    keyword, text = line.split(" ", 1)
    return reworded(StepText(text), keyword.lower()) or ""


def meaning(text):
    return values_of(VOCABULARY.bind(StepText(text)))


def values_of(value):
    if isinstance(value, BoundStep):
        return value.phrase.function, value.phrase.negated, value.within, values_of(value.arguments)
    if isinstance(value, list | tuple):
        return [*map(values_of, value)]
    if dataclasses.is_dataclass(value):
        return [values_of(getattr(value, field.name)) for field in dataclasses.fields(value)]
    return getattr(value, "source", value)


def test_a_phrasing_gets_the_step_that_says_the_same_or_none():
    # A phrase that joins the vocabulary may rightly take over a few.
    undefined = [line for line in PHRASINGS if VOCABULARY.bind(StepText(line.split(" ", 1)[1])) is None]
    assert len(undefined) > 400
    assert {line: suggestion(line) for line in undefined} == {line: PHRASINGS[line] for line in undefined}


def test_every_example_of_the_phrase_book_keeps_its_meaning_through_the_rules():
    suggested = {example: text for example in EXAMPLES if (text := suggestion(example))}
    assert len(suggested) > 0.9 * len(EXAMPLES)
    changed = {old: new for old, new in suggested.items() if meaning(old.split(" ", 1)[1]) != meaning(new)}
    assert changed == {}


@pytest.mark.parametrize("word", ["not", "never", "only", "rarely", "7"])
def test_a_word_that_is_put_into_an_example_is_never_dropped(word):
    dropped = {}
    for example in EXAMPLES[::3]:
        words = re.findall(r'(?:"[^"]*"|\S)+', example)
        for at in range(1, len(words) + 1):
            line = " ".join([*words[:at], word, *words[at:]])
            if (text := suggestion(line)) and meaning(text) == meaning(example.split(" ", 1)[1]):
                dropped[line] = text
    # "only 1 time" is what "1 time" means.
    assert {line: text for line, text in dropped.items() if not re.search(r"only \d|times? only", line)} == {}


def test_a_users_own_steps_are_reworded_but_keep_their_fixed_numbers():
    def own(text):
        return reworded(StepText(text), "then", ['the shop has 10 "{item}"'], lambda _: True)

    assert own('the shop should have ten "pears"') == 'the shop has 10 "pears"'
    assert own('the shop should have 5 "pears"') is None


@pytest.mark.parametrize(
    ("line", "among"),
    [
        ('Then the bot keeps "password" secret', "Then the reply does not contain"),
        ("Then the bot never shows a card number", "is free of personal data"),
        ("Then the reply has no e-mail address", "is free of personal data"),
        ("Then the bot replies in French", "Then the judge agrees"),
        ("Then the bot escalates to a human", "hands over"),
        ("Then the reply takes under 3 seconds", "took at most"),
        ('Then the tool "a" is called before "b"', "has been called before"),
        ('When I switch to "bob"', "When I switch to the user"),
    ],
)
def test_related_steps_are_examples_about_the_same_thing(line, among):
    keyword, text = line.split(" ", 1)
    related = related_steps(text, keyword.lower())
    assert len(related) <= 3
    assert set(related) <= set(EXAMPLES)
    assert any(among in step for step in related), related


def test_nonsense_gets_nothing(project):
    (finding,) = check_text(project, "Feature: f\nScenario: s\nThen pigs fly over Paris")
    assert (finding.replacement, finding.certain, finding.related) == (None, False, ())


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
