"""Every step that a project can use, from the docstrings of the steps themselves."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hubspec.profiles import Project
from hubspec.runner.behave.own_steps import OwnStep, own_steps
from hubspec.runner.behave.project_code import load_steps
from hubspec.text.folding import fold
from hubspec.vocabulary import VOCABULARY, Phrase
from hubspec.vocabulary.suggest.gist import ideas_in

_OWN_TOPIC = "your own steps"
_TOPICS_BY_KIND = {"subject": "subjects", "check": "checks on text"}
_EVERYDAY_TOPICS = (
    *("chat", "text", "subjects", "checks on text", "tools", "judge"),
    *("collaboration", "discussion", "plan", "files", "model", "learning", "remembering", "recall"),
)
"""These open the book, in this order."""
_WIDTH = 110
_PREFACE = """\
# Phrases

Every step that hubspec knows. `hubspec phrases WORD` searches them, with your own steps among them, and
`hubspec phrases --markdown` writes this page from the steps' docstrings.

| In a phrase | Stands for |
|---|---|
| `{string}`, `{pattern}` | text in quotes, or a doc string under the step; a regular expression in quotes |
| `{agent}`, `{agents}` | `Assistant`, `@name` or a name in quotes; several, joined with commas and `and` |
| `{int}`, `{limit}` | a whole number; one above zero |
| `{amount}` | `3`, `exactly 3`, `at least 2`, `at most 5` or `between 2 and 5` |
| `{duration}` | `500 milliseconds`, `30 seconds` or `2 minutes` |
| `{list}`, `{or_list}`, `{and_list}` | `"a", "b" or "c"`, `"a" and "b"`, or a table with one column |
| `{subject}`, `{check}` | any of the [subjects](#subjects); any of the [checks on text](#checks-on-text) |
| `{quantifier}` | `every`, `some` or `no` |
| `{action}` | a When step without its `I` |
| `task(s)`, `is/are` | a part that may be left out; either word |

Any other name in braces is shown by the examples. Any keyword may begin any phrase. A scenario is skipped on
a target that is declared to lack what one of its steps needs.
"""


@dataclass(frozen=True)
class BookEntry:
    keyword: str
    """Given, When or Then; "subject" or "check" for a part of a Then; * for any keyword."""
    expression: str
    topic: str
    summary: str
    examples: list[str]
    needs: list[str]
    defined_at: str = ""
    """Only for a behave step of the user's own."""

    @property
    def title(self) -> str:
        return self.expression if self.keyword in _TOPICS_BY_KIND else f"{self.keyword} {self.expression}"


def phrase_book(project: Project) -> list[BookEntry]:
    load_steps(project)
    phrases = [
        each for each in (*VOCABULARY.phrases, *VOCABULARY.subjects, *VOCABULARY.checks) if not each.hidden
    ]
    entries = [*map(_entry, phrases), *map(_own_entry, own_steps())]
    places = {topic: place for place, topic in enumerate(_EVERYDAY_TOPICS)}
    return sorted(entries, key=lambda entry: places.get(entry.topic, len(places)))


def _entry(phrase: Phrase) -> BookEntry:
    topic = _TOPICS_BY_KIND.get(phrase.keyword, phrase.topic)
    needs = sorted(map(str, phrase.needs))
    return BookEntry(phrase.keyword, phrase.expression, topic, phrase.summary, phrase.examples, needs)


def _own_entry(step: OwnStep) -> BookEntry:
    keyword = "*" if step.type == "step" else step.type.title()
    return BookEntry(
        keyword, step.pattern, _OWN_TOPIC, " ".join(step.documentation.split()), [], [], step.location
    )


def search(entries: Sequence[BookEntry], words: str) -> list[BookEntry]:
    """Those with every word in the phrase, or else something that means the same; then the mere mentions."""
    wanted, ideas = fold(words).split(), ideas_in(words)

    def holds(*texts: str) -> bool:
        return all(word in fold(" ".join(texts)) for word in wanted)

    literal = [entry for entry in entries if holds(entry.expression, entry.topic)]
    alike = [entry for entry in entries if ideas and ideas <= ideas_in(entry.expression)]
    mentions = [entry for entry in entries if holds(entry.expression, entry.summary, *entry.examples)]
    return list({entry.title: entry for entry in [*(literal or alike), *mentions]}.values())


def _by_topic(entries: Iterable[BookEntry]) -> dict[str, list[BookEntry]]:
    topics: dict[str, list[BookEntry]] = {}
    for entry in entries:
        topics.setdefault(entry.topic[:1].upper() + entry.topic[1:], []).append(entry)
    return topics


def _remarks(entry: BookEntry) -> str:
    needs = f"Needs: {', '.join(entry.needs)}." if entry.needs else ""
    place = f"Defined at {entry.defined_at}." if entry.defined_at else ""
    return " ".join(filter(None, (entry.summary, needs, place)))


def as_text(entries: Iterable[BookEntry]) -> str:
    lines = []
    for topic, members in _by_topic(entries).items():
        lines += [topic, "=" * len(topic)]
        for entry in members:
            lines += [
                entry.title,
                *textwrap.wrap(_remarks(entry), _WIDTH, initial_indent="    ", subsequent_indent="    "),
            ]
            lines += [*(textwrap.indent(example, " " * 6) for example in entry.examples), ""]
    return "\n".join(lines)


def as_markdown(entries: Iterable[BookEntry]) -> str:
    topics = _by_topic(entries)
    contents = " · ".join(f"[{topic}](#{topic.lower().replace(' ', '-')})" for topic in topics)
    blocks = [_PREFACE.rstrip(), contents]
    for topic, members in topics.items():
        blocks.append(f"## {topic}")
        for entry in members:
            examples = "\n".join(["```gherkin", *entry.examples, "```"]) if entry.examples else ""
            blocks += filter(None, (f"### `{entry.title}`", _remarks(entry), examples))
    return "\n\n".join(blocks) + "\n"
