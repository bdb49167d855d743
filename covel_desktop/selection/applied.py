"""Which policies are applied to a home, and what each replaced. The first screen reads this."""

from pathlib import Path
from typing import Any

from covel_desktop.contract.shapes import (
    ANYTHING,
    TEXT,
    fields,
    list_of,
    map_of,
    number,
    one_of,
    or_null,
    validator,
)
from covel_desktop.home.models import Model
from covel_desktop.storage.folders import home_data_folder
from covel_desktop.storage.records import load_record, save_record

Switch = dict[str, Any]

_FORMAT = 1
_KEPT = 20
_CALLED = list_of(TEXT)
_SETTING = fields(
    {
        "binding": or_null(map_of(ANYTHING)),
        "reasoningEffort": ANYTHING,
        "fallback": TEXT,
        "absentEntries": list_of(TEXT),
    },
    {"model": or_null(_CALLED), "isInToml": one_of(True, False)},
)
_SWITCH = fields(
    {
        "policy": TEXT,
        "at": number(),
        "primary": _CALLED,
        "compatible": list_of(_CALLED),
        "version": TEXT,
        "seenVersion": TEXT,
        "retestAt": or_null(number()),
        "before": _SETTING,
    },
    {},
    "allow",
)
_validate = validator(fields({"format": one_of(_FORMAT), "purposes": map_of(list_of(_SWITCH))}, {}))


def called(model: Model) -> list[str]:
    return [model.provider_id or model.provider, model.model_id, model.protocol]


def read_switches(home_folder: Path) -> dict[str, list[Switch]]:
    """By purpose, the oldest first. The last is in force."""
    saved = load_record(_path(home_folder), _validate)
    return saved["purposes"] if saved else {}


def save_switches(home_folder: Path, purpose: str, switches: list[Switch]) -> None:
    every = read_switches(home_folder) | {purpose: switches[-_KEPT:]}
    kept = {name: some for name, some in every.items() if some}
    save_record(_path(home_folder), {"format": _FORMAT, "purposes": kept})


def note_version(home_folder: Path, model: Model, version: str) -> None:
    """The health check sends nothing, so it knows a version only from the last call that saw it."""
    for purpose, (*earlier, last) in read_switches(home_folder).items():
        if version and last["primary"] == called(model) and last["seenVersion"] != version:
            save_switches(home_folder, purpose, [*earlier, last | {"seenVersion": version}])


def _path(home_folder: Path) -> Path:
    return home_data_folder("policies", home_folder) / "applied.json"
