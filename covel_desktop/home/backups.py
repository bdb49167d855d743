"""Copies of settings.json from before each change, kept in our own data folder."""

import re
import zlib
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from covel_desktop.contract.jsontext import pretty_json
from covel_desktop.contract.redaction import HIDDEN, hide_credentials
from covel_desktop.home.snapshot import Home
from covel_desktop.storage.atomic import write_atomically
from covel_desktop.storage.folders import data_folder

KEPT = 100
_PATTERN = "settings-*.json"
_SECRET_NAME = re.compile(
    r"(api[_-]?key|secret|password|(api|auth|access)[_-]?token)$", re.IGNORECASE
)


def backup_folder(home_folder: Path) -> Path:
    return data_folder() / "backups" / f"{zlib.crc32(bytes(home_folder.resolve())):08x}"


def has_backups(home_folder: Path) -> bool:
    return any(backup_folder(home_folder).glob(_PATTERN))


def back_up_settings(home: Home) -> None:
    """keys.env is never copied, and any key that strayed into the settings is left out."""
    folder = backup_folder(home.folder)
    text = pretty_json(_without_secrets(home.settings.document, home)) + "\n"
    name = f"settings-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.json"
    write_atomically(folder / name, text.encode(errors="backslashreplace"))
    for old in sorted(folder.glob(_PATTERN))[:-KEPT]:
        old.unlink()


def _without_secrets(value: Any, home: Home, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _without_secrets(member, home, key) for key, member in value.items()}
    if isinstance(value, list):
        return [_without_secrets(member, home, name) for member in value]
    if isinstance(value, str):
        return HIDDEN if _SECRET_NAME.search(name) else hide_credentials(home.hide_keys(value))
    return value
