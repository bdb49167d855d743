"""Whole-process time for many calls through the gateway, beside TypeSafe's own SDK.

python -m tests.benchmarks.calls
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.instant_provider import instant_provider
from tests.support.homes import table, write_home

CALLS, AT_ONCE, ROUNDS = 10_000, 32, 5
JOB = f"""
import asyncio, sys
def questions(boolean):
    return {{
        "intent": {{"type": "choice", "instructions": "Aim?", "criteria": dict.fromkeys("abc")}},
        "shut": {{"type": boolean, "instructions": "Is the gate shut?"}},
        "heat": {{"type": "score", "instructions": "Heat?", "criteria": ["low", "mid", "high"]}},
    }}
async def work(ask):
    states = (f"第 {{n}} 位旅人向守卫问路。" for n in range({CALLS}))
    async def worker():
        for state in states:
            await ask(state)
    await asyncio.gather(*(worker() for _ in range({AT_ONCE})))
"""
GATEWAY = """
from covel_desktop.gateway import Gateway, Home
async def main():
    async with Gateway(Home.read(sys.argv[2])) as gateway:
        await work(lambda state: gateway.evaluate(state, questions("boolean")))
asyncio.run(main())
"""
SDK = """
from typesafe_sdk import AsyncTypeSafeClient
async def main():
    async with AsyncTypeSafeClient(api_key="k", base_url=sys.argv[1], compression=False) as client:
        await work(lambda state: client.system_one(state, questions("noul"), model="jev"))
asyncio.run(main())
"""


def seconds(program, *arguments):
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", JOB + program, *arguments], check=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    with instant_provider() as url, tempfile.TemporaryDirectory() as scratch:
        keys = {"RELAY_API_KEY": "sk-simulated-0123456789abcdef"}
        home = write_home(Path(scratch), {"evaluation": table(url)}, keys=keys)
        rounds = [(seconds(SDK, url), seconds(GATEWAY, url, home)) for _ in range(ROUNDS)]
    sdk, ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"{CALLS} calls: SDK {sdk:.1f} s; gateway {ours:.1f} s; {sdk / ours:.1f}x as fast")
