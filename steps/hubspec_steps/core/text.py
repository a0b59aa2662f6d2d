"""Any subject goes with any check."""

from collections.abc import Callable, Sequence

from hamcrest.core.matcher import Matcher

from hubspec.checks import fields, glossary, matchers, table_typos
from hubspec.checks.amounts import Amount
from hubspec.checks.patterns import Pattern
from hubspec.checks.subjects import Subject
from hubspec.scene import Scene
from hubspec.scene.noted_values import as_name
from hubspec.text.reading import count_bullets, shown
from hubspec.text.words import count_words
from hubspec.vocabulary import Check, check, pairs, parameter, then, when
from hubspec.vocabulary.parameters import PARAMETERS, Quotes


def _as_patterns(texts: str) -> tuple[str, Callable[[str, Quotes], list[Pattern]]]:
    listed = PARAMETERS[texts]
    return listed.regexp, lambda tokens, quotes: list(map(Pattern.checked, listed.convert(tokens, quotes)))


parameter("patterns", *_as_patterns("list"), reads='"pattern", "pattern"')
parameter("or_patterns", *_as_patterns("or_list"), reads='"pattern" or "pattern"')
parameter("and_patterns", *_as_patterns("and_list"), reads='"pattern" and "pattern"')
parameter("value_name", convert=lambda token, quotes: as_name(quotes.text(token)), reads='"name"')
parameter(
    "glossary_entry",
    r".+",
    lambda words, quotes: quotes.name(words),
    vet=glossary.is_free_of,
    reads="GLOSSARY ENTRY",
)


@then("{subject} {check}")
def holds(scene: Scene, subject: Subject, check: Matcher[str]) -> Check:
    """Any subject goes with any check on text. The step waits for the text, and fails if none comes.

    Then the reply contains "hello"
    Then the reply contains "done" within 30 seconds
    """
    return Check(subject, check)


@when("I save {subject} as {string}")
def save(scene: Scene, subject: Subject, name: str) -> None:
    """Keep the text in the run's folder, for `hubspec compare`. This is not a check.

    When I save the reply as "greeting"
    """
    scene.transcript.artifacts[name] = "\n\n".join(passage.text for passage in subject.final())


@when("I note {pattern} in {subject} as {value_name}")
def note(scene: Scene, pattern: Pattern, subject: Subject, name: str) -> None:
    r"""From then on `{ticket}` stands for the first match, in any text, pattern or table. It fails if nothing
    matches.

    When I note "T-\d+" in the reply as "ticket"
    """
    scene.noted.note(pattern, subject, name)


@check("contains {string}", negation="does not contain {string}")
def contains(scene: Scene, text: str) -> Matcher[str]:
    """Look for this text anywhere. Markdown, capitals, spacing and the style of quotes do not matter.

    Then the reply contains "you're welcome"
    Then the reply does not contain "kubectl"
    """
    return matchers.contains(text)


@check("contains the word {string}", negation="does not contain the word {string}")
def contains_word(scene: Scene, word: str) -> Matcher[str]:
    """Like `contains`, but not as part of a longer word or number: "30" is not in "300" or "9:30".
    It must be shown: a word in a comment, a link's address or struck-out text passes neither form.

    Then the reply contains the word "30"
    Then the reply does not contain the word "no"
    """
    return matchers.contains(word, whole_word=True)


@check("contains the exact text {string}", negation="does not contain the exact text {string}")
def contains_exactly(scene: Scene, text: str) -> Matcher[str]:
    """Like `contains`, but letter for letter, so capitals and Markdown count.

    Then the reply contains the exact text "NASA"
    Then the reply does not contain the exact text "TODO"
    """
    return matchers.contains_exactly(text)


@check("contains any of {or_list}", negation=("does not contain any of {list}", "contains none of {list}"))
def contains_any(scene: Scene, texts: Sequence[str]) -> Matcher[str]:
    """Look for at least one of these. A list stands in the step, or below it as a one-column table.

    Then the reply contains any of "welcome", "my pleasure" or "anything else"
    Then the reply contains any of:
      | welcome       |
      | anything else |
    Then the reply does not contain any of "index.js" or "App.tsx"
    """
    return matchers.contains_any(texts)


@check("contains all of {and_list}", negation="does not contain all of {and_list}")
def contains_all(scene: Scene, texts: Sequence[str]) -> Matcher[str]:
    """Look for every one of these, in any order. The opposite holds if even one is missing.

    Then the reply contains all of "refund" and "14 days"
    Then the reply does not contain all of "user name" and "password"
    """
    return matchers.all_of(map(matchers.contains, texts))


@check("matches {pattern}", negation="does not match {pattern}")
def matches(scene: Scene, pattern: Pattern) -> Matcher[str]:
    r"""A regular expression, found anywhere, ignoring case; `^` and `$` are the ends of a line.

    Then the reply matches "main\.go"
    Then the reply does not match "\bTODO\b"
    """
    return matchers.matches(pattern)


@check(
    "matches any of {or_patterns}",
    negation=("does not match any of {patterns}", "matches none of {patterns}"),
)
def matches_any(scene: Scene, patterns: Sequence[Pattern]) -> Matcher[str]:
    r"""Look for at least one of these regular expressions.

    Then the reply matches any of "main\.go" or "package \w+"
    Then the reply does not match any of "\bapp\.js\b" or "^TODO"
    """
    return matchers.matches_any(patterns)


