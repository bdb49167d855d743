"""Locks between processes. The system frees those of a process that has died."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from covel_desktop.contract.errors import CovelError
from covel_desktop.storage.failures import cannot_write


@contextmanager
def locked(path: Path, busy: Callable[[], Exception], seconds: float = 0.5) -> Iterator[None]:
    """Raises `busy()` if another still holds it after `seconds`. Any thread may release it."""
    # Too slow to import before the first paint.
    from filelock import FileLock, Timeout

    lock = FileLock(path, thread_local=False)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=seconds)
    except Timeout:
        raise busy() from None
    except OSError as error:
        raise cannot_write(path.parent, error) from None
    try:
        yield
    finally:
        lock.release()


def is_locked(path: Path) -> bool:
    """It holds a free lock for a moment, which is why `locked` waits a little by default."""
    try:
        if path.exists():
            with locked(path, BlockingIOError, seconds=0):
                pass
    except (CovelError, OSError) as error:
        return isinstance(error, BlockingIOError)
    return False
