"""One HTTP exchange, bounded in time and size, with errors in plain words. Nothing is retried or remembered.

This stands on httpcore, the engine of httpx, because importing httpx itself loads rich and click.
"""

import base64
import json
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import SplitResult, quote, unquote, urlencode, urlsplit

import httpcore

from hubspec.errors import BadInput, Broken, OverLimit, Unreachable, Unreadable
from hubspec.models.connections import deadline, open_pool
from hubspec.text.limits import REPLY_BYTES, in_mib
from hubspec.text.wording import duration, shorten

_DEFAULT_HEADERS = {"accept": "*/*", "accept-encoding": "identity", "user-agent": "hubspec"}
_URL_PUNCTUATION = "%/?:@!$&'()*+,;=[]"
_BEFORE_SENDING = (httpcore.ConnectError, httpcore.ConnectTimeout, httpcore.ProxyError)
_TRANSPORT = (httpcore.NetworkError, httpcore.TimeoutException, httpcore.ProtocolError, httpcore.ProxyError)

Headers = Mapping[str, str]


class NeverSent(Unreachable):
    """No connection was made. After any other `Unreachable`, the request may have arrived."""


class TimedOut(Unreachable):
    """The server took the request, and had not finished its answer by the deadline."""


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    headers: Headers
    """By lower-case name. A repeated header's values are joined by commas; Set-Cookie's, by newlines."""
    content: bytes
    source: str
    """Who answered, as the start of a sentence."""

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def text(self) -> str:
        charset = self.headers.get("content-type", "").lower().partition("charset=")[2].split(";")[0]
        try:
            return self.content.decode(charset.strip('" ') or "utf-8", "replace").removeprefix("\ufeff")
        except LookupError:
            return self.content.decode("utf-8-sig", "replace")

    def json(self) -> Any:
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            body = f'"{shorten(self.text)}"' if self.text.strip() else "an empty body"
            raise Unreadable(
                f"{self.source} should answer with JSON, but sent {body} (HTTP {self.status})."
            ) from None


@dataclass(frozen=True, slots=True)
class Stream:
    status: int
    headers: Headers
    chunks: Iterator[bytes]
    source: str

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def read(self) -> Response:
        """The rest of the body in one piece, as for an error status."""
        return Response(self.status, self.headers, b"".join(self.chunks), self.source)


class Http:
    """A client that threads may share. `name` is who it talks to, such as "The hub"."""

    def __init__(self, name: str, *, timeout: float, headers: Headers | None = None) -> None:
        self.name = name[:1].upper() + name[1:]
        self.timeout = timeout
        self._headers = _DEFAULT_HEADERS | _by_lower_name(headers)
        self._pools: dict[tuple[str, str], httpcore.ConnectionPool] = {}

    def request(
        self,
        method: str,
        url: str,
        *,
        json: Any = None,
        params: Mapping[str, Any] | None = None,
        headers: Headers | None = None,
        timeout: float | None = None,
    ) -> Response:
        """The response, whatever its status. `timeout` covers connecting, sending and the whole body."""
        with self.stream(method, url, json=json, params=params, headers=headers, timeout=timeout) as stream:
            return stream.read()

    @contextmanager
    def stream(
        self,
        method: str,
        url: str,
        *,
        json: Any = None,
        params: Mapping[str, Any] | None = None,
        headers: Headers | None = None,
        timeout: float | None = None,
    ) -> Iterator[Stream]:
        """Like `request`, but gives the body as it arrives."""
        address = _split(url)
        request = _build(method, address, json, params, self._headers | _by_lower_name(headers))
        source = f"{self.name} at {address.scheme}://{_host(address)}{address.path}"
        exchange = _Exchange(source, self.timeout if timeout is None else timeout)
        with exchange.working():
            response = self._pool(address).handle_request(request)
        try:
            received = _read_headers(response.headers)
            chunks = exchange.body(response.iter_stream(), received.get("content-encoding", ""))
            yield Stream(response.status, received, chunks, source)
        finally:
            response.close()

    def close(self) -> None:
        while self._pools:
            self._pools.popitem()[1].close()

    def _pool(self, address: SplitResult) -> httpcore.ConnectionPool:
        server = (address.scheme, address.netloc)
        return self._pools.get(server) or self._pools.setdefault(server, open_pool(address))


