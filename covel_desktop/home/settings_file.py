"""settings.json: connections, bindings and overrides, among all the game's other preferences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from pydantic_core import ValidationError

from covel_desktop.contract.errors import CovelError, Place
from covel_desktop.contract.jsontext import JsonError, json_lines, parse_json, pretty_json
from covel_desktop.contract.problems import Flaw, Problem
from covel_desktop.contract.validation import dotted, findings
from covel_desktop.home.files import HomeFile
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.home.settings_schema import (
    CONNECTIONS,
    SCHEMA_VERSION,
    Connection,
    ModelSettings,
    validate_entries,
    validate_envelope,
)
from covel_desktop.i18n import sentences, tr


@dataclass(frozen=True)
class SettingsFile:
    document: dict[str, Any] = field(repr=False)
    """The whole JSON, unknown parts included."""
    models: ModelSettings
    """What the game keeps of the model entries."""
    rejections: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    """Any of these, like any rejection, makes the file read-only for us."""

    @property
    def entries(self) -> dict[str, Any]:
        entries: dict[str, Any] = self.document["entries"]
        return entries


def empty_document() -> dict[str, Any]:
    return {"schemaVersion": SCHEMA_VERSION, "revision": 0, "savedAt": "", "entries": {}}


def parse_settings(file: HomeFile) -> SettingsFile:
    try:
        document = _parse_document(file)
    except CovelError as error:
        effect = tr("If Covel starts before this is mended, it resets every setting.")
        offset = error.offset if isinstance(error, JsonError) else None
        line = None if offset is None else file.text.count("\n", 0, offset) + 1
        why = sentences(tr("This is not valid JSON."), error.advice) if line else error.message
        rejection = file.error(sentences(why, effect), line, flaw=Flaw.REJECTED)
        return SettingsFile(empty_document(), validate_entries({}), [rejection])

    entries = document["entries"]
    rejections = []
    models, faults = _validate(entries)
    for place, finding in faults:
        effect = tr(
            "If Covel starts before this is mended, it deletes all of {entry}.", entry=place[0]
        )
        text = tr("{place}: {text}", place=dotted(place), text=finding)
        line = settings_line(file, *place)
        rejections.append(file.error(sentences(text, effect), line, flaw=Flaw.REJECTED))
    for name in filter(lambda name: name.startswith("keys."), entries):
        text = tr(
            "Covel refuses the file while it has an entry starting “keys.”. Remove that entry."
        )
        rejections.append(file.error(text, settings_line(file, name), flaw=Flaw.REJECTED))
    if faults or models is None:
        dropped = {place[0] for place, _ in faults}
        models = validate_entries({n: v for n, v in entries.items() if n not in dropped})
    return SettingsFile(document, models, rejections, list(_warnings(file, document)))


def entry_faults(entries: dict[str, Any]) -> list[tuple[Place, str]]:
    return _validate(entries)[1]


def _validate(entries: dict[str, Any]) -> tuple[ModelSettings | None, list[tuple[Place, str]]]:
    try:
        models = validate_entries(entries)
    except ValidationError as error:
        return None, list(findings(error))
    return models, list(_repeats(models.connections))


def highest_revision(file: HomeFile) -> int:
    """Even in a damaged file. A running game must get a number that it has not seen."""
    return max(map(int, re.findall(r'"revision"\s*:\s*(\d{1,15})', file.legible_text)), default=0)


def settings_line(file: HomeFile, *place: str | int) -> int | None:
    """The line of this part of `entries`, else of the nearest one around it."""
    lines = _lines(file)
    nearest = (lines.get(("entries", *place[:length])) for length in range(len(place), 0, -1))
    return next(filter(None, nearest), None)


@lru_cache(maxsize=1)
def _lines(file: HomeFile) -> dict[Place, int]:
    return json_lines(file.text)


def _parse_document(file: HomeFile) -> dict[str, Any]:
    if file.unusable:
        raise CovelError(file.unusable)
    if file.content is None:
        return empty_document()
    if file.text.startswith("\ufeff"):
        raise JsonError(tr("It starts with a BOM. Save it again as UTF-8 without BOM."))
    document: dict[str, Any] = parse_json(file.text, allow_repeats=True)
    try:
        validate_envelope(document)
    except ValidationError as error:
        version = document.get("schemaVersion") if isinstance(document, dict) else None
        if isinstance(version, int) and version > SCHEMA_VERSION:
            # Its form is not ours to judge.
            return empty_document() | {"schemaVersion": version}
        place, finding = next(findings(error))
        cause = tr("{place}: {text}", place=dotted(place), text=finding) if place else finding
        raise CovelError(cause) from None
    return document


def _repeats(connections: list[Connection]) -> Iterator[tuple[Place, str]]:
    seen = set()
    for index, connection in enumerate(connections):
        named: list[tuple[Place, str, str]] = [((), "id", normalise_id(connection.id))]
        named += [(("models", n), "ref", one["ref"]) for n, one in enumerate(connection.models)]
        for inner, name, value in named:
            if value and (name, value) in seen:
                text = tr("The {name} “{value}” is used twice.", name=name, value=value)
                yield (CONNECTIONS, index, *inner, name), text
            seen.add((name, value))


def _warnings(file: HomeFile, document: dict[str, Any]) -> Iterator[Problem]:
    if document["schemaVersion"] > SCHEMA_VERSION:
        yield file.warning(tr("A newer Covel wrote it, so this app will not change it."))
    if file.content is not None and file.text.encode() != file.content:
        yield file.warning(
            tr("Covel reads its Chinese as garbled text. Save the file again as UTF-8."),
            flaw=Flaw.GARBLED,
        )


def render_settings(document: dict[str, Any], entries: dict[str, Any]) -> bytes:
    """The next revision. A running game notices an outside edit only by that number."""
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    saved = document | {"revision": int(document["revision"]) + 1, "savedAt": now}
    try:
        text = pretty_json(saved | {"entries": entries})
    except (ValueError, RecursionError):
        raise CovelError(tr("settings.json holds a value that cannot be saved again.")) from None
    # A lone surrogate goes back as the escape that it came from.
    return (text + "\n").encode(errors="backslashreplace")
