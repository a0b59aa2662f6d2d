"""Routes for learnings, and for the pack and the setting that together switch them on."""

from dataclasses import replace

from hubspec.practice.agents import Speaker
from hubspec.practice.api.calls import OK, Call, Fields, Routes
from hubspec.practice.learning_store import Learnings
from hubspec.practice.learnings import PACK, PACK_MODELS, Learning
from hubspec.practice.rules import ROWS_TO_TRAIN
from hubspec.practice.wire import Json, Refusal

routes = Routes()


@routes.on("GET /api/packs", guard="client")
def packs(call: Call) -> Json:
    enabled = call.hub.learnings.pack_enabled
    pack = {"id": PACK, "title": "Specialist tuning", "installed": True, "enabled": enabled}
    return {"packs": [pack], "capabilities": ["personal-learning"] if enabled else []}


@routes.on("PUT /api/packs/{id}")
def switch_pack(call: Call) -> object:
    if call.path("id") != PACK:
        raise Refusal(f"pack {call.path('id')} not found; the only pack is {PACK}", 404)
    call.hub.learnings.pack_enabled = call.body.flag("enabled")
    if call.hub.learnings.pack_enabled:  # for good. The real hub also downloads them.
        call.hub.learnings.models_to_ensure = list(PACK_MODELS)
    return packs(call)


@routes.on("GET /api/settings", guard="client")
def settings(call: Call) -> Json:
    return {
        "features": {"personal_learning_enabled": call.hub.learnings.opted_in},
        "ollama": {"models_to_ensure": call.hub.learnings.models_to_ensure},
    }


@routes.on("PUT /api/settings")
def change_settings(call: Call) -> Json:
    call.hub.learnings.opted_in = call.body.object("features").flag("personal_learning_enabled")
    return OK


@routes.on("GET /api/learnings")
def list_learnings(call: Call) -> list[Json]:
    entries = _in_scope(call)
    if call.query("agent_id"):
        entries = [entry for entry in entries if entry.belongs_to(_agent(call))]
    if collaboration_id := call.query("collaboration_id"):
        entries = [entry for entry in entries if entry.collaboration_id == collaboration_id]
    return [entry.to_json() for entry in entries]


@routes.on("POST /api/learnings")
def save(call: Call) -> Json:
    return _store(call).add(_learning(call, call.body)).to_json()


@routes.on("GET /api/learnings/query")
def query(call: Call) -> Json:
    """Search what could reach the agent's prompt; with no agent, search everything."""
    entries = _in_scope(call)
    if call.query("agent_id"):
        held_here = call.hub.collaborations.held_in(call.query("channel"))
        collaboration_id = call.query("collaboration_id") or (held_here.id if held_here else "")
        entries = [
            entry for entry in entries if call.hub.rules.reaches(entry, _agent(call), collaboration_id)
        ]
    results = [entry.to_json() for entry in call.hub.rules.search(entries, call.query("q"))]
    return {"query": call.query("q"), "count": len(results), "results": results}


@routes.on("GET /api/learnings/stats")
def statistics(call: Call) -> Json:
    entries, agent = _store(call).of(call.caller.username), _agent(call)
    rows = _training_rows(call, agent)
    return {
        "agent_id": agent.id,
        "learning_count": sum(entry.belongs_to(agent) for entry in entries),
        "global_count": sum(entry.scope == "global" for entry in entries),
        "collab_count": sum(entry.scope == "collaboration" for entry in entries),
        "preview_rows": rows,
        "min_rows": ROWS_TO_TRAIN,
        "ready_for_lora": call.hub.rules.is_ready_to_tune(rows),
    }


@routes.on("POST /api/learnings/export")
def export(call: Call) -> Json:
    user = call.caller.username
    return {"version": 1, "user_id": user, "entries": [entry.to_json() for entry in _store(call).of(user)]}


@routes.on("POST /api/learnings/import")
def merge(call: Call) -> Json:
    store = _store(call)
    offered = [_learning(call, fields) for fields in call.body.objects("entries")]
    added = sum(store.add(learning) is learning for learning in offered)
    return {"added": added, "skipped": len(offered) - added}


@routes.on("PUT /api/learnings/{id}")
def amend(call: Call) -> Json:
    store = _store(call)
    learning = store.get(call.path("id"), call.caller.username)
    names = ("content", "category", "scope", "collaboration_id")
    amendments = {name: call.body.text(name) for name in names if call.body.text(name)}
    return store.put(replace(learning, **amendments)).to_json()


@routes.on("DELETE /api/learnings/{id}")
def forget(call: Call) -> Json:
    store = _store(call)
    store.forget(store.get(call.path("id"), call.caller.username))
    return {"ok": True}


@routes.on("GET /api/lora/train/expert-context")
def expert_context(call: Call) -> Json:
    """Whether there is enough material to tune a model for the agent. This hub trains nothing."""
    if not call.hub.learnings.pack_enabled:
        raise Refusal(f"Forbidden: enable the {PACK} pack", 403)
    agent = _agent(call)
    if not agent.is_agent:
        raise Refusal(f"agent {agent.id} not found", 404)
    rows = _training_rows(call, agent)
    return {
        "agent_id": agent.id,
        "agent_name": agent.name,
        "agent_type": agent.type,
        "suggested_ollama_tag": f"nj-{agent.type}:latest",
        "preview_rows": rows,
        "min_rows": ROWS_TO_TRAIN,
        "ready": call.hub.rules.is_ready_to_tune(rows),
    }


def _store(call: Call) -> Learnings:
    if not call.hub.learnings.enabled:
        raise Refusal(
            f"Forbidden: personal learning needs the {PACK} pack and personal_learning_enabled", 403
        )
    return call.hub.learnings


def _in_scope(call: Call) -> list[Learning]:
    return [
        entry for entry in _store(call).of(call.caller.username) if call.query("scope") in ("", entry.scope)
    ]


def _agent(call: Call) -> Speaker:
    """A learning may be filed under any agent id, even one that is not running."""
    agent_id = call.query("agent_id", required=True)
    return call.hub.roster.find(agent_id) or Speaker(agent_id, name="", type="")


def _learning(call: Call, fields: Fields) -> Learning:
    agent = call.hub.roster.find(fields.text("agent_id"))
    return Learning(
        content=fields.text("content").strip(),
        agent_id=fields.text("agent_id"),
        agent_name=agent.name if agent else fields.text("agent_name"),
        agent_type=agent.type if agent else fields.text("agent_type"),
        user_id=call.caller.username,
        scope=fields.text("scope") or "agent",
        category=fields.text("category") or "preference",
        collaboration_id=fields.text("collaboration_id"),
    )


def _training_rows(call: Call, agent: Speaker) -> int:
    said = (message for channel in call.hub.channels for message in channel.history.values())
    replies = sum(message.sender is agent and message.is_conversation for message in said)
    return replies + sum(entry.belongs_to(agent) for entry in call.hub.learnings.of(call.caller.username))
