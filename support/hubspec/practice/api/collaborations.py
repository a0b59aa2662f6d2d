"""Routes for collaborations, runbooks and file changes."""

from hubspec.practice.api.calls import Call, Fields, Routes
from hubspec.practice.collaboration import Collaboration
from hubspec.practice.plans import Task
from hubspec.practice.wire import Json, Refusal, new_id

routes = Routes()


@routes.on("GET /api/collaborations", guard="client")
def list_collaborations(call: Call) -> list[Json]:
    everything = call.query("include_terminal") == "true"
    chosen = call.hub.collaborations if everything else call.hub.collaborations.open()
    return [each.to_json() for each in chosen if call.query("channel") in ("", each.channel)]


@routes.on("GET /api/collaborations/{id}", guard="client")
@routes.on("GET /api/runbooks/{id}", guard="client")
def snapshot(call: Call) -> Json:
    return _named(call).to_json()


@routes.on("POST /api/collaboration-workspace-ack")
def acknowledge_workspace(call: Call) -> None:
    collaboration = call.hub.collaborations.get(call.body.required("collaboration_id"), status=400)
    call.hub.lifecycle.acknowledge(collaboration, call.body.text("source_repo_path"))


@routes.on("POST /api/collaborations/{id}/tasks/{task}/complete")
def complete_task(call: Call) -> Json:
    call.hub.lifecycle.complete_task(_named(call), call.path("task"))
    return _named(call).to_json()


@routes.on("POST /api/runbooks")
def create_runbook(call: Call) -> Json:
    body = call.body
    team = [call.hub.roster.get(agent_id) for agent_id in dict.fromkeys(body.texts("agent_ids"))]
    if not team:
        raise Refusal("agent_ids required")
    runbook = Collaboration(
        goal=body.required("description"),
        description=body.text("description"),
        team=team,
        origin=body.text("channel") or "general",
        created_by=body.text("created_by") or call.caller.username,
        source="runbook",
        execution_mode="worktree" if body.text("execution_mode") == "worktree" else "sandbox",
    )
    call.hub.lifecycle.create(runbook)
    return {
        "collaboration_id": runbook.id,
        "collaboration_channel": runbook.channel,
        "collaboration": runbook.to_json(),
    }


@routes.on("POST /api/runbooks/{id}/parse-plan")
def parse_plan(call: Call) -> Json:
    tasks = call.hub.rules.read_tasks(call.body.text("markdown"), _named(call).team)
    call.hub.lifecycle.check_graph(tasks)
    return {"tasks": [task.to_json() for task in tasks]}


@routes.on("PUT /api/runbooks/{id}")
def set_tasks(call: Call) -> Json:
    runbook = _named(call)
    call.hub.lifecycle.set_tasks(runbook, [_task(fields, runbook) for fields in call.body.objects("tasks")])
    return runbook.to_json()


@routes.on("POST /api/runbooks/{id}/submit")
def submit(call: Call) -> Json:
    call.hub.lifecycle.submit(_named(call))
    return _named(call).to_json()


@routes.on("POST /api/runbooks/{id}/start")
def start(call: Call) -> Json:
    call.hub.lifecycle.approve(_named(call))
    return _named(call).to_json()


@routes.on("GET /api/file-changes", guard="client")
def pending_changes(call: Call) -> list[Json]:
    return [change.to_json() for change in call.hub.changes.pending()]


@routes.on("GET /api/file-changes/{id}", guard="client")
def one_change(call: Call) -> Json:
    return {"change": call.hub.changes.get(call.path("id")).to_json(), "diff": ""}


@routes.on("POST /api/file-changes/approve/{id}")
def approve_change(call: Call) -> Json:
    change = call.hub.changes.get(call.path("id"))
    call.hub.changes.approve(change)
    return change.to_json()


@routes.on("POST /api/file-changes/reject/{id}")
def reject_change(call: Call) -> Json:
    change = call.hub.changes.get(call.path("id"))
    call.hub.changes.reject(change, call.body.text("reason"))
    return change.to_json()


def _named(call: Call) -> Collaboration:
    return call.hub.collaborations.get(call.path("id"))


def _task(fields: Fields, runbook: Collaboration) -> Task:
    title = fields.required("title")
    assignee = fields.text("assigned_to") or fields.text("assigned_name")
    owner = next((agent for agent in runbook.team if assignee in (agent.id, agent.name)), None)
    if assignee and owner is None:
        raise Refusal(f"{assignee} is not one of the runbook's agents")
    description = fields.text("description") or title
    return Task(title, description, owner, fields.texts("dependencies"), id=fields.text("id") or new_id())
