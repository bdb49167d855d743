"""The two settings screens on a small home and on 200 providers with 2,000 models.

python -m tests.benchmarks.settings      (needs a display)
"""

import asyncio
import statistics

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.benchmarks.stalls import (
    act,
    application_loop,
    opened,
    scratch_home,
    timed,
    visible,
    watching,
)
from tests.support.homes import CHAT, connection, table, write_home

URL = "http://127.0.0.1:9/v1"


def write_large_home(folder, providers, purposes):
    connections = [
        connection(f"p{p}", URL, *(f"vendor/model-{10 * p + m}" for m in range(10)), protocol=CHAT)
        for p in range(providers)
    ]
    tables = {name: table(URL, CHAT) for name in ["story", *(f"job-{n}" for n in range(purposes))]}
    keys = {f"P{p}_API_KEY": f"simulated-key-{p:08}" for p in range(providers)}
    return write_home(folder, tables, connections=connections, keys=keys)


async def filter_frames():
    box, frames = visible("Search providers and models"), []
    for text in ("model-1234", "p17", "vendor/model-99", "nothing"):
        for key in [*text, *[Qt.Key.Key_Backspace] * len(text)]:
            with watching() as stalls:
                QTest.keyClick(box, key)
                await asyncio.sleep(0.08)
            frames.append(1000 * max(stalls))
    middle, worst = statistics.median(frames), max(frames)
    print(f"  filter: longest frame for each key, median {middle:.0f} ms; worst {worst:.0f} ms")


def enter(text):
    return lambda box: (box.setText(text), box.editingFinished.emit())


def pick(row):
    return lambda box: (box.setCurrentIndex(row), box.activated.emit(row))


async def exercise(home):
    async with opened(home) as workspace:
        await filter_frames()
        await act("select a provider", "Providers", lambda items: items.setCurrentRow(1))
        await act("save a key", "API key", enter("sk-simulated"))
        await act("save an address", "API address", enter(URL + "/"))
        for opening in ("Add provider", "Edit llm.toml", "History", "No problems found"):
            await act(f"open {opening}", opening)
            workspace.front.reject()
        await act("open Purposes", "Purposes")
        await act("bind a purpose", "Provider for story", pick(1))
        await act("set a fallback", "If it fails, use", pick(1))
        await act("set the temperature", "Temperature", enter("0.7"))
        await act("undo", "Undo")
        async with timed("an outside edit"):
            (home / "keys.env").write_text("P0_API_KEY=other\n")
            workspace.store.refresh()


if __name__ == "__main__":
    with application_loop() as loop:
        for providers, purposes in ((5, 6), (200, 30)):
            print(f"{providers} providers, {10 * providers} models, {purposes + 1} purposes")
            with scratch_home() as folder:
                loop.run_until_complete(exercise(write_large_home(folder, providers, purposes)))
