"""Renaming a file over another, which Windows refuses while any program has either open."""

import time
from pathlib import Path

# Windows' "access denied" and "sharing violation".
_HELD_OPEN = (5, 32)
# A virus scanner opens each new file for a moment. These add up to about half a second.
_PAUSES = (0.01, 0.02, 0.04, 0.08, 0.16, 0.2)


def rename_over(source: Path, target: Path) -> Path:
    for pause in _PAUSES:
        try:
            return source.replace(target)
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _HELD_OPEN:
                raise
        time.sleep(pause)
    return source.replace(target)
