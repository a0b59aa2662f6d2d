"""Asking a memory service, and reading what it has kept."""

import re
from dataclasses import dataclass, replace

from hubspec.checks.subjects import Subject
from hubspec.errors import BadInput
from hubspec.profiles import Need, Project
from hubspec.scene import Scene
from hubspec.scene.memory import rows
from hubspec.targets.memory import MemoryView, Window
from hubspec.vocabulary import optional, parameter, subject, when
from hubspec.vocabulary.parameters import NAME, PARAMETERS, QUOTE, Quotes
from hubspec_steps.needs import MEMORY

# A question's answer is a reply like any other, although the target is not one to chat with.
ANSWERS = [Need.CHAT]

_LIST = PARAMETERS["list"].regexp
_PLACE = f"(?:in {QUOTE}|in the scope {QUOTE}|in the scopes (?:{_LIST}))"
_SEARCH = f"searched for {QUOTE}"
_REASONING = "with (?:minimal|low|medium|high|max) reasoning"
_FORMAT = f"in the format {QUOTE}"
_ABOUT = f"about {NAME}(?: in the scope {QUOTE})?"
_NO_SUMMARY = "without a summary"
_CUT = r"cut to \d+ tokens"


@dataclass(frozen=True)
class Terms:
    """The words that may follow a question or a memory."""

    session: str | None = None
    scope: str | None = None
    scopes: tuple[str, ...] = ()
    search: str | None = None
    reasoning: str | None = None
    format_file: str | None = None

    def view(self, observer: str, observed: str) -> MemoryView:
        return MemoryView(observer, observed, self.session, self.scope, self.scopes)


def _any_of(*clauses: str) -> str:
    """Each may be left out, but they keep this order."""
    return "".join(f"(?: {clause})?" for clause in clauses)


def _after(lead: str, words: str, value: str = QUOTE) -> str:
    found = re.search(f"(?:^| ){lead} ({value})", words, re.IGNORECASE)
    return found[1] if found else ""


def _terms(words: str, quotes: Quotes) -> Terms:
    def text_after(lead: str) -> str | None:
        return quotes.text(token) if (token := _after(lead, words)) else None

    return Terms(
        session=text_after("in"),
        scope=text_after("in the scope"),
        scopes=quotes.items(_after("in the scopes", words, _LIST)),
        search=text_after("searched for"),
        reasoning=_after("with", words, r"\w+").lower() or None,
        format_file=text_after("in the format"),
    )


def _vet_format(terms: Terms, project: Project) -> None:
    if terms.format_file:
        rows.schema_in(terms.format_file, project)


def _window(words: str, quotes: Quotes) -> Window:
    """Its session is filled in by the step."""
    about, scope, tokens = (
        _after("about", words, NAME),
        _after("in the scope", words),
        _after("cut to", words, r"\d+"),
    )
    if tokens and not int(tokens):
        raise BadInput("Nothing fits in 0 tokens.")
    return Window(
        session="",
        summary=_NO_SUMMARY not in words.lower(),
        tokens=int(tokens) if tokens else None,
        about=quotes.name(about) if about else None,
        scope=quotes.text(scope) if scope else None,
    )


parameter(
    "question_terms",
    _any_of(_PLACE, _REASONING, _FORMAT),
    _terms,
    vet=_vet_format,
    reads='[in "session"] [with high reasoning] [in the format "file"]',
)
parameter("memory_terms", _any_of(_PLACE, _SEARCH), _terms, reads='[in "session"] [searched for "text"]')
parameter(
    "context_terms",
    _any_of(_ABOUT, _NO_SUMMARY, _CUT),
    _window,
    reads="[about Peer] [without a summary] [cut to N tokens]",
)
optional("of_peer", "of {peer}")
optional("raw", "raw", absent=False)


@when("I ask {peer} {string} about {peer}{question_terms}", needs=MEMORY, waives=ANSWERS)
def ask(scene: Scene, observer: str, question: str, observed: str, terms: Terms) -> None:
    """The first peer answers from its memory of the second, which may be itself. That is `the reply`. You may
    ask in one session, `in the scope "a"` or `in the scopes "a" and "b"`; with minimal, low, medium, high or
    max reasoning; for an answer that fits a JSON Schema file. Keep to that order.

    When I ask Bob "What does she do?" about Alice
    When I ask Bob "What does she do?" about Alice in "job"
    When I ask Bob "What does she do?" about Alice in the scope "work" with max reasoning
    When I ask Bob "What does she do?" about Alice in the format "memory/answer.schema.json"
    """
    schema = rows.schema_in(terms.format_file, scene.project) if terms.format_file else None
    scene.memory.ask(question, terms.view(observer, observed), reasoning=terms.reasoning, schema=schema)


@subject("{peer}'s memory of {peer}{memory_terms}", needs=MEMORY)
def memory_of(scene: Scene, observer: str, observed: str, terms: Terms) -> Subject:
    """Every fact that the first peer has gathered about the second, once all messages are worked through. Or
    only the facts of a session, those `in the scope "a"`, or those that a search finds.

    Then Bob's memory of Alice contains "compilers"
    Then Bob's memory of Alice in "job" contains "compilers"
    Then Bob's memory of Alice in the scopes "work" and "club" does not contain "rye"
    Then Bob's memory of Alice searched for "work" contains "compilers"
    """
    return scene.memory.memory(terms.view(observer, observed), terms.search)


@subject("the memory of {peer}{memory_terms}", needs=MEMORY)
def own_memory(scene: Scene, peer: str, terms: Terms) -> Subject:
    """The service's own memory of a peer, whoever was listening. It is the same as `Alice's memory of Alice`.

    Then the memory of Alice contains "compilers"
    Then the memory of Alice in "job" contains "compilers"
    Then the memory of Alice in the scope "work" does not contain "rye"
    """
    return memory_of(scene, peer, peer, terms)


@subject("{peer}'s card{of_peer}", needs=MEMORY)
def card(scene: Scene, observer: str, observed: str | None) -> Subject:
    """The service's few lines on who a peer is. With `of`, those that the first peer keeps on the second.
    They are written only when it `dreams about` the peer.

    Then Alice's card contains "Alice"
    Then Bob's card of Alice is empty
    """
    return scene.memory.card(MemoryView(observer, observer if observed is None else observed))


@subject("the summary of {session_name}", needs=MEMORY)
def summary(scene: Scene, session: str) -> Subject:
    """A session's long and short summaries. It is empty until enough messages have been posted.

    Then the summary of "job" is not empty
    """
    return scene.memory.summary(session)


@subject("the{raw} context of {session_name}{context_terms}", needs=MEMORY)
def context(scene: Scene, raw: bool, session: str, window: Window) -> Subject:
    """What the service would hand to a model: a session's summary, then its latest messages as `peer: text`.
    `about` adds a peer's facts and card; the others make the context shorter. Keep to this order. The `raw`
    context is the JSON that the service sent, for checks on its fields.

    Then the context of "job" contains "I ship compilers"
    Then the context of "job" about Alice in the scope "work" contains "compilers"
    Then the context of "job" without a summary cut to 400 tokens contains "compilers"
    Then the raw context of "job" cut to 400 tokens is JSON
    Then the raw context of "job" is JSON with:
      | field   | value |
      | summary | null  |
    """
    return scene.memory.context(replace(window, session=session), raw=raw)
