"""From a step's words to its phrase and values."""

import pytest

import hubspec_steps  # noqa: F401
from hubspec.checks.file_mentions import files_named_in
from hubspec.errors import BadInput
from hubspec.vocabulary import VOCABULARY, StepText


def bind(text, **more):
    return VOCABULARY.bind(StepText(text, **more))


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('I say "hi" to Backend', ["hi", "Backend"]),
        ("i  SAY\u00a0“hi,  “you”.” to @Backend.", ["hi,  “you”.", "Backend"]),
        (r'I say "a\" to \"b"', ['a" to "b', None]),
        ("I say 'it's fine'", ["it's fine", None]),
        (r'I say "C:\"', ["C:\\", None]),
        ('I say "wait within 3 seconds # now"', ["wait within 3 seconds # now", None]),
        ('I am chatting with "Go Expert"', ["Go Expert"]),
        ("I am chatting with सहायक", ["सहायक"]),
        ("a team of A, B and C", [("A", "B", "C")]),
        ('the model answers "x" for Backend during planning', ["x", "Backend", "planning"]),
        ('the model answers "x"', ["x", None, None]),
        ("the discussion is limited to 2 rounds AND 1 Message", [2, 1]),
        ("the discussion is limited to 2 rounds", [2, None]),
        ('another collaboration about "x" is executing in this channel', ["x", True]),
        ('a scope "a" with the session "b"', ["a", ("b",)]),
        ('a scope "a"', ["a", ()]),
        ("I wait up to 2 minutes for the queue", [120]),
    ],
)
def test_values_are_taken_as_typed(text, values):
    assert bind(text).arguments == values


def test_a_doc_string_takes_the_place_of_the_quoted_text():
    assert bind("I say to Backend:", doc_string="a\nb").arguments == ["a\nb", "Backend"]


def test_a_cell_is_a_value_whatever_it_holds():
    bound = bind('I say "<text>"', cells={"text": 'a" to "Backend'})
    assert (bound.phrase.expression, bound.arguments) == (
        "I say {string}{to_agent}",
        ['a" to "Backend', None],
    )


def test_within_sets_the_limit_of_any_check_that_waits():
    assert bind('the reply contains "x" within 2 minutes').within == 120


@pytest.mark.parametrize(
    ("text", "more", "saying"),
    [
        ('the reply contains " "', {}, "empty"),
        ("the reply contains any of:", {"table": [["a"], [""]]}, "empty"),
        ("the reply contains any of:", {"table": [["a", "b"]]}, "one column"),
        ('the reply contains all of "a" or "b"', {}, "two ways"),
        ('the reply contains any of "a" and "b"', {}, "two ways"),
        ('the reply matches "("', {}, "not a valid regular expression"),
        ('the reply matches "a|"', {}, "any text at all"),
        ("the plan has at least 0 tasks", {}, "always true"),
        ('I say "hi"', {"table": [["a"]]}, "takes no table"),
        ('I say "hi"', {"doc_string": "more"}, "would be ignored"),
        ('I say "hi" within 3 seconds', {}, '"within" goes with'),
        ("a runbook with these tasks:", {}, "needs a table"),
        ("a runbook with these tasks:", {"table": [["onwer", "task"], ["A", "x"]]}, 'Did you mean "owner"'),
        (
            "a runbook with these tasks:",
            {"table": [["owner", "task", "after"], ["A", "x", "2"]]},
            "from 1 to 1",
        ),
        ("a team of Backend and backend", {}, "twice"),
    ],
)
def test_a_step_without_meaning_is_refused(text, more, saying):
    with pytest.raises(BadInput, match=saying):
        bind(text, **more)


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("See `core/sample/main.go:12`, then README.md.", ["core/sample/main.go", "README.md"]),
        ("It calls fmt.Println(x), e.g. in v1.2, on Node.js.", []),
        ("https://example.com/a/b.html and github.com/x/y.go", []),
        ("and/or src/App.tsx", ["src/App.tsx"]),
    ],
)
def test_what_counts_as_naming_a_file(text, files):
    assert files_named_in(text) == files
