"""Running the real window, and timing how long it stops responding."""

import asyncio
import os
import sys
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager
from itertools import pairwise
from pathlib import Path

import qasync
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from covel_desktop.ui.application import SWITCH_SECONDS
from covel_desktop.ui.garbage import collect_on_this_thread
from covel_desktop.ui.shell.window import MainWindow
from covel_desktop.ui.workspace import Workspace

STALL_GOAL = 0.05


@contextmanager
def application_loop():
    sys.setswitchinterval(SWITCH_SECONDS)
    application = QApplication(["", "-style", "Fusion"])
    application.setQuitOnLastWindowClosed(False)
    collect_on_this_thread(application)
    with qasync.QEventLoop(application) as loop:
        yield loop


@contextmanager
def scratch_home():
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        os.environ.update(COVEL_DESKTOP_DATA=scratch, COVEL_HOME=str(home))
        yield home


@asynccontextmanager
async def opened(home, builtin=None):
    workspace = Workspace(home, builtin)
    window = MainWindow(QApplication.instance(), workspace)
    window.show()
    await asyncio.sleep(0.1)
    with watching() as stalls:
        await window.prepare()
    if max(stalls) > STALL_GOAL:
        print(f"  preparing the screens: longest stall {1000 * max(stalls):.0f} ms")
    await asyncio.sleep(0.1)
    yield workspace
    window.close()
    await workspace.close()


def front():
    return QApplication.activeModalWidget() or next(
        one
        for one in QApplication.topLevelWidgets()
        if isinstance(one, MainWindow) and one.isVisible()
    )


def visible(name):
    return next(
        w for w in front().findChildren(QWidget) if w.accessibleName() == name and w.isVisible()
    )


def click(button):
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


@contextmanager
def watching():
    """Afterwards, the list holds each gap between two turns of the event loop."""
    ticks, stalls = [time.perf_counter()], []
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    yield stalls
    timer.stop()
    stalls += [later - earlier for earlier, later in pairwise(ticks)]


@asynccontextmanager
async def timed(label):
    with watching() as stalls:
        started = time.perf_counter()
        yield
        took = time.perf_counter() - started
        await asyncio.sleep(1)
    print(f"  {label:30} took {1000 * took:5.0f} ms; longest stall {1000 * max(stalls):4.0f} ms")


async def act(label, name, action=click):
    widget = visible(name)
    async with timed(label):
        action(widget)
