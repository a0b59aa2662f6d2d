"""Routes for sending and reading messages, for threads, and for asking the router about a text."""

from hubspec.practice.agents import Speaker
from hubspec.practice.api.calls import OK, Call, Routes
from hubspec.practice.channels import Channel
from hubspec.practice.classifier import classify
from hubspec.practice.messages import Message
from hubspec.practice.wire import NEVER, Json, Refusal, new_id, unless_empty

routes = Routes()


@routes.on("POST /api/send")
async def send(call: Call) -> Json:
    return await _deliver(call, call.body.text("thread_id"))


@routes.on("GET /api/messages")
def history(call: Call) -> list[Json]:
    channel = call.channel(call.query("channel") or "general")
    return channel.page(call.limit, call.query("before"))


@routes.on("POST /api/threads/{id}/reply")
async def reply_in_thread(call: Call) -> Json:
    return await _deliver(call, call.path("id"))


@routes.on("GET /api/threads/{id}/{action}")
def read_thread(call: Call) -> object:
    thread_id = call.path("id")
    parent, replies = call.hub.channels.message(thread_id), call.hub.channels.thread(thread_id)
    for message in filter(None, [parent, *replies]):
        call.channel(message.channel)
    match call.path("action"):
        case "messages":
            return [reply.to_json() for reply in replies[-call.limit :]]
        case "parent-author":
            return {"author_id": parent.sender.id if parent else ""}
        case "metadata":
            return {
                "thread_id": thread_id,
                "reply_count": len(replies),
                "last_reply_time": replies[-1].sent_at if replies else NEVER,
                "participants": list(dict.fromkeys(reply.sender.name for reply in replies)),
            } | unless_empty(channel=replies and replies[0].channel)
        case _:
            raise Refusal("Unknown thread action")


@routes.on("GET /api/debug/channel-context", guard="client")
def debug_context(call: Call) -> Json:
    if not call.switches.debug:
        raise Refusal("404 page not found", 404)
    name = call.query("channel", required=True)
    channel = call.hub.channels.find(name) or Channel(name)
    context = {
        "channel": name,
        "channel_type": channel.type,
        "history_count": len(channel.history),
        "has_summary": False,
        "summary_len": 0,
    }
    if sample := call.query("message"):
        stated, history = dict(call.request.query_params), list(channel.history.values())
        route = call.hub.chat.route(sample, stated, channel, history)
        context |= {
            "resolved_intent": route.intent,
            "conversation_mode": route.mode,
            "context_scope": route.scope,
        }
    return context


async def _deliver(call: Call, thread_id: str) -> Json:
    body = call.body
    channel = call.channel(body.text("channel"), status=500)
    message = Message(
        type=body.text("type") or "chat",
        channel=channel.name,
        sender=_sender(call),
        content=body.text("content"),
        metadata=body.object("metadata").data,
        reply_to=body.text("reply_to"),
        thread_id=thread_id,
        id=body.text("id") or new_id(),
    )
    if call.switches.classifies and not message.is_command:
        message.metadata["semantic_turn_decision"] = await classify(call.hub.model, message.content)
    if created := call.hub.send(channel, message):
        return OK | {"collaboration_id": created.id, "collaboration_channel": created.channel}
    return OK


def _sender(call: Call) -> Speaker:
    """Someone who has logged in speaks under that name, unless the hub token vouches for another."""
    claimed, username = call.body.object("from"), call.caller.username
    if username and not (call.switches.hub_token and claimed.text("name")):
        return Speaker.person(username)
    return Speaker.person(claimed.text("name") or "Human User", claimed.text("type") or "general")
