"""Listens on this computer only, and hands each acceptable request to a service."""

import errno
import logging
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Protocol

from aiohttp import web
from aiohttp.http import HttpProcessingError

from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr
from covel_desktop.storage.failures import reason

ADDRESS = "127.0.0.1"
MAX_BODY_MEGABYTES = 32

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?", re.IGNORECASE)
_SECONDS_TO_FINISH = 0.2
_BAD_HTTP = (HttpProcessingError, web.RequestPayloadError)

_log = logging.getLogger(__name__)
# aiohttp's complaint about bad HTTP quotes the line at fault, which may hold a key.
_log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], _BAD_HTTP)))


class Service(Protocol):
    @property
    def headers(self) -> Mapping[str, str]:
        """Added to every reply."""

    async def answer(self, request: web.Request, content: bytes) -> web.StreamResponse:
        """Cancelled when the client leaves."""

    def turn_away(self, request: web.Request, status: int, cause: str) -> web.StreamResponse: ...

    async def close(self) -> None: ...


@asynccontextmanager
async def listening(service: Service, port: int) -> AsyncIterator[str]:
    """Yields the base URL. Port 0 takes any free one."""
    runner = web.AppRunner(
        _application(service),
        handler_cancellation=True,
        shutdown_timeout=_SECONDS_TO_FINISH,
        access_log=None,
        logger=_log,
    )
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, ADDRESS, port).start()
        except OSError as error:
            raise _cannot_listen(port, error) from None
        yield f"http://{ADDRESS}:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


def _application(service: Service) -> web.Application:
    async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(service.headers)

    async def handle(request: web.Request) -> web.StreamResponse:
        return await _admit(service, request)

    application = web.Application(client_max_size=MAX_BODY_MEGABYTES * 2**20)
    application.router.add_route("*", "/{path:.*}", handle)
    application.on_response_prepare.append(add_headers)
    application.on_shutdown.append(lambda _: service.close())
    return application


async def _admit(service: Service, request: web.Request) -> web.StreamResponse:
    # Any web page can send to a loopback port, or point a name of its own at one.
    if not _OWN_HOST.fullmatch(request.headers.get("host", "")):
        return service.turn_away(request, 403, tr("Address this server as 127.0.0.1 or localhost."))
    if "origin" in request.headers:
        return service.turn_away(request, 403, tr("This server does not answer web pages."))
    try:
        content = await request.read()
    except web.HTTPRequestEntityTooLarge:
        cause = tr("The request is larger than {limit} MB.", limit=MAX_BODY_MEGABYTES)
        return service.turn_away(request, 413, cause)
    except _BAD_HTTP:
        return service.turn_away(request, 400, tr("The request's body could not be read."))
    return await service.answer(request, content)


def _cannot_listen(port: int, error: OSError) -> CovelError:
    advice = tr("Choose another with --port, or --port 0 for any free one.")
    if error.errno == errno.EADDRINUSE:
        return CovelError(tr("Port {port} is already in use.", port=port), advice)
    if error.errno == errno.EACCES:
        return CovelError(tr("The system reserves port {port}.", port=port), advice)
    return CovelError(tr("Could not listen on port {port}.", port=port), reason(error))
