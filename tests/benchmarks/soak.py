"""Whether the window's memory levels off over 1,000 playground calls and 20 runs. Linux only."""

import asyncio
from pathlib import Path

from PySide6.QtWidgets import QApplication

from covel_desktop.ui.playground.results import Results
from tests.benchmarks.bench_window import (
    on_the_desk,
    open_bench,
    shown,
    start_run,
    until,
    until_said,
)
from tests.benchmarks.instant_provider import instant_provider
from tests.benchmarks.reference_job import write_job
from tests.benchmarks.stalls import application_loop, click, opened, scratch_home, visible

CALLS, RUNS, CASES = 1000, 20, 2000


async def report(label):
    # Long enough for the window to collect its garbage.
    await asyncio.sleep(2)
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    print(f"  {label:12} {pages / 256:4.0f} MB, {len(QApplication.allWidgets()):4} widgets")


async def ask_once(results):
    before = results.run
    click(visible("Run"))
    await until(lambda: results.run is not before)
    await asyncio.sleep(0.02)


async def soak(home, path):
    on_the_desk(path)
    async with opened(home):
        click(visible("Playground"))
        await until(lambda: shown(Results))
        results = shown(Results)[0]
        for number in range(1, CALLS + 1):
            await ask_once(results)
            if number % 200 == 0:
                await report(f"{number} calls")
        await open_bench()
        for number in range(1, RUNS + 1):
            await until((await start_run()).isHidden)
            await until_said("Half of the answers came")
            if number % 4 == 0:
                await report(f"{number} runs")


if __name__ == "__main__":
    with application_loop() as loop, scratch_home() as home, instant_provider() as url:
        loop.run_until_complete(soak(home, write_job(home, url, CASES)))
