"""Handing the token to a script, whose output may end up in a log."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from covel_desktop.serve.relay.loops import port_lock
from covel_desktop.storage.atomic import write_atomically
from covel_desktop.storage.failures import cannot_write


@contextmanager
def token_file(url: str, token: str) -> Iterator[Path]:
    path = port_lock(url).with_suffix(".token")
    try:
        write_atomically(path, token.encode())
    except OSError as error:
        raise cannot_write(path.parent, error) from None
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)
