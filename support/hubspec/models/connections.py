"""Connection pools whose every read and write ends by a deadline.

A timeout for each read is not enough: a server that drips a byte a second would never trip it.
"""

import functools
import ipaddress
import os
import ssl
import time
from contextvars import ContextVar
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

import httpcore

deadline: ContextVar[float] = ContextVar("deadline")
"""When the exchange that this thread is working on must end, by the monotonic clock."""


def open_pool(address: SplitResult) -> httpcore.ConnectionPool:
    """A pool for the server of `address`. Certificates are loaded only for https."""
    return httpcore.ConnectionPool(
        ssl_context=_certificates() if address.scheme == "https" else None,
        proxy=_proxy_for(address),
        max_connections=None,
        # Under the 5 s after which common servers close an idle connection, so that a request never races it.
        keepalive_expiry=2,
        network_backend=_Backend(),
    )


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


@functools.cache
def _certificates() -> ssl.SSLContext:
    return httpcore.default_ssl_context()


def _proxy_for(address: SplitResult) -> httpcore.Proxy | None:
    if is_loopback(address.hostname or "") or not any(name.lower().endswith("_proxy") for name in os.environ):
        return None
    from urllib.request import getproxies, proxy_bypass

    proxies = getproxies()
    url = proxies.get(address.scheme) or proxies.get("all")
    if not url or proxy_bypass(address.netloc.rpartition("@")[2]):
        return None
    proxy = urlsplit(url if "://" in url else f"http://{url}")
    login = (unquote(proxy.username), unquote(proxy.password or "")) if proxy.username else None
    return httpcore.Proxy(f"{proxy.scheme}://{proxy.netloc.rpartition('@')[2]}", auth=login)


def _time_left(otherwise: type[httpcore.TimeoutException]) -> float:
    seconds = deadline.get() - time.monotonic()
    if seconds <= 0:
        raise otherwise
    return seconds


class _Stream(httpcore.NetworkStream):
    def __init__(self, inner: httpcore.NetworkStream) -> None:
        self._inner = inner

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._inner.read(max_bytes, _time_left(httpcore.ReadTimeout))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._inner.write(buffer, _time_left(httpcore.WriteTimeout))

    def close(self) -> None:
        self._inner.close()

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        seconds = _time_left(httpcore.ConnectTimeout)
        return _Stream(self._inner.start_tls(ssl_context, server_hostname, seconds))

    def get_extra_info(self, info: str) -> Any:
        return self._inner.get_extra_info(info)


class _Backend(httpcore.SyncBackend):
    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Any = None,
    ) -> httpcore.NetworkStream:
        seconds = _time_left(httpcore.ConnectTimeout)
        return _Stream(super().connect_tcp(host, port, seconds, local_address, socket_options))
