"""What we remember about a home's keys. Each is known only by a fingerprint."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from covel_desktop.contract.jsontext import pretty_json
from covel_desktop.contract.shapes import TEXT, fields, list_of, map_of, one_of, validator
from covel_desktop.storage.folders import home_data_folder
from covel_desktop.storage.records import load_record, save_record

_FORMAT = 1
_validate_origins = validator(
    fields({"format": one_of(_FORMAT), "origins": map_of(list_of(TEXT))}, {})
)
_validate_index = validator(fields({"format": one_of(_FORMAT), "keyring": map_of(TEXT)}, {}))


@dataclass(frozen=True)
class KeyRecords:
    keyring: Mapping[str, str]
    """The fingerprint of each variable that the keyring holds, so that none asks it in vain."""
    origins: Mapping[str, list[str]]
    """Where each fingerprint's key may go."""


def fingerprint(variable: str, key: str) -> str:
    return hashlib.sha256(f"{variable}={key}".encode(errors="replace")).hexdigest()[:16]


def read_records(folder: Path) -> KeyRecords:
    index = load_record(keyring_index_path(folder), _validate_index) or {}
    return KeyRecords(index.get("keyring", {}), _read_origins(folder))


def remember_origins(folder: Path, origins: Mapping[str, list[str]]) -> None:
    """Add to what is saved."""
    saved = _read_origins(folder)
    merged = saved | {m: sorted({*saved.get(m, ()), *more}) for m, more in origins.items()}
    if merged != saved:
        save_record(_origins_path(folder), {"format": _FORMAT, "origins": merged})


def keyring_index_path(folder: Path) -> Path:
    return home_data_folder("keys", folder) / "keyring.json"


def render_keyring_index(keyring: Mapping[str, str]) -> bytes:
    return pretty_json({"format": _FORMAT, "keyring": keyring}).encode()


def _origins_path(folder: Path) -> Path:
    return home_data_folder("keys", folder) / "origins.json"


def _read_origins(folder: Path) -> dict[str, list[str]]:
    saved = load_record(_origins_path(folder), _validate_origins)
    return saved["origins"] if saved else {}
