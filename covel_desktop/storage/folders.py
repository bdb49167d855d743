"""Where our own data lives. None of it goes into Covel's home."""

import os
import zlib
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    chosen = os.environ.get("COVEL_DESKTOP_DATA")
    if chosen:
        return Path(chosen).expanduser()
    return platformdirs.user_data_path("covel-desktop", appauthor=False)


def home_data_folder(subject: str, home: Path) -> Path:
    """What we keep on this subject for one Covel home."""
    return data_folder() / subject / f"{zlib.crc32(bytes(home.resolve())):08x}"
