"""Building many widgets over several frames, so that the window keeps responding."""

import time
from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer

# Laying out and painting what a slice made takes a few times longer than making it.
_SLICE_SECONDS = 0.006


class Gradual(QObject):
    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self._steps: Iterator[object] = iter(())
        self._timer = QTimer(self, singleShot=True, interval=1)
        self._timer.timeout.connect(self._advance)

    def start(self, steps: Iterator[object]) -> None:
        """Take the first steps now and the rest soon. Earlier unfinished work is dropped."""
        self._steps = steps
        self._advance()

    def start_soon(self, steps: Iterator[object]) -> None:
        """For when this frame has had enough to do."""
        self._steps = steps
        self._timer.start()

    def finish(self) -> None:
        for _ in self._steps:
            pass

    def _advance(self) -> None:
        deadline = time.perf_counter() + _SLICE_SECONDS
        for _ in self._steps:
            if time.perf_counter() > deadline:
                self._timer.start()
                return
