"""Ways out of a rejected file that lose something, and so always ask first."""

import re
from typing import Any

from pydantic_core import from_json

from covel_desktop.contract.errors import Place
from covel_desktop.contract.validation import dotted
from covel_desktop.health.repairs.repair import intended_text
from covel_desktop.home.editing import Edit, Operation
from covel_desktop.home.files import LLM_TOML, SETTINGS_JSON, HomeFile
from covel_desktop.home.history.backups import read_backups
from covel_desktop.home.history.going_back import restore
from covel_desktop.home.history.masks import Masks
from covel_desktop.home.llm_toml import parse_llm_toml
from covel_desktop.home.settings_file import (
    empty_document,
    entry_faults,
    highest_revision,
    parse_settings,
)
from covel_desktop.home.settings_schema import BINDINGS, CONNECTIONS, Json
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import listing, sentences, tr

_MOST_NAMED = 8


def last_good_version(home: Home, name: str, masks: Masks) -> Operation | None:
    """The newest backup of this one file that the game accepts."""
    for backup in read_backups(home.folder):
        for text in filter(None, (backup.after.get(name), backup.before.get(name))):
            file = HomeFile(name, text.encode(errors="surrogateescape"))
            parsed = (
                parse_llm_toml(file, home.variables) if name == LLM_TOML else parse_settings(file)
            )
            if not parsed.rejections:
                return _restoring(name, text, backup.time, masks)
    return None


def _restoring(name: str, text: str, time: str, masks: Masks) -> Operation:
    going_back = restore({name: text}, tr("Went back to the version of {time}", time=time), masks)

    def apply(edit: Edit) -> None:
        going_back.apply(edit)
        edit.ask_last(
            tr("{file} goes back to how it was at {time}.", file=name, time=time),
            tr("What has been changed in it since is kept only in the history."),
            tr("Go back"),
        )

    return Operation(going_back.description, apply, goes_back=True)


def rescue_settings() -> Operation:
    """The game would discard far more: a whole entry, or the whole file."""

    def apply(edit: Edit) -> None:
        file = edit.home.files[SETTINGS_JSON]
        entries = _readable_entries(intended_text(file) or "")
        dropped = [name for name in entries if name.startswith("keys.")]
        entries = {name: value for name, value in entries.items() if name not in dropped}
        while faults := entry_faults(entries):
            dropped.append(dotted(_drop(entries, faults[0][0])))
        refs = [
            model["ref"].strip() for one in entries.get(CONNECTIONS, []) for model in one["models"]
        ]
        for purpose, binding in list(entries.get(BINDINGS, {}).items()):
            if "modelRef" in binding and binding["modelRef"].strip() not in refs:
                dropped.append(dotted(_drop(entries, (BINDINGS, purpose))))
        edit.settings_document = empty_document() | {
            "revision": highest_revision(file),
            "entries": entries,
        }
        counts = {"settings": len(entries), "models": len(refs)}
        edit.ask_last(
            sentences(
                tr("Settings that can be kept: {settings}, with local models: {models}.", **counts),
                tr("Left out: {places}.", places=listing(dropped, _MOST_NAMED)) if dropped else "",
            ),
            tr(
                "Whatever cannot be read is lost too. "
                "The damaged file is backed up first, without keys."
            ),
            tr("Keep what is readable"),
        )

    return Operation(tr("Rescued settings.json"), apply)


def _readable_entries(text: str) -> Json:
    """Those before the first fault in the text."""
    for _ in range(2):
        try:
            document = from_json(text, allow_partial=True, allow_inf_nan=False)
        except ValueError as error:
            line = re.search(r"line (\d+)", str(error))
            text = "\n".join(text.split("\n")[: int(line[1]) - 1 if line else 0])
        else:
            entries = document.get("entries") if isinstance(document, dict) else None
            return entries if isinstance(entries, dict) else {}
    return {}


def _drop(entries: Json, place: Place) -> Place:
    """Remove the model, provider or purpose that the fault is in, and return its place."""
    is_in_model = place[0] == CONNECTIONS and place[2:3] == ("models",) and len(place) > 3
    place = place[: 4 if is_in_model else 2]
    holder: Any = entries
    for step in place[:-1]:
        holder = holder[step]
    del holder[place[-1]]
    return place
