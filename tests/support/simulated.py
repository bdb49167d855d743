"""The product's simulator on a thread, keeping what it receives and what it logs."""

import asyncio
import queue
import threading
from concurrent.futures import Future

from covel_desktop.contract import protocols
from covel_desktop.serve.listener import listening
from covel_desktop.serve.simulator.calls import Call
from covel_desktop.serve.simulator.playback import plan
from covel_desktop.serve.simulator.script_format import parse_script
from covel_desktop.serve.simulator.service import Simulator
from tests.support.servers import Received

PATIENCE = 20


def script(*steps):
    return {"format": 1, "steps": list(steps)}


def request_body(protocol, is_streamed=False):
    """About the least that each protocol accepts."""
    turn = {"role": "user", "content": "Is the gate shut?"}
    match protocol:
        case protocols.OPENAI_CHAT | protocols.ANTHROPIC_MESSAGES:
            return {"messages": [turn], "stream": is_streamed}
        case protocols.OPENAI_RESPONSES:
            return {"input": [turn], "stream": is_streamed}
        case protocols.GOOGLE_GEMINI:
            return {"contents": [{"parts": [{"text": turn["content"]}]}]}
        case protocols.OPENAI_DECISIONS:
            return {"input": "The gate.", "questions": [{"type": "predicate", "name": "shut"}]}
    kind = "boolean" if protocol == protocols.VERCEL_EVALUATION else "noul"
    return {"state": "The gate.", "questions": {"shut": {"type": kind}}}


def planned(protocol, step, is_streamed=True):
    """The playback of one step's JSON, with no server."""
    call = Call(protocol, request_body(protocol, is_streamed), is_streamed)
    return plan(call, *parse_script(script(step)))


class RunningSimulator(Simulator):
    def __init__(self, document=None, max_calls=None):
        self.requests = []
        self._entries = queue.Queue()
        super().__init__(parse_script(document or script()), self._entries.put, max_calls)

    async def answer(self, request, content):
        headers = {name.lower(): value for name, value in request.headers.items()}
        self.requests.append(Received(request.method, request.raw_path, headers, content))
        return await super().answer(request, content)

    def next_entry(self):
        """Blocks until a reply has ended, and gives its entry in the log."""
        return self._entries.get(timeout=PATIENCE)

    def __enter__(self):
        started = Future()
        self._thread = threading.Thread(target=asyncio.run, args=[self._run(started)], daemon=True)
        self._thread.start()
        self.url, self._stop = started.result(PATIENCE)
        return self

    def __exit__(self, *_):
        self._stop()
        self._thread.join(PATIENCE)

    async def _run(self, started):
        loop, stopping = asyncio.get_running_loop(), asyncio.Event()
        async with listening(self, 0) as url:
            started.set_result((url, lambda: loop.call_soon_threadsafe(stopping.set)))
            await stopping.wait()
