"""Where our own data lives. None of it goes into Covel's home."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    chosen = os.environ.get("COVEL_DESKTOP_DATA")
    if chosen:
        return Path(chosen).expanduser()
    return platformdirs.user_data_path("covel-desktop", appauthor=False)
