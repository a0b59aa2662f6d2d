"""What the desktop app's panels do: show the hub's records, edit a runbook, and act on single tasks."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from hubspec.conversation import Collaboration, Task
from hubspec.targets.hub.api import Api
from hubspec.targets.hub.channels import HubRooms
from hubspec.targets.hub.wire import HubCollaborationState, Shape, parse, parse_all


class HubChangeView(Shape):
    change: dict[str, Any]
    diff: str = ""


class HubTasks(Shape):
    tasks: list[dict[str, Any]] = []


class HubSuggestion(Shape):
    agent_name: str = ""


class HubControls:
    def __init__(self, api: Api, rooms: HubRooms) -> None:
        self._api, self._rooms = api, rooms

    def record_of(self, collaboration: Collaboration) -> Any:
        return self._api.get(_route("collaborations", collaboration.id))

    def record_of_change(self, identifier: str) -> Any:
        view = parse(HubChangeView, self._api.get(_route("file-changes", identifier)))
        return view.change | {"diff": view.diff}

    def open_in(self, channel: str) -> list[str]:
        listed = self._api.get("/api/collaborations", channel=channel)
        return [each.id for each in parse_all(HubCollaborationState, listed)]

    def edit(self, runbook: Collaboration, values: Mapping[str, Any], task: Task | None = None) -> None:
        if task:  # the hub takes only the whole list
            tasks = parse(HubTasks, self.record_of(runbook)).tasks
            values = {"tasks": [{**each, **values} if each["id"] == task.id else each for each in tasks]}
        self._api.write("edit the runbook", _route("runbooks", runbook.id), values, method="PUT")

    def act_on_runbook(self, runbook: Collaboration, action: str) -> None:
        self._api.write(f"{action} the runbook", _route("runbooks", runbook.id, action))

    def act_on_work(self, collaboration: Collaboration, action: str) -> None:
        self._api.write(f"{action} the work", _route("collaborations", collaboration.id, action))

    def act_on_task(self, collaboration: Collaboration, task: Task, action: str, agent: str = "") -> None:
        route = _route("collaborations", collaboration.id, "tasks", task.id, action)
        body = {"agent_id": self._rooms.online[agent].id} if agent else None
        self._api.write(f"{action} task {task.number}", route, body)

    def suggested_owner(self, runbook: Collaboration, title: str) -> str:
        route = _route("runbooks", runbook.id, "suggest-assignee")
        return parse(HubSuggestion, self._api.write("suggest an owner", route, {"title": title})).agent_name


def _route(*parts: str) -> str:
    return "/".join(["/api", *(quote(part, safe="") for part in parts)])
