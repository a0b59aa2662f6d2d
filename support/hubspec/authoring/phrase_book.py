"""Every step that a project can use, from the docstrings of the steps themselves."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from hubspec.profiles import Need, Profile, Project
from hubspec.runner.behave.project_code import OwnStep, load_steps, own_steps
from hubspec.scene import Abilities
from hubspec.text.folding import fold
from hubspec.text.wording import count
from hubspec.vocabulary import VOCABULARY, Phrase
from hubspec.vocabulary.parameters import PARAMETERS
from hubspec.vocabulary.suggest.related import ideas_in

EVERYDAY = (
    "I am chatting with {agent}",
    "I am the user {string}",
    "I say {string}{to_agent}",
    "I start a new conversation",
    "the reply",
    "{agent} replies",
    "contains {string}",
    "contains the word {string}",
    "contains any of {or_list}",
    "contains all of {and_list}",
    "starts with {string}",
    "is exactly {string}",
    "is {amount} word(s) long",
    "is free of {glossary_entry}",
    "{agent}'s reply",
    "{quantifier} reply",
    "the reply took at most {duration}",
    "the judge agrees that {subject} {judged}",
    "{subject} means the same as {string}",
    "the tool {string} is called{so_often}",
    "the tool {string} is called{so_often} with:",
    "{agent} hands over{to_agent}",
    "I am asked to approve the tool {string}",
    "I approve the request",
    "a team of {agents}",
    "I ask the team to {string}",
    "{quantifier} agent speaks{how_often}",
    "the plan has {amount} task(s)",
    "I approve the plan",
    "{quantifier} task is {status}",
    "the file {string} exists",
    "{peer} says {string} in {session_name}",
    "I ask {peer} {string} about {peer}{question_terms}",
)
"""The book's first page, in the order of a scenario."""

_TIERS = {
    "core": "Core",
    "team": "Teams",
    "memory": "Memory",
    "neural junkie": "Neural Junkie",
    "": "Your own",
}
_TOPICS_BY_KIND = {"subject": "subjects", "check": "checks on text"}
_FIRST_TOPICS = (
    *("chat", "text", "collaboration", "discussion", "plan", "files", "remembering", "recall", "channels"),
    *("subjects", "checks on text", "tools", "handovers", "approvals", "judge", "model"),
)
"""Within a tier, these come first and in this order."""
_OWN_TOPIC = "your own steps"
_OWN_VALUE = re.compile(r'("?)(?:\{(\w*)(?::[^{}]*)?\}|\(\?P<(\w+)>[^()]*\))\1')
_WIDTH = 110
_PREFACE = """\
Every step that hubspec knows. `hubspec phrases WORD` searches them, with your own steps among them.
`hubspec phrases --profile NAME` lists those that a profile can run, and `--markdown` writes this page."""
_LEGEND = {
    '`"text"`, `"file"`': "your own words in quotes, or a doc string under the step",
    '`"pattern"`': "a regular expression in quotes. Plain words find themselves",
    '`"a", "b"`': "a list of any length, with `or` or `and` if shown; or a one-column table under the step",
    "`Agent`, `Peer`": "a name, such as `Assistant`, `@backend` or one in quotes",
    "`Agent and Agent`": "one name or more, joined with commas and `and`",
    "`N`": "a number",
    "`[at least / at most] N`": "`3`, which means `exactly 3`; `at least 2`; `at most 5`; `between 2 and 5`",
    "`N seconds`": "`500 milliseconds`, `30 seconds` or `2 minutes`",
    "`is/are`, `(a task / a command)`": "one of these",
    "`[for Agent]`, `task(s)`": "a part that may be left out",
    "`with:`": "a phrase that ends in a colon has a table under it",
    "`SUBJECT`": "the text to look at, such as `the reply`: any of a tier's subjects",
    "`CHECK`": 'what must be true of it, such as `contains "hello"`: any of the checks on text',
    "`ACTION`": "a When step without its `I`, such as `approve the plan`",
    "`GLOSSARY ENTRY`": "a name from fixtures/glossary.toml, such as `tool output`",
    "`STAGE`": "`chat`, `planning`, `task`, `execution` or `recap`",
    "`PHASE`": "`draft`, `planning`, `reviewing`, `approved`, `executing`, `completed` or `cancelled`",
    "`STATUS`": "`pending`, `in progress`, `completed` or `blocked`",
    "`SCOPE`": '`the agent/global/collaboration scope`, `this collaboration` or `the collaboration "id"`',
    "`EVIDENCE`": "something that the hub recorded, such as `a successful command`; see `is backed by`",
}
_RULES = """\
The target is the system under test, and a hub is a target with several agents. It has gone quiet when no \
agent is thinking and, if agents can speak unasked, nothing has happened for the profile's `timeouts.quiet`. \
A check that waits for something can end with `within 30 seconds`. With nothing to look at, a check and its \
opposite both fail. Any keyword may begin any phrase. A scenario is skipped on a target that is declared to \
lack what one of its steps needs."""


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
    title: str = ""
    """The whole step as a reader sees it, with words in place of parameters."""
    tier: str = ""
    everyday: bool = False
    aliases: list[str] = field(default_factory=list)
    """Older wordings, which a search finds but no page shows."""
    negation: "BookEntry | None" = None

    @property
    def sides(self) -> list["BookEntry"]:
        return [self, self.negation] if self.negation else [self]

    @property
    def section(self) -> str:
        return f"{_TIERS[self.tier]}: {self.topic.removeprefix('your own ')}"


