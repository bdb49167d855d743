"""Background work that cannot outlive the window."""

import asyncio
from collections.abc import Coroutine
from typing import Any


class Tasks:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[Any]:
        task = asyncio.ensure_future(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    async def wait(self) -> None:
        await asyncio.gather(*self._running, return_exceptions=True)

    async def cancel_all(self) -> None:
        """Every task but the one that asks."""
        # One may start another as it ends.
        while running := {task for task in self._running if not task.done()} - {
            asyncio.current_task()
        }:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            task.get_loop().call_exception_handler({"message": "Task failed", "exception": error})
