"""What the tabs about a run share: they draw only while shown, and lead to the cases."""

import asyncio
from collections.abc import Callable, Iterator

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from covel_desktop.bench.metrics.comparison import Comparison
from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.report.parts import Subset
from covel_desktop.contract.errors import CovelError
from covel_desktop.ui.bench.calls_dialog import CallsDialog
from covel_desktop.ui.bench.case_book import CaseBook
from covel_desktop.ui.bench.shelf import Shelf
from covel_desktop.ui.latest import Latest
from covel_desktop.ui.theme import MEDIUM
from covel_desktop.ui.widgets.gradual import Gradual
from covel_desktop.ui.widgets.layout import Scroller, clear, column, fill
from covel_desktop.ui.widgets.notices import Banner


class RunTab(Scroller):
    def __init__(self, shelf: Shelf, book: CaseBook, parent: QWidget) -> None:
        super().__init__(parent=parent)
        self.shelf, self.book = shelf, book
        self.head, self._cards = column(gap=MEDIUM), column(gap=MEDIUM)
        fill(self.body, self.head, self._cards)
        self._working = Latest(shelf.workspace, self._show_failure)
        self._drawing = Gradual(self)
        self._is_stale = True
        self._shown_run = 0
        shelf.changed.connect(self.redraw)

    async def prepare(self, standing: Standing, question: str) -> Iterator[QWidget]:
        """Does the sums off the window's thread. What it returns makes one widget at a time."""
        raise NotImplementedError

    def redraw(self) -> None:
        self._is_stale = not self.isVisible()
        self._working.stop()
        if self._is_stale or not (standing := self.shelf.standing):
            self._show(iter(()))
            return

        if standing.run.entry.id != self._shown_run:
            self._shown_run = standing.run.entry.id
            self.verticalScrollBar().setValue(0)

        async def draw() -> None:
            self._show(await self.prepare(standing, self.shelf.question))

        self._working.start(draw)

    def opener(
        self, standing: Standing, question: str, against: Comparison | None = None
    ) -> Callable[[Subset], None]:
        async def open_calls(subset: Subset) -> None:
            rows = await asyncio.to_thread(subset.rows)
            about = subset.question or question
            CallsDialog(
                self.shelf, self.book, standing.run, about, subset.title, rows, against
            ).open()

        opening = Latest(self.shelf.workspace)
        return lambda subset: opening.start(lambda: open_calls(subset))

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self.redraw()

    def _show(self, widgets: Iterator[QWidget]) -> None:
        bar, content = self.verticalScrollBar(), self.widget()
        assert content

        def add() -> Iterator[None]:
            # So that correcting a label does not throw the reader back to the top.
            content.setMinimumHeight(bar.value() and bar.value() + self.viewport().height())
            clear(self._cards)
            for widget in widgets:
                self._cards.addWidget(widget)
                yield
            self.body.activate()
            content.setMinimumHeight(0)

        self._drawing.start(add())

    def _show_failure(self, error: CovelError) -> None:
        self._show(iter([Banner("info", error.message)]))
