"""The model's files on disk. A file gets its real name only once its checksum has matched."""

import asyncio
import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from covel_desktop.builtin.manifest import Manifest, ModelFile, megabytes
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import listing, tr
from covel_desktop.storage.failures import cannot_read, cannot_write
from covel_desktop.storage.locks import locked
from covel_desktop.storage.renaming import rename_over

Progress = Callable[[int], None]
"""Told how many of the model's bytes are on disk."""

_CHUNK = 4 * 2**20


class NotInstalled(CovelError):
    """The model's files are missing or damaged, and need downloading."""


class ModelFolder:
    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path = path
        self.manifest = manifest

    def missing(self) -> list[ModelFile]:
        return [file for file in self.manifest.files if _size(self.path / file.name) != file.size]

    def bytes_present(self) -> int:
        lacking = sum(file.size - self.partial_size(file) for file in self.missing())
        return self.manifest.size - lacking

    def partial(self, file: ModelFile) -> Path:
        return self.path / f"{file.name}.part"

    def partial_size(self, file: ModelFile) -> int:
        size = _size(self.partial(file))
        return size if size <= file.size else 0

    @contextmanager
    def receiving(self) -> Iterator[None]:
        """Hold the folder for one writer, after making sure that the rest of the model fits."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            needed = self.manifest.size - self.bytes_present()
            if shutil.disk_usage(self.path).free < needed:
                raise CovelError(
                    tr(
                        "The model needs {size} MB free in {path}.",
                        size=megabytes(needed),
                        path=self.path,
                    ),
                    tr("The disk is full. Free some space and try again."),
                )
            with locked(self.path / "download.lock", _already_fetching, seconds=0):
                yield
        except OSError as error:
            raise cannot_write(self.path, error) from None

    async def accept(self, file: ModelFile) -> bool:
        """Give a finished partial file its real name, or delete it if it is not the right file."""
        partial = self.partial(file)
        if await asyncio.to_thread(_checksum, partial) != file.sha256:
            partial.unlink()
            return False
        self._mark_verified(rename_over(partial, self.path / file.name))
        return True

    async def copy_from(self, source: Path, progress: Progress) -> None:
        """Take the files from a folder that the user chose. That folder is only read."""
        absent = [file.name for file in self.missing() if not (source / file.name).is_file()]
        if absent:
            raise CovelError(
                tr("{path} lacks {names}.", path=source, names=listing(absent)),
                tr("Choose the folder that holds the files of {model}.", model=self.manifest.name),
            )
        with self.receiving():
            for file in self.missing():
                right_size = _size(source / file.name) == file.size
                if right_size:
                    await self._copy(source / file.name, file, progress)
                if not right_size or not await self.accept(file):
                    raise CovelError(
                        tr("{path} is damaged, or is from another model.", path=source / file.name),
                        tr("Download that file again."),
                    )

    def verify(self) -> None:
        """Raise unless the files are whole. One that has not changed is not hashed again."""
        for file in self.manifest.files:
            path = self.path / file.name
            if not _size(path) or _read_mark(path) == _stamp(path):
                continue
            try:
                if _checksum(path) == file.sha256:
                    self._mark_verified(path)
                else:
                    path.unlink()
            except OSError as error:
                raise cannot_read(path, error) from None
        if self.missing():
            raise NotInstalled(
                tr("The built-in model's files are missing or damaged."), tr("Download them again.")
            )

    async def _copy(self, source: Path, file: ModelFile, progress: Progress) -> None:
        try:
            original = source.open("rb")
        except OSError as error:
            raise cannot_read(source, error) from None
        with original, self.partial(file).open("wb") as copy:
            while chunk := await asyncio.to_thread(original.read, _CHUNK):
                await asyncio.to_thread(copy.write, chunk)
                progress(self.bytes_present())

    def _mark_verified(self, path: Path) -> None:
        # Without the mark, the only cost is hashing again.
        with suppress(OSError):
            _mark_of(path).write_bytes(_stamp(path))


def _already_fetching() -> CovelError:
    return CovelError(
        tr("Another copy of this app is already fetching the model."), tr("Wait for it to finish.")
    )


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _stamp(path: Path) -> bytes:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}".encode()


def _mark_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.verified")


def _read_mark(path: Path) -> bytes | None:
    return _mark_of(path).read_bytes() if _mark_of(path).is_file() else None
