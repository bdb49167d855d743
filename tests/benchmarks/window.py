"""The longest that the window stops responding during each action, on small and large inputs.

python -m tests.benchmarks.window      (needs a display)

The built-in model is included if it has been downloaded.
"""

import asyncio
import os
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from itertools import pairwise
from pathlib import Path

import qasync
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from covel_desktop.builtin.model import BuiltinModel
from covel_desktop.ui.garbage import collect_on_this_thread
from covel_desktop.ui.shell.window import MainWindow
from covel_desktop.ui.theme import prepare_style
from covel_desktop.ui.workspace import Workspace
from tests.benchmarks.instant_provider import instant_provider
from tests.support.homes import connection, write_home


def visible(window, name):
    named = (w for w in window.findChildren(object) if hasattr(w, "accessibleName"))
    return next(w for w in named if w.accessibleName() == name and w.isVisible())


@asynccontextmanager
async def timed(label):
    ticks = [time.perf_counter()]
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    yield
    done = time.perf_counter()
    await asyncio.sleep(1.5)
    timer.stop()
    stall = max(later - earlier for earlier, later in pairwise(ticks))
    print(f"  {label:28} took {done - ticks[0]:.3f} s; longest stall {stall:.3f} s")


async def exercise(application, home, builtin):
    workspace = Workspace(home, builtin)
    window = MainWindow(application, workspace)
    window.show()
    await workspace.preload()

    async def act(label, name, action):
        widget = visible(window, name)
        async with timed(label):
            action(widget)

    def click(button):
        QTest.mouseClick(button, Qt.MouseButton.LeftButton)

    async def run(label, cancel=False):
        button = visible(window, "Run")
        if cancel:
            click(button)
            await asyncio.sleep(0.1)
        async with timed(label):
            click(button)
            while button.accessibleName() != "Run":
                await asyncio.sleep(0.001)

    await act("filter models", "Search providers and models", lambda box: box.setText("model-7"))
    await act("clear the filter", "Search providers and models", lambda box: box.clear())
    visible(window, "API key").setText("sk-simulated")
    await act("save a key", "API key", lambda box: box.editingFinished.emit())
    await act("open Purposes", "Purposes", click)
    picker = visible(window, "Model for evaluation")
    picker.setCurrentIndex(picker.count() - 1)
    await act("bind a purpose", "Model for evaluation", lambda box: box.activated.emit(0))
    await act("open the playground", "Playground", click)
    await act("type in the state", "State", lambda box: box.insertPlainText("x"))
    await run("first run")
    await run("second run")
    if builtin:
        workspace.playground_requested.emit("model:builtin")
        await run("built-in model, first run")
        await run("built-in model, second run")
        await run("built-in model, cancel", cancel=True)
    window.close()
    await workspace.close()


def save_draft(questions, options):
    from covel_desktop.playground.draft import Draft, Option, QuestionDraft

    rows = [Option(name=f"option{n}", description=f"第 {n} 种做法") for n in range(options)]
    asked = [QuestionDraft(name=f"q{n}", instructions="?", options=rows) for n in range(questions)]
    Draft(state="我向守卫问路。", questions=asked).save()


def main():
    sys.setswitchinterval(0.001)
    builtin = BuiltinModel()
    application = QApplication([])
    application.setQuitOnLastWindowClosed(False)
    prepare_style(application)
    collect_on_this_thread(application)
    with instant_provider() as url, qasync.QEventLoop(application) as loop:
        for providers, questions, options in ((3, 3, 4), (200, 30, 8), (3, 1, 255)):
            print(f"{providers * 10} models; {questions} questions of {options} options")
            with tempfile.TemporaryDirectory() as scratch:
                os.environ["COVEL_DESKTOP_DATA"] = scratch
                connections = [
                    connection(f"p{p}", url, *(f"model-{10 * p + m}" for m in range(10)))
                    for p in range(providers)
                ]
                home = write_home(Path(scratch, "home"), connections=connections)
                save_draft(questions, options)
                model = builtin if questions == 3 and builtin.is_ready() else None
                loop.run_until_complete(exercise(application, home, model))


if __name__ == "__main__":
    main()
