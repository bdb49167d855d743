"""The stored runs, and which run, candidate and question the tabs are showing."""

import asyncio
from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from covel_desktop.bench.cases.facts import Facts
from covel_desktop.bench.metrics.standing import Standing, standings
from covel_desktop.bench.runs import store
from covel_desktop.bench.runs.store import Entry, Run
from covel_desktop.ui.latest import Latest
from covel_desktop.ui.workspace import Workspace


class Shelf(QObject):
    listed = Signal()
    changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.entries: list[Entry] = []
        self.everyone: list[Standing] = []
        self.place = 0
        self.question = ""
        self._loading = Latest(workspace)
        self._correcting = asyncio.Lock()

    @property
    def standing(self) -> Standing | None:
        return self.everyone[self.place] if self.everyone else None

    @property
    def run(self) -> Run | None:
        return self.everyone[0].run if self.everyone else None

    def relist(self) -> None:
        """Another process may have added, continued or deleted a run."""
        self.open(self.run.entry.id if self.run else None)

    def take(self, run: Run) -> None:
        """One that has just been loaded."""
        self._show(standings(run))
        self.relist()

    def open(self, run_id: int | None) -> None:
        async def load() -> None:
            self.entries = await asyncio.to_thread(store.entries)
            newest = next(iter(self.entries), None)
            entry = next((one for one in self.entries if one.id == run_id), newest)
            self.listed.emit()
            if entry is None:
                self._show([])
            elif (
                self.run is None or self.run.entry != entry or entry.status is store.Status.RUNNING
            ):
                run = await asyncio.to_thread(store.load, entry.id)
                self._show(await asyncio.to_thread(standings, run))

        self._loading.start(load)

    def focus(self, place: int, question: str) -> None:
        self.place, self.question = place, question
        self.changed.emit()

    async def correct(self, run_id: int, change: Callable[[Facts], Facts]) -> Run:
        return await self.amend(
            run_id, lambda: store.correct(run_id, change(store.load(run_id).facts))
        )

    async def amend(self, run_id: int, write: Callable[[], None]) -> Run:
        """`write` blocks, and changes the stored run."""
        async with self._correcting:
            await asyncio.to_thread(write)
            run = await asyncio.to_thread(store.load, run_id)
            if self.run and self.run.entry.id == run_id:
                self._show(await asyncio.to_thread(standings, run))
            return run

    def _show(self, everyone: list[Standing]) -> None:
        self.everyone = everyone
        self.place = self.place if self.place < len(everyone) else 0
        if self.run and self.question not in self.run.snapshot.subjects:
            self.question = next(iter(self.run.snapshot.subjects))
        self.changed.emit()
