"""An httpx transport that sends each request by the right route.

aiohttp does the socket work, because httpx's own async pool slows sharply with many calls at once.
Importing this module takes about half a second, so callers import it on first use.
"""

import asyncio
import re
import ssl
import sys
from collections.abc import AsyncIterator, Callable
from functools import lru_cache
from importlib.metadata import version

import aiohttp
import aiohttp_socks
import httpx
import truststore
import yarl

from covel_desktop.network.proxy import Proxy

COMMON_HEADERS = {
    "user-agent": f"covel-desktop/{version('covel-desktop')}",
    "accept": "*/*",
    "accept-encoding": "gzip, deflate",
}
CONNECT_SECONDS = 10.0

# The first match decides.
_FAILURES: list[tuple[type[Exception], type[httpx.TransportError]]] = [
    (aiohttp.ClientProxyConnectionError, httpx.ProxyError),
    (aiohttp.ClientHttpProxyError, httpx.ProxyError),
    (aiohttp_socks.ProxyError, httpx.ProxyError),
    (aiohttp_socks.ProxyConnectionError, httpx.ProxyError),
    (aiohttp_socks.ProxyTimeoutError, httpx.ProxyError),
    (asyncio.IncompleteReadError, httpx.ProxyError),
    (aiohttp.ServerTimeoutError, httpx.TimeoutException),
    (aiohttp.ClientConnectionError, httpx.ConnectError),
    (aiohttp.ClientPayloadError, httpx.ReadError),
    (aiohttp.ClientError, httpx.RemoteProtocolError),
    (UnicodeError, httpx.RemoteProtocolError),
]
_CAUGHT = tuple(theirs for theirs, _ in _FAILURES)


async def open_transport(proxy: Callable[[], Proxy]) -> "RoutingTransport":
    return RoutingTransport(proxy, await asyncio.to_thread(_system_trust))


def _system_trust() -> ssl.SSLContext:
    if sys.platform == "linux":
        # The same certificates as truststore finds, which it would load again for each connection.
        return ssl.create_default_context()
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class RoutingTransport(httpx.AsyncBaseTransport):
    """Keeps one connection pool for each proxy. Every failure is an `httpx.TransportError`."""

    def __init__(self, proxy: Callable[[], Proxy], tls: ssl.SSLContext) -> None:
        self._proxy = proxy
        self._tls = tls
        self._pools: dict[str | None, aiohttp.ClientSession] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        proxy, url = self._proxy(), str(request.url)
        if proxy.mode == "system":
            # The system's bypass rules may look a name up.
            route = await asyncio.to_thread(proxy.for_address, url)
        else:
            route = None if proxy.mode == "direct" else proxy.for_address(url)
        limits = request.extensions.get("timeout", {})
        try:
            reply = await self._pool(route).request(
                request.method,
                yarl.URL(url, encoded=True),
                headers=_as_text(tuple(request.headers.raw)),
                data=request.read() or None,
                allow_redirects=False,
                timeout=_timeout(limits.get("connect"), limits.get("read")),
                ssl=self._tls,
            )
        except _CAUGHT as error:
            raise _as_httpx(error) from error
        return httpx.Response(reply.status, headers=reply.raw_headers, stream=_Body(reply))

    async def aclose(self) -> None:
        pools, self._pools = self._pools, {}
        for pool in pools.values():
            await pool.close()

    def _pool(self, proxy_url: str | None) -> aiohttp.ClientSession:
        if proxy_url not in self._pools:
            try:
                self._pools[proxy_url] = self._open_pool(proxy_url)
            except ValueError:
                raise httpx.ProxyError("The proxy's address is not valid") from None
        return self._pools[proxy_url]

    def _open_pool(self, proxy_url: str | None) -> aiohttp.ClientSession:
        connector, http_proxy = None, None
        if proxy_url and proxy_url.startswith("socks"):
            connector = aiohttp_socks.ProxyConnector.from_url(
                re.sub(r"^socks(5h)?:", "socks5:", proxy_url), rdns=True, limit=0
            )
        elif proxy_url:
            http_proxy = yarl.URL(proxy_url)
            if http_proxy.scheme not in ("http", "https") or not http_proxy.host:
                raise ValueError
        return aiohttp.ClientSession(
            connector=connector or aiohttp.TCPConnector(limit=0),
            proxy=http_proxy,
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
        )


class _Body(httpx.AsyncByteStream):
    def __init__(self, reply: aiohttp.ClientResponse) -> None:
        self._reply = reply

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            while chunk := await self._reply.content.readany():
                yield chunk
        except _CAUGHT as error:
            raise _as_httpx(error) from error

    async def aclose(self) -> None:
        self._reply.release()


def _as_httpx(error: Exception) -> httpx.TransportError:
    """Without aiohttp's text, which may quote an address or a password."""
    kind = next(ours for theirs, ours in _FAILURES if isinstance(error, theirs))
    return kind(type(error).__name__)


@lru_cache
def _as_text(headers: tuple[tuple[bytes, bytes], ...]) -> list[tuple[str, str]]:
    """A run sends the same ones with every request."""
    return httpx.Headers(headers).multi_items()


@lru_cache
def _timeout(connect: float | None, read: float | None) -> aiohttp.ClientTimeout:
    return aiohttp.ClientTimeout(connect=connect, sock_read=read)