class _Exchange:
    def __init__(self, source: str, seconds: float) -> None:
        self._source, self._seconds = source, seconds
        self._deadline = time.monotonic() + seconds

    @contextmanager
    def working(self) -> Iterator[None]:
        deadline.set(self._deadline)
        try:
            yield
        except httpcore.LocalProtocolError:  # its text would show the header, which may be a secret
            raise BadInput(
                f"{self._source} cannot be sent a header with a line break or control character."
            ) from None
        except _TRANSPORT as error:
            raise self._explain(error) from None

    def body(self, raw: Iterable[bytes], encoding: str) -> Iterator[bytes]:
        chunks = self._limited(self._received(iter(raw)))
        if encoding.lower() in ("gzip", "x-gzip", "deflate"):
            return self._limited(self._inflated(chunks))
        return chunks

    def _received(self, raw: Iterator[bytes]) -> Iterator[bytes]:
        while True:
            with self.working():
                chunk = next(raw, None)
            if chunk is None:
                return
            yield chunk

    def _limited(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        size = 0
        for chunk in chunks:
            size += len(chunk)
            if size > REPLY_BYTES:
                raise OverLimit(
                    f"{self._source} sent more than the limit of {in_mib(REPLY_BYTES)} for one response."
                )
            yield chunk

    def _inflated(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        inflater, started = zlib.decompressobj(zlib.MAX_WBITS | 32), False
        try:
            for chunk in chunks:
                started = True
                yield inflater.decompress(chunk, REPLY_BYTES + 1)
        except zlib.error:
            raise Unreadable(f"{self._source} sent a compressed body that is damaged.") from None
        if started and not inflater.eof:
            raise Unreadable(f"{self._source} sent a compressed body that is cut short.")

    def _explain(self, error: Exception) -> Broken:
        source, limit = self._source, duration(self._seconds)
        if isinstance(error, httpcore.ConnectTimeout):
            return NeverSent(f"{source} accepted no connection within {limit}.")
        if isinstance(error, _BEFORE_SENDING):
            if "refused" in str(error).lower():
                return NeverSent(f"{source} refused the connection.", cure="Check that it is running there.")
            return NeverSent(f"{source} cannot be reached: {shorten(str(error))}.")
        if isinstance(error, httpcore.TimeoutException):
            return TimedOut(f"{source} did not finish answering within {limit}.")
        return Unreachable(
            f"{source} broke off before its answer was complete.", details=[shorten(str(error))]
        )


def _split(url: str) -> SplitResult:
    try:
        address = urlsplit(url)
        if address.scheme in ("http", "https") and address.hostname and address.port != 0:
            address.hostname.encode("idna")
            return address
    except ValueError:
        pass
    raise BadInput(f'"{shorten(url)}" should be an address such as "http://127.0.0.1:8000".')


def _host(address: SplitResult) -> str:
    return address.netloc.rpartition("@")[2]


def _build(
    method: str, address: SplitResult, body: Any, params: Mapping[str, Any] | None, headers: dict[str, str]
) -> httpcore.Request:
    given = {name: _parameter(value) for name, value in (params or {}).items() if value is not None}
    query = "&".join(filter(None, (address.query, urlencode(given, doseq=True, errors="replace"))))
    target = quote((address.path or "/") + (f"?{query}" if query else ""), _URL_PUNCTUATION, errors="replace")
    content = b"" if body is None else json.dumps(body, separators=(",", ":")).encode()
    implied = {"host": _host(address).encode("idna").decode()}
    if body is not None:
        implied["content-type"] = "application/json"
    if content or method.upper() in ("POST", "PUT", "PATCH"):
        implied["content-length"] = str(len(content))
    if address.username:
        login = f"{unquote(address.username)}:{unquote(address.password or '')}"
        implied["authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
    host = (address.hostname or "").encode("idna")
    url = httpcore.URL(scheme=address.scheme, host=host, port=address.port, target=target)
    lines = [(name.encode(), value.strip().encode()) for name, value in (implied | headers).items()]
    return httpcore.Request(method.upper(), url, headers=lines, content=content)


def _parameter(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


def _by_lower_name(headers: Headers | None) -> dict[str, str]:
    return {name.lower(): value for name, value in (headers or {}).items()}


def _read_headers(lines: list[tuple[bytes, bytes]]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for raw_name, raw_value in lines:
        name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1")
        separator = "\n" if name == "set-cookie" else ", "
        headers[name] = headers[name] + separator + value if name in headers else value
    return headers
