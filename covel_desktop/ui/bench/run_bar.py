"""Choosing a run, and what can be done with it."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from covel_desktop.bench.report.exports import export
from covel_desktop.bench.runs import store
from covel_desktop.bench.runs.store import STATUS_LABELS, Entry, Run, Status
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import shorten, tr
from covel_desktop.playground.runs import local_time
from covel_desktop.ui.bench.name_dialog import NameDialog
from covel_desktop.ui.bench.shelf import Shelf
from covel_desktop.ui.widgets.buttons import MenuButton, MenuEntry
from covel_desktop.ui.widgets.dialogs import choose_path, confirm
from covel_desktop.ui.widgets.inputs import Picker
from covel_desktop.ui.widgets.layout import row


def entry_label(entry: Entry) -> str:
    status = [tr(STATUS_LABELS[entry.status])] * (entry.status is not Status.FINISHED)
    return " · ".join(
        [f"#{entry.id} {shorten(entry.name, 70)}", local_time(entry.started_at)[5:16], *status]
    )


class RunBar(QWidget):
    def __init__(self, shelf: Shelf) -> None:
        super().__init__()
        self._shelf, self._workspace = shelf, shelf.workspace
        self._runs = Picker(tr("Run to show"))
        row((self._runs, 1), MenuButton(tr("More for this run"), self._menu), on=self)
        self._runs.activated.connect(lambda: shelf.open(int(self._runs.value())))
        shelf.listed.connect(self._relist)
        shelf.changed.connect(self._relist)

    def _relist(self) -> None:
        entries = [(entry_label(entry), str(entry.id)) for entry in self._shelf.entries]
        run = self._shelf.run
        self._runs.offer(entries, str(run.entry.id) if run else None)

    def _menu(self) -> list[MenuEntry]:
        if not (run := self._shelf.run):
            return []
        formats = {
            ".html": tr("Save the report (HTML)…"),
            ".csv": tr("Save a table (CSV)…"),
            ".jsonl": tr("Save every call (JSONL)…"),
        }
        return [
            *(
                (text, "download", partial(self._choose_file, run, text, suffix))
                for suffix, text in formats.items()
            ),
            (tr("Rename…"), "edit", partial(self._rename, run.entry)),
            (tr("Delete…"), "delete", partial(self._confirm_deleting, run.entry)),
        ]

    def _choose_file(self, run: Run, title: str, suffix: str) -> None:
        async def save(path: Path) -> None:
            try:
                await asyncio.to_thread(export, run, path)
            except CovelError as error:
                self._workspace.complain(error)
            else:
                self._workspace.announce(tr("Saved {file}", file=path.name))

        choose_path(
            self,
            title,
            lambda path: self._workspace.tasks.start(save(path)),
            pattern=f"{suffix[1:].upper()} (*{suffix})",
            save_as=f"run-{run.entry.id}{suffix}",
        )

    def _rename(self, entry: Entry) -> None:
        def rename(name: str) -> None:
            store.rename(entry.id, name)
            self._shelf.relist()

        NameDialog(self._workspace, tr("Rename the run"), entry.name, rename).open()

    def _confirm_deleting(self, entry: Entry) -> None:
        async def delete() -> None:
            try:
                await asyncio.to_thread(store.delete, entry.id)
            except CovelError as error:
                self._workspace.complain(error)
            else:
                self._workspace.announce(tr("Deleted the run"))
            self._shelf.relist()

        text = tr(
            "The answers of “{name}” will be gone for good. Your files stay as they are.",
            name=entry.name,
        )
        confirm(
            self,
            tr("Delete this run?"),
            text,
            tr("Delete"),
            lambda: self._workspace.tasks.start(delete()),
        )
