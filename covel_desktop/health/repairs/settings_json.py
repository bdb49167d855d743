"""Repairs to settings.json."""

import re
from typing import Any

from pydantic_core import ValidationError

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import compact_json, parse_json
from covel_desktop.contract.problems import Flaw, Problem
from covel_desktop.health.repairs.repair import Repair, intended_text, save_as_utf8
from covel_desktop.home import operations
from covel_desktop.home.editing import why_settings_are_locked
from covel_desktop.home.files import SETTINGS_JSON, HomeFile
from covel_desktop.home.settings_file import parse_settings
from covel_desktop.home.settings_schema import MODEL_ENTRIES, Json, validate_envelope
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import sentences, tr

_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+")|,(?=\s*[\]}])')


def find_repair(home: Home, problem: Problem) -> Repair | None:
    file = home.files[SETTINGS_JSON]
    if problem.flaw in (Flaw.REJECTED, Flaw.GARBLED):
        if mended := _mended(file):
            document, remedies = mended
            remedy = sentences(*remedies)
            return Repair(remedy, file, lambda edit: setattr(edit, "settings_document", document))
    elif why_settings_are_locked(home):
        return None
    elif problem.flaw is Flaw.LOST_BINDING:
        name = problem.purpose or ""
        return Repair(tr("Reset “{purpose}”.", purpose=name), file, operations.unbind(name).apply)
    elif problem.flaw is Flaw.ENDPOINT_IN_ADDRESS:
        provider = home.providers[problem.provider or ""]
        if provider.connection and provider.connection.base_url.strip():
            trim = operations.set_address(provider.id, provider.connection.base_url)
            return Repair(tr("Take the endpoint off the address."), file, trim.apply)
    return None


def _mended(file: HomeFile) -> tuple[Json, list[str]] | None:
    """All at once, since a file that the game would still reject is never written."""
    text = intended_text(file)
    if text is None:
        return None
    remedies = [save_as_utf8()] if text.encode(errors="replace") != file.content else []
    trimmed = _STRING_OR_LAST_COMMA.sub(lambda found: found[1] or "", text)
    if trimmed != text:
        remedies.append(tr("Remove the extra comma."))
    try:
        document: Json = parse_json(trimmed, allow_repeats=True)
        validate_envelope(document)
        entries = document["entries"]
        ours = _without_nulls({name: entries[name] for name in MODEL_ENTRIES if name in entries})
    except (CovelError, ValidationError, RecursionError):
        return None
    kept = {n: ours.get(n, v) for n, v in entries.items() if n in ours or n not in MODEL_ENTRIES}
    if kept != entries:
        remedies.append(tr("Remove the fields that are null."))
    document["entries"] = kept
    content = compact_json(document).encode(errors="backslashreplace")
    settings = parse_settings(HomeFile(SETTINGS_JSON, content))
    return None if settings.rejections or settings.warnings else (document, remedies)


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_nulls(one) for name, one in value.items() if one is not None}
    if isinstance(value, list):
        return [_without_nulls(one) for one in value if one is not None]
    return value
