"""Whether a user is new, and the folder that becomes their home."""

import os
from pathlib import Path

from covel_desktop.home.files import FILE_NAMES, LLM_TOML, HomeFile
from covel_desktop.home.snapshot import Home
from covel_desktop.storage.failures import cannot_write
from covel_desktop.storage.folders import data_folder
from covel_desktop.storage.preferences import Preferences

# Releases before the welcome left one of these behind once they had been used.
_SIGNS_OF_USE = ("draft.json", "covel-desktop.sqlite3", "backups")


def needs_welcome(home: Home, preferences: Preferences) -> bool:
    is_set_up = (
        home.files[LLM_TOML] != HomeFile(LLM_TOML)
        or home.settings.models.connections
        or home.settings.rejections
        or home.keys_file.keys
    )
    if is_set_up or preferences.was_welcomed:
        return False
    return not _holds_any(data_folder(), _SIGNS_OF_USE)


def create_home(folder: Path) -> None:
    """Only the folder: the game and the app each write a file once they need it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(folder, error) from None


def home_within(picked: Path) -> Path:
    """A file dialog may hide `.covel`, so the folder that holds it stands for it."""
    is_parent = not has_covel_files(picked) and _holds_any(picked, (".covel",))
    return picked / ".covel" if is_parent else picked


def has_covel_files(folder: Path) -> bool:
    return _holds_any(folder, FILE_NAMES)


def _holds_any(folder: Path, names: tuple[str, ...]) -> bool:
    return any(os.path.exists(folder / name) for name in names)  # noqa: PTH110 - never raises
