"""Answers HTTP requests by playing the script."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from aiohttp import web

from covel_desktop.contract.protocols import Protocol
from covel_desktop.i18n import sentences, tr
from covel_desktop.serve.simulator.calls import BadCall, protocol_at, read_call
from covel_desktop.serve.simulator.errors import error_body
from covel_desktop.serve.simulator.log import Entry
from covel_desktop.serve.simulator.model_lists import is_model_list, model_list
from covel_desktop.serve.simulator.playback import MARK, Playback, json_playback, plan
from covel_desktop.serve.simulator.script import Progress, Script


class Simulator:
    headers = MARK

    def __init__(
        self, script: Script, report: Callable[[Entry], None], max_calls: int | None = None
    ) -> None:
        """`report` hears of each request once, when its reply has ended."""
        self._progress = Progress(script)
        self._report = report
        self._max_calls = max_calls
        self._calls = 0
        self._playing: set[asyncio.Task[None]] = set()

    async def answer(self, request: web.Request, content: bytes) -> web.StreamResponse:
        if request.method == "GET" and is_model_list(request.path):
            self._report(Entry(None, 200, note=tr("The list of models.")))
            return _at_once(200, model_list(request.path, request.headers, request.query))
        protocol = protocol_at(request.path)
        if protocol is None or request.method != "POST":
            return self.turn_away(request, 404, tr("The simulator has no such route."))
        if self._max_calls is not None and self._calls >= self._max_calls:
            cause = tr("The limit set by --max-calls is reached.")
            return self.turn_away(request, 402, cause)
        try:
            playback, entry = self._plan(protocol, request.path, content)
        except BadCall as error:
            return self.turn_away(request, 400, error.cause, error.advice)
        return await self._deliver(request, playback, entry)

    def turn_away(
        self, request: web.Request, status: int, cause: str, advice: str = ""
    ) -> web.StreamResponse:
        protocol = protocol_at(request.path)
        self._report(Entry(protocol, status, note=cause))
        return _at_once(status, error_body(protocol, status, sentences(cause, advice)))

    async def close(self) -> None:
        for task in self._playing:
            task.cancel()
        await asyncio.gather(*self._playing, return_exceptions=True)

    def _plan(self, protocol: Protocol, path: str, content: bytes) -> tuple[Playback, Entry]:
        call = read_call(protocol, path, content)
        number, step = self._progress.take(f"{path}\n{call.text}")
        playback = plan(replace(call, number=self._calls + 1, created=int(time.time())), step)
        self._calls += 1
        applied = dict.fromkeys(f.type for f in step.faults if f.type in playback.applied)
        return playback, Entry(protocol, playback.status, number, step.name, tuple(applied))

    async def _deliver(
        self, request: web.Request, playback: Playback, entry: Entry
    ) -> web.StreamResponse:
        response = web.StreamResponse(status=playback.status or 200, headers=playback.headers)
        # A task of its own, because a reply that ignores cancellation outlives its handler.
        task = asyncio.create_task(_play(request, response, playback, entry))
        self._playing.add(task)
        task.add_done_callback(self._playing.discard)
        task.add_done_callback(lambda _: self._report(entry))
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            entry.client_left = not task.done()
            if not playback.ignores_cancel:
                task.cancel()
            raise
        if task.cancelled():
            _hang_up(request)
        else:
            task.result()
        return response


async def _play(
    request: web.Request, response: web.StreamResponse, playback: Playback, entry: Entry
) -> None:
    await asyncio.sleep(playback.wait)
    if playback.status is not None:
        with suppress(ConnectionError):
            await response.prepare(request)
    for piece in playback.pieces:
        if piece.wait:
            await asyncio.sleep(piece.wait)
        try:
            if not entry.client_left:
                await response.write(piece.content)
        except ConnectionError:
            entry.client_left = True
        if entry.client_left and not playback.ignores_cancel:
            return
    entry.is_finished = True
    if playback.drops:
        _hang_up(request)


def _hang_up(request: web.Request) -> None:
    # Not `abort`, which could lose what was written before the cut.
    if request.transport:
        request.transport.close()


def _at_once(status: int, body: object) -> web.Response:
    playback = json_playback(status, body)
    return web.Response(status=status, headers=playback.headers, body=playback.content)
