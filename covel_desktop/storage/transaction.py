"""Replacing several files as one change, which a later run finishes if this one is killed."""

import json
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from covel_desktop.storage.atomic import stage, write_atomically
from covel_desktop.storage.records import load_record
from covel_desktop.storage.renaming import rename_over


class _Step(NamedTuple):
    target: str
    staged: str
    is_deletion: bool
    old_version: str

    def take(self) -> None:
        if self.is_deletion:
            Path(self.target).unlink(missing_ok=True)
            Path(self.staged).unlink()
        else:
            rename_over(Path(self.staged), Path(self.target))


def replace_together(
    contents: Mapping[Path, bytes | None], journal: Path, may_proceed: Callable[[], bool]
) -> bool:
    """Replace the files in order; None deletes one. False if `may_proceed` said no.

    Everything is written before anything is renamed, so a full disk changes nothing.
    """
    with ExitStack() as cleanup:
        steps = []
        for path, content in contents.items():
            staged = stage(path, content or b"")
            cleanup.callback(staged.unlink, missing_ok=True)
            steps.append(_Step(str(path.resolve()), str(staged), content is None, _version(path)))
        if len(steps) > 1:
            cleanup.callback(journal.unlink, missing_ok=True)
            write_atomically(journal, json.dumps(steps).encode())
        if not may_proceed():
            return False
        _take_all_or_none(steps)
    return True


def finish_interrupted(journal: Path) -> None:
    steps = load_record(journal, lambda saved: [_Step(*step) for step in saved]) or []
    left = [step for step in steps if Path(step.staged).exists()]
    is_untouched = all(_version(Path(step.target)) == step.old_version for step in left)
    # One that had not begun is dropped, and so is one that would overwrite another program's edit.
    if len(left) < len(steps) and is_untouched:
        for step in left:
            step.take()
    journal.unlink(missing_ok=True)


def _take_all_or_none(steps: list[_Step]) -> None:
    with ExitStack() as rollback:
        for step in steps[:-1]:
            target = Path(step.target)
            old = target.read_bytes() if target.exists() else None
            step.take()
            rollback.callback(_put_back, target, old)
        # Windows refuses to replace a file that another program holds open.
        steps[-1].take()
        rollback.pop_all()


def _put_back(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink()
    else:
        write_atomically(path, content)


def _version(path: Path) -> str:
    if not path.exists():
        return ""
    status = path.stat()
    return f"{status.st_mtime_ns} {status.st_size}"
