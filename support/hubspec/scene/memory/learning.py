"""Teaching agents, and what the target keeps of it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

from hubspec.checks import Amount, Check, Passage, Quantifier, Scope, Subject, Worded
from hubspec.checks.queries import Condition
from hubspec.errors import Failed, NothingToCheck
from hubspec.scene.core import Core, Part
from hubspec.targets.learning import Imported, Learning, Learnings, Proposal, Reach
from hubspec.text.reading import find
from hubspec.text.wording import join, shorten


class Teaching(Part):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._store = core.target.capability(Learnings)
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
            message = f'No learning contains "{shorten(text, 60)}", so none was forgotten.'
            raise Failed(message, details=_listing(listed))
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
        matcher = amount.of("lists", "learning", details=_listing)
        return Check.of("The hub", self._lister(reach), self._answered, matcher)

    def finds(self, amount: Amount) -> Check:
        matcher = amount.of("finds", "learning", details=_listing)
        return Check.of("The search", self._results, self._scopes.now, matcher)

    def imports(self, amount: Amount, *, added: bool) -> Check:
        def read() -> range | None:
            done = self._imported
            return range(done.added if added else done.skipped) if done else None

        matcher = amount.of("added" if added else "skipped", "learning")
        return Check.of("The import", read, self._scopes.now, matcher, "Nothing has been imported yet")

    def proposes(self, name: str | None) -> Check:
        """Its negation needs a reply."""
        agent = name and self._cast.agent(name)

        def is_there(proposals: Sequence[Proposal]) -> bool:
            return any(agent in (None, each.agent) for each in proposals)

        def fact(proposals: Sequence[Proposal]) -> str:
            if not proposals:
                return "No learning was proposed"
            found = f"A learning was proposed for {join(each.agent for each in proposals)}"
            return found if is_there(proposals) else f"{found}, not {name}"

        def settle(enough: Condition) -> None:
            self._turns.wait_for_reply()
            self._scopes.conversation.settle(enough)

        scope = replace(self._proposing, settle=settle)
        return Check.of("", self._proposals, scope, Worded(is_there, fact, details=_listing), awaited=True)

    def proposal(self) -> Subject:
        def read() -> str | None:
            return next((each.text for each in self._proposals()), None)

        return Subject.one("The proposed learning", read, self._proposing, "No learning was proposed")

    def readiness(self, name: str) -> Check:
        is_ready = self._store.tuning(self._cast.agent(name)).ready
        matcher = Worded(bool, "is ready to be tuned", "is not ready to be tuned")
        return Check.of(f"The hub says that {name}", lambda: is_ready, self._scopes.now, matcher)

    def tuned_model(self, name: str) -> Subject:
        model = self._store.tuning(self._cast.agent(name)).model
        return Subject.one(f"The name of {name}'s tuned model", lambda: model, self._scopes.now)

    @property
    def _answered(self) -> Scope:
        """After my last message is answered, because a hub may save a learning while it answers."""
        return self._scopes.finished if self._turns.exchange else self._scopes.now

    @property
    def _proposing(self) -> Scope:
        return self._scopes.turn(lambda: "the hub has finished with my message")

    def _lister(self, reach: Reach) -> Callable[[], Sequence[Learning]]:
        return cache(partial(self._store.listed, self._on_target(reach)))

    def _results(self) -> Sequence[Learning]:
        if self._found is None:
            raise NothingToCheck("No search has been made yet.")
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