def phrase_book(project: Project) -> list[BookEntry]:
    load_steps(project)
    phrases = [*VOCABULARY.phrases, *VOCABULARY.subjects, *VOCABULARY.checks]
    shown: list[Phrase] = []
    for phrase in phrases:
        if not (phrase.hidden or phrase.opposite in shown):
            shown.append(phrase)
    entries = [*(_with_negation(phrase, phrases) for phrase in shown), *map(_own_entry, own_steps())]
    places = {topic: place for place, topic in enumerate(_FIRST_TOPICS)}
    return sorted(entries, key=lambda each: ([*_TIERS].index(each.tier), places.get(each.topic, len(places))))


def _with_negation(phrase: Phrase, phrases: Sequence[Phrase]) -> BookEntry:
    entry = _entry(phrase, phrases)
    if phrase.opposite is None:
        return entry
    negation = _entry(phrase.opposite, phrases)
    if not phrase.opposite.negated:  # it has a function, and so a docstring, of its own
        summary = f"{entry.summary} {negation.summary}".strip()
        entry = replace(entry, summary=summary, examples=entry.examples + negation.examples)
    return replace(entry, negation=negation)


def _entry(phrase: Phrase, phrases: Sequence[Phrase]) -> BookEntry:
    frame = {"subject": "Then {} CHECK", "check": "Then SUBJECT {}"}.get(
        phrase.keyword, phrase.keyword + " {}"
    )
    return BookEntry(
        phrase.keyword,
        phrase.expression,
        _TOPICS_BY_KIND.get(phrase.keyword, phrase.topic),
        phrase.summary,
        phrase.examples,
        sorted(map(str, phrase.needs)),
        title=frame.format(_in_words(phrase.expression)),
        tier=phrase.tier,
        everyday=phrase.expression in EVERYDAY,
        aliases=[each.expression for each in phrases if each.alias_of is phrase],
    )


def _in_words(expression: str) -> str:
    def reads(found: re.Match[str]) -> str:
        return PARAMETERS[found[1]].reads if found[1] in PARAMETERS else found[1].upper()

    # A part that may be left out holds the space before it, so the expression has none there.
    return re.sub(r"(?<=\S)\[", " [", re.sub(r"\{(\w+)\}", reads, expression))


def _own_entry(step: OwnStep) -> BookEntry:
    def reads(found: re.Match[str]) -> str:
        name = (found[2] or found[3] or "value").replace("_", " ")
        usual = {"string": '"text"', "int": "N", "float": "N"}
        return f'"{name}"' if found[1] else usual.get(name, name.upper())

    keyword = "*" if step.type == "step" else step.type.title()
    title = f"{keyword} {_OWN_VALUE.sub(reads, step.pattern.strip('^$'))}"
    summary = " ".join(step.documentation.split())
    return BookEntry(keyword, step.pattern, _OWN_TOPIC, summary, [], [], step.location, title)


def everyday(entries: Iterable[BookEntry]) -> list[BookEntry]:
    return sorted(
        (each for each in entries if each.everyday), key=lambda each: EVERYDAY.index(each.expression)
    )


def search(entries: Sequence[BookEntry], words: str) -> list[BookEntry]:
    """Those with every word in the phrase, or else something that means the same; then the mere mentions.

    If there are none, those whose section, phrase and examples have the words' meanings between them.
    """
    wanted, ideas = fold(words).split(), ideas_in(words)

    def holds(*texts: str) -> bool:
        return all(word in fold(" ".join(texts)) for word in wanted)

    wordings = [
        (entry, wording)
        for entry in entries
        for side in entry.sides
        for wording in (side.expression, *side.aliases)
    ]
    literal = [entry for entry, text in wordings if holds(text, _in_words(text), entry.topic, entry.section)]
    alike = [entry for entry, text in wordings if ideas and ideas <= ideas_in(text)]
    mentions = [entry for entry in entries if holds(entry.expression, entry.summary, *entry.examples)]
    found = [*(literal or alike), *mentions] or [
        each for each in entries if ideas and ideas <= _ideas_of(each)
    ]
    return list({id(entry): entry for entry in found}.values())


def _ideas_of(entry: BookEntry) -> frozenset[str]:
    examples = (example for side in entry.sides for example in side.examples)
    return ideas_in(" ".join([entry.section, entry.expression, *examples]))


