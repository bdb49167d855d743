"""A transport that answers from a recording, at once, and ends as the recording did."""

import asyncio
import re
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any

import httpx

from covel_desktop.contract.streams import Close
from covel_desktop.gateway.call import Prepared
from covel_desktop.gateway.clock import Clock
from covel_desktop.recordings.recording import Event, Recording


class Playback(httpx.AsyncBaseTransport, httpx.AsyncByteStream):
    _clock: Clock

    def __init__(self, recording: Recording) -> None:
        self._response, self._ending = recording.response, recording.ending

    def with_clock(self, prepared: Prepared[Any]) -> Prepared[Any]:
        """Holding the call's clock lets a timeout happen without the wait."""

        async def send(clock: Clock) -> Any:
            self._clock = clock
            return await prepared.send(clock)

        return replace(prepared, send=send)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if self._response is None:
            await self._end()
            raise httpx.ReadError("The recording has no response")
        headers = [(_bytes(name), _bytes(value)) for name, value in self._response.headers.items()]
        return httpx.Response(self._response.status, headers=headers, stream=self)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        assert self._response
        for text in [*map(_framed, self._response.events)] or [self._response.body]:
            yield _bytes(text)
        await self._end()

    async def _end(self) -> None:
        if self._ending is Close.CLOSED:
            return
        if self._ending is Close.DROPPED:
            raise httpx.ReadError("The recorded connection was lost")
        if self._ending is Close.TIMEOUT:
            self._clock.deadline.reschedule(0)
        elif call := asyncio.current_task():
            call.cancel()
        await asyncio.Future()


def _framed(event: Event) -> str:
    name = [f"event: {event.name}"] if event.name else []
    data = [f"data: {line}" for line in re.split("\r\n?|\n", event.data)]
    return "\n".join([*name, *data, "\n"])


def _bytes(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
