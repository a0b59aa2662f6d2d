"""How a collaboration gets on: its phases, its discussion and its recaps."""

from collections import Counter
from collections.abc import Callable
from itertools import takewhile
from typing import TypeVar

from hubspec.checks.amounts import Amount
from hubspec.checks.subjects import Enough, Passage, Subject
from hubspec.conversation import Collaboration, Kind, Message, Phase, TaskStatus
from hubspec.errors import Failed
from hubspec.scene.scene import Scene
from hubspec.scene.team import Mark
from hubspec.text.wording import count, join, shorten

T = TypeVar("T")

_ENDINGS = {
    "converged": "in agreement",
    "budget_exhausted": "with its budget used up",
    "cancelled": "cancelled",
}


class Progress:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._team = scene, scene.team
        self._followed: Mark | None = None
        """The action after which a step has waited for the collaboration to move on."""

    def wait(self, look: Callable[[Collaboration], T | None], otherwise: Callable[[], str]) -> T:
        """Until `look` finds something, or the collaboration has come to rest without it."""
        self._followed = self._team.since
        return self._scene.waiting.until(
            lambda: look(self._team.state()),
            seconds=self._scene.profile.timeouts.collaboration,
            otherwise=otherwise,
            stuck=self._at_rest,
        )

    def after_planning(self) -> Collaboration:
        self.wait(lambda state: state.phase is not Phase.PLANNING, lambda: "Planning did not end")
        before = self._team.since.before
        if before and before.phase is Phase.REVIEWING:
            # After a request for changes, a hub may go back to reviewing before the new plan has landed.
            self._scene.waiting.settle()
        return self._team.state()

    def expect_phase(self, phase: Phase) -> None:
        def reached(state: Collaboration) -> bool:
            return any(change.phase is phase for change in state.history[self._team.since.phases :])

        self.wait(reached, lambda: f"The collaboration did not reach the {phase} phase")

    def expect_to_stay(self, phase: Phase) -> None:
        since = self._team.since
        start = since.phases
        if since.before and since is not self._followed:
            start = len(since.before.history) - 1  # to leave and come straight back is not to stay

        def others() -> list[Phase]:
            history = self._team.state().history
            recent = [change.phase for change in history[start:] or history[-1:]]
            since_entering = recent[recent.index(phase) :] if phase in recent else recent
            return [each for each in since_entering if each is not phase]

        self._scene.waiting.settle(lambda: bool(others()))
        if moved := others():
            raise Failed(f"The collaboration did not stay in the {phase} phase: it was in {join(moved)}.")

    def turns(self) -> list[Message]:
        return list(filter(_is_turn, self._team.job.room.read()))

    def discussion(self) -> Subject:
        def read() -> list[Passage]:
            turns = self.wait(lambda _: self.turns(), lambda: "No agent spoke")
            self._scene.replies.refuse_errors(self._team.job.room.read())
            return [Passage("The discussion", "\n\n".join(turn.text for turn in turns))]

        return Subject(read, self._finish)

    def expect_to_speak(self, name: str | None, amount: Amount) -> None:
        """That agent, or else each member of the team."""
        agents = [self._scene.chat.member(name)] if name else self._team.members

        def out_of_bounds() -> list[str]:
            spoken = Counter(turn.speaker for turn in self.turns())
            return [
                f"{agent} spoke {count(spoken[agent], 'time')}"
                for agent in agents
                if spoken[agent] not in amount
            ]

        if amount.is_open:
            self.wait(lambda _: not out_of_bounds(), lambda: f"{join(out_of_bounds())}, not {amount}")
            return
        self.discussion().final()
        if wrong := out_of_bounds():
            raise Failed(f"{join(wrong)}, not {amount}.")

    def expect_length(self, amount: Amount) -> None:
        def otherwise() -> str:
            return f"The discussion has {count(len(self._planning_turns()), 'turn')}, not {amount}"

        if amount.is_open:
            self.wait(lambda _: len(self._planning_turns()) in amount, otherwise)
            return
        self.discussion().final()
        if len(self._planning_turns()) not in amount:
            raise Failed(f"{otherwise()}.")

    def expect_turn_taking(self) -> None:
        self.discussion().final()
        speakers, size = [turn.speaker for turn in self._planning_turns()], len(self._team.members)
        if len(speakers) < 2:
            raise Failed(f"With {count(len(speakers), 'turn')}, nothing shows that the agents take turns.")
        for index, speaker in enumerate(speakers):
            earlier_in_round = speakers[index - index % size : index]
            if speaker in earlier_in_round or speakers[max(index - 1, 0) : index] == [speaker]:
                raise Failed(
                    f"{speaker} spoke out of turn, in turn {index + 1}:", details=[", ".join(speakers)]
                )

    def expect_ending(self, status: str) -> None:
        self.after_planning()
        self.wait(lambda _: self.turns(), lambda: "No agent spoke")
        if (found := self._team.state().discussion) != status:
            how = f"ended {_ENDINGS[found]}" if found in _ENDINGS else f'is "{found}"'
            raise Failed(f"The discussion {how}; it should have ended {_ENDINGS[status]}.")

    def expect_recap(self) -> None:
        """One that is new since my last action."""
        before = self._team.since.before

        def posted(state: Collaboration) -> bool:
            if state.final_recap:
                is_new = before is None or before.final_recap in ("", "pending")
            else:
                entered = [each.phase for each in state.history[len(before.history) if before else 0 :]]
                is_new = before is None or before.planning_recap == "pending" or Phase.REVIEWING in entered
            return is_new and bool(self._latest_recap(state))

        self.wait(posted, lambda: "No recap was posted")

    def recap(self) -> Subject:
        def read() -> list[Passage]:
            return [Passage("The recap", self.wait(self._latest_recap, lambda: "No recap was posted"))]

        return Subject(read, self._finish)

    def _latest_recap(self, state: Collaboration) -> str | None:
        """None while one is on its way: the one before it is out of date."""
        status = state.final_recap or state.planning_recap
        if status == "pending" or state.phase is Phase.PLANNING:
            return None
        if status == "failed":
            raise Failed("The hub gave up on the recap: no agent wrote one.")
        newest_first = reversed(self._team.job.room.read())
        after_work = takewhile(lambda each: not (state.final_recap and each.kind is Kind.TASK), newest_first)
        text = state.recap or next((each.text for each in after_work if each.kind is Kind.RECAP), "")
        return text if text.strip() else None

    def _planning_turns(self) -> list[Message]:
        before_work = takewhile(lambda message: message.kind is not Kind.TASK, self._team.job.room.read())
        return list(filter(_is_turn, before_work))

    def _finish(self, enough: Enough) -> None:
        self.wait(lambda state: enough() or state.phase is not Phase.PLANNING, lambda: "Planning did not end")
        self._scene.waiting.settle(enough)

    def _at_rest(self) -> str | None:
        """Why nothing more will happen unless I act."""
        state, messages = self._team.state(), self._team.job.room.read()
        if state.phase.is_final:
            return f"it is {state.phase}"
        if "pending" in (state.planning_recap, state.final_recap) and state.phase is not Phase.PLANNING:
            return None
        if state.phase in (Phase.DRAFT, Phase.REVIEWING):
            return f"it waits in the {state.phase} phase"
        if state.phase is Phase.EXECUTING and not state.workspace_confirmed:
            return "it waits for the workspace to be confirmed"
        for message in messages:
            if message.kind is Kind.ERROR:
                return f'{message.speaker} reported an error ("{shorten(message.text, 100)}")'
        blocked = [task for task in state.tasks if task.status is TaskStatus.BLOCKED]
        return f"task {blocked[0].number} is blocked" if blocked else None


def _is_turn(message: Message) -> bool:
    return message.is_answer and message.kind is not Kind.RECAP and bool(message.text.strip())
