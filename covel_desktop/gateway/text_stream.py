"""Reading a streamed text reply."""

import math
import time
from contextlib import aclosing
from dataclasses import dataclass, field

import httpx
from httpx_sse import EventSource

from covel_desktop.adapters.text.base import Finish, TextAdapter, TextEvent
from covel_desktop.adapters.wire import member, refusal
from covel_desktop.contract.answers import TextResult, Usage
from covel_desktop.contract.jsontext import JsonError, parse_json
from covel_desktop.gateway import failures
from covel_desktop.gateway.call import KeepAlive
from covel_desktop.gateway.exchange import Exchange
from covel_desktop.gateway.failures import ProviderFailure


@dataclass
class _Received:
    model: str
    keep_alive: KeepAlive
    pieces: list[str] = field(default_factory=list)
    input_tokens: int = 0
    output_tokens: int = 0
    finish: Finish | None = None
    room: float = math.inf
    """How many more characters are wanted."""
    started: float = field(default_factory=time.perf_counter)
    first_token_seconds: float | None = None

    def add(self, event: TextEvent) -> None:
        if event.text or event.is_reasoning:
            self.first_token_seconds = (
                self.first_token_seconds or time.perf_counter() - self.started
            )
            self.keep_alive()
        if event.text:
            self.pieces.append(event.text)
            self.room -= len(event.text)
        self.model = event.model or self.model
        self.input_tokens = event.input_tokens or self.input_tokens
        self.output_tokens = event.output_tokens or self.output_tokens
        self.finish = self.finish or event.finish


async def read_text(
    exchange: Exchange, adapter: TextAdapter, model: str, keep_alive: KeepAlive, enough: float
) -> TextResult:
    """It hangs up once it has `enough` characters."""
    received = _Received(model, keep_alive, room=enough)
    try:
        async with exchange.open() as response:
            await _read_events(exchange, response, adapter, received)
        if received.finish is None:
            raise failures.broken_reply(exchange.provider)
    except ProviderFailure as failure:
        if received.first_token_seconds is not None:
            # Output has been paid for; the game neither retries nor falls back after that.
            failure.retriable = failure.falls_back = False
        raise
    if received.finish is Finish.REFUSED:
        raise refusal()
    return TextResult(
        provider=exchange.provider,
        model=received.model,
        text="".join(received.pieces),
        usage=Usage(input_tokens=received.input_tokens, output_tokens=received.output_tokens),
        cut_short=received.finish is Finish.CUT_SHORT,
        first_token_seconds=received.first_token_seconds,
    )


async def _read_events(
    exchange: Exchange, response: httpx.Response, adapter: TextAdapter, received: _Received
) -> None:
    content_type = response.headers.get("content-type", "")
    if "text/event-stream" not in content_type:
        if member(body := await exchange.error_body(response), "error"):
            raise exchange.failure(response, body)
        raise failures.unreadable_reply(exchange.provider, "html" in content_type)
    async with aclosing(EventSource(response).aiter_sse()) as events:
        async for message in events:
            try:
                event = adapter.decode(parse_json(message.data, allow_repeats=True))
            except JsonError:
                continue  # Keep-alives and "[DONE]" are not JSON.
            if event.error:
                raise exchange.failure(response, {"error": event.error})
            received.add(event)
            if received.room <= 0:
                received.finish = received.finish or Finish.CUT_SHORT
                return
