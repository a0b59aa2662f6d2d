"""File changes that wait for approval. The hub lists everyone's; only this scenario's are touched."""

from urllib.parse import quote

from hubspec.conversation import FileChange
from hubspec.targets.hub.api import Api
from hubspec.targets.hub.rooms import HubRooms
from hubspec.targets.hub.wire import HubChange, parse_all


class HubChanges:
    def __init__(self, api: Api, rooms: HubRooms) -> None:
        self._api, self._rooms = api, rooms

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
