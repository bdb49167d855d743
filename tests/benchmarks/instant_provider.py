"""A simulated provider in a process of its own, so that it takes no time from the client."""

import asyncio
import json
import random
import socket
import subprocess
import sys
import zlib
from contextlib import contextmanager
from functools import lru_cache

from tests.support.servers import simulate

VARIETY = 1000


@contextmanager
def instant_provider(delay=0.0):
    """Yields its base URL. Each answer takes `delay` seconds."""
    command = [sys.executable, "-m", __name__, str(delay)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.terminate()


@lru_cache(maxsize=4 * VARIETY)
def reply(questions, seed):
    """Different states get different probabilities, so that the metrics have work to do."""
    simulated, chance = (
        simulate("/v1/systemone", {"questions": json.loads(questions)}),
        random.Random(seed),
    )
    for answer in simulated["answers"].values():
        if answer["type"] == "noul":
            answer["noul"] = chance.random()
        elif answer["type"] == "choice":
            given = answer["probabilities"]
            given.update(zip(given, chance.sample([*given.values()], len(given)), strict=True))
            answer["choice"] = max(given, key=given.get)
    body = json.dumps(simulated).encode()
    head = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"
    return head % len(body) + body


async def serve(delay):
    loop = asyncio.get_running_loop()

    async def answer(reader, writer):
        try:
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                length = int(head.partition(b"content-length:")[2].partition(b"\r")[0])
                body = await reader.readexactly(length)
                due = loop.time() + delay
                content = reply(
                    json.dumps(json.loads(body)["questions"]), zlib.crc32(body) % VARIETY
                )
                if delay:
                    loop.call_at(due, writer.write, content)
                else:
                    writer.write(content)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    await (await asyncio.start_server(answer, sock=listener)).serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(float(sys.argv[1])))
