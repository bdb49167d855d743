"""The one place where errors that nothing handled are shown."""

import asyncio
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from covel_desktop.i18n import tr
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.inputs import TextInput
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.workspace import Workspace


class _Reporter(QObject):
    _caught = Signal(str)

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window = window
        self._workspace = workspace
        self._is_showing = False
        # Queued, because an error can come from another thread or from inside a paint.
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def report(self, error: BaseException | None) -> None:
        trace = self._workspace.home.hide_secrets("".join(traceback.format_exception(error)))
        if sys.stderr:
            sys.stderr.write(trace)
        self._caught.emit(trace)

    def report_from_loop(self, _: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        self.report(context.get("exception") or RuntimeError(context["message"]))

    def _show(self, trace: str) -> None:
        if self._is_showing:
            return
        self._is_showing = True
        dialog = Dialog(self._window, tr("Something went wrong"), 620)
        details = TextInput(tr("Details"), text=trace, lines=(10, 10))
        details.setReadOnly(True)
        text = tr(
            "This is a fault in Covel Desktop. You can carry on working. "
            "To report it, copy the details; your saved keys are hidden in them."
        )
        dialog.compose(
            Paragraph(text),
            details,
            buttons=[
                Button(tr("Copy details"), lambda: QGuiApplication.clipboard().setText(trace)),
                dialog.close_button(),
            ],
        )
        dialog.finished.connect(self._dismissed)
        dialog.open()

    def _dismissed(self) -> None:
        self._is_showing = False


@contextmanager
def catching_errors(window: QWidget, workspace: Workspace) -> Iterator[None]:
    reporter, loop = _Reporter(window, workspace), asyncio.get_running_loop()
    previous = sys.excepthook, threading.excepthook
    sys.excepthook = lambda _, error, __: reporter.report(error)
    threading.excepthook = lambda raised: reporter.report(raised.exc_value)
    loop.set_exception_handler(reporter.report_from_loop)
    try:
        yield
    finally:
        sys.excepthook, threading.excepthook = previous
        loop.set_exception_handler(None)
