"""The phrase book as a reader sees it."""

import json
import re

import pytest

import hubspec_steps  # noqa: F401
from harness import Project
from hubspec.authoring import phrase_book
from hubspec.profiles import load_profile
from hubspec.vocabulary import VOCABULARY

PHRASES = [*VOCABULARY.phrases, *VOCABULARY.subjects, *VOCABULARY.checks]
OWN = """
    import behave
    from hubspec.vocabulary import choice, given, parameter

    parameter("shop_name")
    parameter("basket_size", r"\\d+")
    choice("colour", {"red": 1, "green": 2})

    @given("{shop_name} has {basket_size} {colour} baskets")
    def baskets(scene, *values): ...

    @behave.when('I buy {how_much:d} of "{item}"')
    def buy(context, how_much, item): ...
"""


@pytest.fixture
def book(project):
    return [entry for entry in phrase_book.phrase_book(project) if entry.tier]


def expressions(entries):
    return [side.expression for entry in entries for side in entry.sides]


def test_it_opens_with_one_page_and_then_the_tiers(book):
    assert [entry.expression for entry in phrase_book.everyday(book)] == list(phrase_book.EVERYDAY)
    assert 25 <= len(phrase_book.EVERYDAY) <= 35
    headings = re.findall(r"(?m)^([\w ]+).*\n=+$", phrase_book.as_text(book, whole=True))
    assert list(dict.fromkeys(headings)) == [
        *("Everyday phrases", "How to read a phrase"),
        *("Core", "Teams", "Memory", "Neural Junkie"),
    ]


def test_each_wording_is_listed_once_beside_its_negation_and_no_alias_is(book):
    ours = [each for each in PHRASES if each.tier and not each.hidden]
    assert sorted(expressions(book)) == sorted(each.expression for each in ours)
    assert [entry.title for entry in book if entry.keyword in ("Then", "check") and not entry.negation] == [
        "Then SUBJECT CHECK"
    ]


def test_searching_for_an_alias_finds_its_entry(book):
    for alias in (each for each in PHRASES if each.hidden):
        found = phrase_book.search(book, re.sub(r"\{\w+\}", "", alias.expression))
        assert alias.alias_of.expression in expressions(found)


@pytest.mark.parametrize(
    ("words", "expression"),
    [
        ("team plans", "I approve the plan"),
        ("does not say", "does not contain {string}"),
        *(
            (words, "is free of {glossary_entry}")
            for words in ("credit card number", "e-mail", "email", "phone", "password", "key")
        ),
    ],
)
def test_a_search_goes_by_what_the_words_mean(book, words, expression):
    assert expression in expressions(phrase_book.search(book, words))


def test_headings_hold_words_and_the_legend_explains_those_in_capitals(book):
    titles = "\n".join(side.title for entry in book for side in entry.sides)
    assert re.findall(r".*[{}_].*", titles) == []
    legend = phrase_book.as_text([], whole=True)
    capitals = set(re.findall(r"\b[A-Z]{2,}\b", titles)) - {"JSON"}
    assert [word for word in capitals if not re.search(rf"(?m)^[A-Z ]*\b{word}\b", legend)] == []


def test_a_projects_own_phrases_come_last_and_in_words(tmp_path):
    project = Project(tmp_path)
    project.write("steps/shop.py", OWN)
    own = project.hubspec("phrases").stdout.partition("\nYour own")[2]
    assert re.findall(r"(?m)^(?:Given|When|Then) .*", own) == [
        'Given "shop name" has BASKET SIZE red/green baskets',
        'When I buy HOW MUCH of "item"',
    ]


def test_a_memory_service_has_a_reply_to_check_but_no_chat(book, project):
    kept, note = phrase_book.runnable(book, load_profile("honcho-scripted", project))
    assert {"I ask {peer} {string} about {peer}{question_terms}", "{quantifier} reply"} <= set(
        expressions(kept)
    )
    assert not {"I say {string}{to_agent}", "the plan"} & set(expressions(kept))
    total, *reasons = map(int, re.findall(r"(?m)^(?:Left out| ) (\d+)", note))
    assert total == sum(reasons) == len(book) - len(kept)


def test_a_profile_is_read_and_its_target_left_alone(tmp_path):
    project = Project(tmp_path)
    project.write("profiles/bot.toml", '[target]\nkind = "openai"\nlaunch = ["no-such-program", "{port}"]\n')
    ran = project.hubspec("phrases", "--profile", "bot", "--json")
    listed = [entry["expression"] for entry in json.loads(ran.stdout)]
    assert "I say {string}{to_agent}" in listed
    assert "I approve the plan" not in listed
    assert 'for want of "collaboration": a target of kind "openai" has none.' in ran.stderr
    nothing = project.hubspec("phrases", "runbook with these tasks", "--profile", "bot")
    assert (nothing.code, nothing.stdout) == (1, "")
    assert "Left out 3 phrases" in nothing.stderr
    assert 'Did you mean "bot"?' in project.hubspec("phrases", "--profile", "bott").stderr
