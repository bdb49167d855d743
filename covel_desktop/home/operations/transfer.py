"""Covel's own file of providers: `{"version": 2, "providers": [...]}`. It holds no keys."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from covel_desktop.contract.address import origin
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import parse_json, pretty_json
from covel_desktop.contract.protocols import is_valid_protocol
from covel_desktop.contract.redaction import mask_secrets
from covel_desktop.home.capabilities import EFFORTS
from covel_desktop.home.editing import Edit, Operation
from covel_desktop.home.files import refuse_own_file
from covel_desktop.home.models import Source
from covel_desktop.home.operations.bindings import unbind_models
from covel_desktop.home.operations.connections import connections
from covel_desktop.home.operations.inputs import LONGEST
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.home.settings_schema import CONNECTIONS, Json
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import listing, sentences, tr, tr_count
from covel_desktop.storage.atomic import save_file
from covel_desktop.storage.reading import parse_text_file

FILE_NAME = "covel-model-providers.json"
MOST_CONNECTIONS = 200

_VERSION = 2
_CONNECTION_FIELDS = ("id", "name", "baseUrl", "protocol", "provider", "source", "account")
_MODEL_FIELDS = ("ref", "modelId", "name", "protocol", "reasoningEffort")
_MOST_NOTES = 8


@dataclass
class Imported:
    connections: list[Json] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the file had that is skipped, cut or dropped, as the game would."""


def export_providers(home: Home, path: Path) -> str:
    """Returns what to tell the user."""
    # Not the validated connections: a file with one bad value can still be rescued this way.
    saved = home.settings.entries.get(CONNECTIONS, [])
    usable = _usable(saved if isinstance(saved, list) else [], cut=False).connections
    if not usable:
        raise CovelError(tr("There are no local providers to export."))
    _check_list(usable)
    refuse_own_file(home.folder, path)
    whole = pretty_json({"version": _VERSION, "providers": usable}) + "\n"
    text = mask_secrets(whole, home.keys.secrets, lambda _: "hidden")
    save_file(path, text.encode(errors="backslashreplace"), is_private=False)
    done = tr_count(
        "Exported {count} local provider, without keys.",
        "Exported {count} local providers, without keys.",
        len(usable),
    )
    return sentences(done, tr("A key inside an address was left out.") if text != whole else "")


def read_providers(path: Path) -> Imported:
    return parse_text_file(path, _parse, path.name)


def import_providers(imported: Imported) -> Operation:
    def apply(edit: Edit) -> None:
        new = {connection["id"]: connection for connection in imported.connections}
        saved = connections(edit)
        replaced = [one for one in map(normalise_id, (c["id"] for c in saved)) if one in new]
        saved[:] = [new.pop(normalise_id(old["id"]), old) for old in saved] + [*new.values()]
        _refuse_repeats(saved)
        kept = {model["ref"].strip() for connection in saved for model in connection["models"]}
        local = {m.ref for m in edit.home.models.values() if m.source is Source.SETTINGS}
        unbound = unbind_models(edit, local - kept)
        notes = imported.notes[:_MOST_NOTES] + ["…"] * (len(imported.notes) > _MOST_NOTES)
        if replaced:
            notes.insert(
                0,
                tr(
                    "It replaces these, and keeps their keys: {providers}.",
                    providers=listing(replaced, 2 * _MOST_NOTES),
                ),
            )
        if unbound:
            notes.insert(
                1, tr("These purposes lose their model: {purposes}.", purposes=listing(unbound))
            )
        if notes:
            edit.ask_last("\n".join(notes), "", tr("Import"))

    count = len(imported.connections)
    return Operation(
        tr_count("Imported {count} provider", "Imported {count} providers", count), apply
    )


def _parse(text: str) -> Imported:
    document = parse_json(text, allow_repeats=True)
    listed = document.get("providers") if isinstance(document, dict) else None
    if not isinstance(listed, list) or document.get("version") != _VERSION:
        raise CovelError(
            tr("This is not a file of Covel providers, version 2."),
            tr("Use one from “Export” on the Providers & Models page, here or in the game."),
        )
    _check_count(listed)
    imported = _usable(listed, cut=True)
    if not imported.connections:
        raise CovelError(sentences(tr("It holds no usable provider."), *imported.notes[:1]))
    _check_list(imported.connections)
    return imported


def _check_list(listed: list[Json]) -> None:
    _check_count(listed)
    _refuse_repeats(listed)


def _check_count(listed: list[Any]) -> None:
    if len(listed) > MOST_CONNECTIONS:
        raise CovelError(tr("Covel imports at most {limit} providers.", limit=MOST_CONNECTIONS))


def _refuse_repeats(listed: list[Json]) -> None:
    ids = [normalise_id(connection["id"]) for connection in listed]
    refs = [model["ref"].strip() for connection in listed for model in connection["models"]]
    for name, values in (("id", ids), ("ref", refs)):
        for value, count in Counter(filter(None, values)).most_common(1):
            if count > 1:
                raise CovelError(tr("The {name} “{value}” is used twice.", name=name, value=value))


def _usable(listed: list[Any], *, cut: bool) -> Imported:
    imported = Imported()
    for index, given in enumerate(listed):
        place = f"providers[{index}]"
        connection = _known_fields(given, _CONNECTION_FIELDS, place, imported.notes, cut)
        models = given.get("models") if isinstance(given, dict) else None
        usable = []
        for number, one in enumerate(models if isinstance(models, list) else ()):
            where = f"{place}.models[{number}]"
            model = _known_fields(one, _MODEL_FIELDS, where, imported.notes, cut)
            if {"ref", "modelId"} <= model.keys():
                usable.append(model)
            else:
                imported.notes.append(tr("{place} is incomplete, and is skipped.", place=where))
        provider_id = normalise_id(connection.get("id", ""))
        if provider_id and (usable or models == []):
            first = {"id": provider_id, "name": provider_id, "baseUrl": ""}
            imported.connections.append(first | connection | {"id": provider_id, "models": usable})
        else:
            imported.notes.append(tr("{place} is incomplete, and is skipped.", place=place))
    return imported


def _known_fields(
    given: Any, names: tuple[str, ...], place: str, notes: list[str], cut: bool
) -> Json:
    fields = {}
    for name in filter(names.__contains__, given) if isinstance(given, dict) else ():
        value, where = given.get(name), f"{place}.{name}"
        text = value.strip() if isinstance(value, str) else None
        longest = LONGEST[{"modelId": "models", "baseUrl": "address"}.get(name, "name")]
        if text and _is_understood(name, text):
            fields[name] = text[:longest] if cut else text
            if len(text) > longest:
                notes.append(
                    tr(
                        "{place} is cut to {limit} characters.",
                        place=where,
                        limit=longest,
                    )
                )
        elif value is not None and text != "":
            notes.append(tr("{place} is not valid, and is left out.", place=where))
    return fields


def _is_understood(name: str, text: str) -> bool:
    checks: dict[str, Callable[[str], object]] = {
        "protocol": is_valid_protocol,
        "reasoningEffort": EFFORTS.get,
        "baseUrl": origin,
    }
    return not re.search("[\ud800-\udfff]", text) and bool(checks.get(name, bool)(text))
