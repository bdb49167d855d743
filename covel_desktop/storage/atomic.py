"""Replacing files whole or not at all."""

import os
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
            temporaries[path] = folder / f".{path.name}.{os.urandom(4).hex()}.tmp"
            with open(temporaries[path], "xb", opener=_private) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())

        def commit(path: Path) -> None:
            temporaries[path].replace(path.resolve())

        yield commit
    finally:
        for temporary in temporaries.values():
            temporary.unlink(missing_ok=True)


def _private(path: str, flags: int) -> int:
    """The mode that the game gives its files."""
    return os.open(path, flags, 0o600)


def write_atomically(path: Path, content: bytes) -> None:
    with staged({path: content}) as commit:
        commit(path)
