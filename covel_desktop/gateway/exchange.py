"""One request to one model, and the reading of its reply."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import lru_cache
from typing import Any

import httpx

from covel_desktop.adapters.wire import WireRequest, member, wrong_answer
from covel_desktop.contract.address import origin
from covel_desktop.contract.errors import Code, CovelError, Kind
from covel_desktop.contract.jsontext import JsonError, compact_json, parse_json
from covel_desktop.contract.redaction import hide_keys, hide_quoted_key
from covel_desktop.gateway import failures
from covel_desktop.gateway.failures import ProviderFailure
from covel_desktop.gateway.hooks import ReceivedResponse, SentRequest
from covel_desktop.home.models import Model
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import sentences, tr
from covel_desktop.network.failures import explain_connection_failure
from covel_desktop.network.transport import COMMON_HEADERS, CONNECT_SECONDS

MAX_REPLY_BYTES = 256 * 2**20
_MAX_ERROR_BYTES = 2**20
_MAX_SHOWN_BYTES = 4 * 2**20
_ERROR_BODY_SECONDS = 2
_PRIVATE_HEADER = re.compile("cookie|authorization|api-?key|secret|(auth|access)-token")
_HEADERS = COMMON_HEADERS | {"content-type": "application/json"}
_TIMEOUTS = {"timeout": {"connect": CONNECT_SECONDS}}

_parsed_url = lru_cache(maxsize=64)(httpx.URL)


class Exchange:
    """Requests go straight to the transport: with no client, no redirect or cookie is possible."""

    def __init__(
        self,
        transport: httpx.AsyncBaseTransport,
        home: Home,
        model: Model,
        key: str | None,
        wire: WireRequest,
    ) -> None:
        if origin(wire.url) != origin(model.base_url):
            raise CovelError(tr("The adapter tried to send the request to another address."))
        self._transport = transport
        self._home = home
        self._model = model
        self._key = key
        self._key_header = wire.key_header
        self._response: httpx.Response | None = None
        self._content = bytearray()
        credential = {wire.key_header: wire.key_prefix + key} if key else {}
        self._request = httpx.Request(
            "GET" if wire.body is None else "POST",
            _parsed_url(wire.url),
            headers={
                **(COMMON_HEADERS if wire.body is None else _HEADERS),
                **wire.headers,
                **credential,
            },
            content=None
            if wire.body is None
            else compact_json(wire.body).encode(errors="backslashreplace"),
            extensions=_TIMEOUTS,
        )

    @property
    def provider(self) -> str:
        return self._model.provider

    def sent(self) -> SentRequest:
        request, hide = self._request, self._home.hide_secrets
        headers = {n: hide(v) for n, v in request.headers.items() if n != self._key_header}
        body = self._home.hide_keys(request.content.decode()).encode()
        return SentRequest(request.method, hide(str(request.url)), headers, body)

    def received(self) -> ReceivedResponse | None:
        if (response := self._response) is None:
            return None
        headers = {
            n: self.redact(v) for n, v in response.headers.items() if not _PRIVATE_HEADER.search(n)
        }
        text = self._content[:_MAX_SHOWN_BYTES].decode(errors="replace")
        # A refusal may quote part of the key, or of an address that holds one.
        is_answer = response.is_success and '"error"' not in text
        return ReceivedResponse(
            response.status_code,
            headers,
            self._home.hide_keys(text) if is_answer else self.redact(text),
        )

    def redact(self, text: str) -> str:
        return hide_quoted_key(self._home.hide_secrets(text), self._key)

    async def read_object(self) -> dict[str, Any]:
        body = await self.read_json()
        if not isinstance(body, dict):
            raise wrong_answer(tr("It is not a JSON object."))
        return body

    async def read_json(self) -> Any:
        async with self.open() as response:
            text = await self._read(response, MAX_REPLY_BYTES)
        if len(self._content) > MAX_REPLY_BYTES:
            raise failures.unreadable_reply(self.provider, is_web_page=False)
        try:
            # A server that echoes the key must not get it into a result or an export.
            body = parse_json(hide_keys(text, [self._key or ""]), allow_repeats=True)
        except JsonError:
            raise failures.unreadable_reply(self.provider, failures.is_web_page(text)) from None
        if member(body, "answers") is None and isinstance(member(body, "error"), dict):
            raise self.failure(response, body)
        return body

    @asynccontextmanager
    async def open(self) -> AsyncIterator[httpx.Response]:
        """A successful response, still unread. Leaving the block ends the request."""
        try:
            response = await self._transport.handle_async_request(self._request)
        except httpx.HTTPError as error:
            raise self._unreachable(error) from None
        self._response = response
        try:
            if not response.is_success:
                raise self.failure(response, await self.error_body(response))
            yield response
        except httpx.DecodingError:
            raise failures.unreadable_reply(self.provider, is_web_page=False) from None
        except httpx.HTTPError:
            raise failures.broken_reply(self.provider) from None
        finally:
            await response.aclose()

    def failure(self, response: httpx.Response, body: Any) -> ProviderFailure:
        return failures.status_failure(
            self.provider, response.status_code, response.headers, body, self.redact
        )

    def _unreachable(self, error: httpx.HTTPError) -> ProviderFailure:
        why = explain_connection_failure(error)
        where = tr(
            "Could not reach {provider} at {address}.",
            provider=self.provider,
            address=self._model.shown_url,
        )
        failure = ProviderFailure(
            sentences(where, why.reason),
            why.advice,
            code=Code.PROVIDER_ERROR,
            kind=Kind.TIMEOUT if why.timed_out else Kind.UNREACHABLE,
        )
        failure.retriable = why.refused_or_dropped
        return failure

    async def _read(self, response: httpx.Response, limit: int) -> str:
        """The body, or a little more than the limit."""
        async with aclosing(response.aiter_bytes()) as chunks:  # type: ignore[type-var]
            async for chunk in chunks:
                self._content += chunk
                if len(self._content) > limit:
                    break
        return self._content.decode("utf-8-sig", errors="replace")

    async def error_body(self, response: httpx.Response) -> Any:
        """JSON, else text. The status alone decides the failure, so a broken body is just empty."""
        try:
            async with asyncio.timeout(_ERROR_BODY_SECONDS):
                text = await self._read(response, _MAX_ERROR_BYTES)
        except (httpx.HTTPError, TimeoutError):
            return ""
        try:
            return parse_json(text, allow_repeats=True)
        except JsonError:
            return text