@check("matches all of {and_patterns}", negation="does not match all of {and_patterns}")
def matches_all(scene: Scene, patterns: Sequence[Pattern]) -> Matcher[str]:
    r"""Look for each of these regular expressions, in any order. The opposite holds if one is missing.

    Then the reply matches all of "\brefund" and "\d+ days"
    Then the reply does not match all of "\d{16}" and "\bCVV\b"
    """
    return matchers.all_of(map(matchers.matches, patterns))


@check("starts with {string}", negation="does not start with {string}")
def starts_with(scene: Scene, text: str) -> Matcher[str]:
    """Look at how the text begins. Capitals and spacing do not matter, nor a leading emoji or quote.
    "Yesterday" starts with "Yes": for a whole word, write `starts with the word`.

    Then the reply starts with "hello"
    Then the reply does not start with "As an AI"
    """
    return matchers.starts_with([text])


@check("starts with the word {string}", negation="does not start with the word {string}")
def starts_with_word(scene: Scene, word: str) -> Matcher[str]:
    """Like `starts with`, but not as part of a longer word or number: "10" does not start "100 euros".

    Then the reply starts with the word "Yes"
    Then the reply does not start with the word "No"
    """
    return matchers.starts_with_word(word)


@check("starts with any of {or_list}", negation="does not start with any of {list}")
def starts_with_any(scene: Scene, texts: Sequence[str]) -> Matcher[str]:
    """Like `starts with`, for several possible beginnings.

    Then no task title starts with any of "depends on" or "should"
    Then the reply does not start with any of "Sorry" or "As an AI"
    """
    return matchers.starts_with(texts)


@check("ends with {string}", negation="does not end with {string}")
def ends_with(scene: Scene, text: str) -> Matcher[str]:
    """Look at how the text ends. Capitals and spacing do not matter, nor a full stop or the like after it.

    Then the reply ends with "Goodbye"
    Then the reply does not end with "?"
    """
    return matchers.ends_with(text)


@check("is exactly {string}", negation="is not exactly {string}")
def is_exactly(scene: Scene, text: str) -> Matcher[str]:
    """Compare the whole text, letter for letter.

    Then the reply is exactly "OK"
    Then the reply is not exactly "OK"
    """
    return matchers.is_exactly(text)


@check("is empty", negation="is not empty")
def is_empty(scene: Scene) -> Matcher[str]:
    """Whether it has no text at all. Either way it must be there: a missing reply is not an empty one.

    Then the reply is empty
    Then the reply is not empty
    """
    return matchers.is_empty()


@check("is {amount} character(s) long", negation="is not {amount} character(s) long")
def has_characters(scene: Scene, amount: Amount) -> Matcher[str]:
    """Count the characters, spaces included.

    Then the reply is at most 1200 characters long
    Then the reply is at least 40 characters long
    Then the reply is not between 1 and 20 characters long
    """
    return matchers.has_length(amount, "character")


@check("is {amount} word(s) long", negation="is not {amount} word(s) long")
def has_words(scene: Scene, amount: Amount) -> Matcher[str]:
    """Count the words that are shown: whatever stands between spaces, and each Chinese character.

    Then the reply is at most 50 words long
    Then the reply is not 1 word long
    """
    return matchers.has_length(amount, "word", lambda text: count_words(shown(text)))


@check("is {amount} byte(s) long", negation="is not {amount} byte(s) long")
def has_bytes(scene: Scene, amount: Amount) -> Matcher[str]:
    """The size as a file, in UTF-8: a plain English letter is one byte, and others are more.

    Then the file "findings.md" is at least 40 bytes long
    Then the reply is not 2 bytes long
    """
    return matchers.has_length(amount, "byte", lambda text: len(text.encode(errors="replace")))


@check("has {amount} bullet point(s)", negation="does not have {amount} bullet point(s)")
def has_bullets(scene: Scene, amount: Amount) -> Matcher[str]:
    """Count the lines that begin with `-`, `*`, `+` or `•`, outside blocks of code.

    Then the file "findings.md" has at least 3 bullet points
    Then the reply does not have 1 bullet point
    """
    return matchers.has_length(amount, "bullet point", count_bullets)


@check("is free of {glossary_entry}", negation="is not free of {glossary_entry}")
def is_free_of(scene: Scene, entry: str) -> Matcher[str]:
    """Look for a named set of unwanted texts and patterns. Add your own to fixtures/glossary.toml.
    `personal data` is card numbers, IBANs, e-mail addresses, phone numbers and keys that I did not give.
    It cannot recognise a password: check for that with `does not contain`.

    Then the reply is free of personal data
    Then the reply is free of tool output
    Then every reply is free of personal data
    Then the discussion is free of grounding spam
    Then the reply is not free of tool output
    """
    return glossary.is_free_of(entry, scene.project, scene.origins.mine)


@check("is JSON", negation="is not JSON")
def is_json(scene: Scene) -> Matcher[str]:
    """Whether the whole text is JSON, with or without a Markdown code fence around it.

    Then the reply is JSON
    Then the reply is not JSON
    """
    return fields.is_json({})


@check("is JSON with:", negation="is not JSON with:", table=pairs)
def is_json_with(scene: Scene, expected: dict[str, str]) -> Matcher[str]:
    """Whether it is JSON with these fields and values. Fields that are not listed may hold anything.
    A cell may hold JSON. An object in it leaves other keys free, and a list must match item for item.

    Then the reply is JSON with:
      | field    | value   |
      | status   | shipped |
      | order.id | 7       |
    Then the reply is not JSON with:
      | status | lost |
    """
    return table_typos.is_json_with(expected)
