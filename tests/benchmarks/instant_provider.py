"""A simulated provider in a process of its own, so that it takes no time from the client."""

import asyncio
import json
import socket
import subprocess
import sys
from contextlib import contextmanager
from functools import lru_cache

from tests.support.simulator import simulate


@contextmanager
def instant_provider():
    """Yields its base URL."""
    with subprocess.Popen([sys.executable, "-m", __name__], stdout=subprocess.PIPE) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.terminate()


@lru_cache
def reply(questions):
    body = json.dumps(simulate("/v1/systemone", {"questions": json.loads(questions)})).encode()
    head = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"
    return head % len(body) + body


async def answer(reader, writer):
    try:
        while True:
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            length = int(head.partition(b"content-length:")[2].partition(b"\r")[0])
            request = json.loads(await reader.readexactly(length))
            writer.write(reply(json.dumps(request["questions"])))
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


async def serve():
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    await (await asyncio.start_server(answer, sock=listener)).serve_forever()


if __name__ == "__main__":
    asyncio.run(serve())
