"""Things that I ask agents to remember. Only learnings made in the scenario count, and they end with it."""

from hubspec.checks.amounts import SOME, Amount
from hubspec.checks.queries import Quantifier
from hubspec.checks.subjects import Subject
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.targets.learning import Reach, Switches
from hubspec.vocabulary import Check, choice, given, parameter, subject, then, when
from hubspec.vocabulary.parameters import QUOTE, Quotes

LEARNING = [Need.LEARNING]


def _category(words: str, quotes: Quotes) -> str | None:
    return quotes.name(words.split()[-1]) if words else None


def _scope(words: str, quotes: Quotes) -> tuple[str | None, str | None]:
    """The scope and the collaboration."""
    match words.lower().split():
        case ["in", "the", scope, "scope"]:
            return scope, None
        case ["in", "this", _]:
            return None, "{collaboration}"
        case ["in", "the", _, identifier]:
            return None, quotes.text(identifier)
    return None, None


choice("on_or_off", {"on": True, "off": False})
choice("adds_or_skips", {"adds": True, "skips": False})
choice("add_or_skip", {"add": True, "skip": False})
parameter("as_category", rf"(?: as a {QUOTE}| as a preference)?", _category, reads='[as a "category"]')
parameter(
    "in_scope",
    rf"(?: in (?:the (?:agent|global|collaboration) scope|this collaboration|the collaboration {QUOTE}))?",
    _scope,
    reads="[in SCOPE]",
)

Place = tuple[str | None, str | None]


@given("learning is switched {on_or_off}", needs=[*LEARNING, Need.EXCLUSIVE])
def switch(scene: Scene, on: bool) -> None:
    """For the whole hub, until the scenario ends. A hub that hubspec did not launch must have its pack on.

    Given learning is switched on
    """
    scene.capability(Switches).set_learning(on=on)


@given("the pack {string} is switched on", needs=[Need.COMMANDS, Need.EXCLUSIVE])
def enable_pack(scene: Scene, pack: str) -> None:
    """Turn on one of the hub's packs of features, for the whole hub, until the scenario ends.

    On a hub that hubspec did not launch, it only makes sure that the pack is on.

    Given the pack "specialist-tuning" is switched on
    """
    scene.capability(Switches).enable_pack(pack)


@when("I teach {agent} {string}{as_category}{in_scope}", needs=LEARNING)
def teach(scene: Scene, agent: str, text: str, category: str | None, scope: Place) -> None:
    """Save a learning: a preference for that agent alone, unless a category or a scope is given.

    When I teach Backend "Prefer table-driven tests"
    When I teach Backend "Run the linter first" as a "workflow" in the global scope
    When I teach Backend "We target Go 1.22" in this collaboration
    """
    scene.learning.teach(text, category, Reach(agent, *scope))


@when("I forget the learning {string}{for_agent}", needs=LEARNING)
def forget(scene: Scene, text: str, agent: str | None) -> None:
    """Delete the first learning that contains this text. It fails if there is none.

    When I forget the learning "table-driven" for Backend
    """
    scene.learning.forget(text, Reach(agent))


@when("I search the learnings for {string}{for_agent}{in_scope}", needs=LEARNING)
def search(scene: Scene, words: str, agent: str | None, scope: Place) -> None:
    """Search what has been learned. With an agent, search all that could reach that agent's prompt.

    The hub gives the nearest few of each scope, however far from the words they are.

    When I search the learnings for "tests" for Backend
    """
    scene.learning.search(words, Reach(agent, *scope))


@when("I search all the learnings{for_agent}{in_scope}", needs=LEARNING)
def search_all(scene: Scene, agent: str | None, scope: Place) -> None:
    """A search with no words to narrow it.

    When I search all the learnings for Backend
    """
    scene.learning.search("", Reach(agent, *scope))


@when("I export my learnings", needs=LEARNING)
def export(scene: Scene) -> None:
    """Have the hub hand over all my learnings. It fails if there is none.

    When I export my learnings
    """
    scene.learning.export()


