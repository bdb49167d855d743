"""Loopback HTTP servers that record what arrives and answer as a test scripts them."""

import json
import select
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from covel_desktop.serve.simulator.calls import Call, protocol_at
from covel_desktop.serve.simulator.evaluation import Usage, evaluation_body
from covel_desktop.serve.simulator.script import Step


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    content: bytes
    at: float = field(default_factory=time.monotonic)

    @property
    def body(self):
        return json.loads(self.content)


@dataclass
class Response:
    status: int = 200
    body: object = ""
    """Bytes and text go as they are; anything else as JSON."""
    headers: dict = field(default_factory=dict)
    stop_after: int | None = None
    """Drop the connection after this many bytes of the body."""
    then_hang: bool = False
    line_pause: float = 0

    @property
    def content(self):
        if isinstance(self.body, bytes):
            return self.body
        return (self.body if isinstance(self.body, str) else json.dumps(self.body)).encode()


HANG = "hang"
DROP = "drop"


def simulate(path, body):
    """The simulator's evaluation reply, with a fixed usage and cost that tests can add up."""
    call = Call(protocol_at(path.partition("?")[0]), body)
    return evaluation_body(call, Step(), Usage(290, 51, cost=0.00001))


def simulated(request):
    return Response(200, simulate(request.path, request.body), {"content-type": "application/json"})


class Server:
    """Answers with each step of `script` in turn, and repeats the last."""

    def __init__(self, *script, tls=None):
        self.script = list(script) or [simulated]
        self.requests = []
        self.client_left = threading.Event()
        self.closing = threading.Event()
        self._http = _QuietServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.port = self._http.server_port
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def next_step(self, request):
        self.requests.append(request)
        step = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        return step(request) if callable(step) else step


class _QuietServer(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in these tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        step = self.server.owner.next_step(Received(self.command, self.path, headers, content))
        if isinstance(step, Response):
            self.send_response(step.status)
            for name, value in {"content-length": len(step.content), **step.headers}.items():
                if value is not None:
                    self.send_header(name, value)
            self.end_headers()
            content = step.content[: step.stop_after]
            for piece in content.splitlines(keepends=True) if step.line_pause else [content]:
                self.wfile.write(piece)
                time.sleep(step.line_pause)
            if step.stop_after is None:
                return
        self.close_connection = True
        if step is HANG or getattr(step, "then_hang", False):
            self._wait_for_client_to_leave()

    do_GET = do_POST

    def _wait_for_client_to_leave(self):
        owner = self.server.owner
        while not owner.closing.is_set():
            if select.select([self.connection], [], [], 0.01)[0]:
                with suppress(OSError):
                    self.connection.recv(1)
                owner.client_left.set()
                return

    def log_message(self, *_):
        pass


def chat_reply(*pieces):
    deltas = ({"choices": [{"delta": {"content": piece}}]} for piece in pieces)
    return event_stream(*deltas, {"choices": [{"finish_reason": "stop"}]}, "[DONE]")


def event_stream(*events):
    lines = (f"data: {e if isinstance(e, str) else json.dumps(e)}\r\n\r\n" for e in events)
    return Response(200, ": hello\r\n\r\n" + "".join(lines), {"content-type": "text/event-stream"})
