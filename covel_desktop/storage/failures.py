"""File-system failures in words that say what to do."""

import errno
import os
from pathlib import Path

from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import mark, tr

_NOT_ALLOWED = mark("It is read-only, not yours, or held open by another program.")
_REASONS = {
    errno.ENOENT: mark("It does not exist."),
    errno.ENOSPC: mark("The disk is full. Free some space and try again."),
    errno.EISDIR: mark("It is a folder, not a file."),
    errno.EACCES: _NOT_ALLOWED,
    errno.EPERM: _NOT_ALLOWED,
    errno.EROFS: _NOT_ALLOWED,
}


def cannot_read(path: Path, error: OSError) -> CovelError:
    if error.errno == errno.EACCES and os.path.isdir(path):  # noqa: PTH112 - never raises
        # How Windows reports opening a folder.
        error = OSError(errno.EISDIR, "")
    return CovelError(tr("Could not read {path}.", path=path), reason(error))


def cannot_write(path: Path, error: OSError) -> CovelError:
    return CovelError(tr("Could not save in {path}.", path=path), reason(error))


def reason(error: OSError) -> str:
    known = _REASONS.get(error.errno or 0)
    return tr(known) if known else error.strerror or type(error).__name__