def runnable(entries: Sequence[BookEntry], profile: Profile) -> tuple[list[BookEntry], str]:
    """Those that the profile can run, and a note on the others."""
    lacks = Abilities(profile).lacks
    waivers = [each for each in VOCABULARY.phrases if each.waives and each.needs.isdisjoint(lacks)]

    def unmet(entry: BookEntry) -> set[Need]:
        """Asking a memory gives a reply to check, but still nobody to chat with. So a waiver serves every
        check, but only those actions that have a need in common with it."""
        needs, is_action = set(map(Need, entry.needs)), entry.keyword in ("Given", "When")
        waived = [each.waives for each in waivers if not is_action or each.needs & needs]
        return needs.intersection(lacks).difference(*waived)

    kept, reasons = [], Counter[Need]()
    for entry in entries:
        if sides := [side for side in entry.sides if not unmet(side)]:
            kept.append(replace(sides[0], negation=sides[1] if sides[1:] else None))
        else:
            reasons[min(unmet(entry))] += 1  # one reason each, so that the numbers add up
    left_out = count(len(entries) - len(kept), "phrase")
    note = [f'Left out {left_out} that the profile "{profile.name}" cannot run.']
    note += [f'  {number} for want of "{need}": {lacks[need]}.' for need, number in reasons.most_common()]
    return kept, "\n".join(note)


def _sections(entries: Iterable[BookEntry]) -> dict[str, list[BookEntry]]:
    sections: dict[str, list[BookEntry]] = {}
    for entry in entries:
        sections.setdefault(entry.section, []).append(entry)
    return sections


def _first_page(entries: Iterable[BookEntry]) -> list[tuple[str, str]]:
    """Each phrase beside its opposite, with the commonest subject and check filled in."""

    def plain(entry: BookEntry | None) -> str:
        title = entry.title if entry else ""
        return title.replace("SUBJECT", "the reply").replace("CHECK", 'contains "text"')

    return list(
        {plain(each): plain(each.negation).removeprefix("Then ") for each in everyday(entries)}.items()
    )


def _remarks(entry: BookEntry) -> str:
    needs = f"Needs: {', '.join(entry.needs)}." if entry.needs else ""
    place = f"Defined at {entry.defined_at}." if entry.defined_at else ""
    return " ".join(filter(None, (entry.summary, needs, place)))


def as_text(entries: Sequence[BookEntry], *, whole: bool = False) -> str:
    """The `whole` book opens with the everyday phrases and the legend; what a search found does not."""
    sections: dict[str, list[str]] = {}
    if whole:
        rows = [("Phrase", "Its opposite"), *_first_page(entries)]
        width = max(len(phrase) for phrase, _ in rows)
        sections["Everyday phrases"] = [*(f"{one:{width}}  {other}".rstrip() for one, other in rows), ""]
        legend = (f"{sign.replace('`', ''):32}{meaning}" for sign, meaning in _LEGEND.items())
        sections["How to read a phrase"] = [*legend, "", textwrap.fill(_RULES, _WIDTH), ""]
    for name, members in _sections(entries).items():
        lines = sections[name] = []
        for entry in members:
            lines += [side.title for side in entry.sides]
            lines += textwrap.wrap(_remarks(entry), _WIDTH, initial_indent="    ", subsequent_indent="    ")
            lines += [*(textwrap.indent(example, " " * 6) for example in entry.examples), ""]
    return "\n".join("\n".join([name, "=" * len(name), *lines]) for name, lines in sections.items())


def _table(headings: tuple[str, str], rows: Iterable[tuple[str, str]]) -> str:
    cells = ([cell.replace("|", r"\|") for cell in row] for row in (headings, ("---", "---"), *rows))
    return "\n".join(f"| {left} | {right} |" for left, right in cells)


def as_markdown(entries: Sequence[BookEntry], *, whole: bool = False) -> str:
    sections = _sections(entries)
    blocks = ["# Phrases", _PREFACE]
    if whole:
        rows = ((f"`{one}`", other and f"`{other}`") for one, other in _first_page(entries))
        blocks += ["## Everyday phrases", _table(("Phrase", "Its opposite"), rows)]
    blocks += ["## How to read a phrase", _table(("In a phrase", "Stands for"), _LEGEND.items())]
    links = (f"[{name}](#{name.lower().replace(':', '').replace(' ', '-')})" for name in sections)
    blocks += [textwrap.fill(_RULES, _WIDTH), " · ".join(links)]
    for name, members in sections.items():
        titles = ("<br>".join(f"`{side.title}`" for side in entry.sides) for entry in members)
        blocks += [
            f"## {name}",
            _table(("Phrase", "Meaning"), zip(titles, map(_remarks, members), strict=True)),
        ]
        if examples := dict.fromkeys(example for entry in members for example in entry.examples):
            blocks.append("\n".join(["```gherkin", *examples, "```"]))
    return "\n\n".join(blocks) + "\n"
