"""The collaborations that a scenario has started, and how the latest stood before my last action."""

import contextlib
from dataclasses import replace

from hubspec.conversation import Collaboration, Kind, Message, Phase, PhaseChange, TaskStatus
from hubspec.errors import HubspecError, NothingToCheck
from hubspec.scene.target import Target
from hubspec.scene.turns import Turns
from hubspec.scene.waiting import Waiting
from hubspec.targets.capabilities import CollaborationHandle
from hubspec.text.wording import shorten


class Started:
    def __init__(self, target: Target, turns: Turns, waiting: Waiting) -> None:
        self.team: tuple[str, ...] = ()
        self.before: Collaboration | None = None
        """The latest collaboration as it was before my last action; None if that action started it."""
        self.phase_is_old = False
        """My last action was meant to change the phase, so the one before it does not count."""
        self.was_followed = False
        """Since my last action, a step has waited for it to move on."""
        self._target, self._waiting = target, waiting
        self._latest: CollaborationHandle | None = None
        self._seen: dict[CollaborationHandle, Collaboration] = {}
        turns.before_each.append(self._mark)

    def __bool__(self) -> bool:
        return self._latest is not None

    @property
    def latest(self) -> CollaborationHandle:
        if self._latest is None:
            raise NothingToCheck("No collaboration has started.", cure="First ask the team to do something.")
        return self._latest

    def take_up(self, collaboration: CollaborationHandle) -> None:
        self._latest, self.before = collaboration, None
        self._target.followed["the team"] = collaboration.room
        self._waiting.patience = self._target.profile.timeouts.collaboration
        self.state()

    def state(self, collaboration: CollaborationHandle | None = None) -> Collaboration:
        collaboration = collaboration or self.latest
        known = len(self._seen[collaboration].history) if collaboration in self._seen else 0
        state = self._seen[collaboration] = collaboration.state()
        for change in state.history[known:]:
            self._target.timeline.append(replace(change, collaboration=state.id))
        return state

    def states(self) -> list[Collaboration]:
        return [self.state(each) for each in list(self._seen)]

    def messages(self) -> list[Message]:
        return self._target.messages_in(self.latest.room)

    def phases(self, *, with_the_one_before: bool) -> list[Phase]:
        """Those that it has entered since my last action."""
        ours, timeline = self.state().id, self._target.timeline
        changes = [each for each in timeline.select(PhaseChange) if each.collaboration == ours]
        earlier = [each.phase for each in changes if each.turn < timeline.turn]
        return [*earlier[-1:] * with_the_one_before, *(each.phase for each in changes[len(earlier) :])]

    def at_rest(self) -> str | None:
        """Why nothing more will happen unless I act; None while the team may still go on."""
        state, messages = self.state(), self.messages()
        if state.phase.is_final:
            return f"the collaboration is {state.phase}"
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

    def last_seen(self) -> list[Collaboration]:
        """Each of them, the latest first. Never raises: it serves the report of a failure."""
        if self and self._target.session.is_responsive:
            with contextlib.suppress(HubspecError):
                self.state()
        return [self._seen[each] for each in sorted(self._seen, key=lambda each: each is not self._latest)]

    def _mark(self) -> None:
        self.before = self.state() if self else None
        self.phase_is_old = self.was_followed = False
