"""One conversation's requests: what goes into each, and what the next one must remember."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from hubspec.conversation import Approval, Message, Role
from hubspec.errors import Broken, Unreadable
from hubspec.net.http import Http, Response
from hubspec.targets.capabilities import Attachment
from hubspec.targets.driver import ScenarioContext
from hubspec.targets.http.bodies import content
from hubspec.targets.http.events import format_of, read_events, read_text
from hubspec.targets.http.history import Exchange, attachment_as_json
from hubspec.targets.http.login import Caller, cookies_in
from hubspec.targets.http.reading import Reading
from hubspec.targets.http.settings import HttpSettings
from hubspec.targets.http.shapes import search
from hubspec.targets.http.socket import Socket
from hubspec.targets.http.templates import LookUp, fill_headers, fill_url
from hubspec.targets.pieces import Piece, error_in


class Conversation:
    def __init__(
        self,
        http: Http,
        url: str,
        settings: HttpSettings,
        scenario: ScenarioContext,
        caller: Caller,
        doubts: dict[str, bool],
    ) -> None:
        self._http, self._url, self._settings = http, url, settings
        self._scenario, self._caller, self._doubts = scenario, caller, doubts
        # A bot may keep its history in the login's session, so each conversation has a login of its own.
        self._login = self._token, cookies = caller.log_in(http, url, settings.login)
        if self._login in caller.used_logins:
            raise Broken(
                "This target cannot start a new conversation: nothing in a request says which one it is in.",
                cure="Send {conversation} or {history}, if the bot takes one of them.",
            )
        self._cookies = dict(cookies)
        # A bot that names its conversations has named none before its first answer.
        self._id = None if settings.conversation_id else str(uuid.uuid4())
        self._is_named = bool(settings.placeholders & {"conversation", "history"})
        self._exchanges: dict[str, Exchange] = {}
        """By the id of my message."""
        self._socket = Socket(settings, scenario, may_reopen=self._is_named) if settings.is_socket else None

    def ask(self, messages: Sequence[Message]) -> Iterator[Piece]:
        settings, said = self._settings, messages[-1]
        exchanges = [self._exchange_of(each) for each in messages if each.role is Role.USER]
        files = self._scenario.attached(said)
        values = {
            "message": self._words(said),
            "payload": said.payload,
            "history": self._history(exchanges[:-1] if "message" in settings.placeholders else exchanges),
            "attachments": [search(settings.attachment_entry, attachment_as_json(each)) for each in files],
        }
        return self._request(exchanges[-1], settings.method, self._url, settings.body, values, files)

    def resume(self, approvals: Sequence[Approval]) -> Iterator[Piece]:
        settings, exchanges = self._settings, list(self._exchanges.values())
        for approval in approvals:
            exchanges[-1].add(approval)
        if (resume := settings.resume) is None:  # the history holds my answer
            values = {"history": self._history(exchanges), "message": "", "payload": None, "attachments": []}
            yield from self._request(exchanges[-1], settings.method, self._url, settings.body, values)
            return
        for approval in approvals if "approval" in settings.resume_placeholders else approvals[:1]:
            values = dict.fromkeys(("message", "payload", "attachments")) | {
                "history": self._history(exchanges),
                "approval": approval.id,
                "decision": resume.approve if approval.approved else resume.decline,
            }
            url = urljoin(self._url, resume.url)
            yield from self._request(exchanges[-1], resume.method, url, resume.body, values)

    def _exchange_of(self, message: Message) -> Exchange:
        return self._exchanges.setdefault(
            message.id, Exchange(self._words(message), self._scenario.attached(message))
        )

    def _words(self, message: Message) -> str:
        """A button's payload is sent as if I had typed it, unless the request has a place for it."""
        is_typed = message.payload is None or "payload" in self._settings.placeholders
        return message.text if is_typed else message.payload or ""

    def _history(self, exchanges: Sequence[Exchange]) -> list[Any]:
        shape = self._settings.history_entry
        entries = [entry for each in exchanges for entry in each.entries()]
        # Where calls are left out, a message that was only calls would go back as an empty one.
        kept = [
            each for each in entries if each["content"] or each["role"] == "user" or "tool_calls" in shape
        ]
        return [search(shape, each) for each in kept]

    def _request(
        self,
        exchange: Exchange,
        method: str,
        url: str,
        body: Any,
        given: Mapping[str, Any],
        files: Sequence[Attachment] = (),
    ) -> Iterator[Piece]:
        values = {"conversation": self._id, "token": self._token, **given}

        def look_up(name: str) -> Any:
            return values[name] if name in values else self._caller.look_up(name)

        url, headers = fill_url(url, look_up), self._headers(look_up)
        reading = Reading(self._settings, self._scenario, exchange, self._doubts)
        if self._socket:
            pieces = self._socket.send(url, headers, body, look_up, reading)
        else:
            pieces = self._send(method, url, content(body, headers, look_up, files), reading)
        for piece in pieces:
            exchange.add(piece)
            yield piece
        self._remember_id(reading)

    def _headers(self, look_up: LookUp) -> dict[str, str]:
        cookie = {"cookie": "; ".join(map("=".join, self._cookies.items()))} if self._cookies else {}
        return cookie | fill_headers(self._settings.headers, look_up)

    def _send(self, method: str, url: str, arguments: dict[str, Any], reading: Reading) -> Iterator[Piece]:
        with self._http.stream(method, url, **arguments) as stream:
            self._cookies |= cookies_in(stream.headers)
            if not self._is_named and self._cookies == self._login[1]:
                self._caller.used_logins.append(self._login)
            form = format_of(stream, self._settings) if stream.ok else "json"
            if form == "text":
                yield from reading.text(read_text(stream))
            elif form != "json":
                yield from reading.stream(read_events(stream, form))
            elif (response := stream.read()).ok or self._reports_error(response):
                yield from reading.whole(response.json())
            else:
                yield error_in(response)

    def _reports_error(self, response: Response) -> bool:
        with suppress(Unreadable):
            return response.status in (400, 422, 500) and bool(search(self._settings.error, response.json()))
        return False

    def _remember_id(self, reading: Reading) -> None:
        if reading.conversation_id is not None:
            self._id = reading.conversation_id
        elif self._id is None and reading.has_substance and not reading.has_failed:
            raise Unreadable(
                f'The answer has no conversation id at "{self._settings.conversation_id}", '
                "so the bot would forget this turn."
            )
