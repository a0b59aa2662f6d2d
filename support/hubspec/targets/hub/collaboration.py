"""One collaboration on the hub."""

import time
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from hubspec.conversation import Collaboration, Kind, Message, Phase, PhaseChange, Role
from hubspec.conversation.waiting import Pulse
from hubspec.errors import Unreadable
from hubspec.targets.hub.api import Api
from hubspec.targets.hub.channel import Channel
from hubspec.targets.hub.history import Freshness
from hubspec.targets.hub.wire import read_collaboration

_ORDER = list(Phase)


class HubCollaboration:
    def __init__(self, api: Api, identifier: str, room: Channel, origin: Channel, pulse: Pulse) -> None:
        self.id, self.room = identifier, room
        self.freshness = Freshness(api, room.feed)
        self._api, self._origin, self._pulse = api, origin, pulse
        self._state: Collaboration | None = None
        self._phases: list[PhaseChange] = []
        self._examined = 0

    def state(self) -> Collaboration:
        if self.freshness.is_due() or self._state is None:
            state = read_collaboration(self._api.get(f"/api/collaborations/{quote(self.id, safe='')}"))
            # Read second, so that the messages are never older than the state.
            messages = self.room.history.read(afresh=self._moved(state))
            self._trace(state, list(messages[self._examined :]))
            self._examined = len(messages)
            if self._moved(state):
                self._pulse.beat()
            self._state = replace(state, history=tuple(self._phases))
        return self._state

    def handed_out(self) -> list[str]:
        tasks = [message.metadata.get("task_id") for message in self.room.read() if message.kind is Kind.TASK]
        if not all(tasks):
            raise Unreadable("The hub handed out a task without saying which one.")
        return list(dict.fromkeys(map(str, tasks)))

    def awaited(self) -> list[str]:
        """Who must be at work, for when no socket shows who is thinking."""
        state = self.state()
        if state.phase is Phase.PLANNING or state.final_recap == "pending":
            return ["The team"]
        messages = self.room.read()
        answered = {each.reply_to for each in messages if each.role is Role.AGENT}
        open_tasks = [
            each.metadata.get("task_id")
            for each in messages
            if each.kind is Kind.TASK and each.id not in answered and not state.phase.is_final
        ]
        return [task.owner for task in state.tasks if task.id in open_tasks]

    def approve(self) -> None:
        self.command("/approve-plan", "approve the plan")

    def revise(self, feedback: str) -> None:
        self.command("/revise-plan", "revise the plan", feedback)

    def cancel(self) -> None:
        self.command("/cancel-plan", "cancel the collaboration")

    def confirm_workspace(self, source: Path | None = None) -> None:
        self.freshness.expire()
        body = {"collaboration_id": self.id} | ({"source_repo_path": str(source)} if source else {})
        self._api.write("confirm the workspace", "/api/collaboration-workspace-ack", body)

    def command(self, name: str, doing: str, rest: str = "") -> None:
        # Typed inside the collaboration's own channel, a command sets the agents chattering.
        self.freshness.expire()
        self._origin.post(f"{name} {self.id} {rest}".strip(), doing)

    def _moved(self, state: Collaboration) -> bool:
        return self._state is None or state.raw != self._state.raw

    def _trace(self, state: Collaboration, new: list[Message]) -> None:
        """A phase can come and go between two readings; its messages still show that it was there."""
        for message in new:
            passed = _phase_shown_by(message)
            if passed and _ORDER.index(passed) <= _ORDER.index(state.phase) and self._could_be(passed, state):
                self._enter(passed, message.at)
        self._enter(state.phase, time.time())

    def _could_be(self, phase: Phase, state: Collaboration) -> bool:
        """A message's phase can be stale, so a return to planning must show in the plan's version too."""
        if self._state is None or _ORDER.index(phase) >= _ORDER.index(self._phases[-1].phase):
            return True
        return phase is Phase.PLANNING and state.plan_version > self._state.plan_version

    def _enter(self, phase: Phase, at: float) -> None:
        last = self._phases[-1].phase if self._phases else None
        if phase is Phase.EXECUTING and last is Phase.REVIEWING:
            self._enter(Phase.APPROVED, at)  # too brief ever to be read
        if phase is not last:
            self._phases.append(PhaseChange(phase, at))


def _phase_shown_by(message: Message) -> Phase | None:
    if message.kind is Kind.TASK:
        return Phase.EXECUTING
    planning = message.metadata.get("collaboration_phase") == Phase.PLANNING
    return Phase.PLANNING if planning and message.kind in (Kind.TURN, Kind.HANDOFF) else None
