import asyncio

import pytest
import qasync
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QDialog

from covel_desktop.ui.garbage import collect_on_this_thread
from covel_desktop.ui.shell.window import MainWindow
from covel_desktop.ui.workspace import Workspace
from tests.support.person import Person


@pytest.fixture(scope="session")
def styled_app(qapp):
    qapp.setQuitOnLastWindowClosed(False)
    qapp.setStyle("Fusion")
    collect_on_this_thread(qapp)
    return qapp


@pytest.fixture
def use_app(styled_app, qtbot, folder, absent_model):
    """Opens the window on the loop that the app really uses, and runs a scenario in it."""

    async def session(scenario):
        workspace = Workspace(folder, absent_model)
        window = MainWindow(styled_app, workspace)
        window.resize(1024, 640)
        window.show()
        person = Person(qtbot, window, workspace)
        try:
            await person.until(window.isActiveWindow)
            await scenario(person)
        finally:
            for dialog in reversed(window.findChildren(QDialog)):
                dialog.done(0)
            # Text that cannot be saved holds the window open once.
            window.close()
            window.close()
            await workspace.close()
            window.deleteLater()

    with qasync.QEventLoop(styled_app) as loop:
        failures = []
        loop.set_exception_handler(lambda _, context: failures.append(context))

        def use(scenario):
            loop.run_until_complete(session(scenario))
            styled_app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            assert not asyncio.all_tasks(loop), "a task outlived the window"
            assert not failures

        yield use
