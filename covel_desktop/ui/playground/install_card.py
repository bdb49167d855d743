"""Asking before the built-in model is downloaded, showing progress, and offering other ways."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar
from shiboken6 import isValid

from covel_desktop.builtin.manifest import megabytes
from covel_desktop.builtin.model import SUGGESTED_MIRROR, default_endpoint
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import listing, tr
from covel_desktop.ui.theme import SMALL
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import choose_path
from covel_desktop.ui.widgets.fields import Field
from covel_desktop.ui.widgets.inputs import LineInput
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, Card, fill, row
from covel_desktop.ui.widgets.notices import Banner
from covel_desktop.ui.workspace import Workspace

_REDRAW_EVERY_SECONDS = 0.1


class InstallCard(Card):
    installed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(gap=SMALL + 2)
        self._workspace = workspace
        self._model = workspace.gateway.builtin
        self._task: asyncio.Task[None] | None = None
        self._drawn_at = 0.0
        self._other_ways = False
        self._offer = Paragraph(self._model.offer(default_endpoint()))
        self._about = Paragraph(
            tr("It then runs on this computer: no key, no cost, and nothing is sent anywhere."),
            "hint",
        )
        self._waiting = Banner("info", tr("Your questions will run as soon as the model is here."))
        self._waiting.hide()
        self._failure = Banner("error")
        self._bar = QProgressBar(textVisible=False, maximum=1000)
        self._bar.setAccessibleName(tr("Download progress"))
        self._amount = Paragraph(role="hint")
        self._download = Button("", lambda: self._start_download(None), "primary")
        self._cancel = Button(tr("Cancel"), self.stop)
        self._reveal = Button(tr("Other ways…"), self._offer_other_ways, "link")
        self._mirror = LineInput(tr("Mirror address"), text=SUGGESTED_MIRROR)
        self._mirror_field = Field(
            tr("Mirror address"),
            self._mirror,
            tr("Any mirror is safe to use: every file is checked against its SHA-256."),
        )
        self._use_mirror = Button(
            tr("Use this mirror"),
            lambda: self._start_download(self._mirror.text()),
            "primary",
            "download",
        )
        self._retry = Button(tr("Try the first address"), lambda: self._start_download(None))
        self._use_folder = Button(tr("Choose a folder…"), self._choose_folder, icon="folder")
        names = listing([file.name for file in self._model.folder.manifest.files])
        self._folder_hint = Paragraph(
            tr("Or copy the files from a folder that holds {names}.", names=names), "hint"
        )
        fill(
            self.body,
            Paragraph(tr("Get the built-in model"), "heading"),
            self._offer,
            self._about,
            self._waiting,
            self._failure,
            self._bar,
            self._amount,
            row(self._download, self._cancel, self._reveal, STRETCH),
            self._mirror_field,
            row(self._use_mirror, self._retry, STRETCH),
            self._folder_hint,
            self._use_folder,
        )
        self.redraw()

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    def redraw(self) -> None:
        present = self._model.folder.bytes_present()
        self._show_progress(present, force=True)
        for widget in (self._bar, self._amount):
            widget.setVisible(self.is_busy or megabytes(present) > 0)
        self._download.display(tr("Resume") if megabytes(present) else tr("Download"), "download")
        self._download.setVisible(not self.is_busy and not self._other_ways)
        self._cancel.setVisible(self.is_busy)
        for words in (self._offer, self._about):
            words.setVisible(self._failure.isHidden())
        self._reveal.setVisible(not self.is_busy and not self._other_ways)
        for other in (
            self._mirror_field,
            self._use_mirror,
            self._retry,
            self._use_folder,
            self._folder_hint,
        ):
            other.setVisible(self._other_ways and not self.is_busy)

    def ask_for_attention(self) -> None:
        """The user pressed Run, and the model is not here."""
        self._waiting.show()
        self.redraw()

    def _offer_other_ways(self) -> None:
        self._other_ways = True
        self.redraw()

    def _start_download(self, endpoint: str | None) -> None:
        proxy = self._workspace.home.config.proxy
        self._start(lambda: self._model.download(self._show_progress, endpoint, proxy))

    def _choose_folder(self) -> None:
        title = tr("Choose the folder that holds the model")
        choose_path(self, title, self._copy_folder, is_folder=True)

    def _copy_folder(self, path: Path) -> None:
        self._start(lambda: self._model.folder.copy_from(path, self._show_progress))

    def _start(self, fetch: Callable[[], Coroutine[Any, Any, None]]) -> None:
        self._failure.display("")
        self._task = self._workspace.tasks.start(self._install(fetch))
        self._task.add_done_callback(self._finished)
        self.redraw()

    def stop(self) -> None:
        if self._task:
            self._task.cancel()

    async def _install(self, fetch: Callable[[], Coroutine[Any, Any, None]]) -> None:
        try:
            await fetch()
        except CovelError as error:
            self._failure.display(error.message)
            self._waiting.hide()
            self._other_ways = True

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._task = None
        # A dialog that held this card may have been closed.
        if not isValid(self):
            return
        self.redraw()
        if not self._model.folder.missing():
            self.installed.emit()

    def _show_progress(self, present: int, force: bool = False) -> None:
        total = self._model.folder.manifest.size
        if (
            not force
            and present < total
            and time.monotonic() - self._drawn_at < _REDRAW_EVERY_SECONDS
        ):
            return
        self._drawn_at = time.monotonic()
        self._bar.setValue(1000 * present // total)
        amount = tr("{present} of {total} MB", present=megabytes(present), total=megabytes(total))
        self._amount.setText(tr("Checking the files…") if present == total else amount)
