"""Background work of which only the newest matters."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from covel_desktop.contract.errors import CovelError
from covel_desktop.ui.workspace import Workspace


class Latest:
    """Starting more cancels what is under way. A failure is shown to the user."""

    def __init__(
        self, workspace: Workspace, failed: Callable[[CovelError], object] | None = None
    ) -> None:
        self._tasks, self._failed = workspace.tasks, failed or workspace.complain
        self._task: asyncio.Task[None] | None = None

    def start(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        async def guarded() -> None:
            try:
                await work()
            except CovelError as error:
                self._failed(error)

        self.stop()
        self._task = self._tasks.start(guarded())

    def stop(self) -> None:
        if self._task:
            self._task.cancel()
