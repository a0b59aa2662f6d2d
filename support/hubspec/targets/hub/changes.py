"""File changes that wait for approval. The hub lists everyone's; only this scenario's are touched."""

from dataclasses import replace
from urllib.parse import quote

from hubspec.conversation import Approval, FileChange
from hubspec.targets.driver import ScenarioContext
from hubspec.targets.hub.api import Api
from hubspec.targets.hub.channels import HubRooms
from hubspec.targets.hub.wire import HubChange, parse_all


class HubChanges:
    def __init__(self, api: Api, scenario: ScenarioContext, rooms: HubRooms) -> None:
        self._api, self._scenario, self._rooms = api, scenario, rooms

    def pending(self) -> list[FileChange]:
        ours = {channel.name for channel in self._rooms.channels}
        return [
            FileChange(change.id, change.file_path, change.agent.name if change.agent else "")
            for change in parse_all(HubChange, self._api.get("/api/file-changes"))
            if change.channel in ours
        ]

    def decide(self, change: FileChange, *, approve: bool) -> None:
        verb, body = (
            ("approve", None) if approve else ("reject", {"reason": "Rejected by a hubspec scenario"})
        )
        route = f"/api/file-changes/{verb}/{quote(change.id, safe='')}"
        self._api.write(f"{verb} the change to {change.path}", route, body)
        for asked in self._scenario.timeline.select(Approval):
            if asked.id == change.id and asked.approved is None:
                self._scenario.record(replace(asked, approved=approve))
