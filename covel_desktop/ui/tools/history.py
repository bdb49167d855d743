"""Each change, what it did, and the ways back."""

import asyncio
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import Operation
from covel_desktop.home.history import going_back
from covel_desktop.home.history.backups import Backup, Texts, backup_folder, read_backups
from covel_desktop.home.history.difference import describe_backup
from covel_desktop.i18n import tr
from covel_desktop.ui.theme import MEDIUM
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.code import DIFF_COLOURS, CodeView
from covel_desktop.ui.widgets.dialogs import Dialog, confirm, folder_button
from covel_desktop.ui.widgets.item_list import ItemList, ItemRow
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, Scroller, column, row
from covel_desktop.ui.widgets.notices import Banner, EmptyState
from covel_desktop.ui.workspace import Workspace

_MOST_LINES = 2000


class HistoryDialog(Dialog):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.front, tr("History"), 900)
        self._workspace = workspace
        self._backups: dict[str, Backup] = {}
        self._work: asyncio.Task[None] | None = None
        self._list = ItemList(tr("Changes"))
        self._list.setFixedWidth(270)
        self._title = Paragraph(role="strong")
        self._difference = CodeView(tr("Difference"), DIFF_COLOURS)
        self._difference.setReadOnly(True)
        self._failure = Banner("error")
        self._undo = Button(tr("Undo this change"), self._undo_selected)
        self._before = Button(tr("Go back to before it"), partial(self._confirm_restore, False))
        self._after = Button(tr("Go back to just after it"), partial(self._confirm_restore, True))
        actions = row(self._undo, self._before, self._after, STRETCH)
        details = column(self._title, (self._difference, 1), self._failure, actions)
        changes = QWidget()
        row(self._list, (details, 1), gap=MEDIUM, on=changes)
        about = tr("Every change that you make here is listed, and can be undone.")
        self._views = QStackedWidget()
        for view in (
            QWidget(),
            Scroller(EmptyState("history", tr("No changes yet"), about)),
            changes,
        ):
            self._views.addWidget(view)
        folder = folder_button(tr("Open the backups"), backup_folder(workspace.home.folder))
        self.compose_large((self._views, 1), aside=(folder,), buttons=[self.close_button()])
        self._list.currentRowChanged.connect(lambda: self._start(reload=False))
        self.finished.connect(self._stop)
        self._start(reload=True)

    def _start(self, *, reload: bool) -> None:
        self._stop()
        self._work = self._workspace.tasks.start(self._show(reload))

    def _stop(self) -> None:
        if self._work:
            self._work.cancel()

    @property
    def _selected(self) -> Backup:
        return self._backups[self._list.selected() or ""]

    async def _show(self, reload: bool) -> None:
        store = self._workspace.store
        if reload:
            listed = await asyncio.to_thread(list, read_backups(store.home.folder))
            self._backups = {backup.stamp: backup for backup in listed}
            rows = [ItemRow(one.stamp, _title(one), one.time) for one in listed]
            self._list.display(rows, None)
            self._views.setCurrentIndex(2 if rows else 1)
            self._list.setFocus()
        if not self._backups:
            return
        backup = self._selected
        self._title.display(_title(backup))
        self._failure.display("")
        self._undo.setEnabled(going_back.undo_of(backup, store.changes, store.masks) is not None)
        self._after.setEnabled(bool(backup.description))
        lines = await asyncio.to_thread(describe_backup, backup, store.home, store.masks)
        shown = [line.sign + line.text for line in lines[:_MOST_LINES]]
        self._difference.setPlainText("\n".join(shown + ["  …"] * (len(lines) > _MOST_LINES)))

    def _undo_selected(self) -> None:
        store = self._workspace.store
        if operation := going_back.undo_of(self._selected, store.changes, store.masks):
            self._apply(operation)

    def _confirm_restore(self, is_after: bool) -> None:
        backup = self._selected
        texts: Texts = backup.after if is_after else backup.before
        description = tr("Went back to the version of {time}", time=backup.time)
        text = tr(
            "llm.toml and the model settings return to that version, whoever has changed them "
            "since. "
            "Keys and the game's other preferences stay. The present version is backed up first."
        )
        operation = going_back.restore(texts, description, self._workspace.store.masks)
        confirm(
            self,
            tr("Go back to that version?"),
            text,
            tr("Go back"),
            partial(self._apply, operation),
        )

    def _apply(self, operation: Operation) -> None:
        self._workspace.change(operation, done=self._reload, failed=self._show_failure)

    def _reload(self) -> None:
        self._start(reload=True)

    def _show_failure(self, error: CovelError) -> None:
        self._failure.display(error.message)


def _title(backup: Backup) -> str:
    return backup.description or tr("An earlier copy")
