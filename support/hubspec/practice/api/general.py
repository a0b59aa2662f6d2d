"""Routes for the hub as a whole: health, agents, logging in."""

import time

from hubspec.practice.api.calls import Call, Routes
from hubspec.practice.wire import Json

routes = Routes()


@routes.on("GET /api/health", guard="nobody")
def health(call: Call) -> Json:
    return {
        "status": "ok",
        "practice": True,
        "version": "1.0.0",
        "agent_count": len(call.hub.roster.agents),
        "uptime_secs": int(time.monotonic() - call.hub.started),
        "features": [],
        "snapshot": {},  # The real hub reports on its saved state here. This one saves none.
    }


@routes.on("GET /api/agents", guard="client")
def agents(call: Call) -> list[Json]:
    return [agent.to_json() for agent in call.hub.roster.agents]


@routes.on("POST /api/auth/session", guard="client")
def log_in(call: Call) -> Json:
    return call.access.log_in(
        call.request, call.body.required("username"), call.body.text("role") or "member"
    )
