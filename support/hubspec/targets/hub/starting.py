"""Starting collaborations and runbooks."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from urllib.parse import quote

from hubspec.errors import BadInput, Broken, Failed, HubspecError
from hubspec.targets.capabilities import Brief, PlannedTask
from hubspec.targets.driver import ScenarioContext
from hubspec.targets.hub.api import Api
from hubspec.targets.hub.channel import Channel
from hubspec.targets.hub.collaboration import HubCollaboration
from hubspec.targets.hub.editor import metadata_to_bind
from hubspec.targets.hub.rooms import HubRooms
from hubspec.targets.hub.wire import HubChange, HubCollaborationState, Shape, parse, parse_all
from hubspec.text.wording import count, shorten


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
        # Made by its route instead of the command, it loses its first task to agents not yet listening.
        collaboration = self._start("/runbook", brief, elsewhere)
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
        metadata = metadata_to_bind(brief.source, brief.setting) if brief.source else None
        posted = origin.post(" ".join([*words, brief.goal]), "start the collaboration", metadata)
        receipt = parse(HubReceipt, posted.receipt)
        if not (receipt.collaboration_id and receipt.collaboration_channel):
            raise Failed(f"The hub accepted {command}, but its answer names no collaboration.")
        self._scenario.own(receipt.collaboration_id[:8])
        try:
            room = self._rooms.enter(receipt.collaboration_channel)
        except (
            BaseException
        ):  # clean-up knows only of those in `started`, and this one would hold a slot for good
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
