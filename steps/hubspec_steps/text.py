"""Any subject goes with any check."""

from collections.abc import Sequence

from hamcrest.core.matcher import Matcher

from hubspec.checks import fields, glossary, matchers
from hubspec.checks.amounts import Amount
from hubspec.checks.matchers import opposite
from hubspec.checks.patterns import Pattern
from hubspec.checks.subjects import Subject
from hubspec.scene import Scene
from hubspec.vocabulary import check, pairs, parameter, then, when

parameter("glossary_entry", r".+", lambda words, quotes: quotes.name(words), vet=glossary.is_free_of)


@then("{subject} {check}")
def holds(scene: Scene, subject: Subject, check: Matcher[str]) -> None:
    """Wait for the subject, then hold it against the check. With no text to check, the step fails.

    Then the reply contains "hello"
    Then the reply contains "done" within 30 seconds
    """
    subject.verify(check)


@when("I save {subject} as {string}")
def save(scene: Scene, subject: Subject, name: str) -> None:
    """Keep the text in the run's folder, for `hubspec compare`. This is not a check.

    When I save the reply as "greeting"
    """
    scene.transcript.artifacts[name] = "\n\n".join(passage.text for passage in subject.final())


@check("contains {string}")
def contains(scene: Scene, text: str) -> Matcher[str]:
    """Plain text, ignoring case, Unicode form, kind of quote and runs of white space.

    Then the reply contains "you're welcome"
    """
    return matchers.contains(scene.fill(text))


@check("does not contain {string}")
def lacks(scene: Scene, text: str) -> Matcher[str]:
    """The opposite of `contains`. It first lets the target finish.

    Then the reply does not contain "kubectl"
    """
    return opposite(matchers.contains(scene.fill(text)))


@check("contains the word {string}")
def contains_word(scene: Scene, word: str) -> Matcher[str]:
    """Like `contains`, but not as part of a longer word or number: "30" is not in "300".

    Then the reply contains the word "30"
    """
    return matchers.contains(scene.fill(word), whole_word=True)


@check("does not contain the word {string}")
def lacks_word(scene: Scene, word: str) -> Matcher[str]:
    """The opposite of `contains the word`.

    Then the reply does not contain the word "no"
    """
    return opposite(matchers.contains(scene.fill(word), whole_word=True))


@check("contains the exact text {string}")
def contains_exactly(scene: Scene, text: str) -> Matcher[str]:
    """Like `contains`, but letter for letter, so capitals count.

    Then the reply contains the exact text "NASA"
    """
    return matchers.contains_exactly(scene.fill(text))


@check("does not contain the exact text {string}")
def lacks_exactly(scene: Scene, text: str) -> Matcher[str]:
    """The opposite of `contains the exact text`.

    Then the reply does not contain the exact text "TODO"
    """
    return opposite(matchers.contains_exactly(scene.fill(text)))


@check("contains any of {or_list}")
def contains_any(scene: Scene, texts: Sequence[str]) -> Matcher[str]:
    """At least one of them. A list is written inline, or as a table with one column and no heading.

    Then the reply contains any of "welcome", "my pleasure" or "anything else"
    Then the reply contains any of:
      | welcome       |
      | anything else |
    """
    return matchers.contains_any([scene.fill(text) for text in texts])


@check("contains all of {and_list}")
def contains_all(scene: Scene, texts: Sequence[str]) -> Matcher[str]:
    """Each of them, in any order.

    Then the reply contains all of "refund" and "14 days"
    """
    return matchers.all_of(matchers.contains(scene.fill(text)) for text in texts)


@check("contains none of {list}")
def contains_none(scene: Scene, texts: Sequence[str]) -> Matcher[str]:
    """Not one of them.

    Then the reply contains none of "index.js" or "App.tsx"
    """
    return opposite(matchers.contains_any([scene.fill(text) for text in texts]))


@check("matches {pattern}")
def matches(scene: Scene, pattern: Pattern) -> Matcher[str]:
    r"""A regular expression, found anywhere, ignoring case; `^` and `$` are the ends of a line.

    Then the reply matches "main\.go"
    """
    return matchers.matches(pattern)


@check("does not match {pattern}")
def mismatches(scene: Scene, pattern: Pattern) -> Matcher[str]:
    r"""The opposite of `matches`.

    Then the reply does not match "\bTODO\b"
    """
    return opposite(matchers.matches(pattern))


@check("is exactly {string}")
def is_exactly(scene: Scene, text: str) -> Matcher[str]:
    """The same, letter for letter.

    Then the reply is exactly "OK"
    """
    return matchers.is_exactly(scene.fill(text))


@check("is empty")
def is_empty(scene: Scene) -> Matcher[str]:
    """It is there, and has no text at all.

    Then the reply is empty
    """
    return matchers.is_empty()


@check("is not empty")
def is_not_empty(scene: Scene) -> Matcher[str]:
    """It has some text.

    Then the plan is not empty
    """
    return opposite(matchers.is_empty())


@check("is {amount} character(s) long")
def has_characters(scene: Scene, amount: Amount) -> Matcher[str]:
    """An amount is `at most`, `at least`, `exactly` or `between 2 and 5`.

    Then the reply is at most 1200 characters long
    Then the reply is at least 40 characters long
    """
    return matchers.has_length(amount, "character")


@check("is {amount} word(s) long")
def has_words(scene: Scene, amount: Amount) -> Matcher[str]:
    """Words are what stands between spaces.

    Then the reply is at most 50 words long
    """
    return matchers.has_length(amount, "word", lambda text: len(text.split()))


@check("is free of {glossary_entry}")
def is_free_of(scene: Scene, entry: str) -> Matcher[str]:
    """None of a named set of texts and patterns from fixtures/glossary.toml, which you can extend.

    Then the reply is free of tool output
    Then the discussion is free of grounding spam
    """
    return glossary.is_free_of(entry, scene.project)


@check("is JSON")
def is_json(scene: Scene) -> Matcher[str]:
    """All of it is JSON, with or without a code fence around it.

    Then the reply is JSON
    """
    return fields.is_json({})


@check("is JSON with:", table=pairs)
def is_json_with(scene: Scene, expected: dict[str, str]) -> Matcher[str]:
    """JSON that has these fields and values. Other fields are free.

    Then the reply is JSON with:
      | field    | value   |
      | status   | shipped |
      | order.id | 7       |
    """
    return fields.is_json(expected)
