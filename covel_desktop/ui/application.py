"""Starting and ending the window's process."""

import asyncio
import os
import signal
import sys
from pathlib import Path

import qasync
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.language import language_for
from covel_desktop.i18n import set_language
from covel_desktop.storage.instance import Instance
from covel_desktop.ui.garbage import collect_on_this_thread
from covel_desktop.ui.icons import icon
from covel_desktop.ui.shell.placement import bring_forward
from covel_desktop.ui.shell.uncaught import catching_errors
from covel_desktop.ui.shell.window import MainWindow
from covel_desktop.ui.workspace import Workspace

# Painting takes the interpreter lock often, so a busy worker thread must hand it over quickly.
# Windows waits in whole milliseconds, and would spin on less.
SWITCH_SECONDS = 0.001 if sys.platform == "win32" else 0.0002

_LISTEN_MILLISECONDS = 250


def open_window(folder: Path) -> int:
    if os.environ.get("QT_IM_MODULE", "").startswith("fcitx"):
        # PySide6 ships no fcitx plugin, and fcitx also speaks the ibus protocol.
        os.environ["QT_IM_MODULE"] = "ibus"
    sys.setswitchinterval(SWITCH_SECONDS)
    running = QApplication.instance()
    # As an argument, since `setStyle` makes PySide build all of QStyle's enums.
    arguments = [sys.argv[0], "-style", "Fusion"]
    application = running if isinstance(running, QApplication) else QApplication(arguments)
    application.setApplicationName("Covel Desktop")
    application.setWindowIcon(icon("app", size=48))
    application.setQuitOnLastWindowClosed(False)
    with qasync.QEventLoop(application) as loop:
        asyncio.set_event_loop(loop)
        loop.run_until_complete(show_homes(application, folder))
    return 0


async def show_homes(application: QApplication, first: Path) -> None:
    """A window for this home, and then for each that the user changes to."""
    folder: Path | None = first
    while folder and (instance := Instance(folder)).claim():
        try:
            folder = await _show_until_closed(application, folder, instance)
        except CovelError as error:
            await _explain(error)
            return
        finally:
            instance.release()


async def _explain(error: CovelError) -> None:
    """With no window yet, and on Windows no console either."""
    from PySide6.QtWidgets import QMessageBox

    box = QMessageBox(QMessageBox.Icon.Critical, "Covel Desktop", error.message)
    box.setTextFormat(Qt.TextFormat.PlainText)
    dismissed = asyncio.Event()
    box.finished.connect(lambda _: dismissed.set())
    box.show()
    await dismissed.wait()


async def _show_until_closed(
    application: QApplication, folder: Path, instance: Instance
) -> Path | None:
    workspace = Workspace(folder)
    window = MainWindow(application, workspace)

    def answer_knock() -> None:
        if window.isVisible() and instance.was_knocked():
            bring_forward(window)

    listening = QTimer(window, interval=_LISTEN_MILLISECONDS)
    listening.timeout.connect(answer_knock)
    listening.start()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: window.close())
    with catching_errors(window, workspace):
        window.show()
        workspace.relay.offer_to_restore()
        window.welcome_if_new()
        collect_on_this_thread(window)
        workspace.tasks.start(window.prepare())
        await window.closed.wait()
        await workspace.close()
    if window.next_home:
        set_language(language_for(window.next_home, workspace.preferences.language))
        window.deleteLater()
    return window.next_home
