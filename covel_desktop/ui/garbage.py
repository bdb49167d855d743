"""Garbage collection on the window's own thread.

Python collects cycles on whichever thread happens to allocate. A Qt object that dies on a worker
thread leaves its timers behind, and the next one to fire crashes the process.
"""

import gc

from PySide6.QtCore import QObject, QTimer

_CHECK_EVERY_MILLISECONDS = 250


def collect_on_this_thread(owner: QObject) -> None:
    gc.disable()
    # What exists by now lives as long as the app, so no collection need walk it again.
    gc.freeze()
    timer = QTimer(owner, interval=_CHECK_EVERY_MILLISECONDS)
    timer.timeout.connect(_collect_if_due)
    timer.start()


def _collect_if_due() -> None:
    due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    if due[0]:
        gc.collect(max(generation for generation, is_due in enumerate(due) if is_due))
