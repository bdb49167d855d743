"""Handing the token to a script, whose output may end up in a log."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from covel_desktop.serve.relay.loops import port_lock
from covel_desktop.storage.atomic import save_file


@contextmanager
def token_file(url: str, token: str) -> Iterator[Path]:
    path = port_lock(url).with_suffix(".token")
    save_file(path, token.encode())
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)
