"""Pools of connections whose every read and write ends by a deadline.

httpx's timeouts are for each read, which is not enough: a server that drips a byte a second never trips them.
So requests go through httpcore, the engine of httpx, which takes a network backend of our own.
"""

import functools
import ipaddress
import ssl
import time
from contextlib import suppress
from contextvars import ContextVar
from importlib.util import find_spec
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpcore
import httpx

from hubspec.errors import BadInput

deadline: ContextVar[float] = ContextVar("deadline")
"""When the exchange that this thread is working on must end, by the monotonic clock."""

# Under the 5 s after which common servers close an idle connection, so that a request never races it.
_IDLE_SECONDS = 2


def open_pool(url: httpx.URL) -> httpcore.ConnectionPool:
    """For the server of `url`. Only https loads certificates, and loopback is never reached by proxy."""
    return httpcore.ConnectionPool(
        ssl_context=_certificates() if url.scheme == "https" else None,
        proxy=None if _is_loopback(url.host) else _proxy_for(url),
        max_connections=None,
        keepalive_expiry=_IDLE_SECONDS,
        network_backend=_DeadlineBackend(),
    )


def _proxy_for(url: httpx.URL) -> httpcore.Proxy | None:
    proxies = getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or proxy_bypass(f"{url.host}:{url.port or ''}"):
        return None
    with suppress(ValueError, httpx.InvalidURL):  # its text may show the proxy's password
        proxy = httpx.Proxy(address if "://" in address else f"http://{address}")
        if proxy.url.scheme in ("http", "https") or find_spec("socksio"):
            return httpcore.Proxy(str(proxy.url), auth=proxy.raw_auth)
    raise BadInput(
        f"The proxy settings of the environment cannot be used to reach {url.host}.",
        cure="Give HTTP_PROXY, HTTPS_PROXY and ALL_PROXY http:// addresses, or install httpx[socks].",
    )


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


@functools.cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class _DeadlineBackend(httpcore.SyncBackend):
    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.NetworkStream:
        return _DeadlineStream(super().connect_tcp(host, port, _time_left(httpcore.ConnectTimeout)))


class _DeadlineStream(httpcore.NetworkStream):
    """Each operation is given the time left until `deadline`, in place of its own `timeout`."""

    def __init__(self, stream: httpcore.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _time_left(httpcore.ReadTimeout))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, _time_left(httpcore.WriteTimeout))

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        seconds = _time_left(httpcore.ConnectTimeout)
        return _DeadlineStream(self._stream.start_tls(ssl_context, server_hostname, seconds))

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


def _time_left(late: type[httpcore.TimeoutException]) -> float:
    if (seconds := deadline.get() - time.monotonic()) <= 0:
        raise late("The deadline has passed.")
    return seconds
