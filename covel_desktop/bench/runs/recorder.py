"""Writing a run's attempts on a thread of its own, within a twentieth of a second."""

import threading
from collections import deque
from collections.abc import Callable

from covel_desktop.bench.runs.records import Record
from covel_desktop.bench.runs.store import insert
from covel_desktop.contract.errors import CovelError
from covel_desktop.storage.database import database

_FLUSH_SECONDS = 0.03


class Recorder:
    """A later record with the same `id` replaces the earlier one."""

    def __init__(self, on_failure: Callable[[CovelError], object]) -> None:
        self._waiting: deque[Record] = deque()
        self.add = self._waiting.append
        self.failure: CovelError | None = None
        self._on_failure = on_failure
        self._unwritten: dict[int, Record] = {}
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._write_until_closed, name="bench-recorder")
        self._thread.start()

    def close(self) -> None:
        """Afterwards all is stored, unless there is a `failure`."""
        self._closing.set()
        self._thread.join()
        if self.failure:
            # Those answers were paid for, and the trouble may have passed.
            self.failure = None
            self._write_until_closed()

    def _write_until_closed(self) -> None:
        try:
            with database() as connection:
                # A commit then survives the app's death, without waiting for the disk.
                connection.execute("PRAGMA synchronous = NORMAL")
                is_last = False
                while not is_last:
                    is_last = self._closing.wait(_FLUSH_SECONDS)
                    for _ in range(len(self._waiting)):
                        record = self._waiting.popleft()
                        self._unwritten[record.id] = record
                    insert(connection, "bench_calls", [*self._unwritten.values()])
                    self._unwritten.clear()
        except CovelError as error:
            self.failure = error
            self._on_failure(error)
