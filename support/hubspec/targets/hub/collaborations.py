"""Collaborations and runbooks on the hub: starting one, following it, and acting on it."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from hubspec.conversation import Collaboration, Kind, Message, Phase, PhaseChange, Role
from hubspec.conversation.pulse import Pulse
from hubspec.errors import BadInput, Broken, Failed, HubspecError, Unreadable
from hubspec.targets.capabilities import Brief, PlannedTask
from hubspec.targets.driver import ScenarioContext
from hubspec.targets.hub.api import Api
from hubspec.targets.hub.channels import Channel, HubRooms
from hubspec.targets.hub.editor import metadata_for, metadata_to_bind
from hubspec.targets.hub.history import Freshness
from hubspec.targets.hub.wire import (
    HubChange,
    HubCollaborationState,
    Shape,
    parse,
    parse_all,
    read_collaboration,
)
from hubspec.text.wording import count, shorten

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
        return list(map(str, tasks))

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


class HubReceipt(Shape):
    collaboration_id: str = ""
    collaboration_channel: str = ""


class HubParsedPlan(Shape):
    tasks: list[dict[str, object]] = []


class HubCollaborations:
    def __init__(self, api: Api, scenario: ScenarioContext, rooms: HubRooms, *, shared: bool) -> None:
        self.started: list[HubCollaboration] = []
        self._api, self._scenario, self._rooms, self._shared = api, scenario, rooms, shared

    def collaborate(self, brief: Brief, *, elsewhere: bool = False) -> HubCollaboration:
        budgets = {"--rounds": brief.rounds, "--messages": brief.messages}
        flags = [f"{flag} {limit}" for flag, limit in budgets.items() if limit]
        return self._start(" ".join(["/collaborate", *flags, *brief.options.split()]), brief, elsewhere)

    def write_runbook(
        self, brief: Brief, tasks: Sequence[PlannedTask], *, elsewhere: bool = False
    ) -> HubCollaboration:
        # A runbook made by POST /api/runbooks can hand out its first task before the agents are listening.
        collaboration = self._start(" ".join(["/runbook", *brief.options.split()]), brief, elsewhere)
        route = f"/api/runbooks/{quote(collaboration.id, safe='')}"
        collaboration.state()
        parsed = self._api.write("take the runbook", f"{route}/parse-plan", {"markdown": _as_markdown(tasks)})
        found = parse(HubParsedPlan, parsed).tasks
        if len(found) != len(tasks):
            raise Failed(
                f"The runbook has {count(len(tasks), 'task')}, but the hub read {len(found)} from it."
            )
        self._api.write("take the runbook", route, {"tasks": found}, method="PUT")
        self._api.write("submit the runbook", f"{route}/submit")
        collaboration.freshness.expire()
        return collaboration

    def observe(self, identifier: str) -> HubCollaboration:
        everything = parse_all(
            HubCollaborationState, self._api.get("/api/collaborations", include_terminal=True)
        )
        found = [each for each in everything if each.id.startswith(identifier.removeprefix("collab-"))]
        if len(found) != 1:
            shown = [
                f"{each.id[:8]}  {each.phase}  {shorten(each.title, 60)}"
                for each in (found or everything)[-10:]
            ]
            raise BadInput(
                f'The hub has {count(len(found), "collaboration")} with the id "{identifier}".', details=shown
            )
        room = self.overhear(found[0].channel)
        return HubCollaboration(self._api, found[0].id, room, room, self._scenario.pulse)

    def overhear(self, channel: str) -> Channel:
        return self._rooms.enter(channel, late=True)

    @cached_property
    def _home(self) -> Channel:
        """Where the scenario types its commands. No agent is in it, so none answers them."""
        return self._rooms.open([], private=False)

    def _start(self, command: str, brief: Brief, elsewhere: bool) -> HubCollaboration:
        if self._shared:
            self._refuse_beside_strangers()
        origin = self._rooms.open([], private=False) if elsewhere else self._home
        words = [command, *(["--workspace"] if brief.source else []), *(f"@{name}" for name in brief.team)]
        shown = metadata_for(brief.setting) if "--workspace" in brief.options.split() else None
        metadata = metadata_to_bind(brief.source, brief.setting) if brief.source else shown
        posted = origin.post(" ".join([*words, brief.goal]), "start the collaboration", metadata)
        receipt = parse(HubReceipt, posted.receipt)
        if not (receipt.collaboration_id and receipt.collaboration_channel):
            raise Failed(f"The hub accepted {command}, but its answer names no collaboration.")
        # The hub gives back a runbook that is still an empty draft, such as one whose tasks it refused.
        if draft := next((each for each in self.started if each.id == receipt.collaboration_id), None):
            return draft
        self._scenario.own(receipt.collaboration_id[:8])
        try:
            room = self._rooms.enter(receipt.collaboration_channel)
        except BaseException:
            # Clean-up cancels only those in `started`, and the hub allows few to be open at once.
            with suppress(HubspecError):
                origin.post(f"/cancel-plan {receipt.collaboration_id}", "cancel the collaboration")
            raise
        self.started.append(
            HubCollaboration(self._api, receipt.collaboration_id, room, origin, self._scenario.pulse)
        )
        return self.started[-1]

    def _refuse_beside_strangers(self) -> None:
        channels = {channel.name for channel in self._rooms.channels}
        running = parse_all(HubCollaborationState, self._api.get("/api/collaborations"))
        changes = parse_all(HubChange, self._api.get("/api/file-changes"))
        strangers = [
            *(
                f'the collaboration "{shorten(each.title, 60)}" ({each.id[:8]})'
                for each in running
                if each.channel not in channels
            ),
            *(f"a pending change to {each.file_path}" for each in changes if each.channel not in channels),
        ]
        if strangers:
            raise Broken(
                f"This hub is in use: it has {strangers[0]}. Collaborations on one hub disturb each other.",
                cure="Finish or cancel that first, or use a profile that launches a hub of its own.",
            )


def _as_markdown(tasks: Sequence[PlannedTask]) -> str:
    lines = ["## Plan"]
    for number, task in enumerate(tasks, start=1):
        lines.append(f"- Task {number}: @{task.owner} - {' '.join(task.title.split())}")
        if task.after:
            lines.append(f"  - depends: {', '.join(map(str, task.after))}")
    return "\n".join(lines)
