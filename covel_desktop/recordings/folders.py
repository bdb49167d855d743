"""Replaying every fixture in some folders."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr
from covel_desktop.recordings.reading import read_fixture
from covel_desktop.recordings.recording import Json
from covel_desktop.recordings.replay import Replayed, replay
from covel_desktop.recordings.writing import SUFFIX
from covel_desktop.storage.failures import cannot_read

_SUFFIXES = (SUFFIX, ".jsonl")


@dataclass(frozen=True)
class Checked:
    path: Path
    replayed: Replayed | None
    """None if the file could not be read."""
    problem: str

    @property
    def passes(self) -> bool:
        return not self.problem

    def to_json(self) -> Json:
        about = {"file": str(self.path), "passed": self.passes, "problem": self.problem or None}
        if self.replayed is None:
            return about
        recording = self.replayed.recording
        return about | {
            "provider": recording.provider,
            "protocol": recording.protocol,
            "model": recording.model,
            "simulated": recording.is_simulated,
            "expected": recording.expected.to_json(),
            "actual": self.replayed.actual.to_json(),
            "requestChange": self.replayed.request_change or None,
        }


def replay_paths(paths: Sequence[Path]) -> list[Checked]:
    """It blocks. A bad file fails alone; a folder with no fixture raises, lest it seem to pass."""
    files = dict.fromkeys(file for path in paths for file in _fixtures_at(path))
    return [*map(_check, files)]


def _fixtures_at(path: Path) -> list[Path]:
    if not os.path.isdir(path):  # noqa: PTH112 - never raises
        return [path]
    if not (found := sorted(_walk(path))):
        raise CovelError(tr("{path} holds no fixture ({suffix}).", path=path, suffix=SUFFIX))
    return found


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise cannot_read(Path(error.filename), error)

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in names:
            if name.lower().endswith(_SUFFIXES) and not name.startswith("."):
                yield Path(parent, name)


def _check(path: Path) -> Checked:
    try:
        replayed = replay(read_fixture(path))
    except CovelError as error:
        return Checked(path, None, error.message)
    return Checked(path, replayed, replayed.mismatch)
