"""Teaching agents, and what the target keeps of it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from hamcrest import anything, has_item, has_property
from hamcrest.core.matcher import Matcher

from hubspec.checks.amounts import Amount
from hubspec.checks.queries import Condition, Quantifier, Query, Scope
from hubspec.checks.subjects import Passage, Subject
from hubspec.checks.verifying import Check
from hubspec.checks.worded import Worded
from hubspec.errors import Failed
from hubspec.scene.cast import Cast
from hubspec.scene.scopes import Scopes
from hubspec.scene.target import Target
from hubspec.scene.turns import Turns
from hubspec.targets.learning import Imported, Learning, Learnings, Proposal, Reach
from hubspec.text.folding import find
from hubspec.text.wording import count, join, shorten


class Teaching:
    def __init__(self, target: Target, scopes: Scopes, turns: Turns, cast: Cast) -> None:
        self._store = target.capability(Learnings)
        self._scopes, self._turns, self._cast = scopes, turns, cast
        self._found: Sequence[Learning] | None = None
        self._imported: Imported | None = None

    def teach(self, text: str, category: str | None, reach: Reach) -> None:
        reach = replace(reach, scope=reach.scope or ("collaboration" if reach.collaboration else "agent"))
        self._answered.begin()
        self._store.save(text, category, self._on_target(reach))

    def forget(self, text: str, reach: Reach) -> None:
        self._answered.begin()
        listed = self._store.listed(self._on_target(reach))
        learning = next((each for each in listed if find(text, each.text)), None)
        if learning is None:
            raise Failed(
                f'No learning contains "{shorten(text, 60)}", so none was forgotten.',
                details=_listing(listed),
            )
        self._store.forget(learning)

    def search(self, words: str, reach: Reach) -> None:
        self._found = self._store.search(words, self._on_target(reach))

    def export(self) -> None:
        if not self._store.export():
            raise Failed("The export holds no learning of this scenario.")

    def import_again(self) -> None:
        self._imported = self._store.import_again()

    def listed(self, quantifier: Quantifier, reach: Reach) -> Subject:
        return _subject(self._lister(reach), "Learning", self._answered, quantifier)

    def results(self, quantifier: Quantifier) -> Subject:
        return _subject(self._results, "Search result", self._scopes.now, quantifier)

    def listing(self, amount: Amount, reach: Reach) -> Check:
        query = Query.one("The hub", self._lister(reach), self._answered)
        return Check(query, amount.of(lambda found: f"lists {count(found, 'learning')}", _listing))

    def finds(self, amount: Amount) -> Check:
        query = Query.one("The search", self._results, self._scopes.now)
        return Check(query, amount.of(lambda found: f"finds {count(found, 'learning')}", _listing))

    def imports(self, amount: Amount, *, added: bool) -> Check:
        def read() -> range | None:
            done = self._imported
            return range(done.added if added else done.skipped) if done else None

        query = Query.one("The import", read, self._scopes.now, "Nothing has been imported yet")
        return Check(
            query, amount.of(lambda found: f"{'added' if added else 'skipped'} {count(found, 'learning')}")
        )

    def proposes(self, name: str | None) -> Check:
        """Its negation needs a reply."""

        def fact(proposals: Sequence[Proposal]) -> str:
            agents = join(each.agent for each in proposals)
            return f"A learning was proposed for {agents}" if agents else "No learning was proposed"

        def settle(enough: Condition) -> None:
            self._turns.wait_for_reply()
            self._scopes.conversation.settle(enough)

        wanted: Matcher[Any] = has_item(has_property("agent", self._cast.agent(name) if name else anything()))
        matcher = Worded(
            wanted, fact, lambda found: fact(found) + f", not {name}" * bool(found), details=_listing
        )
        return Check(
            Query.one("", self._proposals, replace(self._proposing, settle=settle)), matcher, awaited=True
        )

    def proposal(self) -> Subject:
        def read() -> str | None:
            return next((each.text for each in self._proposals()), None)

        return Subject.one("The proposed learning", read, self._proposing, "No learning was proposed")

    def readiness(self, name: str) -> Check:
        query = Query.one(
            f"The hub says that {name}",
            cache(partial(self._store.tuning, self._cast.agent(name))),
            self._scopes.now,
        )
        return Check(
            query, Worded(has_property("ready", True), "is ready to be tuned", "is not ready to be tuned")
        )

    def tuned_model(self, name: str) -> Subject:
        model = self._store.tuning(self._cast.agent(name)).model
        return Subject.one(f"The name of {name}'s tuned model", lambda: model, self._scopes.now)

    @property
    def _answered(self) -> Scope:
        """A hub could save something while it answers."""
        return self._scopes.finished if self._turns.exchange else self._scopes.now

    @property
    def _proposing(self) -> Scope:
        return self._scopes.turn(lambda: "the hub has finished with my message")

    def _lister(self, reach: Reach) -> Callable[[], Sequence[Learning]]:
        return cache(partial(self._store.listed, self._on_target(reach)))

    def _results(self) -> Sequence[Learning]:
        if self._found is None:
            raise Failed("No search has been made yet.")
        return self._found

    def _proposals(self) -> list[Proposal]:
        return list(filter(None, map(self._store.proposal_in, self._turns.recent())))

    def _on_target(self, reach: Reach) -> Reach:
        agent = reach.agent and self._cast.agent(reach.agent)
        return Reach(agent, reach.scope, reach.collaboration and self._cast.fill(reach.collaboration))


def _subject(
    learnings: Callable[[], Sequence[Learning]], noun: str, scope: Scope, quantifier: Quantifier
) -> Subject:
    def read() -> list[Passage]:
        return [Passage(f"{noun} {number}", each.text) for number, each in enumerate(learnings(), 1)]

    return Subject(read, scope, quantifier, may_be_none=True, missing=f"There is no {noun.lower()} to check")


def _listing(learnings: Sequence[Learning | Proposal]) -> list[str]:
    return [shorten(each.text) for each in learnings]
