"""A home's files from before each change, and what it made of them, in our own data folder."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from covel_desktop.contract.shapes import TEXT, fields, list_of, map_of, one_of, or_null, validator
from covel_desktop.home.files import LLM_TOML, SETTINGS_JSON, HomeFile
from covel_desktop.home.history.masks import Masks
from covel_desktop.home.snapshot import Home
from covel_desktop.storage.atomic import write_atomically
from covel_desktop.storage.folders import home_data_folder
from covel_desktop.storage.records import load_record

KEPT = 100

Texts = Mapping[str, str | None]
"""By file name, with keys masked. None for a file that did not exist."""

_FORMAT = 1
_STAMP = "%Y%m%d-%H%M%S-%f"
_COPIES = {SETTINGS_JSON: "settings-{}.json", LLM_TOML: "llm-{}.toml"}
_RECORD = "change-{}.json"
_NAME = re.compile(r"(?:settings|llm|change)-(\d{8}-\d{6}-\d{6})\.(?:json|toml)")
_validate = validator(
    fields(
        {
            "format": one_of(_FORMAT),
            "description": TEXT,
            "keys": list_of(TEXT),
            "created": list_of(TEXT),
            "after": map_of(or_null(TEXT)),
        },
        {},
    )
)


@dataclass(frozen=True, repr=False)
class Backup:
    stamp: str
    description: str
    """Empty for a bare copy, of which nothing else is known."""
    keys: list[str]
    """The variables whose keys changed. keys.env itself is never copied."""
    before: Texts
    changed: Texts

    @property
    def time(self) -> str:
        return _moment(self.stamp).astimezone().strftime("%Y-%m-%d %H:%M:%S")

    @property
    def after(self) -> Texts:
        return {**self.before, **self.changed}


def backup_folder(home_folder: Path) -> Path:
    return home_data_folder("backups", home_folder)


def back_up(description: str, before: Home, after: Home, masks: Masks) -> str:
    """Returns the backup's stamp."""
    folder, secrets = backup_folder(before.folder), before.keys.secrets | after.keys.secrets
    # A clock that was set back must not put the newest change first in line to be dropped.
    moments = [_moment(stamp) + timedelta(microseconds=1) for stamp in _stamps(folder)[-1:]]
    stamp = max([datetime.now(UTC), *moments]).strftime(_STAMP)

    def masked(file: HomeFile) -> str | None:
        return None if file.content is None else masks.hide(file.legible_text, secrets)

    record = {
        "format": _FORMAT,
        "description": after.hide_keys(before.hide_keys(description)),
        "keys": _changed_variables(before, after),
        "created": [n for n in _COPIES if before.files[n] == HomeFile(n)],
        "after": {n: masked(after.files[n]) for n in _COPIES if after.files[n] != before.files[n]},
    }
    try:
        for name, pattern in _COPIES.items():
            if (text := masked(before.files[name])) is not None:
                content = text.encode(errors="surrogateescape")
                write_atomically(folder / pattern.format(stamp), content)
        write_atomically(folder / _RECORD.format(stamp), json.dumps(record).encode())
    except OSError:
        discard(before.folder, stamp)
        raise
    return stamp


def discard(home_folder: Path, stamp: str) -> None:
    folder = backup_folder(home_folder)
    for pattern in (_RECORD, *_COPIES.values()):
        (folder / pattern.format(stamp)).unlink(missing_ok=True)


def discard_oldest(home_folder: Path) -> None:
    for stamp in _stamps(backup_folder(home_folder))[:-KEPT]:
        discard(home_folder, stamp)


def read_backups(home_folder: Path) -> Iterator[Backup]:
    """Newest first."""
    folder = backup_folder(home_folder)
    for stamp in reversed(_stamps(folder)):
        record = load_record(folder / _RECORD.format(stamp), _validate) or {}
        before: dict[str, str | None] = dict.fromkeys(record.get("created", ()))
        for name, pattern in _COPIES.items():
            if (copy := folder / pattern.format(stamp)).is_file():
                before[name] = copy.read_bytes().decode(errors="surrogateescape")
        description, keys = record.get("description", ""), record.get("keys", [])
        yield Backup(stamp, description, keys, before, record.get("after", {}))


def _stamps(folder: Path) -> list[str]:
    names = (_NAME.fullmatch(path.name) for path in folder.glob("*"))
    return sorted({name[1] for name in names if name})


def _moment(stamp: str) -> datetime:
    day, time, microseconds = stamp.split("-")
    return datetime.fromisoformat(f"{day}T{time}.{microseconds}Z")


def _changed_variables(before: Home, after: Home) -> list[str]:
    old, new = (
        {*home.keys_file.keys.items(), *home.keys.records.keyring.items()}
        for home in (before, after)
    )
    return sorted({variable for variable, _ in old ^ new})
