"""One request to one model, and the reading of its reply."""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from functools import lru_cache
from typing import Any

import httpx

from covel_desktop.adapters.wire import WireRequest, member, wrong_answer
from covel_desktop.contract.address import origin
from covel_desktop.contract.errors import Code, CovelError, Kind
from covel_desktop.contract.jsontext import JsonError, parse_json, wire_json
from covel_desktop.contract.redaction import (
    hide_keys,
    hide_quoted_key,
    looks_secret,
    with_key_unescaped,
)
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


@lru_cache(maxsize=64)
def _parsed(url: str, headers: tuple[tuple[str, str], ...]) -> tuple[httpx.URL, httpx.Headers]:
    return httpx.URL(url), httpx.Headers(headers)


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
        self._key_header = wire.key_header.lower()
        self._response: httpx.Response | None = None
        self._header_names: set[bytes] = set()
        self._content = bytearray()
        credential = {wire.key_header: wire.key_prefix + key} if key else {}
        usual = COMMON_HEADERS if wire.body is None else _HEADERS
        url, headers = _parsed(wire.url, tuple({**usual, **wire.headers, **credential}.items()))
        body = b"" if wire.body is None else wire_json(wire.body)
        # Given as a stream, httpx leaves the host and the length to aiohttp, and is much quicker.
        self._request = httpx.Request(
            "POST" if body else "GET",
            url,
            headers=headers,
            stream=httpx.ByteStream(body),
            extensions=_TIMEOUTS,
        )
        self._request.read()

    @property
    def provider(self) -> str:
        return self._model.provider

    @property
    def secrets(self) -> list[str]:
        return [*self._home.keys.secrets, *filter(None, [self._key])]

    def sent(self) -> SentRequest:
        lean, hide = self._request, self._home.hide_secrets
        request = httpx.Request(lean.method, lean.url, headers=lean.headers, content=lean.content)
        headers = {n: hide(v) for n, v in request.headers.items() if n != self._key_header}
        body = self._home.hide_keys(request.content.decode()).encode()
        return SentRequest(request.method, hide(str(request.url)), headers, body)

    def received(self, header_names: Sequence[str] | None) -> ReceivedResponse | None:
        if (response := self._response) is None:
            return None
        headers = {
            name: self.redact(response.headers[name])
            for name in (header_names or response.headers)
            if name.encode() in self._header_names and not _PRIVATE_HEADER.search(name)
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
        # Asking httpx for a header that is not there is slow.
        self._header_names = {name.lower() for name, _ in response.headers.raw}
        try:
            if not response.is_success:
                raise self.failure(response, await self.error_body(response))
            yield response
        except httpx.DecodingError:
            raise failures.unreadable_reply(self.provider, is_web_page=False) from None
        except httpx.HTTPError:
            raise failures.broken_reply(self.provider) from None
        finally:
            await response.stream.aclose()  # type: ignore[union-attr]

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
        # With nothing to decompress, two layers of generators can be skipped.
        is_packed = b"content-encoding" in self._header_names
        source = response.aiter_bytes() if is_packed else aiter(response.stream)  # type: ignore[arg-type]
        async with aclosing(source) as chunks:  # type: ignore[type-var]
            async for chunk in chunks:
                self._content += chunk
                if len(self._content) > limit:
                    break
        if self._key and looks_secret(self._key) and b"\\" in self._content:
            self._content[:] = with_key_unescaped(bytes(self._content), self._key)
        return self._content.decode(errors="replace").removeprefix("\ufeff")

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
