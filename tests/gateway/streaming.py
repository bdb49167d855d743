"""One streamed call through the real gateway, with bytes for a server and a clock that jumps."""

import asyncio
import json
import math
import selectors
from dataclasses import dataclass, field
from types import SimpleNamespace
from unittest.mock import patch

import httpx

from covel_desktop.contract import protocols
from covel_desktop.contract.chat import ChatRequest
from covel_desktop.gateway import CovelError, Gateway, Home, Hooks, Limits
from covel_desktop.gateway.preparing import prepare_text
from tests.support.homes import KEY, table, write_home

PROTOCOLS = CHAT, RESPONSES, ANTHROPIC, GEMINI = (
    protocols.OPENAI_CHAT,
    protocols.OPENAI_RESPONSES,
    protocols.ANTHROPIC_MESSAGES,
    protocols.GOOGLE_GEMINI,
)
SLASHED_KEY = "planted/0123456789+abcdef=XYZ"
FOREVER = 1e6
DROP = httpx.ReadError("dropped")
ONE_TRY = Limits(retries=0)


def chat(text="", finish=None, **delta):
    return {"choices": [{"delta": {"content": text, **delta}, "finish_reason": finish}]}


def gemini(*parts, **candidate):
    return {"candidates": [{"content": {"parts": list(parts)}, **candidate}]}


def saying(protocol, text):
    return {
        CHAT: chat(text),
        RESPONSES: {"type": "response.output_text.delta", "delta": text},
        ANTHROPIC: {"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}},
        GEMINI: gemini({"text": text}),
    }[protocol]


FINISH = {
    CHAT: chat(finish="stop"),
    RESPONSES: {"type": "response.completed"},
    ANTHROPIC: {"type": "message_stop"},
    GEMINI: gemini(finishReason="STOP"),
}


def home_for_streams(folder):
    """Each protocol has a purpose of its name. Nothing is ever sent to the address."""
    purposes = {one.id: table("http://127.0.0.1:1", one.id) for one in PROTOCOLS}
    keys = {"RELAY_API_KEY": KEY, "OTHER_API_KEY": SLASHED_KEY}
    return Home.read(write_home(folder, purposes, keys=keys))


@dataclass
class Played(Hooks):
    result: object = None
    error: CovelError | None = None
    responses: list = field(default_factory=list)
    ends: list = field(default_factory=list)
    seconds: float = 0
    is_closed: bool = False

    def response_received(self, attempt, response):
        self.responses.append(response)

    def attempt_ended(self, attempt, end):
        self.ends.append(end)

    @property
    def transcript(self):
        [response] = self.responses
        return response.transcript

    @property
    def effects(self):
        return [step.effect for step in self.transcript.steps]

    @property
    def outcome(self):
        """The trace, the hooks and the caller must agree on it."""
        [end], outcome = self.ends, self.transcript.steps[-1].state
        if self.result:
            # The caller gets a reply that met its length limit, marked.
            assert outcome == ("incomplete" if self.result.cut_short else "completed")
        else:
            assert end.outcome == outcome != "completed"
            assert (self.error is None) == (outcome == "cancelled")
        return outcome


def play(home, protocol, *script, status=200, limits=ONE_TRY, cancel_at=None, enough=None):
    """The script has bytes, events as objects or text, pauses in seconds, and errors to raise."""
    played, loop = Played(), _JumpingLoop()

    def respond(_):
        headers = {"content-type": "text/event-stream"}
        return httpx.Response(status, headers=headers, stream=_Body(script, played))

    async def call():
        gateway = Gateway(
            home, hooks=[played], limits=limits, transport=httpx.MockTransport(respond)
        )
        if cancel_at:
            loop.call_at(cancel_at, asyncio.current_task().cancel)
        try:
            if enough:
                prepare = prepare_text(ChatRequest("hi", 16), enough)
                reply = await gateway.call_once(home.purposes[protocol.id].model, prepare, 10)
            else:
                reply = await gateway.generate_text("hi", purpose=protocol.id)
            played.result = reply.result
        except CovelError as error:
            played.error = error
        except asyncio.CancelledError:
            assert cancel_at
        played.seconds = loop.time()

    time = SimpleNamespace(perf_counter=loop.time)
    with (
        patch("covel_desktop.gateway.clock.time", time),
        patch("covel_desktop.gateway.streams.reducer.time", time),
        asyncio.Runner(loop_factory=lambda: loop) as runner,
    ):
        runner.run(call())
    return played


class _Body(httpx.AsyncByteStream):
    def __init__(self, script, played):
        self._script, self._played = script, played

    async def __aiter__(self):
        for part in self._script:
            if isinstance(part, bytes):
                yield part
            elif isinstance(part, Exception):
                raise part.with_traceback(None)
            elif isinstance(part, int | float):
                await asyncio.sleep(part)
            else:
                yield f"data: {part if isinstance(part, str) else json.dumps(part)}\n\n".encode()

    async def aclose(self):
        self._played.is_closed = True


class _JumpingSelector(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "The call would wait for ever."
        self.now = math.nextafter(self.now + timeout, math.inf) if timeout else self.now
        return []


class _JumpingLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._jumps = _JumpingSelector()
        super().__init__(self._jumps)

    def time(self):
        return self._jumps.now
