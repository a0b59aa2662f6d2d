"""Who is calling, what they may touch, and how often."""

import secrets
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from datetime import timedelta
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from hubspec.practice.channels import Channel
from hubspec.practice.switches import Switches
from hubspec.practice.wire import Json, Refusal, timestamp

ROLES = ("admin", "member", "viewer")
KEY_USER = "apikey"
SESSION_LIFETIME = timedelta(days=7)
READS_A_MINUTE = 300
WRITES_A_MINUTE = 120


@dataclass(frozen=True)
class Caller:
    """A stranger on a relaxed hub has no name, and may enter any channel."""

    username: str = ""
    role: str = "admin"
    expires_at: str = field(default_factory=lambda: timestamp(after=SESSION_LIFETIME))

    def check_may_enter(self, channel: Channel) -> None:
        if self.username and not self._is_admitted(channel):
            raise Refusal("Forbidden: no access to this channel", 403)

    def _is_admitted(self, channel: Channel) -> bool:
        """As on the real hub, the role plays no part."""
        user, owner = self.username.lower(), channel.created_by.lower()
        if channel.type == "dm":
            named = channel.name.split("-")[1]
            return user in (owner, named) or (user == KEY_USER and owner == named)
        return channel.type != "custom" or owner in ("", user)


class Access:
    def __init__(self, switches: Switches) -> None:
        self._switches = switches
        self._sessions: dict[str, Caller] = {}
        self._requests: defaultdict[str, deque[float]] = defaultdict(deque)

    def log_in(self, connection: HTTPConnection, username: str, role: str) -> Json:
        if role not in ROLES:
            raise Refusal(f"role must be one of {', '.join(ROLES)}, not {role!r}")
        if role == "admin" and not self._is_admin(connection):
            role = "member"  # without a word, as on the real hub
        token = secrets.token_hex(32)
        caller = self._sessions[token] = Caller(username, role)
        return {
            "token": token,
            "user_id": username.lower(),
            "username": username,
            "role": role,
            "expires_at": caller.expires_at,
        }

    def check_client(self, connection: HTTPConnection) -> None:
        """Keep out other sites' web pages and, once a hub token is set, whoever lacks it."""
        if not _is_local(connection.headers.get("origin", "http://localhost")):
            raise Refusal("Forbidden: foreign origin", 403)
        offered = connection.headers.get("x-nj-hub-token", "")
        if connection.scope["type"] == "websocket":
            offered = offered or connection.query_params.get("hub_token", "")
        if self._switches.hub_token and not _same(offered, self._switches.hub_token):
            raise Refusal("Unauthorized: send the hub token as X-NJ-Hub-Token", 401)

    def identify(self, connection: HTTPConnection, *, writing: bool) -> Caller:
        caller = self._caller(connection)
        if writing and caller.role == "viewer":
            raise Refusal("Forbidden: a viewer cannot write", 403)
        return caller

    def count(self, connection: HTTPConnection, *, writing: bool) -> None:
        """Reads and writes share one counter, as on the real hub, so polling can block the next write."""
        if not self._switches.rate_limited:
            return
        token = connection.headers.get("x-nj-session", "")
        recent = self._requests[token if token in self._sessions else ""]
        now = time.monotonic()
        while recent and recent[0] <= now - 60:
            recent.popleft()
        if len(recent) >= (WRITES_A_MINUTE if writing else READS_A_MINUTE):
            raise Refusal("Too Many Requests", 429)
        recent.append(now)

    def _is_admin(self, connection: HTTPConnection) -> bool:
        try:
            caller = self._caller(connection)
        except Refusal:
            return False
        return bool(caller.username) and caller.role == "admin"

    def _caller(self, connection: HTTPConnection) -> Caller:
        if key := connection.headers.get("authorization", "").removeprefix("Bearer "):
            if not _same(key, self._switches.api_key):
                raise Refusal("Unauthorized: unknown API key", 401)
            return Caller(KEY_USER)
        session = self._sessions.get(connection.headers.get("x-nj-session", ""))
        if session and timestamp() < session.expires_at:
            return session
        if self._switches.relaxed:
            return Caller()
        raise Refusal(
            "Unauthorized: get a session from POST /api/auth/session and send it as X-NJ-Session", 401
        )


def _same(offered: str, secret: str) -> bool:
    return secrets.compare_digest(offered.encode(), secret.encode())


def _is_local(origin: str) -> bool:
    try:
        return urlsplit(origin).hostname in ("localhost", "127.0.0.1", "::1")
    except ValueError:
        return False
