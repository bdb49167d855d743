"""Importing what the first screen does without, once it is up, so that no click has to wait."""

import asyncio
import gc
from importlib import import_module

_AFTER_SECONDS = 0.3
_CORE = (
    "filelock",
    "covel_desktop.playground.checks",
    "covel_desktop.playground.history",
    "covel_desktop.playground.question_sets",
    "covel_desktop.bench.report.exports",
    "covel_desktop.bench.report.sections",
    "covel_desktop.bench.runs.runner",
    "covel_desktop.health.repairs",
    "covel_desktop.gateway.streams.reading",
)
_SCREENS = (
    "purposes.page",
    "providers.add_dialogs",
    "playground.editor",
    "playground.page",
    "bench.cases_view",
    "bench.run_tab",
    "bench.page",
)


async def preload() -> None:
    await asyncio.sleep(_AFTER_SECONDS)
    for name in _CORE:
        await asyncio.to_thread(import_module, name)
    for name in _SCREENS:
        # These load Qt's classes, which belongs on this thread; one at a time, to stay quick.
        import_module(f"covel_desktop.ui.{name}")
        await asyncio.sleep(0.01)
    # Modules live as long as the app, so no collection need walk them again.
    gc.freeze()
