"""A file that another program holds, as on Windows. A mode would not stop root."""

import errno
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch


@contextmanager
def held_open(name):
    read_bytes = Path.read_bytes

    def refusing(path):
        if path.name == name and path.exists():
            raise PermissionError(errno.EACCES, "held open")
        return read_bytes(path)

    with patch.object(Path, "read_bytes", refusing):
        yield
