"""Time from starting the process to a painted window, beside an empty QMainWindow.

python -m tests.benchmarks.launch      (needs a display)
"""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.settings import write_large_home
from tests.support.homes import SAMPLE_HOME

ROUNDS = 31
WATCH = """
import os, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
app = QApplication([])
def leave_once_painted():
    for window in app.topLevelWidgets():
        if isinstance(window, QMainWindow) and window.windowHandle().isExposed():
            window.repaint()
            os.write(1, b"painted\\n")
            os._exit(0)
timer = QTimer(interval=1)
timer.timeout.connect(leave_once_painted)
timer.start()
"""
EMPTY = WATCH + "window = QMainWindow(); window.show(); app.exec()"
# The watcher needs Qt, so the app's own imports are done before it, in the app's own order.
OURS = f"""
import gc; gc.disable()
import covel_desktop.cli.arguments, covel_desktop.ui.application
{WATCH}
from covel_desktop.__main__ import main; main(["--home", sys.argv[1]])
"""


def seconds(program, home):
    with tempfile.TemporaryDirectory() as data:
        environment = os.environ | {"COVEL_DESKTOP_DATA": data}
        started = time.perf_counter()
        command = [sys.executable, "-c", program, home]
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline() == b"painted\n"
            return time.perf_counter() - started


def main():
    compileall.compile_dir(Path(__file__).parents[2] / "covel_desktop", quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        large = write_large_home(Path(scratch), 200, 30)
        runs = ((EMPTY, ""), (OURS, SAMPLE_HOME), (OURS, large))
        rounds = [[seconds(*run) for run in runs] for _ in range(ROUNDS)]
    empty, *ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"empty window {empty:.3f} s")
    for label, taken in zip(("sample home", "2,000 models"), ours, strict=True):
        print(f"{label} {taken:.3f} s; {taken / empty:.2f}x")


if __name__ == "__main__":
    main()
