"""An httpx transport that sends each request by the right route.

aiohttp does the socket work, because httpx's own async pool slows sharply with many calls at once.
Importing this module takes about half a second, so callers import it on first use.
"""

import asyncio
import re
import ssl
import sys
from collections.abc import Callable
from importlib.metadata import version

import aiohttp
import aiohttp_socks
import httpx
import truststore
from httpx_aiohttp import AiohttpTransport

from covel_desktop.network.proxy import Proxy

COMMON_HEADERS = {
    "user-agent": f"covel-desktop/{version('covel-desktop')}",
    "accept-encoding": "gzip, deflate",
}
CONNECT_SECONDS = 10.0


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
        self._pools: dict[str | None, AiohttpTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        pool = self._pool(await self._route(request))
        # httpx leaves a redirected request unread, which aiohttp would send as a chunked GET.
        await request.aread()
        try:
            return await pool.handle_async_request(request)
        except httpx.ConnectError as error:
            if isinstance(error.__cause__, aiohttp.ClientProxyConnectionError):
                raise httpx.ProxyError("The proxy cannot be reached") from error
            raise
        except (
            aiohttp_socks.ProxyError,
            aiohttp_socks.ProxyConnectionError,
            aiohttp_socks.ProxyTimeoutError,
            asyncio.IncompleteReadError,
        ) as error:
            raise httpx.ProxyError(type(error).__name__) from error
        except (aiohttp.ClientError, UnicodeError) as error:
            raise httpx.RemoteProtocolError(type(error).__name__) from error

    async def aclose(self) -> None:
        pools, self._pools = self._pools, {}
        for pool in pools.values():
            await pool.aclose()

    async def _route(self, request: httpx.Request) -> str | None:
        proxy = self._proxy()
        if proxy.mode == "direct":
            return None
        if proxy.mode == "system":
            # The system's bypass rules may look a name up.
            return await asyncio.to_thread(proxy.for_address, str(request.url))
        return proxy.for_address(str(request.url))

    def _pool(self, proxy_url: str | None) -> AiohttpTransport:
        if proxy_url not in self._pools:
            try:
                self._pools[proxy_url] = self._open_pool(proxy_url)
            except (ValueError, httpx.InvalidURL):
                raise httpx.ProxyError("The proxy's address is not valid") from None
        return self._pools[proxy_url]

    def _open_pool(self, proxy_url: str | None) -> AiohttpTransport:
        if proxy_url is None or not proxy_url.startswith("socks"):
            return AiohttpTransport(
                verify=self._tls,
                limits=httpx.Limits(max_connections=None, keepalive_expiry=15),
                proxy=httpx.Proxy(proxy_url) if proxy_url else None,
            )
        connector = aiohttp_socks.ProxyConnector.from_url(
            re.sub(r"^socks(5h)?:", "socks5:", proxy_url), rdns=True, ssl=self._tls, limit=0
        )
        session = aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())
        return AiohttpTransport(verify=self._tls, client=session)
