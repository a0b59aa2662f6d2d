"""Routes for channels and who is in them."""

from hubspec.practice.api.calls import OK, Call, Routes
from hubspec.practice.channels import Channel
from hubspec.practice.wire import Json, Refusal

routes = Routes()


@routes.on("GET /api/channels", guard="client")
def list_channels(call: Call) -> list[Json]:
    return [channel.to_json() for channel in call.hub.channels]


@routes.on("GET /api/agent-channels", guard="client")
def channels_of_agent(call: Call) -> Json:
    agent = call.hub.roster.find(call.query("agent_id", required=True))
    return {"channels": [channel.name for channel in call.hub.channels if agent in channel.agents]}


@routes.on("POST /api/channels/create")
def create(call: Call) -> Json:
    body, roster = call.body, call.hub.roster
    owner, members = body.text("created_by"), body.texts("members")
    if body.text("type") == "dm":
        if not members:
            raise Refusal("DM channels require at least one agent member")
        agents = [roster.get(members[0])]
        name = f"dm-{owner}-{agents[0].name}".lower()
        channel = Channel(name, "dm", f"Direct message with {agents[0].name}", owner)
    else:
        agents = [agent for agent in map(roster.find, members) if agent]
        channel = Channel(
            body.text("name"), body.text("type") or "public", body.text("description"), owner, members
        )
    return call.hub.channels.open(channel, agents).to_json()


@routes.on("POST /api/channels/join")
def join(call: Call) -> Json:
    agent = call.hub.roster.get(call.body.text("agent_id"))
    call.hub.channels.join(call.channel(call.body.text("channel"), status=500), agent)
    return OK


@routes.on("POST /api/channels/agents")
def add_agents(call: Call) -> Json:
    """As on the real hub, an unknown channel or agent is passed over in silence."""
    if channel := call.hub.channels.find(call.query("channel", required=True)):
        call.caller.check_may_enter(channel)
        for agent in filter(None, map(call.hub.roster.find, call.body.texts("agent_ids"))):
            call.hub.channels.join(channel, agent)
            channel.members = list(dict.fromkeys([*channel.members, agent.id]))
    return OK


@routes.on("DELETE /api/channels/agents")
def remove_agent(call: Call) -> Json:
    channel = call.channel(call.query("channel", required=True), status=500)
    call.hub.channels.leave(channel, call.hub.roster.get(call.query("agent_id", required=True)))
    return OK


@routes.on("POST /api/channels/clear-history")
def clear_history(call: Call) -> Json:
    call.hub.channels.clear(call.channel(call.body.text("name"), status=400))
    return OK


@routes.on("POST /api/channels/delete")
def delete(call: Call) -> Json:
    call.hub.delete(call.channel(call.body.text("name"), status=400))
    return OK


@routes.on("POST /api/channels/{name:path}/interject")
def interject(call: Call) -> Json:
    channel = call.channel(call.path("name"))
    call.hub.interject(channel)
    return {"channel": channel.name, "held": True}
