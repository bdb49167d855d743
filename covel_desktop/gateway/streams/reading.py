"""Reading a streamed reply from the network into a reducer."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace

import httpx
from httpx_sse import EventSource

from covel_desktop.adapters.text.base import TextAdapter
from covel_desktop.adapters.text.events import Finish
from covel_desktop.adapters.wire import member, refusal
from covel_desktop.contract.answers import TextResult
from covel_desktop.contract.errors import CovelError, Layer, Outcome
from covel_desktop.contract.streams import Close, Transcript
from covel_desktop.gateway import failures
from covel_desktop.gateway.clock import Clock
from covel_desktop.gateway.exchange import Exchange
from covel_desktop.gateway.failures import ProviderFailure
from covel_desktop.gateway.hooks import ReceivedResponse
from covel_desktop.gateway.streams.reducer import Reducer, State

MOST_STREAM_BYTES = 64 * 2**20

# How long a server may linger: first with the count of tokens, then with closing the stream.
_LINGER_SECONDS = {State.STOPPED: 3, State.ENDED: 0.2}


class StreamReader:
    """For one exchange. It hangs up once it has `enough` characters."""

    def __init__(self, exchange: Exchange, adapter: TextAdapter, model: str, enough: float) -> None:
        self._exchange = exchange
        self._reducer = Reducer(adapter, exchange.provider, model)
        self._enough = enough
        self._is_stream = False
        self._transcript: Transcript | None = None

    async def read(self, clock: Clock) -> TextResult:
        """A reply that met its length limit is returned, marked as cut short."""
        how = Close.DROPPED
        try:
            async with self._exchange.open() as response:
                await self._require_stream(response)
                await self._read_events(response, clock)
            how = Close.CLOSED
        except asyncio.CancelledError:
            how = Close.TIMEOUT if clock.has_run_out() else Close.CANCELLED
            raise
        except ProviderFailure as failure:
            if not self._is_stream:
                raise
            if not self._reducer.is_over:
                self._reducer.is_garbled = failure.outcome is not Outcome.INCOMPLETE
        finally:
            if self._is_stream:
                self._reducer.close(how)
                self._transcript = self._redacted(self._reducer.transcript(self._exchange.secrets))
        assert self._transcript
        if error := self._error(response):
            if isinstance(error, ProviderFailure) and self._reducer.first_token_seconds is not None:
                # Output has been paid for; the game neither retries nor falls back after that.
                error.retriable = error.falls_back = False
            raise error
        return self._transcript.reply

    def received(self, header_names: Sequence[str] | None) -> ReceivedResponse | None:
        response, transcript = self._exchange.received(header_names), self._transcript
        if response is None or transcript is None:
            return response
        return replace(response, body=transcript.output, transcript=transcript)

    async def _require_stream(self, response: httpx.Response) -> None:
        content_type = response.headers.get("content-type", "")
        if "text/event-stream" not in content_type:
            if member(body := await self._exchange.error_body(response), "error"):
                raise self._exchange.failure(response, body)
            raise failures.unreadable_reply(self._exchange.provider, "html" in content_type)
        self._is_stream = True

    async def _read_events(self, response: httpx.Response, clock: Clock) -> None:
        reducer, loop = self._reducer, asyncio.get_running_loop()
        response.encoding = "utf-8-sig"
        response.stream = _Limited(response.stream)
        with suppress(TimeoutError):
            async with (
                asyncio.timeout(None) as lingering,
                aclosing(EventSource(response).aiter_sse()) as messages,
            ):
                async for message in messages:
                    before = reducer.state
                    if reducer.feed(
                        "" if message.event == "message" else message.event, message.data
                    ):
                        clock.renew()
                    if reducer.characters >= self._enough:
                        reducer.hang_up()
                        return
                    if reducer.is_over and reducer.state is not before:
                        # A whole reply is not lost for what may follow it.
                        clock.allow(2 * _LINGER_SECONDS[reducer.state])
                        lingering.reschedule(loop.time() + _LINGER_SECONDS[reducer.state])

    def _error(self, response: httpx.Response) -> CovelError | None:
        reducer, provider = self._reducer, self._exchange.provider
        if reducer.is_garbled:
            return failures.unreadable_reply(provider, is_web_page=False)
        if reducer.outcome is Outcome.REFUSED:
            return refusal()
        if reducer.outcome is Outcome.FAILED:
            return self._exchange.failure(response, {"error": reducer.error})
        if reducer.finish in (Finish.WHOLE, Finish.CUT_SHORT):
            return None
        failure = failures.broken_reply(provider)
        failure.layer = Layer.COMPLETENESS
        return failure

    def _redacted(self, transcript: Transcript) -> Transcript:
        """An error may quote a part of the key, or an address that holds one."""
        steps = [
            step._replace(data=self._exchange.redact(step.data))
            if step.name == "error" or '"error"' in step.data
            else step
            for step in transcript.steps
        ]
        return replace(transcript, steps=steps)


class _Limited(httpx.AsyncByteStream):
    def __init__(self, stream: object) -> None:
        assert isinstance(stream, httpx.AsyncByteStream)
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > MOST_STREAM_BYTES:
                raise httpx.DecodingError("The stream is too long")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
