"""Teaching agents, and what the target keeps of it."""

from collections.abc import Sequence
from dataclasses import replace

from hubspec.checks.amounts import Amount
from hubspec.checks.subjects import Passage, Quantifier, Subject
from hubspec.errors import Failed
from hubspec.scene.scene import Scene
from hubspec.targets.learning import Imported, Learning, Learnings, Proposal, Reach
from hubspec.text.folding import find
from hubspec.text.wording import count, join, shorten


class Teaching:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._store = scene.capability(Learnings)
        self._found: Sequence[Learning] | None = None
        self._imported: Imported | None = None

    def teach(self, text: str, category: str | None, reach: Reach) -> None:
        reach = replace(reach, scope=reach.scope or ("collaboration" if reach.collaboration else "agent"))
        self._let_answers_finish()
        self._store.save(text, category, self._on_target(reach))

    def forget(self, text: str, reach: Reach) -> None:
        listed = self._listed(reach)
        learning = next((each for each in listed if find(text, each.text)), None)
        if learning is None:
            raise _failure(f'No learning contains "{shorten(text, 60)}", so none was forgotten.', listed)
        self._store.forget(learning)

    def search(self, words: str, reach: Reach) -> None:
        self._found = self._store.search(words, self._on_target(reach))

    def export(self) -> None:
        if not self._store.export():
            raise Failed("The export holds no learning of this scenario.")

    def import_again(self) -> None:
        self._imported = self._store.import_again()

    def listed(self, quantifier: Quantifier, reach: Reach) -> Subject:
        return _subject(self._listed(reach), "Learning", quantifier)

    def results(self, quantifier: Quantifier) -> Subject:
        return _subject(self._results(), "Search result", quantifier)

    def expect_listed(self, amount: Amount, reach: Reach) -> None:
        if len(listed := self._listed(reach)) not in amount:
            raise _failure(f"The hub lists {count(len(listed), 'learning')}, not {amount}.", listed)

    def expect_found(self, amount: Amount) -> None:
        if len(found := self._results()) not in amount:
            raise _failure(f"The search finds {count(len(found), 'learning')}, not {amount}.", found)

    def expect_import(self, amount: Amount, *, added: bool) -> None:
        if self._imported is None:
            raise Failed("Nothing has been imported yet.")
        number, verb = (self._imported.added, "added") if added else (self._imported.skipped, "skipped")
        if number not in amount:
            raise Failed(f"The import {verb} {count(number, 'learning')}, not {amount}.")

    def wait_for_proposal(self, name: str | None = None) -> Proposal:
        scene = self._scene
        agent = scene.cast.agent(name) if name else None

        def otherwise() -> str:
            others = join(each.agent for each in self._proposals())
            return (
                f"A learning was proposed for {others}, not {name}" if others else "No learning was proposed"
            )

        return scene.waiting.until(
            lambda: next((each for each in self._proposals() if agent in (None, each.agent)), None),
            seconds=scene.profile.timeouts.reply,
            otherwise=otherwise,
            stuck=lambda: "the hub has finished with my message",
        )

    def proposal(self) -> Subject:
        return Subject(lambda: [Passage("The proposed learning", self.wait_for_proposal().text)])

    def expect_no_proposal(self) -> None:
        self._scene.replies.final()
        for proposal in self._proposals():
            raise Failed(f"A learning was proposed for {proposal.agent}:", details=[shorten(proposal.text)])

    def expect_readiness(self, name: str, *, ready: bool) -> None:
        if self._store.tuning(self._scene.cast.agent(name)).ready != ready:
            raise Failed(f"The hub says that {name} is {'not ' if ready else ''}ready to be tuned.")

    def tuned_model(self, name: str) -> Subject:
        model = self._store.tuning(self._scene.cast.agent(name)).model
        return Subject(lambda: [Passage(f"The name of {name}'s tuned model", model)])

    def _listed(self, reach: Reach) -> Sequence[Learning]:
        self._let_answers_finish()
        return self._store.listed(self._on_target(reach))

    def _results(self) -> Sequence[Learning]:
        if self._found is None:
            raise Failed("No search has been made yet.")
        return self._found

    def _proposals(self) -> list[Proposal]:
        return list(filter(None, map(self._store.proposal_in, self._scene.since_last_action())))

    def _let_answers_finish(self) -> None:
        """A hub could save something while it answers."""
        if self._scene.chat.exchanges:
            self._scene.replies.wait_for_previous()
            self._scene.waiting.settle()

    def _on_target(self, reach: Reach) -> Reach:
        agent = reach.agent and self._scene.cast.agent(reach.agent)
        return Reach(agent, reach.scope, reach.collaboration and self._scene.fill(reach.collaboration))


def _subject(learnings: Sequence[Learning], noun: str, quantifier: Quantifier) -> Subject:
    if not learnings and quantifier is not Quantifier.NO:
        raise Failed(f"There is no {noun.lower()} to check.")
    passages = [Passage(f"{noun} {number}", each.text) for number, each in enumerate(learnings, 1)]
    return Subject(lambda: passages, quantifier=quantifier, may_be_none=True)


def _failure(message: str, learnings: Sequence[Learning]) -> Failed:
    return Failed(message, details=[shorten(each.text) for each in learnings])
