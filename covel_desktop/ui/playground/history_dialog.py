"""Earlier runs: search them, open one again, compare with one, or forget them."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr
from covel_desktop.playground import history
from covel_desktop.playground.inspection import run_text
from covel_desktop.playground.runs import Run, local_time
from covel_desktop.ui.playground.inspector import Inspector
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.theme import MEDIUM
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.code import CodeView
from covel_desktop.ui.widgets.dialogs import Dialog, confirm
from covel_desktop.ui.widgets.inputs import SearchInput, Tick
from covel_desktop.ui.widgets.item_list import ItemList, ItemRow
from covel_desktop.ui.widgets.layout import STRETCH, column, row
from covel_desktop.ui.widgets.model_words import dotted
from covel_desktop.ui.widgets.notices import Banner

_HEADINGS = r"(?P<accent_text>^\S.*)"


class HistoryDialog(Dialog):
    def __init__(
        self,
        session: Session,
        reopen: Callable[[Run], object],
        compare: Callable[[Run], object] | None,
    ) -> None:
        super().__init__(session.workspace.front, tr("Earlier runs"), 900)
        self._session = session
        self._task: asyncio.Task[None] | None = None
        self._run: Run | None = None
        self._can_compare = compare is not None
        self._search = SearchInput(tr("Search states, questions and models"))
        self._list = ItemList(tr("Runs"))
        for part in (self._search, self._list):
            part.setFixedWidth(320)
        self._preview = CodeView(tr("Details"), _HEADINGS, wraps=True)
        self._preview.setReadOnly(True)
        self._failure = Banner("error")
        self._open = Button(tr("Open"), partial(self._hand_over, reopen), "primary")
        self._compare = Button(tr("Compare with it"), partial(self._hand_over, compare))
        self._compare.setToolTip(tr("Sets it beside the answers that are on screen"))
        self._inspect = Button(tr("Inspect"), self._inspect_run)
        self._delete = Button(tr("Delete"), lambda: self._start(self._forget(self._selected)))
        self._clear = Button(tr("Clear all…"), self._confirm_clear)
        self._keep = Tick(tr("Keep new runs on this computer"))
        self._keep.setChecked(session.workspace.preferences.keeps_history)
        details = column(
            (self._preview, 1), row(self._open, self._compare, self._inspect, STRETCH, self._delete)
        )
        self.compose_large(
            (row(column(self._search, self._list), (details, 1), gap=MEDIUM), 1),
            self._failure,
            aside=(self._keep, self._clear),
            buttons=[Button(tr("Close"), self.accept)],
        )
        self._search.textChanged.connect(lambda: self._start(self._list_runs()))
        self._list.currentRowChanged.connect(lambda: self._start(self._show_selected()))
        self._list.itemActivated.connect(self._open.click)
        self._keep.toggled.connect(self._set_keeping)
        self.finished.connect(self._stop)
        self._show(None)
        self._start(self._list_runs())
        self._search.setFocus()

    @property
    def _selected(self) -> int:
        return int(self._list.selected() or 0)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        async def reporting() -> None:
            try:
                await work
            except CovelError as error:
                self._failure.display(error.message)

        self._stop()
        self._task = self._session.workspace.tasks.start(reporting())
        self._task.add_done_callback(lambda _: work.close())

    def _stop(self) -> None:
        if self._task:
            self._task.cancel()

    async def _list_runs(self) -> None:
        entries = await self._session.on_disk(partial(history.search, self._search.text()))
        rows = [
            ItemRow(str(one.id), one.title or "—", dotted(local_time(one.started_at), one.models))
            for one in entries
        ]
        self._list.display(rows, self._list.selected())
        self._clear.setEnabled(bool(rows or self._search.text()))
        await self._show_selected()

    async def _show_selected(self) -> None:
        self._show(None)
        if self._list.rows:
            run = await self._session.on_disk(partial(history.load, self._selected))
            self._show(run, await asyncio.to_thread(run_text, run))
        else:
            self._preview.setPlaceholderText(
                tr("Nothing matches") if self._search.text() else tr("No runs yet")
            )

    def _show(self, run: Run | None, text: str = "") -> None:
        self._run = run
        self._preview.setPlaceholderText("")
        self._preview.show_text(text, is_editable=False)
        for button in (self._open, self._inspect, self._delete):
            button.setEnabled(run is not None)
        self._compare.setEnabled(self._can_compare and run is not None and bool(run.answered))

    def _hand_over(self, take: Callable[[Run], object] | None) -> None:
        if (run := self._run) and take:
            self.accept()
            take(run)

    def _inspect_run(self) -> None:
        if self._run:
            Inspector(self._session.workspace, self._run).open()

    async def _forget(self, entry_id: int | None) -> None:
        await self._session.on_disk(partial(history.forget, entry_id))
        await self._list_runs()

    def _confirm_clear(self) -> None:
        text = tr("Every earlier run is erased from this computer, for good. The draft stays.")
        confirm(
            self, tr("Clear all runs?"), text, tr("Clear"), lambda: self._start(self._forget(None))
        )

    def _set_keeping(self, keeps: bool) -> None:
        workspace = self._session.workspace
        workspace.preferences.keeps_history = keeps
        workspace.attempt(workspace.preferences.save)
