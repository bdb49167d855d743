"""One window for each home. A second start knocks, and the first comes forward."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from covel_desktop.storage.folders import home_data_folder

_PATIENCE_SECONDS = 10
_RETRY_SECONDS = 0.05


class Instance:
    def __init__(self, home: Path) -> None:
        self._folder = home_data_folder("windows", home)
        self._knock = self._folder / "knock"
        self._held: BinaryIO | None = None

    def claim(self) -> bool:
        """False if another window has this home; it has then been asked to come forward."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._held = (self._folder / "lock").open("ab")
            if _try_lock(self._held) or self._outwait_holder(self._held):
                self.was_knocked()
                return True
        except OSError:
            # A data folder that cannot hold a lock must not keep the window shut.
            return True
        self.release()
        return False

    def release(self) -> None:
        if self._held:
            self._held.close()

    def was_knocked(self) -> bool:
        """Since the last time that this was asked."""
        with suppress(OSError):
            self._knock.unlink()
            return True
        return False

    def _outwait_holder(self, lock: BinaryIO) -> bool:
        """A window that is closing does not answer, and soon lets go."""
        _share_foreground()
        self._knock.touch()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._knock.exists() and time.monotonic() < deadline:
            if _try_lock(lock):
                return True
            time.sleep(_RETRY_SECONDS)
        return False


def _try_lock(file: BinaryIO) -> bool:
    """The system frees a dead process's lock. `filelock` is too slow to import at launch."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def _share_foreground() -> None:
    """Windows lets a program come forward only if the one in front allows it."""
    if sys.platform == "win32":
        import ctypes

        any_process = -1
        ctypes.windll.user32.AllowSetForegroundWindow(any_process)
