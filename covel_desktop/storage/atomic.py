"""Replacing files whole or not at all."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def staged(contents: Mapping[Path, bytes]) -> Iterator[Callable[[Path], None]]:
    """Write each file beside its destination, and yield a function that renames one into place.

    A full disk therefore fails before any file has changed.
    """
    temporaries: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            # Following a symlink first keeps it a symlink.
            folder = path.resolve().parent
            folder.mkdir(parents=True, exist_ok=True)
            # mkstemp's mode is 0600, which is also what the game gives its files.
            handle, name = tempfile.mkstemp(dir=folder, prefix=f".{path.name}.", suffix=".tmp")
            temporaries[path] = Path(name)
            with os.fdopen(handle, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())

        def commit(path: Path) -> None:
            temporaries[path].replace(path.resolve())

        yield commit
    finally:
        for temporary in temporaries.values():
            temporary.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with staged({path: content}) as commit:
        commit(path)