@when("I import the exported learnings", needs=LEARNING)
def import_again(scene: Scene) -> None:
    """Give the hub back what it last exported.

    When I import the exported learnings
    """
    scene.learning.import_again()


@then(
    "{amount} learning(s) is/are listed{for_agent}{in_scope}",
    negation="not {amount} learning(s) is/are listed{for_agent}{in_scope}",
    needs=LEARNING,
    waits=False,
)
def are_listed(scene: Scene, amount: Amount, agent: str | None, scope: Place) -> Check:
    """Count the learnings made in this scenario: all, or those of an agent or a scope.

    Then 2 learnings are listed for Backend
    Then at least 1 learning is listed in the global scope
    Then not exactly 2 learnings are listed
    """
    return scene.learning.listing(amount, Reach(agent, *scope))


@then(
    "a learning is listed{for_agent}{in_scope}",
    negation="no learning is listed{for_agent}{in_scope}",
    needs=LEARNING,
    waits=False,
)
def is_listed(scene: Scene, agent: str | None, scope: Place) -> Check:
    """Whether the hub lists one that was made in this scenario, once it has gone quiet.

    Then a learning is listed for Backend
    Then no learning is listed for Architect
    """
    return scene.learning.listing(SOME, Reach(agent, *scope))


@then(
    "the search finds {amount} learning(s)",
    negation="the search does not find {amount} learning(s)",
    needs=LEARNING,
    waits=False,
)
def finds(scene: Scene, amount: Amount) -> Check:
    """Count what my last search of the learnings found.

    Then the search finds 1 learning
    Then the search does not find 2 learnings
    """
    return scene.learning.finds(amount)


@then(
    "the import {adds_or_skips} {amount} learning(s)",
    negation="the import does not {add_or_skip} {amount} learning(s)",
    needs=LEARNING,
    waits=False,
)
def imports(scene: Scene, added: bool, amount: Amount) -> Check:
    """How many the hub says that it added or skipped. It skips those that it already has.

    Then the import adds 0 learnings
    Then the import skips at least 1 learning
    Then the import does not add 1 learning
    """
    return scene.learning.imports(amount, added=added)


@then(
    "a learning is proposed{for_agent}",
    negation="no learning is proposed{for_agent}",
    needs=LEARNING,
    negation_waits=True,
)
def is_proposed(scene: Scene, agent: str | None) -> Check:
    """Whether the hub offers to save something from my last message. For `no`, a reply must have come.

    Then a learning is proposed for Assistant
    Then no learning is proposed
    """
    return scene.learning.proposes(agent)


@then(
    "{agent} is ready to be tuned", negation="{agent} is not ready to be tuned", needs=LEARNING, waits=False
)
def is_ready(scene: Scene, agent: str) -> Check:
    """Whether the hub has enough material to train a model for that agent.

    Then Backend is ready to be tuned
    Then Backend is not ready to be tuned
    """
    return scene.learning.readiness(agent)


@subject("{quantifier} learning{for_agent}{in_scope}", needs=LEARNING)
def learnings(scene: Scene, quantifier: Quantifier, agent: str | None, scope: Place) -> Subject:
    """Each listed learning, checked separately. Only with `no` may the list be empty.

    Then some learning for Backend contains "tests"
    """
    return scene.learning.listed(quantifier, Reach(agent, *scope))


@subject("{quantifier} search result", needs=LEARNING)
def results(scene: Scene, quantifier: Quantifier) -> Subject:
    """Each learning that my last search found, checked separately.

    Then every search result contains "tests"
    """
    return scene.learning.results(quantifier)


@subject("the proposed learning", needs=LEARNING)
def proposal(scene: Scene) -> Subject:
    """The text that the hub offers to save.

    Then the proposed learning contains "tabs"
    """
    return scene.learning.proposal()


@subject("the name of {agent}'s tuned model", needs=LEARNING)
def tuned_model(scene: Scene, agent: str) -> Subject:
    """The name that the hub suggests for a model trained for that agent.

    Then the name of Backend's tuned model contains "backend"
    """
    return scene.learning.tuned_model(agent)
