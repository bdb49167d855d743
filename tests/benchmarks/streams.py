"""Many streams at once: a structured task through the window, the command line and an SDK."""

import asyncio
import json
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager

from covel_desktop.playground.desk import Desk
from covel_desktop.playground.question_sets import open_draft
from covel_desktop.storage.preferences import Preferences
from tests.benchmarks.bench_window import open_bench, start_run, until, until_said
from tests.benchmarks.reference_job import by_command, timed_process
from tests.benchmarks.stalls import (
    application_loop,
    click,
    opened,
    scratch_home,
    timed,
    visible,
    watching,
)
from tests.support.homes import CHAT, table, write_home
from tests.support.simulated import script
from tests.support.tasks import case, says, write_task

AT_ONCE, ROUNDS = 64, 3
PACES = {"as fast as they can come": (0, 1280), "50 events a second each": (0.02, 192)}

# It reads the streams and parses each reply, but checks, stores and measures nothing.
SDK_SCRIPT = """
import asyncio, json, sys
from openai import AsyncOpenAI
url, cases, at_once = sys.argv[1:]
async def main():
    numbers = iter(range(int(cases)))
    async with AsyncOpenAI(api_key="k", base_url=url + "/v1", max_retries=0) as client:
        create = client.chat.completions.create
        async def worker():
            for number in numbers:
                turns = [{"role": "user", "content": f"<{number}>"}]
                stream = await create(model="m", messages=turns, stream=True)
                pieces = [c.delta.content or "" async for one in stream for c in one.choices]
                json.loads("".join(pieces))
        await asyncio.gather(*(worker() for _ in range(int(at_once))))
asyncio.run(main())
"""


@contextmanager
def simulator(folder, pace):
    step = says("", match="<", pace=pace)
    step["reply"]["reasoning"] = "The visitor has paid, and carries no sword. " * 20
    (folder / "script.json").write_text(json.dumps(script(step)))
    options = ["--simulate", folder / "script.json", "--port", "0", "--json"]
    command = [sys.executable, "-m", "covel_desktop", "serve", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            lines = iter(process.stdout.readline, b"}\n")
            yield json.loads(b"".join(lines) + b"}")["url"]
        finally:
            process.terminate()


async def in_the_window(home, path):
    Desk(*open_draft(path)).save()
    Preferences(run_options={"at once": str(AT_ONCE)}).save()
    async with opened(home):
        await open_bench()
        with watching() as stalls:
            started = time.perf_counter()
            active = await start_run()
            while active.isVisible():
                await asyncio.sleep(0.02)
            await until_said("Its capabilities are")
            seconds = time.perf_counter() - started
        print(f"  window: {seconds:.1f} s; longest stall {1000 * max(stalls):.0f} ms")
        active = await start_run()
        await asyncio.sleep(1.5)
        async with timed("cancel"):
            click(visible("Cancel"))
            await until(active.isHidden)


def main():
    with application_loop() as loop, scratch_home() as home:
        for title, (pace, cases) in PACES.items():
            path = write_task(home.parent, [case(number) for number in range(cases)])
            print(f"{cases} streams, {AT_ONCE} at a time, {title}")
            with simulator(home.parent, pace) as url:
                prices = {"inputPerMToken": 1, "outputPerMToken": 4}
                write_home(home, {"plugin": table(url, CHAT, pricing=prices)})
                ours, theirs = [], []
                for _ in range(ROUNDS):
                    loop.run_until_complete(in_the_window(home, path))
                    ours.append(by_command(home, path, AT_ONCE).seconds)
                    theirs.append(timed_process("-c", SDK_SCRIPT, url, cases, AT_ONCE).seconds)
            command, sdk = statistics.median(ours), statistics.median(theirs)
            print(f"  command: {command:.1f} s; SDK script: {sdk:.1f} s; {sdk / command:.1f}×")


if __name__ == "__main__":
    main()
