"""Replacing a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from covel_desktop.storage.failures import cannot_write
from covel_desktop.storage.renaming import rename_over

_TEMPORARY_SUFFIX = ".covel-desktop-tmp"


def stage(path: Path, content: bytes, *, is_private: bool = True) -> Path:
    """Write the content beside its destination, ready to be renamed into place."""
    # Following a symlink first keeps it a symlink.
    target = path.resolve()
    temporary = _beside(target)
    try:
        with open(temporary, "xb", opener=_private if is_private else None) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        # Windows has only a read-only mark, which would keep this file from being cleaned up.
        if not is_private and target.exists() and os.name != "nt":
            temporary.chmod(target.stat().st_mode)
    except BaseException:
        if temporary.exists():
            temporary.unlink()
        raise
    return temporary


def _beside(target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.with_name(f".{target.name}.{os.urandom(4).hex()}{_TEMPORARY_SUFFIX}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """For large content: what is written to the path that it yields takes the file's place."""
    temporary = _beside(path.resolve())
    try:
        yield temporary
        rename_over(temporary, path.resolve())
    finally:
        temporary.unlink(missing_ok=True)


def remove_leftovers(folder: Path) -> None:
    """Of a process that was killed. They may hold keys."""
    for leftover in folder.glob(f".*{_TEMPORARY_SUFFIX}"):
        leftover.unlink(missing_ok=True)


def _private(path: str, flags: int) -> int:
    """The mode that the game gives its files."""
    return os.open(path, flags, 0o600)


def save_file(path: Path, content: bytes, *, is_private: bool = True) -> None:
    """`write_atomically`, with a failure in words for the user."""
    try:
        write_atomically(path, content, is_private=is_private)
    except OSError as error:
        raise cannot_write(path.parent, error) from None


def write_atomically(path: Path, content: bytes, *, is_private: bool = True) -> None:
    """A file that is the user's to share gets the usual mode, or keeps the one that it has."""
    temporary = stage(path, content, is_private=is_private)
    try:
        rename_over(temporary, path.resolve())
    finally:
        temporary.unlink(missing_ok=True)
